// Reads and writes whole files with few system calls, since a run may have very many small ones.

import { closeSync, constants, fstatSync, openSync, readSync, type Stats, writeSync } from "node:fs";
import { isAbsolute, sep } from "node:path";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { describeCause, requireNoShortage } from "../../core/errors.ts";
import { tryStat, withFile } from "../../core/files.ts";
import { GIB, LARGEST_INPUT_MIB, MIB, threeDigits } from "../../core/units.ts";
import { formatThousands } from "../../core/words.ts";
import { type Content, contentStamp } from "../items.ts";

export const LARGEST_FILE = LARGEST_INPUT_MIB * MIB;

// Opening a named pipe would otherwise wait for a writer.
const READ_FLAGS = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);

/** Like `path.resolve`, without its normalising, which would cost a tenth of a small task. */
export function joinToCwd(cwd: string, path: string): string {
  return isAbsolute(path) ? path : cwd + sep + path;
}

function modifiedAt(stats: Stats): number {
  return Math.round(stats.mtimeMs * 1000);
}

/** The stamp that the file's `Content` would have if it were read now. */
export function readContentStamp(path: string): string {
  const stats = tryStat(path);
  return stats ? contentStamp({ size: stats.size, modified: modifiedAt(stats) }) : "unreadable";
}

export function fileTooLargeMessage(size: number, limit: number): string {
  return `the file has ${formatThousands(size)} bytes, over the limit of ${threeDigits(limit / MIB)} MiB; see --input-limit`;
}

export function readWhole(file: number, size: number, memory?: ReusedBuffer): Buffer {
  const bytes = memory ? memory.take(size) : Buffer.allocUnsafeSlow(size);
  for (let filled = 0; filled < size; ) {
    const count = readSync(file, bytes, filled, Math.min(size - filled, GIB), filled);
    if (count === 0) throw new Error("it shrank while it was read");
    filled += count;
  }
  return bytes;
}

/** Writes in pieces, since Node refuses to write 2 GB at once. */
export function writeAll(file: number, bytes: Uint8Array, length = bytes.length): void {
  for (let done = 0; done < length; ) done += writeSync(file, bytes, done, Math.min(length - done, GIB));
}

/** A file that cannot be read gives a refusal, which costs one result. This throws only if the machine is at fault. */
export function readContent(path: string, limit = LARGEST_FILE, memory?: ReusedBuffer): Content {
  let file: number | undefined;
  try {
    file = openSync(path, READ_FLAGS);
    const stats = fstatSync(file);
    if ((stats.mode & constants.S_IFMT) !== constants.S_IFREG) return { refusal: "it is not a regular file" };
    const { size } = stats;
    const modified = modifiedAt(stats);
    if (size > limit) return { size, modified, refusal: fileTooLargeMessage(size, limit) };
    return { size, modified, bytes: readWhole(file, size, memory) };
  } catch (error) {
    requireNoShortage(`read ${path}`, error);
    return { refusal: `the file cannot be read: ${describeCause(error)}` };
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Returns the first bytes of a file, or none if it cannot be read. */
export function readHead(path: string, length = 4096): Uint8Array {
  try {
    const head = Buffer.allocUnsafe(length);
    return withFile(path, READ_FLAGS, (file) => head.subarray(0, readSync(file, head)));
  } catch (error) {
    requireNoShortage(`read ${path}`, error);
    return new Uint8Array(0);
  }
}
