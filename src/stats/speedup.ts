import { mean } from "./describe.ts";
import { type Estimate, estimateMean } from "./intervals.ts";

/** A ratio between 1 / 1.03 and 1.03 counts as no difference. */
export const NOISE_MARGIN = 0.03;

export type Conclusion = "faster" | "slower" | "tie" | "inconclusive" | "disqualified";

/**
 * The logarithm of the geometric mean speed-up, from each solver's mean log time in each epoch. An epoch has fresh
 * threads and processes, so it is an independent trial, and pairing within it cancels the machine's drift.
 */
export function logSpeedup(baseline: number[], solver: number[]): Estimate {
  return estimateMean(solver.map((time, epoch) => baseline[epoch] - time));
}

export function meanLog(times: number[] | Float64Array): number {
  // A time below the clock's resolution reads as 0.
  return mean(times.map((ms) => Math.log(Math.max(ms, 1e-6))));
}

export function conclude({ interval }: Estimate, margin = NOISE_MARGIN): Conclusion {
  if (!interval) return "inconclusive";
  const [low, high] = interval;
  const edge = Math.log1p(margin);
  if (low > edge) return "faster";
  if (high < -edge) return "slower";
  return low >= -edge && high <= edge ? "tie" : "inconclusive";
}
