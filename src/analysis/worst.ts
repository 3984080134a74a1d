// The tasks that most need a look: those furthest from their instance's best value, and among equals the slowest.

import { NO_VARIANT, type Result } from "../core/result.ts";
import { isSolverFault, isSuccess } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import { compareLexicographically, ratioToBest } from "../stats/ranking.ts";
import { runObjective } from "./measures.ts";
import { findBestValues } from "./totals.ts";

export interface WorstTask {
  result: Result;
  /** The task's value of the objective, and the instance's best known one. */
  value: number | null;
  best: number | null;
  /** The ratio of the two. It is 0 for a task without a value, and null in a run without an objective. */
  relative: number | null;
}

export const isBehind = ({ relative }: WorstTask): boolean => relative !== null && relative < 1;

/** By default, the tasks of older revisions are left out. So are those that failed through no fault of the solver. */
export function findWorstTasks(
  record: RunRecord,
  count: number,
  includes = ({ variant }: Result): boolean =>
    record.request.commits !== undefined || !record.variants[variant].revision,
): WorstTask[] {
  const objective = runObjective(record);
  const bestValues = objective ? findBestValues(record, objective).best : [];
  const tasks: [task: WorstTask, sortKey: number[]][] = [];
  record.forEachReported((result) => {
    const { verdict, variant, instance } = result;
    if (variant === NO_VARIANT || !(isSuccess(verdict) || isSolverFault(verdict)) || !includes(result)) return;
    const value = objective && isSuccess(verdict) ? record.units.comparableValue(result, objective.name) : null;
    const best = Number.isFinite(bestValues[instance]) ? bestValues[instance] : null;
    const hasBoth = value !== null && best !== null;
    const relative = objective && (hasBoth ? ratioToBest(value, best) : 0);
    // Values across zero from the best all have the ratio 0, so the distance orders those.
    const distance = hasBoth ? Math.abs(value - best) : Number.POSITIVE_INFINITY;
    const ms = verdict === "TLE" ? record.penaltyMs : record.rankedMs(result);
    tasks.push([{ result, value, best, relative }, [relative ?? 0, -distance, -ms]]);
  });
  return tasks
    .sort(([, a], [, b]) => compareLexicographically(a, b))
    .slice(0, count)
    .map(([task]) => task);
}
