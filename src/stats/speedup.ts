import { mean } from "./describe.ts";
import { type Estimate, estimateMean, withValue } from "./intervals.ts";

/** A ratio between 1 / 1.03 and 1.03 counts as no difference. */
export const NOISE_MARGIN = 0.03;

export type Conclusion = "faster" | "slower" | "tie" | "inconclusive" | "disqualified";

/** A solver's times on a set of instances, each figure a mean of logarithms over those instances. */
export interface LogTimes {
  /** From each instance's median over all repeats. */
  overall: number;
  /** From each instance's median within an epoch: a fresh thread or process, and so an independent trial. */
  byEpoch: number[];
}

/** The logarithm of the geometric mean speed-up. Pairing by epoch cancels the machine's drift. */
export function logSpeedup(baseline: LogTimes, solver: LogTimes): Estimate {
  const trials = solver.byEpoch.map((time, epoch) => baseline.byEpoch[epoch] - time);
  return withValue(estimateMean(trials), baseline.overall - solver.overall);
}

export function meanLog(times: number[]): number {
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
