// 95% confidence intervals by Student's t.
import { mean, variance } from "./describe.ts";

export interface Estimate {
  value: number;
  /** Missing when there is too little data for one. */
  interval?: [low: number, high: number];
}

/** P(|T| < t), by the finite series that whole degrees of freedom allow. */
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

/** Beyond this the critical value changes only in its fourth digit. */
const MOST_FREEDOM = 2000;

const RISK = 0.05;

/** `risk` is the share of both tails together, and no more than the usual one. */
export function criticalT(freedom: number, risk = RISK): number {
  const whole = Math.min(Math.max(Math.floor(freedom), 1), MOST_FREEDOM);
  let [low, high] = [1.9, 13 * (RISK / risk)];
  while (high - low > 1e-7) {
    const middle = (low + high) / 2;
    if (centralProbability(middle, whole) < 1 - risk) low = middle;
    else high = middle;
  }
  return high;
}

export function around(value: number, standardError: number, freedom: number): Estimate {
  const margin = criticalT(freedom) * standardError;
  return { value, interval: [value - margin, value + margin] };
}

export function estimateMean(values: number[]): Estimate {
  if (values.length < 2) return { value: mean(values) };
  return around(mean(values), Math.sqrt(variance(values) / values.length), values.length - 1);
}

/** Welch's interval for mean(a) − mean(b), from independent samples. */
export function estimateDifference(a: number[], b: number[]): Estimate {
  const value = mean(a) - mean(b);
  if (a.length < 2 || b.length < 2) return { value };
  const [ofA, ofB] = [variance(a) / a.length, variance(b) / b.length];
  const freedom = (ofA + ofB) ** 2 / (ofA ** 2 / (a.length - 1) + ofB ** 2 / (b.length - 1));
  return around(value, Math.sqrt(ofA + ofB), freedom || 1);
}

/** The first estimate, with an interval that also covers the second's. */
export function covering(first: Estimate, second: Estimate): Estimate {
  if (!first.interval || !second.interval) return { value: first.value };
  const ends = [...first.interval, ...second.interval];
  return { value: first.value, interval: [Math.min(...ends), Math.max(...ends)] };
}

export function halfWidth({ interval }: Estimate): number {
  return interval ? (interval[1] - interval[0]) / 2 : Number.POSITIVE_INFINITY;
}
