// Compares two runs for `compare`. Their tasks are paired by instance, label and seed, and each solver's pairs make
// one change.

import { relative, resolve } from "node:path";
import { groupBy } from "../core/lists.ts";
import { commonFolder } from "../core/paths.ts";
import { NO_VARIANT, type Result } from "../core/result.ts";
import type { TaskName } from "../engine/task-files.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../record/record.ts";
import { comparisonRows } from "./benchmark.ts";
import { type Breakdown, breakDown } from "./breakdown.ts";
import { type Change, computeChange, type Matchup, type Pair } from "./changes.ts";
import { type Gates, gateRisks } from "./gates.ts";
import { findPartners, pairSolvers, workingLabels } from "./past.ts";
import { describeInstances, InstanceIndex } from "./run-digest.ts";
import { buildSeries } from "./series.ts";
import type { Comparison } from "./types.ts";

/** A result with its names. The instance's name is its path from the deepest folder that holds those of both runs. */
export type NamedResult = TaskName & { result: Result };

type NamedPair = [old: NamedResult, current: NamedResult];

/** The folder that holds a run's instances. If a kill or damage has lost some of their paths, it is the stored root. */
function instanceRoot({ instances, start, plan, damage }: RunRecord): string {
  return instances.length >= start.instances && !damage ? commonFolder(plan.cwd, instances) : start.answersRoot;
}

/**
 * Finds the folder from which each run's instances are named, so that equal names pair. Three ways are tried in turn:
 * the same files, the same paths from each working directory (as in two checkouts), and the same paths below each
 * run's common folder.
 */
function findBaseFolders(runs: RunRecord[]): string[] {
  const cwds = runs.map(({ plan }) => plan.cwd);
  const roots = runs.map(instanceRoot);
  const sharesKeys = (bases: string[]): boolean => {
    const [old, current] = runs.map((run, side) => run.instances.flatMap((_, at) => run.instanceKey(at, bases[side])));
    const keys = new Set(old);
    return current.some((key) => keys.has(key));
  };
  const bases = [[cwds[1], cwds[1]], cwds].find(sharesKeys);
  if (!bases) return roots;
  // `commonFolder` takes files, so each root gets a made-up file "-".
  const shared = commonFolder(
    bases[1],
    roots.map((root, side) => `${relative(bases[side], root) || "."}/-`),
  );
  return bases.map((base) => resolve(base, relative(bases[1], shared)));
}

const pairingKey = (instance: string, solver: string, seed?: number): string => `${solver}\0${instance}\0${seed}`;

/** In a project an instance is known by its contents, so a renamed one takes its new name in the old run too. */
function newNames(old: RunRecord, current: RunRecord, bases: string[]): Map<number, string> {
  const [before, after] = [old, current].map((run, side) =>
    run.instances.map((_, at) => run.instanceKey(at, bases[side])),
  );
  const index = new InstanceIndex();
  const partners = findPartners(index.add(describeInstances(current)), index.find(describeInstances(old)));
  const names = new Map(partners.flatMap((partner, at) => (partner >= 0 ? [[partner, after[at]] as const] : [])));
  const taken = new Set(names.values());
  before.forEach((name, at) => {
    if (!names.has(at) && taken.has(name)) names.set(at, `${name} (as it was)`);
  });
  return names;
}

/** `labels` and `names` give a solver and an instance the name of its partner in the other run. */
function namedResults(
  record: RunRecord,
  base: string,
  labels?: Map<string, string>,
  names?: Map<number, string>,
): Map<string, NamedResult> {
  const tasks = new Map<string, NamedResult>();
  record.forEachReported((result) => {
    const instance = names?.get(result.instance) ?? record.instanceKey(result.instance, base);
    const label = record.variantLabel(result.variant);
    const solver = labels?.get(label) ?? label;
    const { seed } = result;
    tasks.set(pairingKey(instance, solver, seed), { instance, solver, seed, result });
  });
  return tasks;
}

interface Pairing {
  pairs: NamedPair[];
  /** The tasks without a partner: those of the old run, and those of the new. */
  unpaired: NamedResult[][];
  /** The new run's solvers that the old run lacks. */
  newSolvers: string[];
  /** The instances that have other contents in the new run, and so do not pair. */
  changed: string[];
  /** The instances that were copied or rewritten, and have no digest to tell whether their contents are the same. */
  unverified: string[];
}

