// Compares values with the best among them, for rankings and performance profiles.
import type { Direction } from "../core/verdict.ts";

export const isBetter = (a: number, b: number, direction: Direction): boolean => (direction === "min" ? a < b : a > b);

/**
 * How close a value is to the best, from 0 to 1. Two negative values compare by magnitude. Values of different signs
 * give 0, and so do a zero and a value that is not zero.
 */
export function ratioToBest(value: number, best: number): number {
  if (value === best) return 1;
  if (Math.sign(value) !== Math.sign(best)) return 0;
  return Math.min(value / best, best / value);
}

/** A comparator that orders two lists of numbers by their first difference. */
export function compareLexicographically(a: number[], b: number[]): number {
  const at = a.findIndex((figure, index) => figure !== b[index]);
  if (at < 0) return 0;
  return a[at] < b[at] ? -1 : 1;
}

/**
 * The performance profile of Dolan and Moré: for each solver, the factors by which it trails the best solver on each
 * instance, in ascending order. `values[solver][instance]` is NaN for an unsolved instance, which gives no ratio.
 */
export function ratiosToBestSolver(values: Float64Array[], direction: Direction): Float64Array[] {
  const best = values[0].map((_, instance) => {
    let top = Number.NaN;
    for (const row of values) if (Number.isNaN(top) || isBetter(row[instance], top, direction)) top = row[instance];
    return top;
  });
  return values.map((row) =>
    row
      .map((value, instance) => 1 / ratioToBest(value, best[instance]))
      .filter(Number.isFinite)
      .sort(),
  );
}
