// What a history needs of one run. A thousand whole records would not fit in memory.

import { basename, relative } from "node:path";
import { commonFolder } from "../core/common-folder.ts";
import type { RunRecord } from "../record/record.ts";
import { type Judge, judgeOf } from "./judges.ts";
import { type Measure, objectiveMeasure, objectiveOf } from "./measures.ts";
import { byProblem, seriesOf } from "./series.ts";
import { Stops } from "./stops.ts";
import type { RankedBy } from "./types.ts";
import { starvedTasksIn } from "./waits.ts";

export interface Instances {
  /** As the run had them, and from the folder that holds them all. */
  paths: string[];
  names: string[];
  /** That folder: whole, and from the run's working directory. */
  places: string[];
  /** NaN where it is not known. */
  bytes: Float64Array;
  digests: Float64Array;
  modified: Float64Array;
}

export interface SolverDigest {
  problem: string;
  solver: string;
  /** A revision's own. */
  commit?: string;
  tasks: number;
  solved: number;
  medianMs: number | null;
  totalMs: number | null;
  par2Ms: number | null;
  /** The objective of each solved task that has one, with its instance and its seed. */
  values: number[];
  instances: number[];
  seeds: number[];
}

export interface RunDigest {
  folder: string;
  start: Pick<RunRecord["start"], "startedAt" | "command" | "git">;
  isUnderWay: boolean;
  isStarved: boolean;
  /** Of the objective. */
  measure: Measure | undefined;
  problem: string;
  objective: RankedBy;
  /** Of the objective. Undefined where the run's own cannot be converted. */
  unit: string | undefined;
  instances: Instances;
  solvers: SolverDigest[];
  /** What makes times or values less alike where it differs. */
  settings: Record<"processor" | "time limit", string>;
  judge: Judge;
}

function instancesOf(record: RunRecord): Instances {
  const { instances: paths, plan, results } = record;
  const root = commonFolder(plan.cwd, paths);
  const [bytes, digests, modified] = [0, 1, 2].map(() => new Float64Array(paths.length).fill(Number.NaN));
  for (const row of results.order) {
    const instance = results.columns.instance[row];
    bytes[instance] = results.columns.bytes[row];
    modified[instance] = results.columns.modified[row];
    digests[instance] = results.notesOf(row)?.digest ?? digests[instance];
  }
  // Once for each folder, since resolving a path takes longer than reading its result.
  let [folder, prefix] = [undefined as string | undefined, ""];
  const names = paths.map((path, instance) => {
    const name = basename(path);
    if (path.slice(0, -name.length) !== folder)
      [folder, prefix] = [path.slice(0, -name.length), record.keyOf(instance, root).slice(0, -name.length)];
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

export function digestOf(folder: string, record: RunRecord): RunDigest {
  const { start, plan, results, units, end } = record;
  const objective = objectiveOf(record);
  const leftOut = new Map<number, number>();
  new Stops(record).forEachLeftOut(({ variant }) => leftOut.set(variant, (leftOut.get(variant) ?? 0) + 1));
  const solvers = [...byProblem(seriesOf(record)).values()].flat().map((series): SolverDigest => {
    const { problem, solver, variant, slice } = series;
    const { instances: tasks, verdicts, medianMs, totalMs, par2Ms } = slice.statistics();
    const [values, instances, seeds]: number[][] = [[], [], []];
    const rows = objective ? slice.buckets.flatMap((bucket) => bucket.rows) : [];
    for (const row of rows.sort((a, b) => results.columns.instance[a] - results.columns.instance[b])) {
      const value = units.comparable({ notes: results.notesOf(row) }, `${objective?.name}`);
      if (value === null) continue;
      values.push(value);
      instances.push(results.columns.instance[row]);
      seeds.push(results.columns.seed[row]);
    }
    return {
      ...{ problem, solver, commit: record.variants[variant].revision?.commit },
      ...{ tasks: tasks + (leftOut.get(variant) ?? 0), solved: verdicts.AC + verdicts.UNCHECKED },
      ...{ medianMs, totalMs, par2Ms, values, instances, seeds },
    };
  });
  return {
    ...{ folder, objective, solvers, isUnderWay: record.isUnderWay, instances: instancesOf(record) },
    isStarved: starvedTasksIn(record).length > 0,
    measure: measureWithoutReader(record),
    start: { startedAt: start.startedAt, command: start.command, git: start.git },
    problem: [...new Set(solvers.map(({ problem }) => problem))].sort().join(", "),
    unit: objective ? units.of(objective.name) : "",
    settings: {
      processor: (end?.workers[0] ?? start.machine).cpu,
      "time limit": `${plan.limits.timeoutMs} ${plan.limits.cpuLimitMs}`,
    },
    judge: judgeOf(record),
  };
}
