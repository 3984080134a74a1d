// Collects the facts in results' notes that verdicts do not show, for the warnings. Instances and variants are indexes.

import { getOrAdd } from "../core/lists.ts";
import { printedMetric, type Result, type Task } from "../core/result.ts";
import { SCORE } from "../core/verdict.ts";
import { baseSolverLabel } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import type { FailFastState } from "./fail-fast.ts";

/** A count of tasks, with the first task and its line of output. The line is empty in runs of an older release. */
export interface QuotedTasks {
  count: number;
  task: Task;
  quote: string;
}

export interface Observations {
  /** The instances whose reference answer the checker rejected. */
  badReferences: Set<number>;
  /** How many tasks got `TLE` while they were starved of a core. */
  starved: number;
  /** For each variant, the accepted answers that the contest's judge would reject. */
  objections: Map<number, { objection: string; instances: number[] }>;
  /** For each variant that may have lost time for lack of cores, the most cores that it would have used. */
  cores: Map<number, number>;
  /** For each metric, the tasks whose value could not be read. */
  unread: Map<string, QuotedTasks>;
  /** How many tasks have a score that the solver reported itself. */
  selfReportedScores: number;
  /** The first accepted answer with a positive score from the checker, under 1, and with a negative score, under -1. */
  scored: Map<number, Result>;
  /** For each variant that `--fail-fast` stopped, the number of tasks left out and the instance on which it failed. */
  stopped: Map<number, { count: number; after: number }>;
}

export function collectObservations(record: RunRecord, failFast: FailFastState): Observations {
  const seen: Observations = {
    badReferences: new Set(),
    objections: new Map(),
    unread: new Map(),
    selfReportedScores: 0,
    scored: new Map(),
    stopped: new Map(),
    cores: new Map(),
    starved: 0,
  };
  record.results.forEachWithNotes((task) => {
    const { instance, variant, verdict, notes } = task;
    const { objection } = notes;
    if (objection) getOrAdd(seen.objections, variant, () => ({ objection, instances: [] })).instances.push(instance);
    if (notes.reference === "bad") seen.badReferences.add(instance);
    if (notes.cores) seen.cores.set(variant, Math.max(notes.cores, seen.cores.get(variant) ?? 0));
    if (notes.starved && verdict === "TLE") seen.starved++;
    for (const [name, { quote }] of Object.entries(notes.values ?? {})) {
      if (quote !== undefined && printedMetric(task, name) === null)
        getOrAdd(seen.unread, name, () => ({ count: 0, task, quote })).count++;
    }
    if (notes.ownScore) seen.selfReportedScores++;
    else if (verdict === "AC" && notes.metrics?.[SCORE])
      getOrAdd(seen.scored, Math.sign(notes.metrics[SCORE]), () => task);
  });
  failFast.forEachLeftOut(({ variant }) => {
    getOrAdd(seen.stopped, variant, () => ({ count: 0, after: failFast.firstFailures.get(variant) ?? 0 })).count++;
  });
  return seen;
}

/** Maps the label of each module that keeps state or is random to a task that shows it. */
export function modulesWithState({ results, variants }: RunRecord): Map<string, Result> {
  const found = new Map<string, Result>();
  const note = (result: Result): void => {
    const firstVerdict = result.notes?.keepsState;
    const solver = firstVerdict && baseSolverLabel(variants[result.variant]);
    // A task whose verdict changed in a fresh process is the better example.
    if (solver && (!found.has(solver) || firstVerdict !== result.verdict)) found.set(solver, result);
  };
  if (variants.some(({ kind }) => kind === "module")) results.forEachWithNotes(note);
  return found;
}
