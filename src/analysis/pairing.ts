// Which task of one run is which of another.

import { relative, resolve } from "node:path";
import { commonFolder } from "../core/common-folder.ts";
import { groupBy } from "../core/lists.ts";
import { NO_VARIANT, type Result } from "../core/result.ts";
import type { TaskName } from "../engine/task-files.ts";
import type { RunRecord } from "../record/record.ts";

/** Its instance is named from the deepest folder that holds all those of both runs. */
export type NamedResult = TaskName & { result: Result };

type Pair = [old: NamedResult, current: NamedResult];

/** A run that was killed at its start, or whose journal is damaged, does not name all its instances. */
function rootOf({ instances, start, plan, damage }: RunRecord): string {
  return instances.length >= start.instances && !damage ? commonFolder(plan.cwd, instances) : start.answersRoot;
}

/**
 * For each run, the folder from which its instances' keys are taken. Runs pair by the same files, or else by the same
 * paths from their working directories, as two checkouts have, or else by the same paths below their common folders.
 */
function basesOf(runs: RunRecord[]): string[] {
  const [cwds, roots] = [runs.map(({ plan }) => plan.cwd), runs.map(rootOf)];
  const sharesKeys = (bases: string[]): boolean => {
    const [old, current] = runs.map((run, side) => run.instances.flatMap((_, at) => run.keyOf(at, bases[side])));
    const keys = new Set(old);
    return current.some((key) => keys.has(key));
  };
  const bases = [[cwds[1], cwds[1]], cwds].find(sharesKeys);
  if (!bases) return roots;
  const shared = commonFolder(
    bases[1],
    roots.map((root, side) => `${relative(bases[side], root) || "."}/-`),
  );
  return bases.map((base) => resolve(base, relative(bases[1], shared)));
}

const keyOf = (instance: string, solver: string, seed?: number): string => `${solver}\0${instance}\0${seed}`;

function tasksOf(record: RunRecord, base: string): Map<string, NamedResult> {
  const tasks = new Map<string, NamedResult>();
  record.forEachReported((result) => {
    const [instance, solver, { seed }] = [record.keyOf(result.instance, base), record.labelOf(result.variant), result];
    tasks.set(keyOf(instance, solver, seed), { instance, solver, seed, result });
  });
  return tasks;
}

export interface Pairing {
  pairs: Pair[];
  unpaired: NamedResult[][];
  /** The instances that have other contents in the new run, and so do not pair. */
  changed: string[];
  /** Those that are copies or were written again, with no digest to tell whether they are the same. */
  unverified: string[];
}

/** By their names. An instance has a digest if any of its tasks took long enough to pay for one. */
function contentChanges(pairs: Pair[]): Pick<Pairing, "changed" | "unverified"> {
  const found: ReturnType<typeof contentChanges> = { changed: [], unverified: [] };
  for (const [instance, own] of groupBy(pairs, ([, task]) => task.instance)) {
    const [old, current] = [0, 1].map((side) => {
      const { result } = own[0][side];
      const digest = own.map((pair) => pair[side].result.notes?.digest).find((value) => value !== undefined);
      return { ...result, digest };
    });
    if (old.variant === NO_VARIANT || current.variant === NO_VARIANT) continue;
    const isKnown = old.digest !== undefined && current.digest !== undefined;
    if (old.bytes !== current.bytes || (isKnown && old.digest !== current.digest)) found.changed.push(instance);
    else if (!isKnown && old.modified !== current.modified) found.unverified.push(instance);
  }
  return found;
}

/** An invalid instance's one result stands in for each of its tasks in the other run. */
export function pairRuns(old: RunRecord, current: RunRecord): Pairing {
  const bases = basesOf([old, current]);
  const [before, after] = [old, current].map((record, side) => tasksOf(record, bases[side]));
  const named: Pair[] = [];
  for (const task of before.values()) {
    const other = after.get(keyOf(task.instance, task.solver, task.seed)) ?? after.get(keyOf(task.instance, ""));
    if (other) named.push([task, other]);
  }
  for (const task of after.values()) {
    const invalid = task.result.variant === NO_VARIANT ? undefined : before.get(keyOf(task.instance, ""));
    if (invalid) named.push([invalid, task]);
  }
  const changes = contentChanges(named);
  const changed = new Set(changes.changed);
  const pairs = named.filter(([, { instance }]) => !changed.has(instance));
  const paired = new Set(pairs.flat());
  return {
    pairs,
    unpaired: [before, after].map((tasks) => [...tasks.values()].filter((task) => !paired.has(task))),
    ...changes,
  };
}
