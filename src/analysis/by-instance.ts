// A table with a column for each solver and a cell for each instance. A cell combines all the seeds.
import { range } from "../core/lists.ts";
import { isSuccess, VERDICTS, type Verdict } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import type { Series } from "./series.ts";

const NO_RESULT = 0;
export const SOLVED = -1;

export interface InstanceColumn {
  /** For each instance: NO_RESULT, SOLVED, or else 1 + the index of the first failure's verdict. */
  outcomes: Int8Array;
  /** For each measure and instance, the mean over the seeds. The mean is NaN if any seed has no value. */
  values: Float64Array[];
}

/** A solver's value on an instance, the verdict of its failure, or null where it has neither. */
export type InstanceCell = number | Verdict | null;

export function buildInstanceColumns(record: RunRecord, series: Series[], measures: string[]): InstanceColumn[] {
  const instances = record.instanceCount;
  const columns = series.map(() => ({
    outcomes: new Int8Array(instances),
    counts: new Uint32Array(instances),
    values: measures.map(() => new Float64Array(instances)),
  }));
  const columnsByProblem: Record<string, typeof columns> = Object.create(null);
  for (const [at, { problem, variant }] of series.entries()) {
    columnsByProblem[problem] ??= [];
    columnsByProblem[problem][variant] = columns[at];
  }
  record.forEachReported((result) => {
    const { instance, problem, variant, verdict } = result;
    const column = columnsByProblem[problem]?.[variant];
    if (!column || column.outcomes[instance] > 0) return;
    column.outcomes[instance] = isSuccess(verdict) ? SOLVED : 1 + VERDICTS.indexOf(verdict);
    const count = ++column.counts[instance];
    for (let at = 0; at < measures.length; at++) {
      const value = record.measuredValue(result, measures[at]) ?? Number.NaN;
      column.values[at][instance] += (value - column.values[at][instance]) / count;
    }
  });
  return columns;
}

export function instanceCell({ outcomes, values }: InstanceColumn, instance: number, measure = 0): InstanceCell {
  const outcome = outcomes[instance];
  const value = values[measure][instance];
  if (outcome > 0) return VERDICTS[outcome - 1];
  return outcome === NO_RESULT || Number.isNaN(value) ? null : value;
}

export const instancesWithResults = (columns: InstanceColumn[]): number[] =>
  range(columns[0].outcomes.length).filter((at) => columns.some(({ outcomes }) => outcomes[at] !== NO_RESULT));
