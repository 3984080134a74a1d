// The module host's end of the conversation. It is synchronous, which is several times cheaper than Node's own IPC.
import { fstatSync, ftruncateSync, readSync, writeSync } from "node:fs";
import { codeOf } from "../../core/errors.ts";
import { GIB } from "../../core/units.ts";
import { readLog } from "../logs.ts";
import { BELL, CHANNEL_FD, REPLIES_FD } from "../processes/mailbox.ts";
import { readWhole, writeAll } from "../sources/file.ts";
import { type Frame, Framing, LARGE_BLOB } from "./frames.ts";
import { LOG_FD, type ReplyHead, type RequestHead } from "./messages.ts";
import { PARCEL_FD, type Parcel, pack, unpack } from "./parcels.ts";

const exit = process.exit.bind(process);
const pause = new Int32Array(new SharedArrayBuffer(4));

function transfer(move: () => number): number {
  for (;;) {
    try {
      // Nothing moves once the thread at the other end is gone.
      return move() || exit(0);
    } catch (error) {
      if (codeOf(error) !== "EAGAIN" && codeOf(error) !== "EINTR") exit(0);
      Atomics.wait(pause, 0, 0, 1);
    }
  }
}

const framing = new Framing();
let inbox = Buffer.alloc(0);
let [start, end] = [0, 0];
let owesBell = false;

function ring(text = BELL): void {
  transfer(() => writeSync(CHANNEL_FD, text));
  owesBell = false;
}

/** What it gives stays as it is, since a module may keep it. A large blob gets a buffer of exactly its size. */
function take(length: number): Buffer {
  if (start + length > inbox.length) {
    const fresh = Buffer.allocUnsafeSlow(Math.max(length, LARGE_BLOB));
    [end, start, inbox] = [inbox.copy(fresh, 0, start, end), 0, fresh];
  }
  while (end < start + length) {
    if (owesBell) ring();
    end += transfer(() => readSync(CHANNEL_FD, inbox, end, Math.min(inbox.length - end, GIB), null));
  }
  start += length;
  const taken = inbox.subarray(start - length, start);
  // The module may detach the buffer.
  if (length === inbox.length) [inbox, start, end] = [Buffer.alloc(0), 0, 0];
  return taken;
}

/** Of the request that is being served. */
let parcel: Parcel | undefined;

export function receive(): Frame {
  const frame = framing.decode(take);
  ({ parcel } = frame.head as RequestHead);
  return parcel ? { ...frame, blobs: unpack(PARCEL_FD, parcel) } : frame;
}

export function crash(logExcerpt: string): void {
  try {
    writeSync(LOG_FD, `${logExcerpt}\n`);
  } finally {
    exit(1);
  }
}

const firstByte = Buffer.alloc(1);

/** With what the module has logged since the last reply. */
export function reply(frame: Frame & { head: ReplyHead }, wholeLog = false): void {
  try {
    const packed = parcel && pack(PARCEL_FD, frame.blobs);
    if (packed) [frame.head, frame.blobs] = [{ ...frame.head, parcel: packed }, []];
    if (readSync(LOG_FD, firstByte, 0, 1, 0) > 0) {
      const logged = fstatSync(LOG_FD).size;
      frame.head = { ...frame.head, logged };
      frame.blobs = [...frame.blobs, wholeLog && logged < GIB ? readWhole(LOG_FD, logged) : readLog(LOG_FD, logged)];
      ftruncateSync(LOG_FD, 0);
    }
    for (const piece of framing.encode(frame)) writeAll(REPLIES_FD, piece);
    owesBell = true;
  } catch (error) {
    // A module that closes our files has itself to blame.
    if (codeOf(error) !== "EBADF") ring(`${codeOf(error)}`);
    exit(1);
  }
}
