import type { Hash } from "node:crypto";
import { createRequire } from "node:module";

/** Most runs hash nothing, and loading the module would add a twentieth to a short one. */
export function sha256(): Hash {
  return (createRequire(import.meta.url)("node:crypto") as typeof import("node:crypto")).createHash("sha256");
}

let zlib: (typeof import("node:zlib") & { crc32?(bytes: Uint8Array): number }) | undefined;

/** CRC-32, which takes under a millisecond for each MB. */
export function checksumOf(bytes: Uint8Array): number {
  zlib ??= createRequire(import.meta.url)("node:zlib") as NonNullable<typeof zlib>;
  // Before Node 20.15, it is to be had only from the end of a gzip stream.
  return zlib.crc32?.(bytes) ?? zlib.gzipSync(bytes, { level: 0 }).subarray(-8).readUInt32LE();
}

/** Undefined for none. */
export function checksumOfFiles(files: { name: string; content: Uint8Array }[] = []): number | undefined {
  return files.length === 0
    ? undefined
    : checksumOf(Buffer.from(`${files.map(({ name, content }) => [name, checksumOf(content)])}`));
}
