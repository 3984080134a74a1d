// Compares many runs for `history`. Runs are split into sets with the same instances, problem and objective, and are
// compared only within a set, oldest first.

import { sum } from "../core/lists.ts";
import { convertUnit } from "../core/numbers.ts";
import { mean } from "../stats/describe.ts";
import { isBetter, ratioToBest } from "../stats/ranking.ts";
import { addReading, type Contrast, computeContrast, type Readings } from "./contrast.ts";
import { areSameJudges } from "./judges.ts";
import type { Instances, RunDigest, SolverDigest } from "./run-digest.ts";

/** A row of history.csv: one solver in one run. */
export interface HistoryRow {
  run: string;
  startedAt: string;
  command: string;
  commit: string | null;
  dirty: boolean | null;
  problem: string;
  solver: string;
  tasks: number;
  solved: number;
  medianMs: number | null;
  totalMs: number | null;
  par2Ms: number | null;
  /** The mean of the objective. */
  mean: number | null;
  /** The mean ratio of the objective to the best values in the set of runs. A task without a value counts as 0. */
  relative: number | null;
  /** The run is still going, so its figures cover only the tasks done so far. */
  underWay?: true;
  /** The run's tasks waited for a core for much of their time. */
  starved?: true;
}

/** What keeps two runs from being compared. */
export type RunDifference = "problem" | "instances" | "contents" | "objective" | "unit";

/** The best value that any run of a set reached on one instance. */
interface BestValue {
  /** The instance's path in the latest run. */
  instance: string;
  value: number;
  run: string;
  solver: string;
}

/** Runs that can be compared with each other. */
export interface RunSet {
  runs: RunDigest[];
  /** How this set differs from the first set. */
  difference?: RunDifference;
  unit: string;
  rows: HistoryRow[];
  best: BestValue[];
  /** An instance that was written again between the runs, where no digest tells whether it changed. */
  unverified?: string;
  /** The names of the settings that differ between the runs. */
  differingSettings: string[];
  /** The row closest to the best values, and its contrast with the runner-up. Starved and ongoing runs are left out. */
  top?: { row: HistoryRow; duel?: { old: HistoryRow; current: HistoryRow; contrast: Contrast } };
}

/** A set to which runs are still being added. Its instances have every digest that any of its runs knows. */
interface GrowingSet extends Pick<RunSet, "runs" | "unverified"> {
  instances: Instances;
}

/** NaN stands for an unknown value, which differs from nothing. */
const differ = (a: number, b: number): boolean => a !== b && !Number.isNaN(a) && !Number.isNaN(b);

/** Finds an instance whose modification time has changed, and whose digests do not show it to be the same. */
const findUnverified = (known: Instances, added: Instances): string | undefined =>
  added.paths.find(
    (_, at) => added.digests[at] !== known.digests[at] && differ(added.modified[at], known.modified[at]),
  );

/**
 * Says why a run does not belong in a set, or returns undefined if it does. Files with the same names and sizes in
 * another folder count as other instances, unless their digests or their modification times match too.
 */
function findDifference({ runs: [first], instances: known }: GrowingSet, run: RunDigest): RunDifference | undefined {
  const added = run.instances;
  if (added.names.length !== known.names.length || added.names.some((name, at) => name !== known.names[at]))
    return "instances";
  const isElsewhere = added.places.every((place, at) => place !== known.places[at]);
  const contentsDiffer = added.names.some(
    (_, at) => differ(added.bytes[at], known.bytes[at]) || differ(added.digests[at], known.digests[at]),
  );
  if (contentsDiffer) return isElsewhere ? "instances" : "contents";
  if (isElsewhere && findUnverified(known, added) !== undefined) return "instances";
  if (first.problem !== run.problem) return "problem";
  if (JSON.stringify(first.objective) !== JSON.stringify(run.objective)) return "objective";
  return first.unit === run.unit || convertUnit(1, run.unit ?? "?", first.unit ?? "") ? undefined : "unit";
}

function splitIntoSets(runs: RunDigest[]): GrowingSet[] {
  const sets: GrowingSet[] = [];
  for (const run of runs) {
    const set = sets.findLast((candidate) => findDifference(candidate, run) === undefined);
    if (!set) {
      sets.push({ runs: [run], instances: { ...run.instances, digests: run.instances.digests.slice() } });
      continue;
    }
    set.runs.push(run);
    set.unverified ??= findUnverified(set.instances, run.instances);
    for (const [at, digest] of run.instances.digests.entries())
      if (!Number.isNaN(digest)) set.instances.digests[at] = digest;
  }
  return sets;
}

