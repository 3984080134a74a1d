// Waits for a core are left out of a task's time. But a solver that works until a deadline has then done less, and what
// shared its core has cooled its caches. So tasks that waited for much of their time are starved, and prove nothing.
import { groupBy, sum } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../record/record.ts";

export const STARVED_SHARE = 0.25;
/** In all. Less may be one hiccup among a few quick tasks. */
const STARVED_FROM_MS = 200;

const waitedMsIn = (tasks: Result[]): number => sum(tasks.map(({ notes }) => notes?.waitedMs ?? 0));

/** Of their time on the clock. */
export const waitedShare = (tasks: Result[]): number =>
  waitedMsIn(tasks) / (waitedMsIn(tasks) + sum(tasks.map(({ solveMs = 0 }) => solveMs)));

export const isStarved = (tasks: Result[]): boolean =>
  waitedMsIn(tasks) > STARVED_FROM_MS && waitedShare(tasks) > STARVED_SHARE;

/** The tasks of the run's starved variants. */
export function starvedTasksIn({ results }: RunRecord): Result[] {
  const waiting: Result[] = [];
  results.forEachNoted((result) => void (result.notes.waitedMs && waiting.push(result)));
  // Most runs have next to no waits, and are spared reading every result.
  if (waitedMsIn(waiting) <= STARVED_FROM_MS) return [];
  return [...groupBy(results.all(), ({ variant }) => variant).values()].filter(isStarved).flat();
}
