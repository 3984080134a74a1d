// What the results show that their verdicts do not. Instances and variants are indexes.

import { getOrAdd } from "../core/lists.ts";
import { isFailure, metricOf, type Task } from "../core/result.ts";
import { isSolverFault } from "../core/verdict.ts";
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
  withoutReference: Set<number>;
  /** For each file of code that was edited, how many results may be another version's. */
  edited: Map<string, number>;
  starved: { retried: number; forgiven: number; stopped: number };
  /** For each variant, the accepted answers that the contest's judge would reject. */
  objections: Map<number, { objection: string; instances: number[] }>;
  /** For each variant that wanted several cores and met the time limit: the most that it wanted. */
  cores: Map<number, number>;
  /** For each instance, what unpacking has left out. */
  unpacking: Map<number, string>;
  /** The variants that were at fault. */
  failed: Set<number>;
  /** For each metric, the tasks whose value could not be read, and those whose value was rounded. */
  unread: Map<string, Quoted>;
  rounded: Map<string, Quoted>;
  returnedMetrics: Set<string>;
  ownScores: number;
  /** For each variant that `--fail-fast` stopped: how many tasks it lacks, after which instance. */
  stopped: Map<number, { count: number; after: number }>;
}

export function observationsOf(record: RunRecord, stops: Stops): Observations {
  const seen: Observations = {
    ...{ badReferences: new Set(), withoutReference: new Set(), edited: new Map(), objections: new Map() },
    failed: new Set(),
    unread: new Map(),
    rounded: new Map(),
    returnedMetrics: new Set(),
    ownScores: 0,
    stopped: new Map(),
    cores: new Map(),
    unpacking: new Map(),
    starved: { retried: 0, forgiven: 0, stopped: 0 },
  };
  record.results.forEachNoted((task) => {
    const { instance, variant, verdict, notes } = task;
    const { objection, edited } = notes;
    if (objection) getOrAdd(seen.objections, variant, () => ({ objection, instances: [] })).instances.push(instance);
    if (notes.reference === "bad") seen.badReferences.add(instance);
    if (notes.referenceMissing) seen.withoutReference.add(instance);
    if (edited) seen.edited.set(edited, (seen.edited.get(edited) ?? 0) + 1);
    if (notes.cores) seen.cores.set(variant, Math.max(notes.cores, seen.cores.get(variant) ?? 0));
    if (notes.unpacking) seen.unpacking.set(instance, notes.unpacking);
    if (notes.secondTry) seen.starved.retried++;
    if (notes.starved) seen.starved[verdict === "TLE" ? "stopped" : "forgiven"]++;
    if (isSolverFault(verdict) && isFailure(task)) seen.failed.add(variant);
    for (const [name, { quote }] of Object.entries(notes.values ?? {})) {
      const kind = metricOf(task, name) === null ? seen.unread : seen.rounded;
      if (quote !== undefined) getOrAdd(kind, name, () => ({ count: 0, task, quote })).count++;
    }
    for (const name in notes.returned) seen.returnedMetrics.add(name);
    if (notes.ownScore) seen.ownScores++;
  });
  stops.forEachLeftOut(({ variant }) => {
    getOrAdd(seen.stopped, variant, () => ({ count: 0, after: stops.firstFailures.get(variant) ?? 0 })).count++;
  });
  return seen;
}
