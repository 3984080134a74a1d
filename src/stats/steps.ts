// Change-point detection: finds where the level of a noisy series steps up or down, as a solver's time does along
// commits. A place is a position in the series. An epoch is a round of the benchmark with fresh processes, in which every
// place is measured once. All values are logarithms of times, so a step is the logarithm of a ratio.
//
// The series is split into segments of constant level, and then each boundary is tested against the noise.
import { range, sum } from "../core/lists.ts";
import { mean, median, variance } from "./describe.ts";
import { COUNT_MARGIN, criticalT, NOISE_MARGIN } from "./intervals.ts";

/** The chance of reporting any step in a series whose level never changes. */
const FALSE_STEP_RISK = 0.02;
/** Turns the median absolute deviation of normal values into their standard deviation. */
const MAD_TO_DEVIATION = 1.4826;
/** Fewer places give no usable estimate of how much neighbours differ without a real change. */
const MIN_PLACES_FOR_SCATTER = 8;

interface Levels {
  /** The level of each place. */
  values: number[];
  /** The standard error that all the levels share. `freedom` is its degrees of freedom. */
  error: number;
  freedom: number;
  /** The standard error of each level, from that place's measurements alone. */
  placeErrors: number[];
}

/**
 * `table` has a row for each place, with a value for each of at least two epochs. An epoch's effect on all places is
 * removed, and the remaining noise is pooled, so a few epochs are enough where there are many places.
 */
function estimateLevels(table: number[][], isExact: boolean): Levels {
  const means = table.map(mean);
  const epochs = table[0].length;
  const epochShifts = range(epochs).map((epoch) => median(table.map((row, place) => row[epoch] - means[place])));
  const rows = table.map((row) => row.map((value, epoch) => value - epochShifts[epoch]));
  // A process can be slow for all of its epoch, as with a bad layout in memory. So a level is a trimmed mean, which drops
  // about a quarter at each end, and one value from three epochs on.
  const trimmed = Math.floor((epochs + 1) / 4);
  const values = rows.map((row) => mean(row.toSorted((a, b) => a - b).slice(trimmed, epochs - trimmed)));
  // Removing the epochs' shifts has used up one row's degrees of freedom.
  const pooled = sum(rows.map(variance)) / (table.length - 1);
  // The same code's time also varies from build to build. Repeats cannot show that, but the gaps between neighbours do.
  const gaps = values.slice(1).map((value, place) => Math.abs(value - values[place]));
  const scatter = isExact || table.length < MIN_PLACES_FOR_SCATTER ? 0 : (MAD_TO_DEVIATION * median(gaps)) / Math.SQRT2;
  const placeErrors = rows.map((row) => Math.sqrt(variance(row) / epochs));
  return {
    values,
    placeErrors,
    error: Math.max(Math.sqrt(pooled / epochs), scatter),
    freedom: (table.length - 1) * (epochs - 1),
  };
}

/**
 * Splits the values into segments of constant level by dynamic programming, and returns where each segment starts. The
 * split minimises the squared error plus `penalty` for each segment.
 */
function findSegments(values: number[], penalty: number): number[] {
  const best = [{ cost: 0, starts: [] as number[] }];
  for (let end = 1; end <= values.length; end++) {
    const choices = range(end).map((start) => {
      const spread = end - start > 1 ? variance(values.slice(start, end)) * (end - start - 1) : 0;
      return { cost: best[start].cost + spread + penalty, start };
    });
    const { cost, start } = choices.reduce((least, choice) => (choice.cost < least.cost ? choice : least));
    best.push({ cost, starts: [...best[start].starts, start] });
  }
  return best[values.length].starts;
}

/**
 * `steps` maps each place at which the level steps to 1 for up or -1 for down. A step must clear the noise margin, with
 * the risk divided among all places. At least half of it must lie between two neighbouring places, so that no single
 * place is blamed for a slow drift. `smallest` is the least step that is found even where each side is one place.
 * `isExact` says that the values are counts of instructions.
 */
export function findSteps(table: number[][], isExact = false): { steps: Map<number, number>; smallest: number } {
  const { values, error, freedom, placeErrors } = estimateLevels(table, isExact);
  const critical = criticalT(freedom, FALSE_STEP_RISK / (values.length - 1));
  // Without any noise the penalty would be 0, and equal values could be split anywhere.
  const starts = findSegments(values, (critical * error) ** 2 + 1e-12);
  const segmentError = (segment: number): number => {
    const [start, end = values.length] = starts.slice(segment);
    // Among many places, one may well be unlucky in most of a few epochs. So a lone spike must also stand out from the
    // noise of its own measurements.
    const isSpike = end - start === 1 && start > 0 && end < values.length;
    return isSpike ? Math.max(error, placeErrors[start]) : error / Math.sqrt(end - start);
  };
  const steps = new Map<number, number>();
  const margin = Math.log1p(isExact ? COUNT_MARGIN : NOISE_MARGIN);
  for (const [at, place] of [...starts.entries()].slice(1)) {
    const rise = mean(values.slice(place, starts[at + 1])) - mean(values.slice(starts[at - 1], place));
    const isSignificant = Math.abs(rise) > margin + critical * Math.hypot(segmentError(at - 1), segmentError(at));
    if (isSignificant && (values[place] - values[place - 1]) / rise >= 0.5) steps.set(place, Math.sign(rise));
  }
  return { steps, smallest: margin + critical * error * Math.SQRT2 };
}
