// The speed-up between two benchmarks, between which the machine's own speed may have changed. A probe shows that
// change, but not every solver feels it: a busy neighbour slows one loop by a third, and the next not at all.
import { sum } from "../core/lists.ts";
import { mean } from "./describe.ts";
import { covering, criticalT, type Estimate, estimateDifference } from "./intervals.ts";

/** Logarithms, one of each for an epoch. */
export interface Epochs {
  times: number[];
  probes: number[];
}

/** Logarithms of the speed-up. */
export interface Drifting {
  /** Less the drift that the solver is seen to follow. Its interval covers everything from none of it to all. */
  estimate: Estimate;
  /** The lower end of the interval, if that share of the drift is right. */
  atLeast: number;
  /** The speed-up if the solver also follows all the drift that is beyond what the epochs have shown. */
  ifAllDrift: number;
}

const centred = (values: number[], centre = mean(values)): number[] => values.map((value) => value - centre);

export function speedupAcross(old: Epochs, current: Epochs): Drifting {
  const [xs, ys] = (["probes", "times"] as const).map((key) => [...centred(old[key]), ...centred(current[key])]);
  const [spread, freedom] = [sum(xs.map((x) => x * x)), xs.length - 3];
  const slope = sum(xs.map((x, at) => x * ys[at])) / spread;
  const error = Math.sqrt(sum(xs.map((x, at) => (ys[at] - slope * x) ** 2)) / freedom / spread);
  // A slope that may be chance would excuse a slowdown.
  const followed = slope > criticalT(freedom) * error ? Math.min(slope, 1) : 0;
  const less = (share: number): Estimate => {
    const [before, after] = [old, current].map(({ times, probes }) =>
      times.map((time, at) => time - share * probes[at]),
    );
    return estimateDifference(before, after);
  };
  const own = less(followed);
  const swing = Math.max(...xs) - Math.min(...xs);
  const unseen = Math.max(mean(old.probes) - mean(current.probes) - swing, 0);
  return {
    estimate: covering(covering(own, less(0)), less(1)),
    atLeast: own.interval?.[0] ?? Number.NEGATIVE_INFINITY,
    ifAllDrift: own.value - (1 - followed) * unseen,
  };
}
