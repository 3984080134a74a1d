// How a thread talks to a child that works through a queue. Requests go through a socket, all those of one turn
// together. The child appends each reply to a file at once, so that a later fault cannot lose it. But it rings,
// through the socket, only when it has run out of requests, since waking the thread costs more than a small task.
import { closeSync, fstatSync, ftruncateSync, openSync, readSync, rmSync } from "node:fs";
import { tryTo } from "../../core/errors.ts";
import { GIB } from "../../core/units.ts";
import { scratchPath } from "./supervisor.ts";

export const [CHANNEL_FD, REPLIES_FD] = [3, 4];

/** Anything else from the child says why it cannot write its replies. */
export const BELL = "\n";

/** Of more than this, only the start is read until the first reply is whole. */
const LONG_BYTES = 256 * 1024;
const PEEK_BYTES = 1024;

/** By default for appending and reading. */
export function openNamelessFile(flags = "ax+"): number {
  const path = scratchPath("nameless");
  return tryTo(`create ${path}`, () => {
    const file = openSync(path, flags);
    rmSync(path);
    return file;
  });
}

/** Of the reply that starts there, or infinite while not even that is known. Its first `PEEK_BYTES` tell it. */
type LengthOf = (bytes: Buffer, start: number, end: number) => number;

export class Replies {
  readonly file = openNamelessFile();
  /** How much there is of a reply that is still being written. */
  unfinishedBytes = 0;
  private offset = 0;

  constructor(private readonly lengthOf: LengthOf) {}

  /** The whole replies that have come since the last call. */
  read(): Buffer[] {
    const size = fstatSync(this.file).size - this.offset;
    let bytes = this.bytesUpTo(size > LONG_BYTES ? PEEK_BYTES : size);
    if (size > bytes.length && this.lengthOf(bytes, 0, size) <= size) bytes = this.bytesUpTo(size);
    const replies: Buffer[] = [];
    let at = 0;
    for (let length = this.lengthOf(bytes, at, size); length <= size - at; length = this.lengthOf(bytes, at, size)) {
      replies.push(bytes.subarray(at, at + length));
      at += length;
    }
    this.offset += at;
    this.unfinishedBytes = size - at;
    return replies;
  }

  /** Only while the child has no request. */
  tidy(): void {
    if (this.offset < LONG_BYTES) return;
    ftruncateSync(this.file, 0);
    this.offset = 0;
  }

  close(): void {
    closeSync(this.file);
  }

  private bytesUpTo(size: number): Buffer {
    const bytes = Buffer.allocUnsafe(size);
    for (let at = 0; at < size; ) {
      at += readSync(this.file, bytes, at, Math.min(size - at, GIB), this.offset + at) || size;
    }
    return bytes;
  }
}
