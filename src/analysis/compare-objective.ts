// How the objective changed between two runs, over the tasks that both solved.

import { groupBy } from "../core/lists.ts";
import { metricOf } from "../core/result.ts";
import { type Direction, SCORE } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { type ColumnUnit, commonUnit } from "../record/units.ts";
import { mean } from "../stats/describe.ts";
import { bothSolved, type NamedResult, type Pair } from "./pairing.ts";
import { objectiveOf } from "./ranking.ts";

export interface ObjectiveChange {
  name: string;
  /** Null for a score whose direction nobody has given, and where the runs have different objectives. */
  direction: Direction | null;
  /** The units that the two runs printed, unless that is one alone. */
  units?: ColumnUnit;
  rows: {
    solver: string;
    tasks: number;
    /** Solved in both runs, but with a value only in the old one. */
    lostValues: number;
    oldMean: number | null;
    newMean: number | null;
    /** The mean of each task's change as a share of its old value, so that large instances do not outweigh small ones. */
    change: number | null;
  }[];
}

export type ObjectiveRow = ObjectiveChange["rows"][number];

/** Any step away from zero counts as 100%. */
const changeOf = (old: number, current: number): number =>
  old === 0 ? Math.sign(current) : (current - old) / Math.abs(old);

export function compareObjectives(old: RunRecord, current: RunRecord, pairs: Pair[]): ObjectiveChange | undefined {
  const scored = [old, current].some(({ results }) => results.metricNames.has(SCORE));
  const [earlier, later] = [old, current].map(objectiveOf);
  const given = later ?? earlier ?? (scored ? { name: SCORE, direction: null } : undefined);
  if (!given) return undefined;
  const isDisputed = earlier && later && (earlier.name !== later.name || earlier.direction !== later.direction);
  const objective = isDisputed ? { ...given, direction: null } : given;
  const units = commonUnit(
    [old, current].flatMap((run) =>
      run.results.metricNames.has(objective.name) ? (run.units.columns.get(objective.name)?.printed ?? "") : [],
    ),
  );
  const valueIn = ({ result }: NamedResult, side: number): number | null => {
    return units.unit === undefined ? null : [old, current][side].units.comparable(result, objective.name, units.unit);
  };
  const solved = pairs.filter(bothSolved);
  const rows = [...groupBy(solved, ([, { solver }]) => solver)].map(([solver, own]) => {
    const values = own.map((pair) => pair.map(valueIn));
    const both = values.filter((pair): pair is number[] => !pair.includes(null));
    const meanOf = (figure: (pair: number[]) => number): number | null =>
      both.length > 0 ? mean(both.map(figure)) : null;
    return {
      solver,
      tasks: both.length,
      lostValues: own.filter(
        ([a, b]) => metricOf(a.result, objective.name) !== null && metricOf(b.result, objective.name) === null,
      ).length,
      oldMean: meanOf(([before]) => before),
      newMean: meanOf(([, after]) => after),
      change: meanOf(([before, after]) => changeOf(before, after)),
    };
  });
  return { ...objective, ...(units.printed.length > 1 && { units }), rows };
}

/** As a share. Negative where it got better. */
export function worsening({ direction }: ObjectiveChange, { change }: ObjectiveRow): number {
  // Rounded, so that a change of exactly the threshold is not past it.
  return direction === null || change === null ? 0 : Number((direction === "min" ? change : -change).toPrecision(12));
}
