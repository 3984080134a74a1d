// Large instances and answers pass between a thread and a module's host through a file whose pages are written over
// again and again. Through the socket, or appended to the replies, each megabyte would cost several times as much.
import { readSync, writeSync } from "node:fs";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { sum } from "../../core/lists.ts";
import { MIB } from "../../core/units.ts";

export const PARCELS_FD = 6;

/** A call's place in the file, and the lengths of the blobs that lie there: first the request's, then the reply's. */
export interface Parcel {
  start: number;
  room: number;
  lengths: number[];
}

/** Larger blobs are rare, and would stay on the disk for the whole run. */
const [SMALLEST, LARGEST] = [64 * 1024, 64 * MIB];

const bytesIn = (blobs: Uint8Array[]): number => sum(blobs.map(({ length }) => length));

/** The first place that no parcel has `taken`. An answer may be somewhat longer than its instance. */
export function placeFor(blobs: Uint8Array[], taken: () => Parcel[]): Omit<Parcel, "lengths"> | undefined {
  const bytes = bytesIn(blobs);
  if (bytes < SMALLEST || bytes > LARGEST) return undefined;
  const room = SMALLEST * Math.ceil((2 * bytes) / SMALLEST);
  let start = 0;
  for (const other of taken().sort((a, b) => a.start - b.start))
    if (start + room > other.start) start = other.start + other.room;
  return { start, room };
}

/** Undefined where the blobs are small, or do not fit. */
export function pack(file: number, { start, room }: Omit<Parcel, "lengths">, blobs: Uint8Array[]): Parcel | undefined {
  if (bytesIn(blobs) < SMALLEST || bytesIn(blobs) > room) return undefined;
  let at = start;
  for (const blob of blobs) {
    for (let done = 0; done < blob.length; ) done += writeSync(file, blob, done, blob.length - done, at + done);
    at += blob.length;
  }
  return { start, room, lengths: blobs.map(({ length }) => length) };
}

/** The first blob goes to `memory`. Any other gets a buffer of exactly its size. */
export function unpack(file: number, { start, lengths }: Parcel, memory?: ReusedBuffer): Uint8Array[] {
  let at = start;
  return lengths.map((length, index) => {
    const blob = memory && index === 0 ? memory.take(length) : Buffer.allocUnsafeSlow(length);
    if (readSync(file, blob, 0, length, at) < length) throw new Error("a parcel is cut short");
    at += length;
    return blob;
  });
}
