// A line's last key is its seal: "INVOCATION.NUMBER.CHECKSUM". The checksum shows a changed byte, and the numbers a
// line that is missing, repeated or out of place. To a reader that knows no seals, it is one more key.

import { ReusedBuffer } from "../core/bytes.ts";
import { checksumOf } from "../core/digest.ts";
import { MIB } from "../core/units.ts";

export interface Seal {
  /** Higher for a later one. */
  invocation: number;
  /** Of the line in its invocation, from 0. */
  number: number;
}

const SEAL = /,"seal":"(\d+)\.(\d+)\.([\da-f]{8})"\}$/;
const LONGEST_SEAL = 64;
/** The checksum, its quote and the brace. */
const CLOSING_BYTES = 10;

const hexChecksum = (bytes: Uint8Array): string => checksumOf(bytes).toString(16).padStart(8, "0");

const memory = new ReusedBuffer({ largestKept: MIB });

/** `json` is an object. The line has its newline, and is valid until the next call. */
export function sealed(json: string, { invocation, number }: Seal): Buffer {
  const opening = `,"seal":"${invocation}.${number}.`;
  const brace = Buffer.byteLength(json) - 1;
  const covered = brace + opening.length;
  const line = memory.take(covered + CLOSING_BYTES + 1);
  line.write(json);
  line.write(opening, brace);
  line.write(`${hexChecksum(line.subarray(0, covered))}"}\n`, covered);
  return line;
}

/** Of a line without its newline. */
export function sealOf(line: Buffer): Seal | "broken" | "none" {
  const match = SEAL.exec(line.toString("latin1", Math.max(line.length - LONGEST_SEAL, 0)));
  if (!match) return "none";
  const [, invocation, number, checksum] = match;
  const isWhole = checksum === hexChecksum(line.subarray(0, -CLOSING_BYTES));
  return isWhole ? { invocation: Number(invocation), number: Number(number) } : "broken";
}
