import { sum } from "../core/lists.ts";
import { mean } from "./describe.ts";
import type { Estimate } from "./intervals.ts";

const centred = (values: number[], centre = mean(values)): number[] => values.map((value) => value - centre);

/** By least squares. The lines share the slope, and each has a height of its own. */
export function sharedSlope(lines: [xs: number[], ys: number[]][]): Estimate {
  const xs = lines.flatMap(([own]) => centred(own));
  const ys = lines.flatMap(([, own]) => centred(own));
  const spread = sum(xs.map((x) => x * x));
  const slope = sum(xs.map((x, i) => x * ys[i])) / spread;
  const residual = sum(xs.map((x, i) => (ys[i] - slope * x) ** 2));
  const freedom = xs.length - lines.length - 1;
  return { value: slope, error: Math.sqrt(residual / freedom / spread), freedom };
}
