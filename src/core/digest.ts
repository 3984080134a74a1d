// Hashes of contents: SHA-256 digests for code and settings, and quicker CRC-32 checksums for instances and answers.
import type { Hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { MIB } from "./units.ts";

/** Loads node:crypto on demand. Most runs hash nothing, and loading it would make a short run 5% longer. */
export const loadCrypto = (): typeof import("node:crypto") => createRequire(import.meta.url)("node:crypto");

export const sha256 = (): Hash => loadCrypto().createHash("sha256");

const LARGEST_READ_WHOLE = 256 * MIB;

export function digest(...parts: (string | Uint8Array)[]): string {
  const hash = sha256();
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 16);
}

/** A file's size and modification time, or an empty text if the file does not exist. */
export function sizeAndTimeStamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : "";
}

/** A file's digest covers its contents, or only its stamp if the file is very large. */
export function digestFile(path: string): string {
  return digest(statSync(path).size > LARGEST_READ_WHOLE ? sizeAndTimeStamp(path) : readFileSync(path));
}

let zlib: (typeof import("node:zlib") & { crc32?(bytes: Uint8Array): number }) | undefined;

/** Computes CRC-32, which takes under a millisecond for each MB. */
export function computeChecksum(bytes: Uint8Array): number {
  zlib ??= createRequire(import.meta.url)("node:zlib") as NonNullable<typeof zlib>;
  // Node has `crc32` from 20.15. In earlier versions, the checksum is read from the end of a gzip stream.
  return zlib.crc32?.(bytes) ?? zlib.gzipSync(bytes, { level: 0 }).subarray(-8).readUInt32LE();
}

/** One checksum over the files' names and contents. Returns undefined for an empty list. */
export function checksumFiles(files: { name: string; content: Uint8Array }[] = []): number | undefined {
  return files.length === 0
    ? undefined
    : computeChecksum(Buffer.from(`${files.map(({ name, content }) => [name, computeChecksum(content)])}`));
}
