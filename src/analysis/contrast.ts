// The one way to compare two sides in a measure. Rankings, gates, commits, histories and final tests only read these.
//
// The estimate is the mean of the logarithms of new over old, or of the differences where values reach or cross zero.
// So swapping the sides only flips its sign. The interval is Student's t over independent trials:
// - Paired instances. An instance is a trial, whatever its seeds, since a solver that ignores them only repeats itself.
// - Paired epochs. An epoch has fresh threads and processes, and pairing within it cancels the machine's drift.
// - Separate runs. Their epochs do not pair, and the interval grows by the drift that may lie between them.
import { sum } from "../core/lists.ts";
import { mean, median } from "../stats/describe.ts";
import * as t from "../stats/intervals.ts";
import type { Measure } from "./measures.ts";
import type { Doubt, Flaw } from "./types.ts";

type Both<T> = [old: T, current: T];

/** What was measured on both sides. */
export interface Readings {
  /** Each task's instance. The tasks of one instance must be adjacent. */
  instances: number[];
  values: Both<number[]>;
  /** In a benchmark, the mean logarithm of the tasks' times in each epoch. */
  epochs?: Both<number[]>;
  /** The sides are from two runs. */
  isSeparate?: boolean;
  /** Amounts that may or may not be part of the estimate, such as the machine's drift. The interval covers both. */
  biases?: number[];
  /** An instance's first task ran before its others, which may gain from what a solver has kept. */
  mayRemember?: boolean;
  flaw?: Flaw;
}

export function addReading({ instances, values }: Readings, instance: number, old: number, current: number): void {
  instances.push(instance);
  values[0].push(old);
  values[1].push(current);
}

export interface Contrast {
  measure: Measure;
  tasks: number;
  instances: number;
  /** The sign of all the values where the contrast is one of ratios, and 0 where it is one of differences. */
  sign: number;
  /** Each side's arithmetic mean. */
  means: Both<number>;
  /** Each side's mean on the scale of the estimate, which makes it a geometric mean for ratios. */
  levels: Both<number>;
  /** What a threshold in percent is a share of: 1 for ratios, and else the old side's median size. */
  scale: number;
  /** Each trial's log ratio or difference. The list is empty for the epochs of separate runs, which do not pair. */
  trials: number[];
  /** The mean log ratio or difference, which is NaN without a trial. */
  estimate: number;
  /** The confidence interval of the estimate, or undefined where there are too few trials. */
  interval: t.Interval | undefined;
  /** For separate runs: how much of a rise in the estimate may be the machine's drift. It is undefined within a run. */
  drift?: number;
  /** The chance that equal sides would differ this much. */
  pValue: number;
  /** How the new side compares with the old. If the measure has no direction, higher counts as better. */
  conclusion: "better" | "worse" | "tie" | "inconclusive";
  reason?: Doubt;
  flaw?: Flaw;
  /** For a contrast in instructions: the contrast of the same tasks in time. */
  clock?: Contrast;
}

/**
 * How far the times of equal code may drift from one run to the next, beyond what their noise shows. Benchmarks also
 * time a fixed workload, which reveals most of the drift.
 */
const UNSEEN_DRIFT = { plain: Math.log(2), benchmark: Math.log1p(t.NOISE_MARGIN) };

/** The means of the tasks of each instance. */
function meansByInstance(instances: number[], values: number[]): number[] {
  const means: number[] = [];
  let first = 0;
  let total = 0;
  for (let task = 0; task < values.length; task++) {
    total += values[task];
    if (instances[task + 1] === instances[task]) continue;
    means.push(total / (task + 1 - first));
    first = task + 1;
    total = 0;
  }
  return means;
}

/** The sign that all values share, or 0 if they have no ratios. A task that is zero on both sides has the ratio 1. */
function signOfRatios([old, current]: Both<number[]>): number {
  const sign = Math.sign(old.find(Boolean) ?? current.find(Boolean) ?? 1);
  const hasRatio = (value: number, task: number): boolean => Math.min(sign * value, sign * current[task]) > 0;
  return old.every((value, task) => hasRatio(value, task) || (value === 0 && current[task] === 0)) ? sign : 0;
}

/** This risk is higher than the usual one, so that a barely significant lead can still be put down to repeats. */
const REPEATS_RISK = 0.1;

/**
 * Whether a lead comes from a solver's memory of instances that it has seen: the first task of each instance shows
 * under a quarter of the estimate, and chance does not explain that.
 */
function restsOnRepeats(instances: number[], [old, current]: number[][], trials: number[]): boolean {
  const firsts = instances.flatMap((instance, task) =>
    instance === instances[task - 1] ? [] : current[task] - old[task],
  );
  const excess = t.estimateMean(trials.map((trial, at) => trial - firsts[at]));
  return excess.value / mean(trials) > 0.75 && t.twoSidedPValue(excess) < REPEATS_RISK;
}

/** 1 where a higher estimate is a gain, and -1 where it is a loss. */
export const gainSign = ({ measure, sign }: Pick<Contrast, "measure" | "sign">): number =>
  (measure.direction === "min" ? -1 : 1) * (sign || 1);

