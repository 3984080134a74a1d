import { relative, resolve } from "node:path";
import { getOrAdd } from "../core/lists.ts";
import { type Request, rankedTimeLimit } from "../core/options.ts";
import { firstCapture, ParentFolder } from "../core/paths.ts";
import {
  GAP,
  NO_VARIANT,
  type Notes,
  READERS,
  type Reader,
  type Result,
  type SeededVariant,
  type Task,
  TIME,
} from "../core/result.ts";
import { columnsOver, packResults, type ResultBatch, unpackResults } from "../core/result-columns.ts";
import { isSuccess } from "../core/verdict.ts";
import {
  baseSolverLabel,
  listSeeds,
  metricsNamedIn,
  oracleSpec,
  type Plan,
  takesProblem,
  type VariantSpec,
} from "../engine/protocol.ts";
import { TaskFiles, type TaskName } from "../engine/task-files.ts";
import { par2PenaltyMs } from "../stats/describe.ts";
import type { Entry, Lead, RunEnd, RunStart } from "./entries.ts";
import { FileTable } from "./file-table.ts";
import { KnownValues, type Measured } from "./known-values.ts";
import { ResultTable } from "./result-table.ts";
import { Samples } from "./samples.ts";
import { Units } from "./units.ts";

interface ReaderSets {
  reader: Reader;
  /** The solver's label, if the reader is a solver. */
  solver?: string;
  sets: Set<string>;
}

/** An invocation's instances, variants and results. A live run and a journal's reader both build it with `apply`. */
export class RunRecord {
  readonly plan: Plan;
  /** The instances' paths. The record of a killed run or a damaged journal may lack some. */
  readonly instances: string[];
  readonly variants: VariantSpec[];
  /** Each variant runs on each instance with each of these seeds. */
  readonly seeds: (number | undefined)[];
  readonly results: ResultTable;
  readonly samples = new Samples();
  /** A benchmark's counts, in millions of instructions where `samples` has milliseconds. */
  readonly counts = new Samples();
  /** The variants that answer an instance that they have seen much faster than a new instance. */
  readonly memoizingVariants = new Set<number>();
  readonly leads: Lead[];
  /** The names of the metrics that are searched for in any solver's output. */
  readonly namedMetrics: string[];
  /** Whether any solver's output is searched for a result, as with `--result`. */
  readonly readsResults: boolean;
  /** The best known values, if `--best` or a project's runs give any. */
  knownValues: KnownValues | undefined;
  end: RunEnd | undefined;
  /** What is wrong with the journal that this record was read from. */
  damage: string | undefined;
  /** Whether the process that writes the journal is still running. */
  isUnderWay = false;
  /** Says which shards an unfinished run lacks. */
  lacking: string | undefined;
  private cachedMedians: Float64Array | undefined;
  private cachedUnits: Units | undefined;
  private readonly groups: string[] = [];
  private readonly groupPattern: RegExp | undefined;
  private lastFolder = new ParentFolder("");

  constructor(
    readonly start: RunStart,
    variants: VariantSpec[],
    instances: string[] = [],
    results?: ResultTable,
    readonly files = new FileTable(),
  ) {
    this.plan = start.plan;
    this.instances = instances;
    this.variants = [...variants];
    this.seeds = listSeeds(start.plan);
    this.groupPattern = start.plan.group === undefined ? undefined : new RegExp(start.plan.group);
    this.leads = [...(start.tuning?.leads ?? [])];
    this.namedMetrics = metricsNamedIn([start.plan, ...variants]);
    this.readsResults = [start.plan, ...variants].some(({ patterns }) => patterns?.result !== undefined);
    this.knownValues = start.best && start.plan.objective && new KnownValues(start.best, start.plan.objective);
    this.results = results ?? new ResultTable(instances.length);
  }

  get finished(): boolean {
    return this.end?.finished === true && this.damage === undefined;
  }

  /** Whether the run is one of several shards, and so cannot judge its gate. */
  get isPart(): boolean {
    return (this.start.shard?.count ?? 1) > 1;
  }

  get isRankedByCpu(): boolean {
    return this.plan.limits.cpuLimitMs !== undefined && !this.plan.counter;
  }

  /** The repeats by which a benchmark's speeds are compared. */
  get speeds(): Samples {
    return this.plan.counter ? this.counts : this.samples;
  }

  /** The options that were in force, including those from batch files. */
  get request(): Request {
    return { ...this.start.request, ...this.start.settled };
  }

  get isSweep(): boolean {
    return this.plan.params !== undefined || this.plan.seeds !== undefined;
  }

