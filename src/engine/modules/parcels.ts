// A large instance, and then its answer, passes between a thread and a module's host through a file whose pages are
// written over. Through the socket, or appended to the replies, each megabyte would cost several times as much.
import { readSync, writeSync } from "node:fs";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { MIB } from "../../core/units.ts";

export const PARCEL_FD = 6;

/** The lengths of the blobs in the file, which serves one call at a time. */
export type Parcel = number[];

/** Larger blobs travel in their frame, whose growth shows the thread that a call is over and its answer under way. */
const [SMALLEST, LARGEST] = [64 * 1024, 16 * MIB];

/** Undefined for blobs that are to travel in their frame. */
export function pack(file: number, blobs: Uint8Array[]): Parcel | undefined {
  const bytes = blobs.reduce((total, { length }) => total + length, 0);
  if (bytes < SMALLEST || bytes > LARGEST) return undefined;
  let at = 0;
  for (const blob of blobs) {
    for (let done = 0; done < blob.length; ) done += writeSync(file, blob, done, blob.length - done, at + done);
    at += blob.length;
  }
  return blobs.map(({ length }) => length);
}

/** The first blob goes to `memory`. Any other gets a buffer of exactly its size. */
export function unpack(file: number, lengths: Parcel, memory?: ReusedBuffer): Uint8Array[] {
  let at = 0;
  return lengths.map((length, index) => {
    const blob = memory && index === 0 ? memory.take(length) : Buffer.allocUnsafeSlow(length);
    if (readSync(file, blob, 0, length, at) < length) throw new Error("a parcel is cut short");
    at += length;
    return blob;
  });
}
