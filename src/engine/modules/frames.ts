// A frame is its lengths, two times, a JSON head and raw bytes. Most heads are the same as the one before, and are
// then left out, since writing and parsing them would cost more than a small task.

import { GIB } from "../../core/units.ts";

export interface Frame {
  head: unknown;
  times: [number, number];
  blobs: Uint8Array[];
}

const [LENGTH, HEAD_BYTES, BLOBS, TIMES, BLOB_LENGTHS] = [0, 4, 8, 12, 28];

/** From this size, copying a blob costs more than a system call of its own. */
export const LARGE_BLOB = 64 * 1024;

/** Gives the next so many bytes of a conversation. */
export type Take = (length: number) => Buffer;

/** Of the frame that starts there, or infinite while not even that is known. */
export function frameLength(bytes: Buffer, start: number, end: number): number {
  if (end - start < BLOB_LENGTHS) return Number.POSITIVE_INFINITY;
  return Math.max(bytes.readUInt32LE(start + LENGTH), BLOB_LENGTHS);
}

/** One end of a conversation. */
export class Framing {
  private sent: unknown;
  private received: unknown;

  /** The pieces to write, in order. A large blob is among them, so it must stay as it is until it is written. */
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
    for (let k = 0; k < count; k++) blobs.push(take(lengths.readUInt32LE(4 * k)));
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
