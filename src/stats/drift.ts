// The speed-up between two benchmarks, between which the machine's own speed may have changed. A probe shows that
// change, but not every solver feels it: a busy neighbour slows one loop by a third, and the next not at all.

import { mean } from "./describe.ts";
import { covering, type Estimate, estimateDifference } from "./intervals.ts";
import { centred, sharedSlope } from "./slope.ts";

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

export function speedupAcross(old: Epochs, current: Epochs): Drifting {
  const slope = sharedSlope([old, current].map(({ probes, times }) => [probes, times]));
  // A slope that may be chance would excuse a slowdown.
  const followed = slope.interval && slope.interval[0] > 0 ? Math.min(slope.value, 1) : 0;
  const less = (share: number): Estimate => {
    const [before, after] = [old, current].map(({ times, probes }) =>
      times.map((time, at) => time - share * probes[at]),
    );
    return estimateDifference(before, after);
  };
  const own = less(followed);
  const deviations = [...centred(old.probes), ...centred(current.probes)];
  const swing = Math.max(...deviations) - Math.min(...deviations);
  const unseen = Math.max(mean(old.probes) - mean(current.probes) - swing, 0);
  return {
    estimate: covering(covering(own, less(0)), less(1)),
    atLeast: own.interval?.[0] ?? Number.NEGATIVE_INFINITY,
    ifAllDrift: own.value - (1 - followed) * unseen,
  };
}
