// A solver in a benchmark, on one problem.
import type { Result } from "../core/result.ts";
import { isSuccess, VERDICTS } from "../core/verdict.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Series } from "./series.ts";

export interface Entrant extends Series {
  disqualified: boolean;
  /** Its repeats are void. */
  remembers: boolean;
  results: Result[];
  /** The tasks that were timed in every epoch. */
  timed: Result[];
}

export function enter(record: RunRecord, series: Series, results: Result[]): Entrant {
  const { verdicts } = series.slice;
  return {
    ...series,
    disqualified: VERDICTS.some(
      (verdict) => disqualifies(verdict, record.start.allowTimeouts) && verdicts[verdict] > 0,
    ),
    remembers: record.remembering.has(series.index),
    results,
    timed: results.filter(
      ({ instance, solver, verdict }) => isSuccess(verdict) && record.samples.isComplete(instance, solver),
    ),
  };
}