  get instanceCount(): number {
    return Math.max(this.start.instances, this.instances.length);
  }

  /** The metrics' units. Every report reads metrics through this, so that all agree. */
  get units(): Units {
    this.cachedUnits ??= new Units(this.results);
    return this.cachedUnits;
  }

  /** Whether results have a gap to a best value. They have none if the user has a metric or a parameter of that name. */
  get hasGaps(): boolean {
    const { params } = this.plan;
    const isTaken = this.namedMetrics.includes(GAP) || this.results.metricNames.has(GAP);
    return this.knownValues !== undefined && !isTaken && !params?.includes(GAP);
  }

  /** Makes the best values of a project's runs known. They are in the objective's unit, and NaN where there is none. */
  addBestOfRuns(values: Float64Array): void {
    const { objective } = this.plan;
    this.knownValues = objective && new KnownValues(this.start.best ?? [], objective, values);
  }

  /** A result's time, gap or metric, as statistics use it. */
  measuredValue(result: Measured & Pick<Result, "solveMs">, measure: string): number | null {
    if (measure === TIME) return result.solveMs ?? null;
    return measure === GAP && this.knownValues && this.hasGaps
      ? this.knownValues.gap(result, this.units)
      : this.units.comparableValue(result, measure);
  }

  /** A result's metrics as reports show them, including the gap. */
  reportedMetrics(result: Result): [string, number][] {
    const metrics = this.units.displayMetrics(result);
    const gap = this.hasGaps ? this.measuredValue(result, GAP) : null;
    return gap === null ? metrics : [...metrics, [GAP, gap]];
  }

  apply(entry: Entry): void {
    this.cachedMedians = undefined;
    this.cachedUnits = undefined;
    if (entry.type === "instances") {
      for (let at = 0; at < entry.paths.length; at++) this.instances[entry.first + at] = entry.paths[at];
    } else if (entry.type === "variant" && entry.index === this.variants.length) this.variants.push(entry.variant);
    else if (entry.type === "results") this.results.append(entry);
    else if (entry.type === "files") this.files.apply(entry);
    else if (entry.type === "unbuilt") this.start.unbuilt = [...(this.start.unbuilt ?? []), entry.revision];
    else if (entry.type === "epoch") this.samples.addEpoch(entry.samples, entry.probeMs);
    else if (entry.type === "counts") this.counts.addEpoch(entry.samples, Number.NaN);
    else if (entry.type === "remembers") this.memoizingVariants.add(entry.variant);
    else if (entry.type === "lead" && entry.variant < this.variants.length) this.leads.push(entry);
    else if (entry.type === "end") {
      this.end = entry;
      this.lacking ??= entry.lacking;
      if (this.plan.counter && entry.processor) this.plan.counter.processor = entry.processor;
    }
  }

  /** An instance's key: its path from a folder. The path's spelling and the other instances make no difference. */
  instanceKey(instance: number, from: string): string {
    return relative(from, resolve(this.plan.cwd, this.instances[instance]));
  }

  variantLabel(variant: number): string {
    return variant === NO_VARIANT ? "" : this.variants[variant].label;
  }

  taskName({ instance, variant, seed }: Task): TaskName {
    return { instance: this.instances[instance], solver: this.variantLabel(variant), seed };
  }

  instanceGroup(instance: number): string {
    const { groups, instances } = this;
    // All instances of a folder share one string, so that comparing their groups is quick.
    while (groups.length <= instance) {
      const path = instances[groups.length] ?? "";
      if (!this.lastFolder.contains(path)) this.lastFolder = new ParentFolder(path);
      groups.push((this.groupPattern && firstCapture(path, this.groupPattern)) || this.lastFolder.name);
    }
    return groups[instance];
  }

  /** Locates the tasks' answers and logs in the run folder. */
  taskFiles(runFolder: string): TaskFiles {
    return new TaskFiles(this.plan.cwd, { runFolder, root: this.start.answersRoot });
  }

  /** A row's result as reports give it: in a benchmark, its time is the median of the repeats. */
  reportedResult(row: number): Result {
    const result = this.results.read(row);
    if (this.samples.epochs > 0 && isSuccess(result.verdict))
      result.solveMs = this.samples.medianMs(result) ?? result.solveMs;
    return result;
  }

