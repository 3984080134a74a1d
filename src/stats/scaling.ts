// How a solver's time grows with the size n: the exponent of a power law, and where one solver overtakes another.

import { sum } from "../core/lists.ts";
import { mean } from "./describe.ts";
import { type Estimate, NOISE_MARGIN } from "./intervals.ts";

/** A point on a solver's curve. A curve has one point for each size, in ascending order. */
export interface SizedTime {
  n: number;
  logMs: number;
}

/** A fit needs this many sizes. */
export const MIN_SIZES = 3;
/** A fit needs a largest size that is at least this many times the smallest. */
export const MIN_SIZE_RATIO = 3;

export type NoFit = "too few sizes" | "too close";

export function whyNoFit(points: Pick<SizedTime, "n">[]): NoFit | undefined {
  if (points.length < MIN_SIZES) return "too few sizes";
  return points[points.length - 1].n < MIN_SIZE_RATIO * points[0].n ? "too close" : undefined;
}

const centred = (values: number[], centre = mean(values)): number[] => values.map((value) => value - centre);

/** Fits parallel lines by least squares, each with its own intercept, and returns their slope. */
function sharedSlope(lines: [xs: number[], ys: number[]][]): Estimate {
  const xs = lines.flatMap(([lineXs]) => centred(lineXs));
  const ys = lines.flatMap(([, lineYs]) => centred(lineYs));
  const spread = sum(xs.map((x) => x * x));
  const slope = sum(xs.map((x, i) => x * ys[i])) / spread;
  const residual = sum(xs.map((x, i) => (ys[i] - slope * x) ** 2));
  const freedom = xs.length - lines.length - 1;
  return { value: slope, error: Math.sqrt(residual / freedom / spread), freedom };
}

/**
 * Returns the least-squares slope of log time against log n, or the reason why a fit would mean nothing. The curves
 * share the slope, and each has its own constant factor.
 */
export function fitExponent(...curves: SizedTime[][]): Estimate | NoFit {
  const refusal = curves.map(whyNoFit).find(Boolean);
  if (refusal) return refusal;
  return sharedSlope(curves.map((points) => [points.map(({ n }) => Math.log(n)), points.map(({ logMs }) => logMs)]));
}

export interface Crossing {
  /** The size at which the curves cross. It is interpolated between measured sizes, never extrapolated. */
  n: number;
  /** The size at which the solver is furthest behind. */
  behindAt: number;
  /** The largest size of both curves, at which the solver is ahead. */
  aheadAt: number;
}

/**
 * Finds where `solver` seems to overtake `rival` and stay ahead. The caller confirms the crossing with a contrast at
 * `behindAt` and another at `aheadAt`.
 */
export function findCrossing(solver: SizedTime[], rival: SizedTime[]): Crossing | undefined {
  const rivalAt = new Map(rival.map(({ n, logMs }) => [n, logMs]));
  const leads = solver.flatMap(({ n, logMs }) => (rivalAt.has(n) ? [{ n, lead: (rivalAt.get(n) ?? 0) - logMs }] : []));
  const worst = leads.toSorted((a, b) => a.lead - b.lead)[0];
  const largest = leads.at(-1);
  const margin = Math.log1p(NOISE_MARGIN);
  if (!largest || worst.lead > -margin || largest.lead < margin) return undefined;
  const last = leads.findLastIndex(({ lead }) => lead < 0);
  const behind = leads[last];
  const ahead = leads[last + 1];
  const n = behind.n * (ahead.n / behind.n) ** (behind.lead / (behind.lead - ahead.lead));
  return { n, behindAt: worst.n, aheadAt: largest.n };
}
