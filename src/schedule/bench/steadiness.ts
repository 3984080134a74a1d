// Whether the intervals that the report will give are narrow enough.
import { pairUp, withGroups } from "../../analysis/comparisons.ts";
import { groupBy } from "../../core/lists.ts";
import type { Task } from "../../core/result.ts";
import type { RunRecord } from "../../record/record.ts";
import { isSteady } from "../../stats/stopping.ts";

/** Each variant's speed-up over the baseline, overall and in each group, or else a lone variant's time. */
export function hasSteadied(record: RunRecord, tasks: Task[]): boolean {
  const { samples, results, start } = record;
  const complete = tasks.filter((task) => samples.isComplete(task)).sort((a, b) => a.variant - b.variant);
  const byProblem = groupBy(complete, ({ instance }) => results.problemOf(instance));
  const isProblemSteady = (ofProblem: Task[]): boolean => {
    const entrants = [...groupBy(ofProblem, ({ variant }) => variant).values()];
    if (entrants.length === 1) return isSteady(samples.logTimes(entrants[0]));
    const baseline = entrants.find(([{ variant }]) => record.labelOf(variant) === start.baseline) ?? entrants[0];
    const parts = entrants.flatMap((own) =>
      own === baseline ? [] : withGroups(own, ({ instance }) => record.groupOf(instance)),
    );
    return parts.every(([, part]) => {
      const [theirs, own] = pairUp(baseline, part);
      if (own.length === 0) return true;
      const ownTimes = samples.logTimes(own);
      return isSteady(samples.logTimes(theirs).map((time, epoch) => time - ownTimes[epoch]));
    });
  };
  return samples.epochs > 0 && [...byProblem.values()].every(isProblemSteady);
}
