// The part of one run that `history` and a project's later runs need, since a thousand whole records would be too slow
// to read and too large to keep. This file also has the rules by which values carry over from one run to another.

import { relative, resolve } from "node:path";
import { groupBy } from "../core/lists.ts";
import { convertUnit } from "../core/numbers.ts";
import { ParentFolder } from "../core/paths.ts";
import type { Task } from "../core/result.ts";
import { isSuccess, SCORE, VERDICTS } from "../core/verdict.ts";
import { oracleSpec, readsReference } from "../engine/protocol.ts";
import type { GitState } from "../record/entries.ts";
import type { RunRecord } from "../record/record.ts";
import { FailFastState } from "./fail-fast.ts";
import { areSameJudges, describeJudge, type Judge } from "./judges.ts";
import { type Measure, objectiveMeasure, runObjective } from "./measures.ts";
import { buildSeries, type Series, seriesByProblem } from "./series.ts";
import { findStarvedTasks } from "./starvation.ts";
import type { RankedBy } from "./types.ts";

export interface Instances {
  /** The paths as the run had them, joined by zero bytes. One text is much quicker to load than a list. */
  paths: string;
  /** A key for each instance's contents, and those of a reference answer that it is judged by. NaN is unknown. */
  contents: Float64Array;
  /** A key for each instance's file, which stands in where the contents of either side are unknown. */
  stamps: Float64Array;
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
  /** With an objective, each task's value, instance and seed, by instance. Only a solved task has a value. */
  values: Float64Array;
  instances: Int32Array;
  seeds: Int32Array;
}

export interface RunDigest {
  folder: string;
  startedAt: string;
  command: string;
  git?: GitState;
  note?: string;
  isProject: boolean;
  isUnderWay: boolean;
  isStarved: boolean;
  /** Why the run's totals compare with no other's. Its accepted values count all the same. */
  whyUnlisted?: "search" | "shard" | "unfinished" | "just begun";
  /** The measure of the objective or the score. */
  measure: Measure | undefined;
  problem: string;
  objective: RankedBy;
  /** The expressions that read the objective from an output, as JSON. */
  pattern: string | undefined;
  /** The objective's unit. It is undefined where the run has units that cannot be converted into each other. */
  unit: string | undefined;
  /** The value of the objective that means a wrong answer. */
  invalidValue?: number;
  instances: Instances;
  solvers: SolverDigest[];
  /** The settings that make times or values less comparable when they differ between runs. */
  settings: Record<"processor" | "time limit", string>;
  judge: Judge;
  hasOracle: boolean;
}

/** What keeps two runs from being compared. */
export type RunDifference = "problem" | "instances" | "objective" | "unit" | "checker";

/** Says why the values of two runs cannot be compared, or returns undefined if they can. */
export function findDifference(standard: RunDigest, run: RunDigest): RunDifference | undefined {
  const { objective } = standard;
  if (standard.problem !== run.problem) return "problem";
  if (objective?.name !== run.objective?.name || objective?.direction !== run.objective?.direction) return "objective";
  if (standard.pattern !== run.pattern) return "objective";
  if (standard.unit !== run.unit && !convertUnit(1, run.unit ?? "?", standard.unit ?? "")) return "unit";
  const isJudgedAlike = standard.hasOracle === run.hasOracle && areSameJudges([standard.judge, run.judge]);
  return objective && !isJudgedAlike ? "checker" : undefined;
}

/** A solver's values as the `standard` run would have them: in its unit, and without those that it would reject. */
export function valuesFor(standard: RunDigest, run: RunDigest, { values }: SolverDigest): Float64Array {
  if (standard.unit === run.unit && standard.invalidValue === run.invalidValue) return values;
  return values.map((value) =>
    value === standard.invalidValue
      ? Number.NaN
      : (convertUnit(value, run.unit ?? "", standard.unit ?? "") ?? Number.NaN),
  );
}

/** Numbers the instances of several runs, so that the same instance has one number whatever it is called. */
export class InstanceIndex {
  private size = 0;
  private readonly byContents = new Map<number, number>();
  private readonly byStamp = new Map<number, number>();
  /** By their stamps, the instances whose contents no run has known so far. */
  private readonly unknown = new Map<number, number>();

  /** Each instance's number, or -1 for one that has not been added. */
  find({ contents, stamps }: Instances): Int32Array {
    const numbers = new Int32Array(contents.length);
    for (let at = 0; at < numbers.length; at++) numbers[at] = this.numberFor(contents[at], stamps[at]) ?? -1;
    return numbers;
  }

  add({ contents, stamps }: Instances): Int32Array {
    return new Int32Array(contents.length).map((_, at) => {
      const key = contents[at];
      const known = this.numberFor(key, stamps[at]);
      const number = known ?? this.size++;
      this.byStamp.set(stamps[at], number);
      if (!Number.isNaN(key)) {
        this.byContents.set(key, number);
        this.unknown.delete(stamps[at]);
      } else if (known === undefined) this.unknown.set(stamps[at], number);
      return number;
    });
  }

  private numberFor(contents: number, stamp: number): number | undefined {
    return Number.isNaN(contents)
      ? this.byStamp.get(stamp)
      : (this.byContents.get(contents) ?? this.unknown.get(stamp));
  }
}

export const instancePaths = ({ instances }: RunDigest): string[] => instances.paths.split("\0");

/** Puts a checksum and twenty bits of another number into one key, which a double holds exactly. */
const toKey = (checksum: number, more: number): number => checksum + 2 ** 32 * (more & 0xfffff);