/** A row with the values behind it, which are in the set's unit. */
interface Entry extends Pick<SolverDigest, "values" | "instances" | "seeds"> {
  row: HistoryRow;
}

function findTop(entries: Entry[], { measure }: RunDigest): RunSet["top"] {
  const [first, second] = entries
    .filter(({ row }) => row.relative && !row.underWay && !row.starved)
    .sort((a, b) => Number(b.row.relative) - Number(a.row.relative));
  if (!second || !measure) return first && { row: first.row };
  const [old, current] = entries.filter((entry) => entry === first || entry === second);
  const before = new Map(old.values.map((value, at) => [`${old.instances[at]} ${old.seeds[at]}`, value]));
  const readings: Readings = { instances: [], values: [[], []], isSeparate: old.row.run !== current.row.run };
  for (const [at, instance] of current.instances.entries()) {
    const value = before.get(`${instance} ${current.seeds[at]}`);
    if (value !== undefined) addReading(readings, instance, value, current.values[at]);
  }
  return { row: first.row, duel: { old: old.row, current: current.row, contrast: computeContrast(measure, readings) } };
}

/** `best` is indexed by instance, and its values are in the same unit as the digest's. */
function historyRow(run: RunDigest, digest: SolverDigest, best: BestValue[]): HistoryRow {
  const { startedAt, command, git } = run.start;
  const { problem, solver, commit, tasks, solved, medianMs, totalMs, par2Ms, instances, values } = digest;
  const ratios = values.map((value, at) => ratioToBest(value, best[instances[at]].value));
  return {
    run: run.folder,
    startedAt,
    command,
    commit: commit ?? git?.commit ?? null,
    dirty: commit ? false : (git?.dirty ?? null),
    problem,
    solver,
    tasks,
    solved,
    medianMs,
    totalMs,
    par2Ms,
    mean: values.length > 0 ? mean(values) : null,
    relative: best.length > 0 ? sum(ratios) / tasks : null,
    ...(run.isUnderWay && { underWay: true }),
    ...(run.isStarved && { starved: true }),
  };
}

function summariseSet({ runs, unverified }: GrowingSet): RunSet {
  const { objective, unit = "", settings } = runs[0];
  const { paths } = runs[runs.length - 1].instances;
  const solvers = runs.flatMap((run) =>
    run.solvers.map((digest) => ({
      ...digest,
      run,
      values:
        run.unit === unit
          ? digest.values
          : digest.values.map((value) => convertUnit(value, run.unit ?? "", unit) as number),
    })),
  );
  const best: BestValue[] = [];
  for (const { run, solver, values, instances } of solvers) {
    for (const [at, value] of values.entries()) {
      const instance = instances[at];
      if (objective && (!best[instance] || isBetter(value, best[instance].value, objective.direction)))
        best[instance] = { instance: paths[instance], value, run: run.folder, solver };
    }
  }
  const entries = solvers.map((digest) => ({ ...digest, row: historyRow(digest.run, digest, best) }));
  const names = Object.keys(settings) as (keyof typeof settings)[];
  const differingSettings: string[] = names.filter((name) => runs.some((run) => run.settings[name] !== settings[name]));
  if (!areSameJudges(runs.map(({ judge }) => judge))) differingSettings.push("checker");
  return {
    runs,
    unit,
    unverified,
    differingSettings,
    best: best.filter(Boolean),
    rows: entries.map(({ row }) => row),
    top: differingSettings.includes("checker") ? undefined : findTop(entries, runs[0]),
  };
}

/** Returns the sets of comparable runs, the largest first. Among sets of one size, the latest run decides. */
export function buildHistory(digests: RunDigest[]): RunSet[] {
  const runs = digests.toSorted((a, b) => Date.parse(a.start.startedAt) - Date.parse(b.start.startedAt));
  const latestStart = (set: GrowingSet): number => Date.parse(set.runs[set.runs.length - 1].start.startedAt);
  const sets = splitIntoSets(runs).sort((a, b) => b.runs.length - a.runs.length || latestStart(b) - latestStart(a));
  return sets.map((set, at) => ({
    ...summariseSet(set),
    difference: at === 0 ? undefined : (findDifference(sets[0], set.runs[0]) ?? "contents"),
  }));
}
