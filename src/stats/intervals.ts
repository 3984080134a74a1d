// Confidence intervals by Student's t.
import { mean, variance } from "./describe.ts";

/** The significance level: the chance that a confidence interval misses the true value, both sides taken together. */
export const RISK = 0.05;

/** A ratio of repeated times between 1 / 1.03 and 1.03 counts as no difference. */
export const NOISE_MARGIN = 0.03;

/** The same for counts of instructions, which a program's path and its environment move a little. */
export const COUNT_MARGIN = 0.001;

export interface Estimate {
  value: number;
  /** The standard error of `value`. */
  error: number;
  /** The degrees of freedom of `error`. */
  freedom: number;
}

export type Interval = [low: number, high: number];

/** P(|T| < t) for Student's T, by the finite series that holds for a whole number of degrees of freedom. */
function centralProbability(t: number, freedom: number): number {
  const angle = Math.atan(t / Math.sqrt(freedom));
  const cosine = Math.cos(angle);
  const odd = freedom % 2;
  let series = 0;
  for (let power = odd, term = odd ? cosine : 1; power <= freedom - 2; power += 2) {
    series += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
}

/** With more degrees of freedom, the critical value changes only in its fourth digit. */
const MAX_FREEDOM = 2000;

const wholeFreedom = (freedom: number): number => Math.min(Math.max(Math.floor(freedom), 1), MAX_FREEDOM);

/** The t for which P(|T| > t) is `risk`, found by bisection. */
export function criticalT(freedom: number, risk = RISK): number {
  let [low, high] = [0, 1 / risk];
  while (high - low > 1e-7 * high) {
    const middle = (low + high) / 2;
    if (centralProbability(middle, wholeFreedom(freedom)) < 1 - risk) low = middle;
    else high = middle;
  }
  return high;
}

export function confidenceInterval({ value, error, freedom }: Estimate, risk = RISK): Interval {
  const halfWidth = criticalT(freedom, risk) * error;
  return [value - halfWidth, value + halfWidth];
}

/** The two-sided p-value for the hypothesis that the true value is zero. */
export const twoSidedPValue = ({ value, error, freedom }: Estimate): number =>
  value === 0 ? 1 : Math.max(1 - centralProbability(Math.abs(value) / error, wholeFreedom(freedom)), 0);

export const estimateMean = (values: number[]): Estimate => ({
  value: mean(values),
  error: Math.sqrt(variance(values) / values.length),
  freedom: values.length - 1,
});

/** Welch's estimate of b − a, for independent samples. */
export function estimateDifference(a: Estimate, b: Estimate): Estimate {
  const error = Math.hypot(a.error, b.error);
  const freedom = error ** 4 / (a.error ** 4 / a.freedom + b.error ** 4 / b.freedom);
  return { value: b.value - a.value, error, freedom: freedom || Math.min(a.freedom, b.freedom) };
}
