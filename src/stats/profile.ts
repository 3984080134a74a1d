// The performance profile of Dolan and Moré.
import type { Direction } from "../core/verdict.ts";
import { isBetter, ratioToBest } from "./ranking.ts";

/**
 * For each solver, ascending: how many times the best solver's value it has on each instance. A value is NaN where the
 * instance is unsolved, which gives no ratio.
 */
export function ratiosToBestSolver(values: Float64Array[], direction: Direction): Float64Array[] {
  const best = values[0].map((_, instance) => {
    let top = Number.NaN;
    for (const own of values) if (Number.isNaN(top) || isBetter(own[instance], top, direction)) top = own[instance];
    return top;
  });
  return values.map((own) =>
    own
      .map((value, instance) => 1 / ratioToBest(value, best[instance]))
      .filter(Number.isFinite)
      .sort(),
  );
}
