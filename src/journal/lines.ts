import { closeSync, openSync, readSync } from "node:fs";
import { CARRIAGE_RETURN, NEWLINE, withoutByteOrderMark } from "../core/bytes.ts";
import { tryTo } from "../core/errors.ts";
import { MIB } from "../core/units.ts";

/** solvepool writes no line this long, and such a line would not fit in a string. */
const LONGEST_LINE = 500 * MIB;

/**
 * Yields each complete, non-empty line of a file with its line number. Text after the last newline is a write that was
 * cut short, and is dropped. CRLF and byte order marks are accepted, since git or an editor may have added them.
 */
export function* readWholeLines(path: string): Generator<[line: Buffer, number: number]> {
  const file = tryTo(`read ${path}`, () => openSync(path, "r"));
  try {
    // The start of the current line, from earlier blocks.
    let parts: Buffer[] = [];
    let length = 0;
    let number = 1;
    for (;;) {
      const buffer = Buffer.allocUnsafe(MIB);
      const bytesRead = tryTo(`read ${path}`, () => readSync(file, buffer));
      let block = buffer.subarray(0, bytesRead);
      if (block.length === 0) return;
      for (let end = block.indexOf(NEWLINE); end >= 0; end = block.indexOf(NEWLINE)) {
        const whole = parts.length > 0 ? Buffer.concat([...parts, block.subarray(0, end)]) : block.subarray(0, end);
        const line = withoutByteOrderMark(whole.at(-1) === CARRIAGE_RETURN ? whole.subarray(0, -1) : whole);
        if (line.length > 0) yield [line, number];
        parts = [];
        length = 0;
        number++;
        block = block.subarray(end + 1);
      }
      length += block.length;
      if (length < LONGEST_LINE) parts.push(block);
    }
  } finally {
    closeSync(file);
  }
}