  /** The times that reports give, by row. */
  reportedTimes(): Float64Array {
    const { columns } = this.results;
    if (this.samples.epochs === 0) return columns.solveMs;
    if (this.cachedMedians) return this.cachedMedians;
    this.cachedMedians = columns.solveMs.slice();
    for (const row of this.results.sortedRows) this.cachedMedians[row] = this.reportedResult(row).solveMs ?? Number.NaN;
    return this.cachedMedians;
  }

  /** The time by which a solved task is ranked: under `--cpu-limit`, its processor time. */
  rankedMs({ solveMs = 0, notes }: Pick<Result, "solveMs" | "notes">): number {
    return this.isRankedByCpu ? (notes?.metrics?.cpu_ms ?? solveMs) : solveMs;
  }

  /** The time that a failure counts as in PAR-2. */
  get penaltyMs(): number {
    return par2PenaltyMs(rankedTimeLimit(this.plan.limits));
  }

  forEachReported(visit: (result: Result) => void): void {
    for (const row of this.results.sortedRows) visit(this.reportedResult(row));
  }

  isInvalid(instance: number): boolean {
    return this.results.has({ instance, variant: NO_VARIANT });
  }

  /** Whether the instance has all the results that it will get. */
  hasAllResults(instance: number): boolean {
    const problem = this.results.instanceProblem(instance);
    if (problem === undefined) return false;
    for (let variant = 0; variant < this.variants.length; variant++) {
      if (!takesProblem(this.variants[variant], problem)) continue;
      for (let at = 0; at < this.seeds.length; at++)
        if (!this.results.has({ instance, variant, seed: this.seeds[at] })) return this.isInvalid(instance);
    }
    return true;
  }

  /**
   * The instance's tasks that have no result. Until a result has shown the instance's problem, every variant counts.
   */
  pendingTasks(instance: number, among: SeededVariant[] = this.seededVariants): Task[] {
    const problem = this.results.instanceProblem(instance);
    return (this.isInvalid(instance) ? [] : among)
      .map((seeded) => ({ ...seeded, instance }))
      .filter(
        (task) =>
          (problem === undefined || takesProblem(this.variants[task.variant], problem)) && !this.results.has(task),
      );
  }

  get seededVariants(): SeededVariant[] {
    return this.seeds.flatMap((seed) => this.variants.map((_, variant) => ({ variant, seed })));
  }

  /** A record with only these rows and their instances. It shares the variants and the files. */
  withRows(rows: number[], changes: Partial<RunStart>): RunRecord {
    const kept = new ResultTable();
    const indexes = new Map<string, number>();
    for (const result of rows.map((row) => this.results.read(row)))
      kept.put({ ...result, instance: getOrAdd(indexes, this.instances[result.instance], () => indexes.size) });
    const byInstance = { instances: indexes.size, best: undefined, features: undefined, tuning: undefined };
    const start = { ...this.start, ...byInstance, earlierCommandLines: undefined, ...changes };
    return new RunRecord(start, this.variants, [...indexes.keys()], kept, this.files);
  }

  /** The read sets that the results depend on, grouped by reader, and for solvers also by label. */
  readSets(): ReaderSets[] {
    const all = new Map<string, ReaderSets>();
    const add = (reader: Reader, variant: number, set: string | undefined): void => {
      const solver = reader === "solver" ? baseSolverLabel(this.variants[variant]) : undefined;
      if (set) getOrAdd(all, `${reader} ${solver}`, () => ({ reader, solver, sets: new Set<string>() })).sets.add(set);
    };
    const { problem, checker, interactor } = this.plan;
    for (const [reader, part] of Object.entries({ problem, checker, interactor, oracle: oracleSpec(this.plan) }))
      add(reader as Reader, NO_VARIANT, part?.read);
    for (const [variant, { read }] of this.variants.entries()) add("solver", variant, read);
    const latest: Notes["read"][] = [];
    this.results.forEachWithNotes(({ variant, notes: { read } }) => {
      // A variant's results mostly have the same read sets.
      const isNew = read && READERS.some((reader) => read[reader] !== latest[variant + 1]?.[reader]);
      latest[variant + 1] = read;
      if (isNew) for (const reader of READERS) add(reader, variant, read[reader]);
    });
    return [...all.values()];
  }

  /** Drops from a journal's batch the results whose instance or variant was named in a line that is lost. */
  withoutOrphans(batch: ResultBatch): ResultBatch {
    const { instance, variant } = columnsOver(batch.cells);
    const isKnown = (_: unknown, row: number): boolean =>
      this.instances[instance[row]] !== undefined && variant[row] < this.variants.length;
    return instance.every(isKnown) ? batch : packResults(unpackResults(batch).filter(isKnown));
  }
}
