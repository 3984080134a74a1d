// The best value of the objective on each instance, and what is odd about the values.
import { metricOf } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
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
  const withoutValue: TaskName[] = [];
  record.forEachReported((result) => {
    if (!isSuccess(result.verdict)) return;
    if (metricOf(result, name) === null) withoutValue.push(record.nameOf(result));
    const value = record.units.comparable(result, name);
    if (value === null) return;
    if (Number.isNaN(best[result.instance]) || isBetter(value, best[result.instance], direction))
      best[result.instance] = value;
  });
  return {
    ...{ best, withoutValue },
    beaten: known.flatMap(([instance, value]) => (best[instance] === value ? [] : record.instances[instance])),
    unconverted: (record.start.best?.length ?? 0) - known.length,
  };
}
