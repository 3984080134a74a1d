// A frame is its lengths, two times, a JSON head and raw bytes. Most heads are the same as the one before, and are
// then left out, since writing and parsing them would cost more than a small task.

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

  /** The pieces to write, in order. A large blob is one of them, so it must stay as it is until it is written. */
  encode(frames: Frame[]): Uint8Array[] {
    const heads: string[] = [];
    let room = 0;
    for (let index = 0; index < frames.length; index++) {
      const { head, blobs } = frames[index];
      const json = head === this.sent ? "" : JSON.stringify(head);
      this.sent = head;
      heads.push(json);
      room += BLOB_LENGTHS + (json === "" ? 0 : Buffer.byteLength(json));
      for (let k = 0; k < blobs.length; k++) room += 4 + (blobs[k].length < LARGE_BLOB ? blobs[k].length : 0);
    }
    const bytes = Buffer.allocUnsafe(room);
    const pieces: Uint8Array[] = [];
    let cut = 0;
    for (let index = 0, at = 0; index < frames.length; index++) {
      const { times, blobs } = frames[index];
      const start = at;
      at += BLOB_LENGTHS;
      for (let k = 0; k < blobs.length; k++) at = bytes.writeUInt32LE(blobs[k].length, at);
      const headBytes = heads[index] === "" ? 0 : bytes.write(heads[index], at);
      at += headBytes;
      let length = at - start;
      for (let k = 0; k < blobs.length; k++) {
        const blob = blobs[k];
        length += blob.length;
        if (blob.length < LARGE_BLOB) {
          bytes.set(blob, at);
          at += blob.length;
        } else {
          pieces.push(bytes.subarray(cut, at), blob);
          cut = at;
        }
      }
      bytes.writeUInt32LE(length, start + LENGTH);
      bytes.writeUInt32LE(headBytes, start + HEAD_BYTES);
      bytes.writeUInt32LE(blobs.length, start + BLOBS);
      bytes.writeDoubleLE(times[0], start + TIMES);
      bytes.writeDoubleLE(times[1], start + TIMES + 8);
    }
    if (cut < room) pieces.push(cut === 0 ? bytes : bytes.subarray(cut));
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
