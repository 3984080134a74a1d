// Many runs, oldest first. Only runs on the same instances and with the same objective are set against each other.

import { sum } from "../core/lists.ts";
import { converted } from "../core/numbers.ts";
import { mean } from "../stats/describe.ts";
import { isBetter, ratioToBest } from "../stats/ranking.ts";
import { addReading, type Contrast, contrastOf, type Readings } from "./contrast.ts";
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
  /** Of the objective. `relative` is to the best of the set, and a task without a value counts as 0. */
  mean: number | null;
  relative: number | null;
  /** Its figures cover only the tasks that it has done so far. */
  underWay?: true;
  /** Its tasks waited for a core for much of their time. */
  starved?: true;
}

export type Difference = "problem" | "instances" | "contents" | "objective" | "unit";

export interface Best {
  /** As the latest run names it. */
  instance: string;
  value: number;
  run: string;
  solver: string;
}

export interface RunSet {
  runs: RunDigest[];
  /** From the first set. */
  difference?: Difference;
  unit: string;
  rows: HistoryRow[];
  best: Best[];
  /** An instance that was written again between the runs, where no digest tells whether it changed. */
  unverified?: string;
  /** The settings that are not the same in all. */
  unlike: string[];
  /** Among the whole runs that were not starved: the row closest to the best values, and its contrast with the next. */
  top?: { row: HistoryRow; duel?: { old: HistoryRow; current: HistoryRow; contrast: Contrast } };
}

/** A set while it grows. Its instances have every digest that one of its runs knows. */
interface Gathered extends Pick<RunSet, "runs" | "unverified"> {
  instances: Instances;
}

const differ = (a: number, b: number): boolean => a !== b && !Number.isNaN(a) && !Number.isNaN(b);

/** The same names and sizes in another folder are other instances, unless their digests or their times are the same too. */
function differenceOf({ runs: [first], instances: known }: Gathered, run: RunDigest): Difference | undefined {
  const own = run.instances;
  if (own.names.length !== known.names.length || own.names.some((name, at) => name !== known.names[at]))
    return "instances";
  const isElsewhere = own.places.every((place, at) => place !== known.places[at]);
  const isOther = (_: string, at: number): boolean =>
    differ(own.bytes[at], known.bytes[at]) || differ(own.digests[at], known.digests[at]);
  if (own.names.some(isOther)) return isElsewhere ? "instances" : "contents";
  if (isElsewhere && unverifiedIn(known, own) !== undefined) return "instances";
  if (first.problem !== run.problem) return "problem";
  if (JSON.stringify(first.objective) !== JSON.stringify(run.objective)) return "objective";
  return first.unit === run.unit || converted(1, run.unit ?? "?", first.unit ?? "") ? undefined : "unit";
}

const unverifiedIn = (known: Instances, own: Instances): string | undefined =>
  own.paths.find((_, at) => own.digests[at] !== known.digests[at] && differ(own.modified[at], known.modified[at]));

function gather(runs: RunDigest[]): Gathered[] {
  const sets: Gathered[] = [];
  for (const run of runs) {
    const set = sets.findLast((own) => differenceOf(own, run) === undefined);
    if (!set) {
      sets.push({ runs: [run], instances: { ...run.instances, digests: run.instances.digests.slice() } });
      continue;
    }
    set.runs.push(run);
    set.unverified ??= unverifiedIn(set.instances, run.instances);
    for (const [at, digest] of run.instances.digests.entries())
      if (!Number.isNaN(digest)) set.instances.digests[at] = digest;
  }
  return sets;
}

/** A row with what it was made of. Its values are in the set's unit. */
interface Entry extends Pick<SolverDigest, "values" | "instances" | "seeds"> {
  row: HistoryRow;
}

function topOf(entries: Entry[], { measure }: RunDigest): RunSet["top"] {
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
  return { row: first.row, duel: { old: old.row, current: current.row, contrast: contrastOf(measure, readings) } };
}

function setOf({ runs, unverified }: Gathered): RunSet {
  const [{ objective, unit = "", settings }, { paths }] = [runs[0], runs[runs.length - 1].instances];
  const valuesOf = (run: RunDigest, { values }: SolverDigest): number[] =>
    run.unit === unit ? values : values.map((value) => converted(value, run.unit ?? "", unit) as number);
  const best: Best[] = [];
  for (const run of runs) {
    for (const own of run.solvers) {
      for (const [at, value] of valuesOf(run, own).entries()) {
        const instance = own.instances[at];
        if (objective && (!best[instance] || isBetter(value, best[instance].value, objective.direction)))
          best[instance] = { instance: paths[instance], value, run: run.folder, solver: own.solver };
      }
    }
  }
  const rowOf = (run: RunDigest, own: SolverDigest): HistoryRow => {
    const { startedAt, command, git } = run.start;
    const { problem, solver, commit, tasks, solved, medianMs, totalMs, par2Ms, instances } = own;
    const values = valuesOf(run, own);
    const ratios = values.map((value, at) => ratioToBest(value, best[instances[at]].value));
    return {
      ...{ run: run.folder, startedAt, command },
      ...{ commit: commit ?? git?.commit ?? null, dirty: commit ? false : (git?.dirty ?? null) },
      ...{ problem, solver, tasks, solved, medianMs, totalMs, par2Ms },
      mean: values.length > 0 ? mean(values) : null,
      relative: best.length > 0 ? sum(ratios) / tasks : null,
      ...(run.isUnderWay && { underWay: true }),
      ...(run.isStarved && { starved: true }),
    };
  };
  const names = Object.keys(settings) as (keyof typeof settings)[];
  const unlike: string[] = names.filter((name) => runs.some((run) => run.settings[name] !== settings[name]));
  if (!areSameJudges(runs.map(({ judge }) => judge))) unlike.push("checker");
  const entries = runs.flatMap((run) =>
    run.solvers.map((own) => ({ ...own, values: valuesOf(run, own), row: rowOf(run, own) })),
  );
  return {
    ...{ runs, unit, unverified, unlike, best: best.filter(Boolean), rows: entries.map(({ row }) => row) },
    top: unlike.includes("checker") ? undefined : topOf(entries, runs[0]),
  };
}

/** The set with most runs comes first, and of equal ones that with the latest run. */
export function historyOf(digests: RunDigest[]): RunSet[] {
  const runs = digests.toSorted((a, b) => Date.parse(a.start.startedAt) - Date.parse(b.start.startedAt));
  const lastOf = (set: Gathered): number => Date.parse(set.runs[set.runs.length - 1].start.startedAt);
  const sets = gather(runs).sort((a, b) => b.runs.length - a.runs.length || lastOf(b) - lastOf(a));
  return sets.map((set, at) => ({
    ...setOf(set),
    difference: at === 0 ? undefined : (differenceOf(sets[0], set.runs[0]) ?? "contents"),
  }));
}
