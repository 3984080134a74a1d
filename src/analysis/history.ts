// Compares many runs for `history`. Runs with the same problem, objective and checker share their best values. Those of
// them that are joined by common instances make a set, which is listed oldest first.

import { isDeepStrictEqual } from "node:util";
import { getOrAdd, groupBy, range, sum } from "../core/lists.ts";
import { mean } from "../stats/describe.ts";
import { compareLexicographically, isBetter, ratioToBest } from "../stats/ranking.ts";
import { addReading, type Contrast, computeContrast, type Readings } from "./contrast.ts";
import { areSameJudges } from "./judges.ts";
import type { Measure } from "./measures.ts";
import {
  findDifference,
  InstanceIndex,
  instancePaths,
  type RunDifference,
  type RunDigest,
  type SolverDigest,
  valuesFor,
} from "./run-digest.ts";

/** A row of history.csv: one solver in one run. */
export interface HistoryRow {
  run: string;
  startedAt: string;
  command: string;
  commit: string | null;
  dirty: boolean | null;
  note: string | null;
  problem: string;
  solver: string;
  tasks: number;
  solved: number;
  medianMs: number | null;
  totalMs: number | null;
  par2Ms: number | null;
  /** The mean of the objective. */
  mean: number | null;
  /** The mean ratio of the objective to the best values of all comparable runs. A task without a value counts as 0. */
  relative: number | null;
  /** The run is still going, so its figures cover only the tasks done so far. */
  underWay?: true;
  /** The run's tasks waited for a core for much of their time. */
  starved?: true;
}

/** The best value that any comparable run reached on one instance. */
interface BestValue {
  /** The instance's path in the latest run that has it. */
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
  /** How many different instances the runs have. */
  instances: number;
  unit: string;
  rows: HistoryRow[];
  best: BestValue[];
  /** The names of the settings that differ between the runs. */
  differingSettings: string[];
  /** The row closest to the best values, and its contrast with the runner-up. Starved and ongoing runs are left out. */
  top?: { row: HistoryRow; duel?: { old: HistoryRow; current: HistoryRow; contrast: Contrast } };
}

/** Runs whose values can be compared, the newest first. */
class ComparableRuns {
  /** The newest run's rules, with the oldest run's unit, so that a history's figures stay as they were. */
  readonly standard: RunDigest;
  readonly index = new InstanceIndex();
  /** For each run, its instances' numbers in `index`. */
  readonly numbers = new Map<RunDigest, Int32Array>();
  /** By an instance's number. */
  readonly best: Omit<BestValue, "instance">[] = [];

  constructor(readonly runs: RunDigest[]) {
    this.standard = { ...runs[0], unit: runs[runs.length - 1].unit };
    const { objective } = this.standard;
    for (const run of runs.toReversed()) {
      const numbers = this.index.add(run.instances);
      this.numbers.set(run, numbers);
      for (const digest of objective ? run.solvers : []) {
        for (const [task, value] of valuesFor(this.standard, run, digest).entries()) {
          const number = numbers[digest.instances[task]];
          const known = this.best[number];
          if (objective && !Number.isNaN(value) && (!known || isBetter(value, known.value, objective.direction)))
            this.best[number] = { value, run: run.folder, solver: digest.solver };
        }
      }
    }
  }

  numbersIn(run: RunDigest): Int32Array {
    return this.numbers.get(run) as Int32Array;
  }

  /** Splits the listed runs into sets that have no instance in common, each with its oldest run first. */
  splitIntoSets(): RunDigest[][] {
    const runs = this.runs.filter(({ whyUnlisted }) => !whyUnlisted).reverse();
    // This is union-find: each run leads to an earlier run of its set, or to itself.
    const links = range(runs.length);
    const earliest = (place: number): number => {
      while (links[place] !== place) place = links[place] = links[links[place]];
      return place;
    };
    const firstWith = new Map<number, number>();
    for (const [place, run] of runs.entries()) {
      for (const number of this.numbersIn(run)) {
        const ends = [earliest(getOrAdd(firstWith, number, () => place)), earliest(place)];
        links[Math.max(...ends)] = Math.min(...ends);
      }
    }
    return [...groupBy(runs.keys(), earliest).values()].map((places) => places.map((place) => runs[place]));
  }
}

/** A row with its tasks. A task without a value has NaN, and the ratio 0. */
interface Entry extends Pick<SolverDigest, "values" | "seeds"> {
  row: HistoryRow;
  /** Each task's instance, by its number. */
  instances: Int32Array;
  ratios: Float64Array;
}

function toEntry(comparable: ComparableRuns, run: RunDigest, digest: SolverDigest): Entry {
  const { startedAt, command, git, note } = run;
  const { problem, solver, commit, tasks, solved, medianMs, totalMs, par2Ms, seeds } = digest;
  const numbers = comparable.numbersIn(run);
  const instances = digest.instances.map((instance) => numbers[instance]);
  const values = valuesFor(comparable.standard, run, digest);
  const ratios = values.map((value, task) =>
    Number.isNaN(value) ? 0 : ratioToBest(value, comparable.best[instances[task]].value),
  );
  const reached = values.filter((value) => !Number.isNaN(value));
  const row: HistoryRow = {
    run: run.folder,
    startedAt,
    command,
    commit: commit ?? git?.commit ?? null,
    dirty: commit ? false : (git?.dirty ?? null),
    note: note ?? null,
    problem,
    solver,
    tasks,
    solved,
    medianMs,
    totalMs,
    par2Ms,
    mean: reached.length > 0 ? mean(reached) : null,
    relative: comparable.best.length > 0 ? sum(ratios) / tasks : null,
    ...(run.isUnderWay && { underWay: true }),
    ...(run.isStarved && { starved: true }),
  };
  return { row, values, seeds, instances, ratios };
}

