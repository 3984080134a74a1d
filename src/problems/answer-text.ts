// Reads an answer as text, for the checkers' slow path, which forgives its form and explains what is wrong with it.
import { decodeSavedText } from "../core/saved-encoding.ts";
import { counted, quoted } from "../core/words.ts";

/**
 * Splits an answer into trimmed lines, whatever its encoding and line ends. It returns at most `maxLines` + 1 lines, so
 * that a huge output costs no further memory.
 */
export function answerLines(output: Uint8Array, maxLines: number): string[] {
  const text = decodeSavedText(output).trim();
  return text === "" ? [] : text.split(/\r\n?|\n/, maxLines + 1).map((line) => line.trim());
}

/** Returns why `rows` is not an n × n grid of `symbols`, or undefined if it is one. */
export function gridShapeFault(rows: string[], n: number, symbols: string): string | undefined {
  if (rows.length === 0) return "the answer is empty";
  if (rows.length > n) return `the answer has more than ${counted(n, "row")}`;
  if (rows.length < n) return `the answer has ${counted(rows.length, "row")}, not ${n}`;
  const stray = new RegExp(`[^${symbols}]`);
  for (const [index, row] of rows.entries()) {
    const column = row.search(stray);
    if (column >= 0) return `row ${index + 1}, column ${column + 1} of the answer holds ${quoted(row[column])}`;
    if (row.length !== n) return `row ${index + 1} of the answer has ${counted(row.length, "cell")}, not ${n}`;
  }
  return undefined;
}
