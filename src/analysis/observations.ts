// What the results show that their verdicts do not. Instances and variants are indexes.

import { getOrAdd } from "../core/lists.ts";
import { metricOf, type Result, type Task } from "../core/result.ts";
import { SCORE } from "../core/verdict.ts";
import { solverOf } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import type { Stops } from "./stops.ts";

/** How many tasks, with the line of the first. An older release kept no line. */
export interface Quoted {
  count: number;
  task: Task;
  quote: string;
}

export interface Observations {
  badReferences: Set<number>;
  /** How many tasks got `TLE` while they were starved of a core. */
  starved: number;
  /** For each variant, the accepted answers that the contest's judge would reject. */
  objections: Map<number, { objection: string; instances: number[] }>;
  /** For each variant that wanted several cores and met the time limit: the most that it wanted. */
  cores: Map<number, number>;
  /** For each metric, the tasks whose value could not be read. */
  unread: Map<string, Quoted>;
  ownScores: number;
  /** For each sign, the first accepted answer whose checked score has it. */
  scored: Map<number, Result>;
  /** For each variant that `--fail-fast` stopped: how many tasks it lacks, after which instance. */
  stopped: Map<number, { count: number; after: number }>;
}

export function observationsOf(record: RunRecord, stops: Stops): Observations {
  const seen: Observations = {
    ...{ badReferences: new Set(), objections: new Map() },
    unread: new Map(),
    ...{ ownScores: 0, scored: new Map(), stopped: new Map(), cores: new Map(), starved: 0 },
  };
  record.results.forEachNoted((task) => {
    const { instance, variant, verdict, notes } = task;
    const { objection } = notes;
    if (objection) getOrAdd(seen.objections, variant, () => ({ objection, instances: [] })).instances.push(instance);
    if (notes.reference === "bad") seen.badReferences.add(instance);
    if (notes.cores) seen.cores.set(variant, Math.max(notes.cores, seen.cores.get(variant) ?? 0));
    if (notes.starved && verdict === "TLE") seen.starved++;
    for (const [name, { quote }] of Object.entries(notes.values ?? {})) {
      if (quote !== undefined && metricOf(task, name) === null)
        getOrAdd(seen.unread, name, () => ({ count: 0, task, quote })).count++;
    }
    if (notes.ownScore) seen.ownScores++;
    else if (verdict === "AC" && notes.metrics?.[SCORE])
      getOrAdd(seen.scored, Math.sign(notes.metrics[SCORE]), () => task);
  });
  stops.forEachLeftOut(({ variant }) => {
    getOrAdd(seen.stopped, variant, () => ({ count: 0, after: stops.firstFailures.get(variant) ?? 0 })).count++;
  });
  return seen;
}

/** For each module that keeps state or is random, by its label: a task that shows it, and best a failure. */
export function modulesWithState({ results, variants }: RunRecord): Map<string, Result> {
  const found = new Map<string, Result>();
  const note = (result: Result): void => {
    const first = result.notes?.keepsState;
    const solver = first && solverOf(variants[result.variant]);
    if (solver && (!found.has(solver) || first !== result.verdict)) found.set(solver, result);
  };
  if (variants.some(({ kind }) => kind === "module")) results.forEachNoted(note);
  return found;
}
