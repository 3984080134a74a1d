// Where a level changes along a line of noisy measurements, as the speed does along commits.
import { range, sum } from "../core/lists.ts";
import { mean, median, variance } from "./describe.ts";
import { criticalT, NOISE_MARGIN } from "./intervals.ts";

/** The chance that any place of a line is named where the level is the same. */
const RISK = 0.02;
/** From the median size of a normal deviation to the standard deviation. */
const PER_MEDIAN_DEVIATION = 1.4826;
/** Fewer places say too little of how neighbours differ by themselves. */
const FEWEST_FOR_SCATTER = 8;

interface Levels {
  /** For each place. */
  values: number[];
  /** The standard error of each of them, and its degrees of freedom. */
  error: number;
  freedom: number;
  /** For each place, the standard error by its own epochs alone. */
  ownErrors: number[];
}

/**
 * `table` has a row for each place, with a value for each of at least two epochs. What an epoch does to all places is
 * taken out, and the rest of the noise is pooled, so a few epochs are enough where there are many places.
 */
function levelsOf(table: number[][]): Levels {
  const [means, epochs] = [table.map(mean), table[0].length];
  const shifts = range(epochs).map((epoch) => median(table.map((row, place) => row[epoch] - means[place])));
  const rows = table.map((row) => row.map((value, epoch) => value - shifts[epoch]));
  // A process is now and then unlucky for a whole epoch, so the extremes do not count towards the level.
  const cut = Math.floor((epochs + 1) / 4);
  const values = rows.map((row) => mean(row.toSorted((a, b) => a - b).slice(cut, epochs - cut)));
  const pooled = sum(rows.map(variance)) / (table.length - 1);
  // Equal code differs from build to build as well, which repeats cannot show.
  const gaps = values.slice(1).map((value, place) => Math.abs(value - values[place]));
  const scatter = table.length < FEWEST_FOR_SCATTER ? 0 : (PER_MEDIAN_DEVIATION * median(gaps)) / Math.SQRT2;
  const ownErrors = rows.map((row) => Math.sqrt(variance(row) / epochs));
  return {
    values,
    ownErrors,
    error: Math.max(Math.sqrt(pooled / epochs), scatter),
    freedom: (table.length - 1) * (epochs - 1),
  };
}

/** The starts of the level stretches that fit best, where each further one must lower the squared error by `price`. */
function bestStretches(values: number[], price: number): number[] {
  const best = [{ cost: 0, starts: [] as number[] }];
  for (let end = 1; end <= values.length; end++) {
    const choices = range(end).map((start) => {
      const spread = end - start > 1 ? variance(values.slice(start, end)) * (end - start - 1) : 0;
      return { cost: best[start].cost + spread + price, start };
    });
    const { cost, start } = choices.reduce((least, own) => (own.cost < least.cost ? own : least));
    best.push({ cost, starts: [...best[start].starts, start] });
  }
  return best[values.length].starts;
}

/**
 * The places at which the level steps, with 1 for up and -1 for down. A step counts where it clears the noise margin
 * with the risk shared among all places, and where half of it lies between the two neighbours, so that no single place
 * is blamed for a slow slide. A step of a single place counts from `smallest`.
 */
export function stepsIn(table: number[][]): { steps: Map<number, number>; smallest: number } {
  const { values, error, freedom, ownErrors } = levelsOf(table);
  const sure = criticalT(freedom, RISK / (values.length - 1));
  const starts = bestStretches(values, (sure * error) ** 2 + 1e-12);
  const errorOf = (stretch: number): number => {
    const [start, end = values.length] = starts.slice(stretch);
    // Among many places, one may well be unlucky in most of a few epochs. So a lone spike must hold in its own, too.
    const isSpike = end - start === 1 && start > 0 && end < values.length;
    return isSpike ? Math.max(error, ownErrors[start]) : error / Math.sqrt(end - start);
  };
  const [steps, margin] = [new Map<number, number>(), Math.log1p(NOISE_MARGIN)];
  for (const [at, place] of [...starts.entries()].slice(1)) {
    const rise = mean(values.slice(place, starts[at + 1])) - mean(values.slice(starts[at - 1], place));
    const isSure = Math.abs(rise) > margin + sure * Math.hypot(errorOf(at - 1), errorOf(at));
    if (isSure && (values[place] - values[place - 1]) / rise >= 0.5) steps.set(place, Math.sign(rise));
  }
  return { steps, smallest: margin + sure * error * Math.SQRT2 };
}