/** Names the instances whose contents may differ. An instance has a digest only if one of its tasks was slow enough. */
function findContentChanges(pairs: NamedPair[]): Pick<Pairing, "changed" | "unverified"> {
  const found: Pick<Pairing, "changed" | "unverified"> = { changed: [], unverified: [] };
  for (const [instance, instancePairs] of groupBy(pairs, ([, task]) => task.instance)) {
    const [old, current] = [0, 1].map((side) => {
      const { result } = instancePairs[0][side];
      const digest = instancePairs.map((pair) => pair[side].result.notes?.digest).find((value) => value !== undefined);
      return { ...result, digest };
    });
    if (old.variant === NO_VARIANT || current.variant === NO_VARIANT) continue;
    const isKnown = old.digest !== undefined && current.digest !== undefined;
    if (old.bytes !== current.bytes || (isKnown && old.digest !== current.digest)) found.changed.push(instance);
    else if (!isKnown && old.modified !== current.modified) found.unverified.push(instance);
  }
  return found;
}

/** Pairs the tasks of two runs. An invalid instance's single result pairs with each of its tasks in the other run. */
export function pairRuns(old: RunRecord, current: RunRecord): Pairing {
  const bases = findBaseFolders([old, current]);
  const isProject = [old, current].every(({ start }) => start.projectFile !== undefined);
  const labels = new Map(isProject ? pairSolvers(workingLabels(old), workingLabels(current)) : []);
  const before = namedResults(old, bases[0], labels, isProject ? newNames(old, current, bases) : undefined);
  const after = namedResults(current, bases[1]);
  const oldLabels = new Set(old.variants.map(({ label }) => labels.get(label) ?? label));
  const named: NamedPair[] = [];
  for (const task of before.values()) {
    const partner =
      after.get(pairingKey(task.instance, task.solver, task.seed)) ?? after.get(pairingKey(task.instance, ""));
    if (partner) named.push([task, partner]);
  }
  for (const task of after.values()) {
    const invalid = task.result.variant === NO_VARIANT ? undefined : before.get(pairingKey(task.instance, ""));
    if (invalid) named.push([invalid, task]);
  }
  const changes = findContentChanges(named);
  const changed = new Set(changes.changed);
  const pairs = named.filter(([, { instance }]) => !changed.has(instance));
  const paired = new Set(pairs.flat());
  return {
    pairs,
    unpaired: [before, after].map((tasks) => [...tasks.values()].filter((task) => !paired.has(task))),
    newSolvers: current.variants.map(({ label }) => label).filter((label) => !oldLabels.has(label)),
    ...changes,
  };
}

export interface RunComparison extends Pairing {
  old: RunRecord;
  current: RunRecord;
  /** One change for each solver on each problem. */
  changes: Change[];
  comparisons: Comparison[];
  breakdowns: Breakdown[];
}

export function compareRuns(old: RunRecord, current: RunRecord, gates?: Gates): RunComparison {
  const pairing = pairRuns(old, current);
  // An invalid instance's result has no solver, so its pair goes under the solver of the other side.
  const solvers = pairing.pairs.map((pair) => ({
    pair,
    task: pair.findLast(({ result }) => result.variant !== NO_VARIANT),
  }));
  const bySolver = groupBy(solvers, ({ task }) => task && `${task.solver}\0${task.result.problem}`);
  bySolver.delete(undefined);
  const risks = gates && gateRisks(gates, current, bySolver.size);
  const differences: RunComparison = { ...pairing, old, current, changes: [], comparisons: [], breakdowns: [] };
  const matchups: Matchup[] = [];
  for (const tasks of bySolver.values()) {
    const { solver, result } = tasks[0].task as NamedResult;
    const pairs = tasks.map(({ pair }): Pair => [pair[0].result, pair[1].result]);
    const change = computeChange([old, current], { solver, baseline: solver }, pairs, { risks });
    const groups = [...new Set(pairs.map(([, { instance }]) => current.instanceGroup(instance)))];
    const isDisqualified = pairs.some(([, { verdict }]) => disqualifies(verdict, current.start.allowTimeouts));
    differences.changes.push(change);
    matchups.push({ solver, baseline: old.variantLabel(pairs[0][0].variant) || solver, old, pairs });
    differences.comparisons.push(...comparisonRows(change, result.problem, groups, isDisqualified));
  }
  if (current.request.by !== undefined) differences.breakdowns = breakDown(current, buildSeries(current), matchups);
  return differences;
}
