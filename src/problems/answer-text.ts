import { decodeSavedText } from "../core/saved-encoding.ts";
import { counted, quoted } from "../core/words.ts";

/**
 * The lines of an answer, forgiven its encoding, line ends and surrounding blanks.
 * Reading stops a line past `most`, so endless output costs no memory.
 */
export function answerLines(output: Uint8Array, most: number): string[] {
  const text = decodeSavedText(output).trim();
  return text === "" ? [] : text.split(/\r\n?|\n/, most + 1).map((line) => line.trim());
}

/** Why `rows` is not an n × n grid of `symbols`, if it is not. */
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
