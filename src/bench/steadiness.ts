// Whether the intervals that the report will give are narrow enough.
import { groupBy } from "../core/lists.ts";
import type { RunRecord } from "../journal/record.ts";
import { withGroups } from "../report/comparisons.ts";
import { isSteady } from "../stats/stopping.ts";
import type { BenchTask } from "./schedule.ts";

/** Each solver's speed-up over the baseline, overall and in each group, or else a lone solver's time. */
export function hasSteadied(record: RunRecord, tasks: BenchTask[]): boolean {
  const { samples, results, start } = record;
  const complete = tasks.filter(({ instance, solver }) => samples.isComplete(instance, solver));
  complete.sort((a, b) => a.solver - b.solver);
  const byProblem = groupBy(complete, ({ instance, solver }) => results.problemOf(instance, solver));
  const isProblemSteady = (ofProblem: BenchTask[]): boolean => {
    const entrants = [...groupBy(ofProblem, ({ solver }) => record.variantOf(solver)).values()];
    if (entrants.length === 1) return isSteady(samples.logTimes(entrants[0]));
    const baseline = entrants.find(([{ solver }]) => record.labelOf(solver) === start.baseline) ?? entrants[0];
    const parts = entrants.flatMap((own) =>
      own === baseline ? [] : withGroups(own, ({ instance }) => record.groupOf(instance)),
    );
    return parts.every(([, part]) => {
      const [theirs, own] = record.pairUp(baseline, part);
      if (own.length === 0) return true;
      const ownTimes = samples.logTimes(own);
      return isSteady(samples.logTimes(theirs).map((time, epoch) => time - ownTimes[epoch]));
    });
  };
  return samples.epochs > 0 && [...byProblem.values()].every(isProblemSteady);
}
