// What two sides can be compared in. Time, processor time, memory, a metric and a score are all measures.
import { TIME } from "../core/column-names.ts";
import type { Result } from "../core/result.ts";
import { type Direction, isSolverFault, isSuccess, SCORE, STANDING_METRICS } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { commonUnit } from "../record/units.ts";
import { SHORTEST_MS } from "../stats/describe.ts";
import { NOISE_MARGIN } from "../stats/intervals.ts";
import type { RankedBy } from "./types.ts";

/** A run times each task once, and an instance's first solver meets colder caches than the next. */
export const MARGIN_OF_SINGLE_TIMES = 0.1;

export interface Measure {
  name: string;
  /** Undefined where the units that were printed cannot be converted. */
  unit: string | undefined;
  /** Null for a score whose direction nobody has given, and where two runs have different objectives. */
  direction: Direction | null;
  /** A smaller share is within the noise of measuring. */
  margin: number;
  /** Whether it tells a good answer from a bad one, as the time and memory that we measure do not. */
  judgesAnswers?: boolean;
  /** Whether it follows the machine's speed, which drifts from run to run. */
  drifts?: boolean;
}

export interface ReadableMeasure extends Measure {
  read(record: RunRecord, result: Result): number | null;
}

export function objectiveOf({ plan: { objective }, results }: RunRecord): RankedBy {
  if (!objective || (objective.ifScored && !results.metricNames.has(SCORE))) return null;
  return { name: objective.name, direction: objective.direction };
}

/** The one figure of an instance that solvers are compared by: the objective, or else the time that PAR-2 counts. */
export function rankedMeasureOf(record: RunRecord): NonNullable<RankedBy> {
  return objectiveOf(record) ?? { name: record.isRankedByCpu ? "cpu_ms" : TIME, direction: "min" };
}

/** A task that the instance or the checker spoiled says nothing. */
export const SOLVED: ReadableMeasure = {
  ...{ name: "solved", unit: "", direction: "max", margin: 0 },
  read: (_, { verdict }) => (isSuccess(verdict) ? 1 : isSolverFault(verdict) ? 0 : null),
};

/** One time for each task. Under `--cpu-limit` it is processor time. */
export const SINGLE_TIME: ReadableMeasure = {
  ...{ name: TIME, unit: "ms", direction: "min", margin: MARGIN_OF_SINGLE_TIMES, drifts: true },
  read: (record, result) => Math.max(record.rankedMs(result), SHORTEST_MS),
};

/** The wall time of a benchmark's repeats. */
export const REPEATED_TIME: ReadableMeasure = { ...SINGLE_TIME, margin: NOISE_MARGIN };

/** The objective of one run or of two, or else their score. */
export function objectiveMeasure(records: RunRecord[]): ReadableMeasure | undefined {
  const given = records.flatMap((record) => objectiveOf(record) ?? []);
  const having = (name: string): RunRecord[] => records.filter(({ results }) => results.metricNames.has(name));
  if (given.length === 0 && having(SCORE).length === 0) return undefined;
  const { name = SCORE, direction = null } = given.at(-1) ?? {};
  const { unit } = commonUnit(having(name).flatMap(({ units }) => units.columns.get(name)?.printed ?? ""));
  const isMeasured = STANDING_METRICS.includes(name);
  return {
    ...{ name, unit, margin: isMeasured ? NOISE_MARGIN : 0, drifts: name === "cpu_ms" },
    direction: given.every((other) => other.name === name && other.direction === direction) ? direction : null,
    judgesAnswers: !isMeasured,
    read: ({ units }, result) => (unit === undefined ? null : units.comparable(result, name, unit)),
  };
}
