// The clean form of an instance: n in plain digits, a newline, then n rows of n symbols, each with its newline.
import { asBuffer, NEWLINE } from "../core/bytes.ts";
import { InvalidInstanceError } from "../core/errors.ts";

/** Thrown by the fast parsers, which only say no. The tolerant reader finds the reason, or a clean form. */
export const NOT_CLEAN = new InvalidInstanceError("the instance is not in clean form");

/** The n of a clean first line, or 0. */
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

export function gridStart(n: number): number {
  return n < 10 ? 2 : n < 100 ? 3 : n < 1000 ? 4 : n < 10_000 ? 5 : 6;
}

export function gridEnd(n: number): number {
  return gridStart(n) + n * (n + 1);
}

/** The n of an input that is within the limit and long enough to hold its grid. */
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

/** A validator that passes clean input through untouched, and leaves the rest to the tolerant reader. */
export function fastOrTolerant(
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
