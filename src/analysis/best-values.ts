// The best value of the objective on each instance, and what is odd about the values.
import { metricOf } from "../core/result.ts";
import { isSuccess, SCORE } from "../core/verdict.ts";
import type { TaskName } from "../engine/task-files.ts";
import type { RunRecord } from "../record/record.ts";
import { isBetter } from "../stats/ranking.ts";
import type { RankedBy } from "./types.ts";

export interface BestValuesFound {
  /** For each instance, the better of the known value and the run's own. */
  best: Float64Array;
  /** The instances on which the run beat the best known value. */
  beaten: string[];
  /** How many known values cannot be given in the objective's unit. */
  unconverted: number;
  /** How many known values are zero, from which there is no gap in percent. */
  zeros: number;
  /** Whether a value is zero or negative. */
  hasUnusualValues: boolean;
  /** The solved tasks that have no value. */
  withoutValue: TaskName[];
}

function knownValues({ start, known, units }: RunRecord): [instance: number, value: number][] {
  return (start.best ?? []).flatMap(([instance]) => {
    const value = known?.of(instance, units);
    return value === undefined ? [] : [[instance, value]];
  });
}

export function bestValuesOf(record: RunRecord, { name, direction }: NonNullable<RankedBy>): BestValuesFound {
  const best = new Float64Array(record.instanceCount).fill(Number.NaN);
  const known = knownValues(record);
  for (const [instance, value] of known) best[instance] = value;
  let hasUnusualValues = known.some(([, value]) => value <= 0);
  const withoutValue: TaskName[] = [];
  record.forEachReported((result) => {
    if (!isSuccess(result.verdict)) return;
    if (metricOf(result, name) === null) withoutValue.push(record.nameOf(result));
    const value = record.units.comparable(result, name);
    if (value === null) return;
    hasUnusualValues ||= value <= 0;
    if (Number.isNaN(best[result.instance]) || isBetter(value, best[result.instance], direction))
      best[result.instance] = value;
  });
  return {
    ...{ best, hasUnusualValues, withoutValue },
    beaten: known.flatMap(([instance, value]) => (best[instance] === value ? [] : record.instances[instance])),
    zeros: known.filter(([, value]) => value === 0).length,
    unconverted: (record.start.best?.length ?? 0) - known.length,
  };
}

/** Many scorers give 0 to a broken answer, which then wins where the lowest score does. */
export interface SuspectScore extends TaskName {
  score: number;
  count: number;
}

/** The first accepted answer without a positive score, where any of the runs has a positive one. */
export function suspectScoreIn(
  record: RunRecord,
  objective: { name: string; direction: string | null } | null,
  ...rivals: RunRecord[]
): SuspectScore | undefined {
  if (objective?.name !== SCORE || objective.direction !== "min" || record.plan.scoring?.invalid !== undefined)
    return undefined;
  let suspect: SuspectScore | undefined;
  let hasPositive = record.start.best?.some(([, value]) => value > 0) ?? false;
  for (const run of [record, ...rivals]) {
    run.results.forEachNoted((result) => {
      const score = result.verdict === "AC" && !result.notes.ownScore ? result.notes.metrics?.[SCORE] : undefined;
      if (score === undefined) return;
      hasPositive ||= score > 0;
      if (score > 0 || run !== record) return;
      suspect ??= { ...record.nameOf(result), score, count: 0 };
      suspect.count++;
    });
  }
  return hasPositive ? suspect : undefined;
}