/** FNV-1a, going on from the hash of an earlier text. A call of `computeChecksum` for each instance would cost more. */
function hashText(text: string, start = 0x811c9dc5): number {
  let hash = start;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

export function describeInstances(record: RunRecord): Instances {
  const { instances: paths, plan, results } = record;
  const { columns } = results;
  const [contents, stamps] = [0, 1].map(() => new Float64Array(paths.length).fill(Number.NaN));
  const hasReferences = readsReference(plan);
  let folder: ParentFolder | undefined;
  let folderHash = 0;
  paths.forEach((path, instance) => {
    const rows = results.instanceRows(instance);
    const row = rows.find((candidate) => results.notesAt(candidate)?.digest !== undefined) ?? rows[0] ?? -1;
    const { digest, referenceDigest = 0 } = results.notesAt(row) ?? {};
    const bytes = columns.bytes[row] ?? 0;
    // The product keeps the two checksums from cancelling out where an answer equals its instance.
    const reference = hasReferences ? Math.imul(referenceDigest, 0x9e3779b2) : 0;
    if (digest !== undefined) contents[instance] = toKey((digest + reference) >>> 0, bytes);
    if (!folder?.contains(path)) {
      folder = new ParentFolder(path);
      folderHash = hashText(`${relative(plan.project, resolve(plan.cwd, folder.name))}/`);
    }
    // A value carries over only from the very same file. Times are only listed, so there a copy is taken for the same.
    const modified = (plan.objective && columns.modified[row]) ?? 0;
    const pathHash = hashText(path.slice(folder.prefix.length), folderHash);
    stamps[instance] = toKey((pathHash ^ modified) >>> 0, bytes ^ (modified / 2 ** 32));
  });
  return { paths: paths.join("\0"), contents, stamps };
}

/** A measure's `read` would keep the whole record in memory. */
function measureWithoutReader(record: RunRecord): Measure | undefined {
  const readable = objectiveMeasure([record]);
  if (!readable) return undefined;
  const { read: _, ...measure } = readable;
  return measure;
}

function digestSolvers(record: RunRecord, series: Series[]): SolverDigest[] {
  const { results, units } = record;
  const { columns, problems } = results;
  const objective = runObjective(record);
  const leftOut: Task[] = [];
  new FailFastState(record).forEachLeftOut((task) => leftOut.push(task));
  const leftOutByVariant = groupBy(leftOut, ({ variant }) => variant);
  const rowsByVariant = groupBy(objective ? results.sortedRows : [], (row) => columns.variant[row]);
  const valueAt = (row: number): number | null =>
    objective && isSuccess(VERDICTS[columns.verdict[row]])
      ? units.comparableValue({ notes: results.notesAt(row) }, objective.name)
      : null;
  return series.map(({ problem, solver, variant, slice }) => {
    const { instances: count, verdicts, medianMs, totalMs, par2Ms } = slice.statistics();
    const unrun = leftOutByVariant.get(variant) ?? [];
    const rows = (rowsByVariant.get(variant) ?? []).filter((row) => problems[columns.problem[row]] === problem);
    const tasks = objective ? [...rows.map((row) => results.taskAt(row)), ...unrun] : [];
    return {
      problem,
      solver,
      commit: record.variants[variant].revision?.commit,
      tasks: count + unrun.length,
      solved: verdicts.AC + verdicts.UNCHECKED,
      medianMs,
      totalMs,
      par2Ms,
      values: new Float64Array(tasks.map((_, task) => (task < rows.length ? valueAt(rows[task]) : null) ?? Number.NaN)),
      instances: new Int32Array(tasks.map(({ instance }) => instance)),
      seeds: new Int32Array(tasks.map(({ seed = -1 }) => seed)),
    };
  });
}

function whyUnlisted(record: RunRecord): RunDigest["whyUnlisted"] {
  if (record.start.tuning) return "search";
  if (record.isPart) return "shard";
  if (record.finished) return undefined;
  if (!record.isUnderWay) return "unfinished";
  return record.results.size > 0 && record.instances.length >= record.instanceCount ? undefined : "just begun";
}

export function digestRun(folder: string, record: RunRecord): RunDigest {
  const { start, plan, units, end } = record;
  const objective = runObjective(record);
  const solvers = digestSolvers(record, [...seriesByProblem(buildSeries(record)).values()].flat());
  const isAboutObjective = (plan.scoring?.metric ?? SCORE) === objective?.name;
  return {
    folder,
    startedAt: start.startedAt,
    command: start.command,
    git: start.git,
    note: record.request.note,
    isProject: start.projectFile !== undefined,
    isUnderWay: record.isUnderWay,
    isStarved: findStarvedTasks(record).length > 0,
    whyUnlisted: whyUnlisted(record),
    measure: measureWithoutReader(record),
    problem: [...new Set(solvers.map(({ problem }) => problem))].sort().join(", "),
    objective,
    pattern: JSON.stringify((objective && plan.patterns?.metrics?.[objective.name]) || undefined),
    unit: objective ? units.columnUnit(objective.name) : "",
    invalidValue: isAboutObjective ? plan.scoring?.invalid : undefined,
    instances: describeInstances(record),
    solvers,
    settings: {
      processor: (end?.workers[0] ?? start.machine).cpu,
      "time limit": `${plan.limits.timeoutMs} ${plan.limits.cpuLimitMs}`,
    },
    judge: describeJudge(record),
    hasOracle: oracleSpec(plan) !== undefined,
  };
}
