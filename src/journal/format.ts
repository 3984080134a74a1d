// The stored form of a run. A journal has one JSON object on each line. Later releases must go on reading it, so either
// add fields, or raise the version and teach upgrade.ts the old format.
//
// A line's last key is its seal: "INVOCATION.NUMBER.CHECKSUM". The checksum reveals a changed byte, and the numbers
// reveal a line that is missing, repeated or out of place. A reader that knows no seals sees just one more key.

import { ReusedBuffer } from "../core/bytes.ts";
import { computeChecksum } from "../core/digest.ts";
import type { StoredBatch } from "../core/result-columns.ts";
import { MIB } from "../core/units.ts";
import type { VariantSpec } from "../engine/protocol.ts";
import type { Entry, RunStart } from "../record/entries.ts";

export const FORMAT_VERSION = 4;
export const JOURNAL_FILE = "journal.ndjson";
export const RUN_FILE = "run.json";
export const PATCH_FILE = "changes.patch";
export const FAILURE_FILE = "failure.in";
export const FAILURE_ANSWER_FILE = "failure.ans";

/**
 * The first line of an invocation. The lines after it hold the whole run so far, reused results included. A `spare` is
 * a second copy of this line, since nothing can be read without it.
 */
export interface StartLine {
  type: "start" | "spare";
  format: number;
  run: RunStart;
  variants: VariantSpec[];
}

/** One line of the journal, without its seal. In a `files` line, paths inside the project are relative to it. */
export type Line = StartLine | Exclude<Entry, { type: "results" }> | ({ type: "results" } & StoredBatch);

interface Seal {
  /** Identifies the line's invocation. A later invocation has a higher value. */
  invocation: number;
  /** The line's position in its invocation, from 0. */
  number: number;
}

const SEAL = /,"seal":"(\d+)\.(\d+)\.([\da-f]{8})"\}$/;
const LONGEST_SEAL = 64;
/** The bytes at a line's end that the checksum does not cover: the checksum itself, a quote and a brace. */
const CLOSING_BYTES = 10;

const hexChecksum = (bytes: Uint8Array): string => computeChecksum(bytes).toString(16).padStart(8, "0");

const lineBuffer = new ReusedBuffer({ largestKept: MIB });

/** Adds the seal and a newline to the JSON of an object. The returned buffer is valid until the next call. */
export function sealLine(json: string, { invocation, number }: Seal): Buffer {
  const opening = `,"seal":"${invocation}.${number}.`;
  const brace = Buffer.byteLength(json) - 1;
  const covered = brace + opening.length;
  const line = lineBuffer.take(covered + CLOSING_BYTES + 1);
  line.write(json);
  line.write(opening, brace);
  line.write(`${hexChecksum(line.subarray(0, covered))}"}\n`, covered);
  return line;
}

/** Reads and verifies the seal of a line, which is given without its newline. */
export function readSeal(line: Buffer): Seal | "broken" | "none" {
  const match = SEAL.exec(line.toString("latin1", Math.max(line.length - LONGEST_SEAL, 0)));
  if (!match) return "none";
  const [, invocation, number, checksum] = match;
  const isIntact = checksum === hexChecksum(line.subarray(0, -CLOSING_BYTES));
  return isIntact ? { invocation: Number(invocation), number: Number(number) } : "broken";
}
