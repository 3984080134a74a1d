import { closeSync, openSync, readSync } from "node:fs";
import { CARRIAGE_RETURN, NEWLINE, withoutByteOrderMark } from "../core/bytes.ts";
import { tryTo } from "../core/errors.ts";
import { MIB } from "../core/units.ts";

/** Nothing this long is written, and it would not fit in a string. */
const LONGEST_LINE = 500 * MIB;

/**
 * Each whole line that is not empty, with its number. What follows the last newline is a write that was cut short. Git
 * and editors may have changed the line ends.
 */
export function* wholeLines(path: string): Generator<[line: Buffer, number: number]> {
  const file = tryTo(`read ${path}`, () => openSync(path, "r"));
  try {
    let [parts, length, number]: [Buffer[], number, number] = [[], 0, 1];
    for (;;) {
      const memory = Buffer.allocUnsafe(MIB);
      let block = memory.subarray(
        0,
        tryTo(`read ${path}`, () => readSync(file, memory)),
      );
      if (block.length === 0) return;
      for (let end = block.indexOf(NEWLINE); end >= 0; end = block.indexOf(NEWLINE)) {
        const whole = parts.length > 0 ? Buffer.concat([...parts, block.subarray(0, end)]) : block.subarray(0, end);
        const line = withoutByteOrderMark(whole.at(-1) === CARRIAGE_RETURN ? whole.subarray(0, -1) : whole);
        if (line.length > 0) yield [line, number];
        [parts, length, number, block] = [[], 0, number + 1, block.subarray(end + 1)];
      }
      length += block.length;
      if (length < LONGEST_LINE) parts.push(block);
    }
  } finally {
    closeSync(file);
  }
}
