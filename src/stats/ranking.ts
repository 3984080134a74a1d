// Values against the best of them.
import type { Direction } from "../core/verdict.ts";

export const isBetter = (a: number, b: number, direction: Direction): boolean => (direction === "min" ? a < b : a > b);

/** From 0 to 1. Two negative values compare by size, and there is no ratio across zero or with it. */
export function ratioToBest(value: number, best: number): number {
  if (value === best) return 1;
  if (Math.sign(value) !== Math.sign(best)) return 0;
  return Math.min(value / best, best / value);
}

/** Compares two lists of figures by the first that differs. */
export function orderOf(a: number[], b: number[]): number {
  const at = a.findIndex((figure, index) => figure !== b[index]);
  return at < 0 ? 0 : a[at] < b[at] ? -1 : 1;
}
