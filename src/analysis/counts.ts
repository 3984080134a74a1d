// What keeps a count of instructions from misleading. A count stands for a solver's speed only if the solver does the same
// work each time, if it does that work under valgrind too, and if the times of the same tasks do not contradict it.

import { sum } from "../core/lists.ts";
import { INSTRUCTIONS, printedMetric, type Result } from "../core/result.ts";
import type { RunRecord } from "../record/record.ts";
import type { Contrast } from "./contrast.ts";
import type { Flaw } from "./types.ts";

/** Even code that always waits for main memory runs more instructions than this in a millisecond. */
const FEWEST_PER_MS = 20_000;
/** A task's time below this may be only the start of its process. */
const START_UP_MS = 5;

/** Why the counts of one side's tasks prove nothing, if they do not. */
export function findCountFlaw({ samples }: RunRecord, tasks: Result[]): Flaw | undefined {
  if (tasks.some(({ notes }) => notes?.countVaries)) return "counts vary";
  const busyMs = tasks.map((task) =>
    Math.min(samples.medianMs(task) ?? task.solveMs ?? 0, printedMetric(task, "cpu_ms") ?? Number.POSITIVE_INFINITY),
  );
  const instructions = sum(tasks.map((task) => printedMetric(task, INSTRUCTIONS) ?? 0));
  const isMostlyUncounted = sum(busyMs) > START_UP_MS * tasks.length && instructions < FEWEST_PER_MS * sum(busyMs);
  return isMostlyUncounted ? "work uncounted" : undefined;
}

/** Whether the times surely show a change that the counts do not show. */
const timesDisagree = ({ clock, conclusion }: Contrast): boolean =>
  (clock?.conclusion === "better" || clock?.conclusion === "worse") && clock.conclusion !== conclusion;

/** Joins a contrast in instructions with the contrast in time of the same tasks. */
export function withClock(count: Contrast, clock: Contrast): Contrast {
  const joined = { ...count, clock };
  return timesDisagree(joined) && !count.flaw && count.tasks > 0
    ? { ...joined, conclusion: "inconclusive", reason: "times disagree" }
    : joined;
}
