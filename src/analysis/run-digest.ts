// The part of one run that `history` keeps, since a thousand whole records would not fit in memory.

import { basename, relative } from "node:path";
import { commonFolder } from "../core/paths.ts";
import type { RunRecord } from "../record/record.ts";
import { FailFastState } from "./fail-fast.ts";
import { describeJudge, type Judge } from "./judges.ts";
import { type Measure, objectiveMeasure, runObjective } from "./measures.ts";
import { buildSeries, seriesByProblem } from "./series.ts";
import { findStarvedTasks } from "./starvation.ts";
import type { RankedBy } from "./types.ts";

export interface Instances {
  /** The paths as the run had them. */
  paths: string[];
  /** The paths from the deepest folder that holds all the instances. */
  names: string[];
  /** The instances' common folder, as an absolute path and as a path from the run's working directory. */
  places: string[];
  /** Each instance's size, checksum and modification time. An unknown value is NaN. */
  bytes: Float64Array;
  digests: Float64Array;
  modified: Float64Array;
}

export interface SolverDigest {
  problem: string;
  solver: string;
  /** The commit of a variant that is a revision. */
  commit?: string;
  tasks: number;
  solved: number;
  medianMs: number | null;
  totalMs: number | null;
  par2Ms: number | null;
  /** Three parallel lists: the objective's value, the instance and the seed of each solved task that has a value. */
  values: number[];
  instances: number[];
  seeds: number[];
}

export interface RunDigest {
  folder: string;
  start: Pick<RunRecord["start"], "startedAt" | "command" | "git">;
  isUnderWay: boolean;
  isStarved: boolean;
  /** The measure of the objective or the score. */
  measure: Measure | undefined;
  problem: string;
  objective: RankedBy;
  /** The objective's unit. It is undefined where the run has units that cannot be converted into each other. */
  unit: string | undefined;
  instances: Instances;
  solvers: SolverDigest[];
  /** The settings that make times or values less comparable when they differ between runs. */
  settings: Record<"processor" | "time limit", string>;
  judge: Judge;
}

function describeInstances(record: RunRecord): Instances {
  const { instances: paths, plan, results } = record;
  const root = commonFolder(plan.cwd, paths);
  const [bytes, digests, modified] = [0, 1, 2].map(() => new Float64Array(paths.length).fill(Number.NaN));
  for (const row of results.sortedRows) {
    const instance = results.columns.instance[row];
    bytes[instance] = results.columns.bytes[row];
    modified[instance] = results.columns.modified[row];
    digests[instance] = results.notesAt(row)?.digest ?? digests[instance];
  }
  // A path is resolved only when the folder changes, since that takes longer than reading a result.
  let lastFolder: string | undefined;
  let prefix = "";
  const names = paths.map((path, instance) => {
    const name = basename(path);
    const folder = path.slice(0, -name.length);
    if (folder !== lastFolder) prefix = record.instanceKey(instance, root).slice(0, -name.length);
    lastFolder = folder;
    return prefix + name;
  });
  return { paths, names, places: [root, relative(plan.cwd, root)], bytes, digests, modified };
}

/** A measure's `read` would keep the whole record in memory. */
function measureWithoutReader(record: RunRecord): Measure | undefined {
  const readable = objectiveMeasure([record]);
  if (!readable) return undefined;
  const { read: _, ...measure } = readable;
  return measure;
}

export function digestRun(folder: string, record: RunRecord): RunDigest {
  const { start, plan, results, units, end } = record;
  const objective = runObjective(record);
  const leftOut = new Map<number, number>();
  new FailFastState(record).forEachLeftOut(({ variant }) => leftOut.set(variant, (leftOut.get(variant) ?? 0) + 1));
  const solvers = [...seriesByProblem(buildSeries(record)).values()].flat().map((series): SolverDigest => {
    const { problem, solver, variant, slice } = series;
    const { instances: tasks, verdicts, medianMs, totalMs, par2Ms } = slice.statistics();
    const values: number[] = [];
    const instances: number[] = [];
    const seeds: number[] = [];
    const rows = objective ? slice.buckets.flatMap((bucket) => bucket.rows) : [];
    for (const row of rows.sort((a, b) => results.columns.instance[a] - results.columns.instance[b])) {
      const value = units.comparableValue({ notes: results.notesAt(row) }, `${objective?.name}`);
      if (value === null) continue;
      values.push(value);
      instances.push(results.columns.instance[row]);
      seeds.push(results.columns.seed[row]);
    }
    return {
      problem,
      solver,
      commit: record.variants[variant].revision?.commit,
      tasks: tasks + (leftOut.get(variant) ?? 0),
      solved: verdicts.AC + verdicts.UNCHECKED,
      medianMs,
      totalMs,
      par2Ms,
      values,
      instances,
      seeds,
    };
  });
  return {
    folder,
    objective,
    solvers,
    isUnderWay: record.isUnderWay,
    instances: describeInstances(record),
    isStarved: findStarvedTasks(record).length > 0,
    measure: measureWithoutReader(record),
    start: { startedAt: start.startedAt, command: start.command, git: start.git },
    problem: [...new Set(solvers.map(({ problem }) => problem))].sort().join(", "),
    unit: objective ? units.columnUnit(objective.name) : "",
    settings: {
      processor: (end?.workers[0] ?? start.machine).cpu,
      "time limit": `${plan.limits.timeoutMs} ${plan.limits.cpuLimitMs}`,
    },
    judge: describeJudge(record),
  };
}
