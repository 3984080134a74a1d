// What the results show that their verdicts do not. Instances and variants are indexes.
import { getOrAdd } from "../core/lists.ts";
import { isSolverFault } from "../core/verdict.ts";
import type { RunRecord } from "../record/record.ts";
import type { Stops } from "./stops.ts";

export interface Observations {
  badReferences: Set<number>;
  withoutReference: Set<number>;
  /** For each file of code that was edited, how many results may be another version's. */
  edited: Map<string, number>;
  starved: { retried: number; forgiven: number; stopped: number };
  /** For each variant, the accepted answers that the contest's judge would reject. */
  objections: Map<number, { objection: string; instances: number[] }>;
  /** The variants that were at fault. */
  failed: Set<number>;
  unreadMetrics: Set<string>;
  returnedMetrics: Set<string>;
  ownScores: number;
  /** For each variant that `--fail-fast` stopped: how many tasks it lacks, after which instance. */
  stopped: Map<number, { count: number; after: number }>;
}

export function observationsOf(record: RunRecord, stops: Stops): Observations {
  const seen: Observations = {
    ...{ badReferences: new Set(), withoutReference: new Set(), edited: new Map(), objections: new Map() },
    ...{ failed: new Set(), unreadMetrics: new Set(), returnedMetrics: new Set(), ownScores: 0, stopped: new Map() },
    starved: { retried: 0, forgiven: 0, stopped: 0 },
  };
  record.results.forEachNoted(({ instance, variant, verdict, notes }) => {
    const { objection, edited } = notes;
    if (objection) getOrAdd(seen.objections, variant, () => ({ objection, instances: [] })).instances.push(instance);
    if (notes.reference === "bad") seen.badReferences.add(instance);
    if (notes.referenceMissing) seen.withoutReference.add(instance);
    if (edited) seen.edited.set(edited, (seen.edited.get(edited) ?? 0) + 1);
    if (notes.secondTry) seen.starved.retried++;
    if (notes.starved) seen.starved[verdict === "TLE" ? "stopped" : "forgiven"]++;
    if (isSolverFault(verdict)) seen.failed.add(variant);
    for (const name of notes.unreadMetrics ?? []) seen.unreadMetrics.add(name);
    for (const name in notes.returned) seen.returnedMetrics.add(name);
    if (notes.ownScore) seen.ownScores++;
  });
  stops.forEachLeftOut(({ variant }) => {
    getOrAdd(seen.stopped, variant, () => ({ count: 0, after: stops.firstFailures.get(variant) ?? 0 })).count++;
  });
  return seen;
}
