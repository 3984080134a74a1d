// How messages between a thread and a module's host are encoded. A frame has its lengths, two times, a JSON head and
// blobs of raw bytes. A head that is the same as the one before is left out, since writing and parsing it would cost
// more than a small task.
//
// A large instance, and then its answer, travels outside its frame as a parcel, in a file whose pages are overwritten.
// Through the socket, or appended to the replies, each megabyte would cost several times as much.

import { readSync, writeSync } from "node:fs";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { GIB, MIB } from "../../core/units.ts";

export interface Frame {
  head: unknown;
  times: [number, number];
  blobs: Uint8Array[];
}

/** The byte offsets of a frame's fields. */
const [LENGTH, HEAD_BYTES, BLOBS, TIMES, BLOB_LENGTHS] = [0, 4, 8, 12, 28];

/** From this size, copying a blob costs more than a system call of its own. */
export const LARGE_BLOB = 64 * 1024;

/** Returns the next `length` bytes of a stream. */
type Take = (length: number) => Buffer;

/** The length of the frame at `start`, or infinity while too little of it has arrived to tell. */
export function frameLength(bytes: Buffer, start: number, end: number): number {
  if (end - start < BLOB_LENGTHS) return Number.POSITIVE_INFINITY;
  return Math.max(bytes.readUInt32LE(start + LENGTH), BLOB_LENGTHS);
}

/** Encodes and decodes frames for one end of a connection, and remembers the last head in each direction. */
export class Framing {
  private sent: unknown;
  private received: unknown;

  /** Returns the pieces to write, in order. A large blob is not copied, and must not change until it is written. */
  encode({ head, times, blobs }: Frame): Uint8Array[] {
    const json = head === this.sent ? "" : JSON.stringify(head);
    this.sent = head;
    const headAt = BLOB_LENGTHS + 4 * blobs.length;
    const blobsAt = headAt + Buffer.byteLength(json);
    const length = blobs.reduce((total, blob) => total + blob.length, blobsAt);
    const bytes = Buffer.allocUnsafe(length < LARGE_BLOB ? length : blobsAt);
    bytes.writeUInt32LE(length, LENGTH);
    bytes.writeUInt32LE(json === "" ? 0 : bytes.write(json, headAt), HEAD_BYTES);
    bytes.writeUInt32LE(blobs.length, BLOBS);
    bytes.writeDoubleLE(times[0], TIMES);
    bytes.writeDoubleLE(times[1], TIMES + 8);
    const pieces: Uint8Array[] = [bytes];
    for (let index = 0, at = blobsAt; index < blobs.length; at += blobs[index++].length) {
      const blob = blobs[index];
      bytes.writeUInt32LE(blob.length, BLOB_LENGTHS + 4 * index);
      if (length < LARGE_BLOB) bytes.set(blob, at);
      else for (let done = 0; done < blob.length; done += GIB) pieces.push(blob.subarray(done, done + GIB));
    }
    return pieces;
  }

  decode(take: Take): Frame {
    const fixed = take(BLOB_LENGTHS);
    const headBytes = fixed.readUInt32LE(HEAD_BYTES);
    const count = fixed.readUInt32LE(BLOBS);
    const lengths = take(4 * count);
    if (headBytes > 0) this.received = JSON.parse(take(headBytes).toString());
    const blobs: Uint8Array[] = [];
    for (let index = 0; index < count; index++) blobs.push(take(lengths.readUInt32LE(4 * index)));
    return { head: this.received, times: [fixed.readDoubleLE(TIMES), fixed.readDoubleLE(TIMES + 8)], blobs };
  }
}

export function takeFrom(bytes: Buffer): Take {
  let at = 0;
  return (length) => {
    at += length;
    return bytes.subarray(at - length, at);
  };
}

export const PARCEL_FD = 6;

/** A parcel is the lengths of the blobs in the parcel file, which serves one call at a time. */
export type Parcel = number[];

/** Larger blobs travel in their frame, whose growth shows the thread that the call is over and its answer is coming. */
const LARGEST_PARCEL = 16 * MIB;
const SMALLEST_PARCEL = 64 * 1024;

/** Writes blobs to the parcel file. Returns undefined if their size means that they must go in their frame. */
export function writeParcel(file: number, blobs: Uint8Array[]): Parcel | undefined {
  const bytes = blobs.reduce((total, { length }) => total + length, 0);
  if (bytes < SMALLEST_PARCEL || bytes > LARGEST_PARCEL) return undefined;
  let at = 0;
  for (const blob of blobs) {
    for (let done = 0; done < blob.length; ) done += writeSync(file, blob, done, blob.length - done, at + done);
    at += blob.length;
  }
  return blobs.map(({ length }) => length);
}

/** Reads blobs from the parcel file. The first goes to `memory`, if given, and the rest get buffers of exact size. */
export function readParcel(file: number, lengths: Parcel, memory?: ReusedBuffer): Uint8Array[] {
  let at = 0;
  return lengths.map((length, index) => {
    const blob = memory && index === 0 ? memory.take(length) : Buffer.allocUnsafeSlow(length);
    if (readSync(file, blob, 0, length, at) < length) throw new Error("a parcel is cut short");
    at += length;
    return blob;
  });
}
