import type { Estimate } from "./intervals.ts";
import { sharedSlope } from "./slope.ts";
import { NOISE_MARGIN } from "./speedup.ts";

/** One for each size, in ascending order. */
export interface SizedTime {
  n: number;
  logMs: number;
}

export const FEWEST_SIZES = 3;
export const LEAST_SPREAD = 3;

export type NoFit = "too few sizes" | "too close";

export function whyNoFit(points: Pick<SizedTime, "n">[]): NoFit | undefined {
  if (points.length < FEWEST_SIZES) return "too few sizes";
  return points[points.length - 1].n < LEAST_SPREAD * points[0].n ? "too close" : undefined;
}

/**
 * The slope of log time against log n by least squares, or the reason why it would mean nothing. Several curves share
 * the slope, and each has a constant factor of its own.
 */
export function fitExponent(...curves: SizedTime[][]): Estimate | NoFit {
  const declined = curves.map(whyNoFit).find(Boolean);
  if (declined) return declined;
  return sharedSlope(curves.map((points) => [points.map(({ n }) => Math.log(n)), points.map(({ logMs }) => logMs)]));
}

/**
 * The size from which `solver` is faster than `rival`, if it is clearly slower at some size and clearly faster at
 * the largest. Interpolated between measured sizes, never extrapolated.
 */
export function overtakingSize(solver: SizedTime[], rival: SizedTime[]): number | undefined {
  const rivalAt = new Map(rival.map(({ n, logMs }) => [n, logMs]));
  const leads = solver.flatMap(({ n, logMs }) => (rivalAt.has(n) ? [{ n, lead: (rivalAt.get(n) ?? 0) - logMs }] : []));
  const clear = 2 * Math.log1p(NOISE_MARGIN);
  if (!leads.some(({ lead }) => lead < -clear) || leads[leads.length - 1].lead < clear) return undefined;
  const last = leads.findLastIndex(({ lead }) => lead < 0);
  const [behind, ahead] = [leads[last], leads[last + 1]];
  return behind.n * (ahead.n / behind.n) ** (behind.lead / (behind.lead - ahead.lead));
}
