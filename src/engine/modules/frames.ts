// A frame is its lengths, two times, a JSON head and raw bytes. Most heads are the same as the one before, and are
// then left out, since writing and parsing them would cost more than a small task.

export interface Frame {
  head: unknown;
  times: [number, number];
  blobs: Uint8Array[];
}

const [LENGTH, HEAD_BYTES, BLOBS, TIMES, BLOB_LENGTHS] = [0, 4, 8, 12, 28];

/** Of the frame that starts there, or infinite while not even that is known. */
export function frameLength(bytes: Buffer, start: number, end: number): number {
  if (end - start < BLOB_LENGTHS) return Number.POSITIVE_INFINITY;
  return Math.max(bytes.readUInt32LE(start + LENGTH), BLOB_LENGTHS);
}

/** One end of a conversation. */
export class Framing {
  private sent: unknown;
  private received: unknown;

  encode(frames: Frame[]): Buffer {
    const heads: string[] = [];
    let room = 0;
    for (const { head, blobs } of frames) {
      const json = head === this.sent ? "" : JSON.stringify(head);
      this.sent = head;
      heads.push(json);
      room += BLOB_LENGTHS + (json === "" ? 0 : Buffer.byteLength(json));
      for (const blob of blobs) room += 4 + blob.length;
    }
    const bytes = Buffer.allocUnsafe(room);
    for (let index = 0, start = 0; index < frames.length; index++) {
      const { times, blobs } = frames[index];
      let at = start + BLOB_LENGTHS;
      for (const blob of blobs) at = bytes.writeUInt32LE(blob.length, at);
      // Without a length, Node writes nothing into a buffer of 2 GB.
      const headBytes = heads[index] === "" ? 0 : bytes.write(heads[index], at, Buffer.byteLength(heads[index]));
      at += headBytes;
      for (const blob of blobs) {
        bytes.set(blob, at);
        at += blob.length;
      }
      bytes.writeUInt32LE(at - start, start + LENGTH);
      bytes.writeUInt32LE(headBytes, start + HEAD_BYTES);
      bytes.writeUInt32LE(blobs.length, start + BLOBS);
      bytes.writeDoubleLE(times[0], start + TIMES);
      bytes.writeDoubleLE(times[1], start + TIMES + 8);
      start = at;
    }
    return bytes;
  }

  decode(bytes: Buffer, start: number): Frame {
    const [headBytes, count] = [bytes.readUInt32LE(start + HEAD_BYTES), bytes.readUInt32LE(start + BLOBS)];
    let at = start + BLOB_LENGTHS + 4 * count + headBytes;
    if (headBytes > 0) this.received = JSON.parse(bytes.toString("utf8", at - headBytes, at));
    const blobs: Uint8Array[] = [];
    for (let index = 0; index < count; index++) {
      const length = bytes.readUInt32LE(start + BLOB_LENGTHS + 4 * index);
      blobs.push(bytes.subarray(at, at + length));
      at += length;
    }
    const times: Frame["times"] = [bytes.readDoubleLE(start + TIMES), bytes.readDoubleLE(start + TIMES + 8)];
    return { head: this.received, times, blobs };
  }
}
