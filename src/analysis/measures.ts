// The quantities in which two sides are compared. Time, processor time, memory, a metric and a score are all measures.

import { INSTRUCTIONS, printedMetric, type Result, TIME } from "../core/result.ts";
import { type Direction, isSolverFault, isSuccess, RESOURCE_METRICS, SCORE } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { commonUnit } from "../record/units.ts";
import { MIN_MEASURABLE_MS } from "../stats/describe.ts";
import { COUNT_MARGIN, NOISE_MARGIN } from "../stats/intervals.ts";
import type { RankedBy } from "./types.ts";

/** This margin is wide: each task is timed once, and an instance's first solver meets colder caches than the next. */
export const MARGIN_OF_SINGLE_TIMES = 0.1;

export interface Measure {
  name: string;
  /** The unit is undefined where solvers printed units that cannot be converted into each other. */
  unit: string | undefined;
  /** The direction is null for a score that was given none, and where two runs have different objectives. */
  direction: Direction | null;
  /** A relative difference below this margin counts as noise. */
  margin: number;
  /** Whether the measure tells a good answer from a bad one. The time and memory that solvepool measures do not. */
  judgesAnswers?: boolean;
  /** Whether the measure follows the machine's speed, which drifts from run to run. */
  drifts?: boolean;
}

export interface ReadableMeasure extends Measure {
  read(record: RunRecord, result: Result): number | null;
}

export function runObjective({ plan: { objective }, results }: RunRecord): RankedBy {
  if (!objective || (objective.ifScored && !results.metricNames.has(SCORE))) return null;
  return { name: objective.name, direction: objective.direction };
}

/** The figure by which solvers are compared on an instance: the objective, or else the time that PAR-2 counts. */
export function rankedMeasure(record: RunRecord): NonNullable<RankedBy> {
  return runObjective(record) ?? { name: record.isRankedByCpu ? "cpu_ms" : TIME, direction: "min" };
}

/** Reads 1 for a solved task and 0 for a solver's fault. A fault of the instance or the checker gives no value. */
export const SOLVED: ReadableMeasure = {
  name: "solved",
  unit: "",
  direction: "max",
  margin: 0,
  read(_, { verdict }) {
    if (isSuccess(verdict)) return 1;
    return isSolverFault(verdict) ? 0 : null;
  },
};

/** The time of a task that ran once. Under `--cpu-limit` it is processor time. */
export const SINGLE_TIME: ReadableMeasure = {
  name: TIME,
  unit: "ms",
  direction: "min",
  margin: MARGIN_OF_SINGLE_TIMES,
  drifts: true,
  read: (record, result) => Math.max(record.rankedMs(result), MIN_MEASURABLE_MS),
};

/** The wall time of a benchmark's repeats. */
export const REPEATED_TIME: ReadableMeasure = { ...SINGLE_TIME, margin: NOISE_MARGIN };

/** The count under `--measure instructions`. It is a benchmark's measure of speed, and a search's objective. */
export const COUNTED: ReadableMeasure = {
  name: INSTRUCTIONS,
  unit: "",
  direction: "min",
  margin: COUNT_MARGIN,
  read: (_, result) => printedMetric(result, INSTRUCTIONS),
};

/** The measure for the objective of one or two runs, or else for their score. Returns undefined without either. */
export function objectiveMeasure(records: RunRecord[]): ReadableMeasure | undefined {
  if (records.every(({ plan, start }) => plan.counter && start.tuning)) return COUNTED;
  const objectives = records.flatMap((record) => runObjective(record) ?? []);
  const recordsWith = (name: string): RunRecord[] => records.filter(({ results }) => results.metricNames.has(name));
  if (objectives.length === 0 && recordsWith(SCORE).length === 0) return undefined;
  const { name = SCORE, direction = null } = objectives.at(-1) ?? {};
  const { unit } = commonUnit(recordsWith(name).flatMap(({ units }) => units.columns.get(name)?.printed ?? ""));
  const isMeasured = RESOURCE_METRICS.includes(name);
  return {
    name,
    unit,
    margin: isMeasured ? NOISE_MARGIN : 0,
    drifts: name === "cpu_ms",
    direction: objectives.every((objective) => objective.name === name && objective.direction === direction)
      ? direction
      : null,
    judgesAnswers: !isMeasured,
    read: ({ units }, result) => (unit === undefined ? null : units.comparableValue(result, name, unit)),
  };
}

/** Whether a run is about scores, and not about time. It is if it has an objective, or scores without a direction. */
export const isScored = (record: RunRecord): boolean =>
  runObjective(record) !== null || record.results.metricNames.has(SCORE);
