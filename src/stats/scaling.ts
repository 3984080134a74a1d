import { type Estimate, NOISE_MARGIN } from "./intervals.ts";
import { sharedSlope } from "./slope.ts";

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

export interface Crossing {
  /** Interpolated between measured sizes, never extrapolated. */
  n: number;
  /** The size at which the solver is furthest behind, and the largest, at which it is ahead. */
  behindAt: number;
  aheadAt: number;
}

/** Where `solver` seems to overtake `rival` for good. Whether it does is for contrasts at those two sizes to say. */
export function crossingOf(solver: SizedTime[], rival: SizedTime[]): Crossing | undefined {
  const rivalAt = new Map(rival.map(({ n, logMs }) => [n, logMs]));
  const leads = solver.flatMap(({ n, logMs }) => (rivalAt.has(n) ? [{ n, lead: (rivalAt.get(n) ?? 0) - logMs }] : []));
  const [worst, largest, margin] = [
    leads.toSorted((a, b) => a.lead - b.lead)[0],
    leads.at(-1),
    Math.log1p(NOISE_MARGIN),
  ];
  if (!largest || worst.lead > -margin || largest.lead < margin) return undefined;
  const last = leads.findLastIndex(({ lead }) => lead < 0);
  const [behind, ahead] = [leads[last], leads[last + 1]];
  const n = behind.n * (ahead.n / behind.n) ** (behind.lead / (behind.lead - ahead.lead));
  return { n, behindAt: worst.n, aheadAt: largest.n };
}
