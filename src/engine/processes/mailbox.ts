// How a thread talks to a child that works through a queue. Requests go through a socket, in one write for each turn of
// the event loop. The child appends each reply to a file at once, so that a later crash cannot lose it. It wakes the
// thread through the socket only when it has run out of requests, since a wake-up costs more than a small task.
import { closeSync, fstatSync, ftruncateSync, openSync, readSync, rmSync } from "node:fs";
import { tryTo } from "../../core/errors.ts";
import { GIB } from "../../core/units.ts";
import { scratchPath } from "./supervisor.ts";

export const [CHANNEL_FD, REPLIES_FD] = [3, 4];

/** What the child sends to wake the thread. Anything else says why the child cannot write its replies. */
export const WAKE_UP = "\n";

/** If more than `LONG_BYTES` are unread, only `PEEK_BYTES` are read until the first reply is complete. */
const LONG_BYTES = 256 * 1024;
const PEEK_BYTES = 1024;

/** Opens a scratch file and unlinks it. By default it is open for appending and reading. */
export function openUnlinkedFile(flags = "ax+"): number {
  const path = scratchPath("nameless");
  return tryTo(`create ${path}`, () => {
    const file = openSync(path, flags);
    rmSync(path);
    return file;
  });
}

/** The length of the reply at `start`, or infinity while that is unknown. It may look at `PEEK_BYTES` at most. */
type ReplyLength = (bytes: Buffer, start: number, end: number) => number;

export class Replies {
  readonly file = openUnlinkedFile();
  /** How many bytes have arrived of a reply that is still being written. */
  unfinishedBytes = 0;
  private offset = 0;

  constructor(private readonly replyLength: ReplyLength) {}

  /** Returns the complete replies that have arrived since the last call. */
  read(): Buffer[] {
    const size = fstatSync(this.file).size - this.offset;
    let bytes = this.readUnread(size > LONG_BYTES ? PEEK_BYTES : size);
    if (size > bytes.length && this.replyLength(bytes, 0, size) <= size) bytes = this.readUnread(size);
    const replies: Buffer[] = [];
    let at = 0;
    for (
      let length = this.replyLength(bytes, at, size);
      length <= size - at;
      length = this.replyLength(bytes, at, size)
    ) {
      replies.push(bytes.subarray(at, at + length));
      at += length;
    }
    this.offset += at;
    this.unfinishedBytes = size - at;
    return replies;
  }

  /** Empties the file once it is long. Call this only while the child has no request. */
  truncateIfLong(): void {
    if (this.offset < LONG_BYTES) return;
    ftruncateSync(this.file, 0);
    this.offset = 0;
  }

  close(): void {
    closeSync(this.file);
  }

  private readUnread(size: number): Buffer {
    const bytes = Buffer.allocUnsafe(size);
    for (let at = 0; at < size; ) {
      at += readSync(this.file, bytes, at, Math.min(size - at, GIB), this.offset + at) || size;
    }
    return bytes;
  }
}
