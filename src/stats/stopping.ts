// When a benchmark has had enough epochs.
import { range } from "../core/lists.ts";
import { estimateMean, halfWidth } from "./intervals.ts";

const STEADY_HALF_WIDTH = 0.015;
const FEWEST_STEADY = 6;
/** Stopping at the first narrow interval favours those that are narrow by luck, which then miss the truth too often. */
const IN_A_ROW = 5;

/** `values` has a logarithm for each epoch. */
export function isSteady(values: number[]): boolean {
  return range(IN_A_ROW).every((back) => {
    const count = values.length - back;
    return count >= FEWEST_STEADY && halfWidth(estimateMean(values.slice(0, count))) <= STEADY_HALF_WIDTH;
  });
}
