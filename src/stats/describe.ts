// Descriptive statistics, and the conventions by which times enter them.
import { sum } from "../core/lists.ts";

type Numbers = readonly number[] | Float64Array;

export function mean(values: Numbers): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total / values.length;
}

/** Times are raised to this floor, since one below the clock's resolution reads as 0, which has no logarithm. */
export const MIN_MEASURABLE_MS = 1e-6;

export const meanLog = (times: Numbers): number => mean(times.map((ms) => Math.log(Math.max(ms, MIN_MEASURABLE_MS))));

/** The sample variance, with n − 1 as the divisor. */
export function variance(values: Numbers): number {
  const centre = mean(values);
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += (values[i] - centre) * (values[i] - centre);
  return squares / (values.length - 1);
}

export function sortedAscending(values: Numbers): Float64Array {
  return new Float64Array(values).sort();
}

/** Interpolates between the two nearest ranks, as spreadsheets and NumPy do. */
export function quantile(sorted: Numbers, share: number): number {
  const rank = (sorted.length - 1) * share;
  const below = Math.floor(rank);
  return sorted[below] + (sorted[Math.ceil(rank)] - sorted[below]) * (rank - below);
}

export function median(values: Numbers): number {
  return quantile(sortedAscending(values), 0.5);
}

/** The median of a histogram, which maps each value to how often it occurs. */
export function medianOfCounts(counts: Map<number, number>): number {
  const values = [...counts.keys()].sort((a, b) => a - b);
  const valueAt = (rank: number): number => {
    let passed = 0;
    for (const value of values) {
      passed += counts.get(value) ?? 0;
      if (passed > rank) return value;
    }
    return Number.NaN;
  };
  const middle = (sum(counts.values()) - 1) / 2;
  return (valueAt(Math.floor(middle)) + valueAt(Math.ceil(middle))) / 2;
}

/** The time that the PAR-2 score charges for a task that the solver failed. */
export const par2PenaltyMs = (timeoutMs: number): number => 2 * timeoutMs;

/**
 * The shift of the shifted geometric mean. A fixed second would hide the gaps between solvers that take milliseconds.
 */
export const geometricMeanShiftMs = (timeoutMs: number): number => timeoutMs / 1000;
