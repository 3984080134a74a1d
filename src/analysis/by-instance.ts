// Each solver's figure on each instance, with the seeds taken together.
import { range } from "../core/lists.ts";
import { isSuccess, VERDICTS, type Verdict } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import type { Series } from "./series.ts";

export const [NO_RESULT, SOLVED] = [0, -1];

export interface InstanceColumn {
  /** NO_RESULT, SOLVED, or else 1 + the index of the first failure's verdict. */
  outcomes: Int8Array;
  /** For each measure, the mean over the seeds. NaN where a seed has none. */
  values: Float64Array[];
}

/** A solver's value on an instance, the verdict of its failure, or null where it has neither. */
export type InstanceCell = number | Verdict | null;

export function columnsOf(record: RunRecord, series: Series[], measures: string[]): InstanceColumn[] {
  const instances = record.instanceCount;
  const columns = series.map(() => ({
    outcomes: new Int8Array(instances),
    counts: new Uint32Array(instances),
    values: measures.map(() => new Float64Array(instances)),
  }));
  const columnOf: Record<string, typeof columns> = Object.create(null);
  for (const [at, { problem, variant }] of series.entries()) {
    columnOf[problem] ??= [];
    columnOf[problem][variant] = columns[at];
  }
  record.forEachReported((result) => {
    const { instance, problem, variant, verdict } = result;
    const column = columnOf[problem]?.[variant];
    if (!column || column.outcomes[instance] > 0) return;
    column.outcomes[instance] = isSuccess(verdict) ? SOLVED : 1 + VERDICTS.indexOf(verdict);
    const count = ++column.counts[instance];
    for (let at = 0; at < measures.length; at++) {
      const value = record.measured(result, measures[at]) ?? Number.NaN;
      column.values[at][instance] += (value - column.values[at][instance]) / count;
    }
  });
  return columns;
}

export function cellOf({ outcomes, values }: InstanceColumn, instance: number, measure = 0): InstanceCell {
  const [outcome, value] = [outcomes[instance], values[measure][instance]];
  if (outcome > 0) return VERDICTS[outcome - 1];
  return outcome === NO_RESULT || Number.isNaN(value) ? null : value;
}

export const instancesIn = (columns: InstanceColumn[]): number[] =>
  range(columns[0].outcomes.length).filter((at) => columns.some(({ outcomes }) => outcomes[at] !== NO_RESULT));
