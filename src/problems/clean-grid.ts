// The clean form of an instance: n in plain digits, a newline, then n rows of n symbols, each ended by a newline.
// Solvers and checkers work directly on these bytes. Any other form first goes through tolerant-reader.ts.
import { asBuffer, NEWLINE } from "../core/bytes.ts";
import { InvalidInstanceError } from "../core/errors.ts";
import { type Cell, LARGEST_PICTURE, type Picture } from "../core/verdict.ts";

/** The fast parsers throw this error without a reason. The tolerant reader then finds the reason, or a clean form. */
export const NOT_CLEAN = new InvalidInstanceError("the instance is not in clean form");

/** Reads n from the first line. Returns 0 if that line is not in clean form. */
export function cleanSize(input: Uint8Array): number {
  let n = 0;
  for (let at = 0; at < 6 && at < input.length; at++) {
    if (input[at] === NEWLINE) return n;
    const digit = input[at] - 0x30;
    if (digit < 0 || digit > 9 || (digit === 0 && at === 0)) return 0;
    n = n * 10 + digit;
  }
  return 0;
}

/** The offset of the first row, which follows the digits of n and a newline. */
export function gridStart(n: number): number {
  return n < 10 ? 2 : n < 100 ? 3 : n < 1000 ? 4 : n < 10_000 ? 5 : 6;
}

export function gridEnd(n: number): number {
  return gridStart(n) + n * (n + 1);
}

/** Returns n, or throws NOT_CLEAN if n is over `largest` or the input is too short to hold its grid. */
export function requireCleanSize(input: Uint8Array, largest: number): number {
  const n = cleanSize(input);
  if (n === 0 || n > largest || input.length < gridEnd(n)) throw NOT_CLEAN;
  return n;
}

export function gridRows(input: Uint8Array): string[] {
  const n = cleanSize(input);
  const grid = asBuffer(input).toString("latin1", gridStart(n), gridEnd(n) - 1);
  return grid.split("\n");
}

export function formatGrid(rows: string[], lastLine?: string): Uint8Array {
  return Buffer.from(`${rows.length}\n${rows.join("\n")}\n${lastLine === undefined ? "" : `${lastLine}\n`}`, "latin1");
}

/** Makes a validator that returns clean input untouched, and hands any other input to `tidy`. */
export function makeValidator(
  parse: (input: Uint8Array) => unknown,
  tidy: (input: Uint8Array) => Uint8Array,
): (input: Uint8Array) => Uint8Array {
  return (input) => {
    try {
      parse(input);
      return input;
    } catch (error) {
      if (error !== NOT_CLEAN) throw error;
      return tidy(input);
    }
  };
}

/** A picture for an error message, with some cells marked. Returns undefined if the grid is too large to show. */
export function drawGrid(caption: string, rows: string[], marks: Cell[] = []): Picture | undefined {
  return rows.length <= LARGEST_PICTURE ? { caption, rows, marks } : undefined;
}

export function drawInstance(input: Uint8Array): Picture | undefined {
  return cleanSize(input) <= LARGEST_PICTURE ? drawGrid("instance", gridRows(input)) : undefined;
}