function contrastEntries(old: Entry, current: Entry, measure: Measure): Contrast {
  const taskKey = ({ instances, seeds }: Entry, task: number): string => `${instances[task]} ${seeds[task]}`;
  const before = new Map(Array.from(old.values, (value, task) => [taskKey(old, task), value]));
  const readings: Readings = { instances: [], values: [[], []], isSeparate: old.row.run !== current.row.run };
  for (const [task, value] of current.values.entries()) {
    const earlier = before.get(taskKey(current, task)) ?? Number.NaN;
    if (!Number.isNaN(earlier + value)) addReading(readings, current.instances[task], earlier, value);
  }
  return computeContrast(measure, readings);
}

/**
 * Whether a later row takes the place of the best so far. They are compared on the instances that both have. A row with
 * under half as many instances as the other must be surely better, since a few instances may have been lucky.
 */
function displaces(current: Entry, best: Entry, measure: Measure): boolean {
  // Mostly both have the same tasks, and a thousand runs are too many to build sets for.
  if (isDeepStrictEqual(best.instances, current.instances)) return sum(current.ratios) > sum(best.ratios);
  const [before, after] = [best, current].map(({ instances }) => new Set(instances));
  const meanRatio = ({ ratios, instances }: Entry, shared: Set<number>): number =>
    mean(ratios.filter((_, task) => shared.has(instances[task])));
  if (2 * before.size < after.size) return contrastEntries(best, current, measure).conclusion !== "worse";
  const leads = meanRatio(current, before) > meanRatio(best, after);
  return leads && (2 * after.size >= before.size || contrastEntries(best, current, measure).conclusion === "better");
}

function findTop(entries: Entry[], measure: Measure | undefined): RunSet["top"] {
  const candidates = entries.filter(({ row }) => row.relative && !row.underWay && !row.starved);
  if (candidates.length === 0 || !measure) return undefined;
  const findBest = (some: Entry[]): Entry =>
    some.reduce((best, entry) => (displaces(entry, best, measure) ? entry : best));
  const first = findBest(candidates);
  if (candidates.length === 1) return { row: first.row };
  const second = findBest(candidates.filter((entry) => entry !== first));
  const [old, current] = entries.filter((entry) => entry === first || entry === second);
  return {
    row: first.row,
    duel: { old: old.row, current: current.row, contrast: contrastEntries(old, current, measure) },
  };
}

/** Names each instance as the latest run with it does. One whose path a later instance has taken is left out. */
function listBestValues(comparable: ComparableRuns, runs: RunDigest[]): BestValue[] {
  const byPath = new Map<string, BestValue | undefined>();
  const named = new Set<number>();
  for (const run of comparable.best.length > 0 ? runs.toReversed() : []) {
    const numbers = comparable.numbersIn(run);
    if (numbers.every((number) => named.has(number))) continue;
    for (const [at, instance] of instancePaths(run).entries()) {
      const best = comparable.best[numbers[at]];
      if (!named.has(numbers[at]) && !byPath.has(instance)) byPath.set(instance, best && { instance, ...best });
    }
    for (const number of numbers) named.add(number);
  }
  return [...byPath.values()].filter((best) => best !== undefined);
}

function summariseSet(comparable: ComparableRuns, runs: RunDigest[]): RunSet {
  const { unit = "", measure } = comparable.standard;
  const [{ settings }] = runs;
  const entries = runs.flatMap((run) => run.solvers.map((digest) => toEntry(comparable, run, digest)));
  const names = Object.keys(settings) as (keyof typeof settings)[];
  const differingSettings: string[] = names.filter((name) => runs.some((run) => run.settings[name] !== settings[name]));
  if (!areSameJudges(runs.map(({ judge }) => judge))) differingSettings.push("checker");
  // Copies within one run count one by one, as they do in that run's report.
  const distinct = new Set<number>();
  for (const run of runs) for (const number of comparable.numbersIn(run)) distinct.add(number);
  return {
    runs,
    unit,
    instances: runs.reduce((most, run) => Math.max(most, run.instances.contents.length), distinct.size),
    differingSettings,
    best: listBestValues(comparable, runs),
    rows: entries.map(({ row }) => row),
    top: findTop(entries, measure),
  };
}

/** Returns the sets of comparable runs. That of a project's latest run comes first, and then the largest and latest. */
export function buildHistory(digests: RunDigest[]): RunSet[] {
  const newestFirst = digests.toSorted((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt)).reverse();
  const kinds: RunDigest[][] = [];
  for (const run of newestFirst) {
    const kind = kinds.find(([standard]) => findDifference(standard, run) === undefined);
    if (kind) kind.push(run);
    else kinds.push([run]);
  }
  const current = newestFirst.find(({ isProject, whyUnlisted }) => isProject && !whyUnlisted);
  const sortKey = ({ runs }: RunSet): number[] => [
    -Number(current !== undefined && runs.includes(current)),
    -runs.length,
    -Date.parse(runs[runs.length - 1].startedAt),
  ];
  const sets = kinds
    .map((runs) => new ComparableRuns(runs))
    .flatMap((comparable) => comparable.splitIntoSets().map((runs) => summariseSet(comparable, runs)))
    .sort((a, b) => compareLexicographically(sortKey(a), sortKey(b)));
  for (const set of sets.slice(1)) set.difference = findDifference(sets[0].runs[0], set.runs[0]) ?? "instances";
  return sets;
}