/** What an interval alone shows. A difference within `margin`, which is on the scale of the estimate, is a tie. */
function readInterval(
  interval: t.Interval | undefined,
  gain: number,
  margin: number,
): { shown?: "better" | "worse" | "tie"; excludesZero: boolean } {
  if (!interval) return { excludesZero: false };
  const [least, most] = interval.map((end) => gain * end).sort((a, b) => a - b);
  const excludesZero = least > 0 || most < 0;
  if (least > margin) return { shown: "better", excludesZero };
  if (most < -margin) return { shown: "worse", excludesZero };
  return { shown: least >= -margin && most <= margin ? "tie" : undefined, excludesZero };
}

export function computeContrast(measure: Measure, readings: Readings, risk = t.RISK): Contrast {
  const { instances, values, epochs, isSeparate, mayRemember } = readings;
  const drift = isSeparate && measure.drifts ? UNSEEN_DRIFT[epochs ? "benchmark" : "plain"] : 0;
  const biases = [drift, -drift, ...(readings.biases ?? [])];
  const sign = signOfRatios(values);
  const scaled = (side: number[]): number[] => (sign ? side.map((value) => Math.log(sign * value || 1)) : side);
  const [old, current] = epochs ?? values.map((side) => meansByInstance(instances, scaled(side)));
  const isPaired = !(epochs && isSeparate);
  const trials = isPaired ? current.map((value, trial) => value - old[trial]) : [];
  const estimate = isPaired
    ? t.estimateMean(trials)
    : t.estimateDifference(t.estimateMean(old), t.estimateMean(current));

  // With few distinct values, equal sides can differ alike on every instance, with a chance of up to 1/4 for each.
  // Student's interval would then have no width, so an interval is given only with enough instances to rule that out.
  let leastChance = epochs ? 0 : 2 * 4 ** -old.length;
  if (Math.min(old.length, current.length) < 2) leastChance = 1;
  const interval =
    leastChance <= risk && Number.isFinite(estimate.error) ? t.confidenceInterval(estimate, risk) : undefined;
  const size = sign ? 1 : Math.max(Math.abs(mean(old)), Math.abs(mean(current)));
  // Each bias moves one end, so that the interval holds with the bias and without it.
  if (interval) for (const bias of biases) interval[Number(bias < 0)] -= bias * size;

  const margin = sign ? Math.log1p(measure.margin) : 0;
  const { shown, excludesZero } = readInterval(interval, gainSign({ measure, sign }), margin);
  const remembers = mayRemember && shown === "better" && restsOnRepeats(instances, values.map(scaled), trials);
  const flaw = readings.flaw ?? (remembers ? "remembers" : undefined);
  const whyNotShown = (): Doubt => {
    if (instances.length === 0) return "nothing in common";
    if (!interval && !epochs) return "too few instances";
    if (margin > 0 && (shown === "tie" || excludesZero)) return "within the margin";
    return epochs ? "noisy timings" : "mixed results";
  };
  return {
    measure,
    sign,
    trials,
    interval,
    flaw,
    estimate: estimate.value,
    drift: isSeparate ? sum(biases.filter((bias) => bias > 0)) : undefined,
    tasks: instances.length,
    instances: instances.filter((instance, task) => instance !== instances[task - 1]).length,
    means: [mean(values[0]), mean(values[1])],
    levels: [old, current].map((side) => (sign ? sign * Math.exp(mean(side)) : mean(side))) as Both<number>,
    scale: sign ? 1 : median(values[0].map(Math.abs)),
    pValue: Math.max(t.twoSidedPValue(estimate) || 0, leastChance),
    conclusion: (!flaw && shown) || "inconclusive",
    reason: flaw ?? (shown === "better" || shown === "worse" ? undefined : whyNotShown()),
  };
}

export const isUnchanged = ({ tasks, trials, means }: Contrast): boolean =>
  tasks > 0 && means[0] === means[1] && trials.every((trial) => trial === 0);

/** Returns 1 if the new side is significantly better, -1 if worse, and else 0. The risk is split among `tests`. */
export function significantSign(contrast: Contrast | undefined, tests = 1): number {
  if (!contrast || contrast.pValue * tests > t.RISK) return 0;
  return Number(contrast.conclusion === "better") - Number(contrast.conclusion === "worse");
}

/** An estimate as users read it: a share of the old value, or a difference. A part that is not known is null. */
interface Figure {
  value: number | null;
  ciLow: number | null;
  ciHigh: number | null;
}

function toFigure({ tasks, estimate, interval }: Contrast, convert: (estimate: number) => number): Figure {
  const [ciLow = null, ciHigh = null] = interval?.map(convert).sort((a, b) => a - b) ?? [];
  return { value: tasks > 0 ? convert(estimate) : null, ciLow, ciHigh };
}

/** How much higher the new side's values are. It is rounded, so that a change of exactly a threshold is not past it. */
export function contrastRise(contrast: Contrast, factor = 1): Figure {
  const { sign } = contrast;
  return toFigure(
    contrast,
    (value) => Number((factor * (sign ? sign * Math.expm1(value) : value)).toPrecision(12)) || 0,
  );
}

/** How much better the new side is. A loss is negative. */
export const contrastGain = (contrast: Contrast): Figure =>
  contrastRise(contrast, contrast.measure.direction === "min" ? -1 : 1);

/** The old time divided by the new time. */
export function contrastSpeedup(contrast: Contrast | undefined): Omit<Figure, "value"> & { speedup: number | null } {
  const { value = null, ciLow = null, ciHigh = null } = contrast ? toFigure(contrast, (log) => Math.exp(-log)) : {};
  return { speedup: value, ciLow, ciHigh };
}
