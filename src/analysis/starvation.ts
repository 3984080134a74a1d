// Finds tasks that were starved of a core. Waits for a core are left out of a task's time, but they still distort it:
// a solver that works until a deadline gets less done, and other processes evict its caches. So tasks that waited for
// much of their time prove nothing.
import { groupBy, sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../record/record.ts";
import { isScored } from "./measures.ts";

export const STARVED_SHARE = 0.25;
/** A total wait below this may be one hiccup among a few quick tasks. */
const STARVED_FROM_MS = 200;

const totalWaitMs = (tasks: Result[]): number => sum(tasks.map(({ notes }) => notes?.waitedMs ?? 0));

/** The share of the tasks' wall time that they spent waiting for a core. */
export const waitedShare = (tasks: Result[]): number =>
  totalWaitMs(tasks) / (totalWaitMs(tasks) + sum(tasks.map(({ solveMs = 0 }) => solveMs)));

export const isStarved = (tasks: Result[]): boolean =>
  totalWaitMs(tasks) > STARVED_FROM_MS && waitedShare(tasks) > STARVED_SHARE;

/** The tasks of the run's starved variants. Starvation does not matter to a run that is only about counts. */
export function findStarvedTasks(record: RunRecord): Result[] {
  const { results, plan, start } = record;
  if (plan.counter && (start.tuning || !isScored(record))) return [];
  const waiting: Result[] = [];
  results.forEachWithNotes((result) => {
    if (result.notes.waitedMs) waiting.push(result);
  });
  // Most runs have next to no waits, and are spared reading every result.
  if (totalWaitMs(waiting) <= STARVED_FROM_MS) return [];
  return [...groupBy(results.all(), ({ variant }) => variant).values()].filter(isStarved).flat();
}
