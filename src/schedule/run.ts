// One invocation on a run folder, as a schedule sees it: a record to read, and methods that run tasks and add to it.

import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { VERSION } from "../core/build.generated.ts";
import { SolvepoolError } from "../core/errors.ts";
import { type Machine, thisMachine } from "../core/machine.ts";
import { NO_VARIANT, type Result, taskId, UNKNOWN_PROBLEM } from "../core/result.ts";
import { batchRowCount, columnsOver, packResults, type ResultBatch, unpackResults } from "../core/result-columns.ts";
import { compact, listed } from "../core/words.ts";
import type { Chunk, ChunkSettings, Item, RemoteProgram } from "../engine/items.ts";
import { areTimedOnce, baseSolverLabel, oracleSpec, takesProblem } from "../engine/protocol.ts";
import { FORMAT_VERSION } from "../journal/format.ts";
import { Journal } from "../journal/write.ts";
import { notePassedOver } from "../plan/discover/discover.ts";
import { digestEnvironment } from "../plan/environment.ts";
import { describeReadPath, type RestartHint } from "../plan/read-set.ts";
import type { VariantValues } from "../plan/sweep.ts";
import type { Workload } from "../plan/workload.ts";
import type { Entry, Profile, RunStart, SkippedFiles } from "../record/entries.ts";
import { RunRecord } from "../record/record.ts";
import { type Driver, oneByOne, type Reply, type Work } from "./driver.ts";
import { OracleAnswers } from "./oracle-answers.ts";
import { planResumption } from "./resume/resume.ts";
import type { SideReads } from "./side-reads.ts";
import { TaskReads, TreeReads, treeLister } from "./task-reads.ts";

/** A schedule reads a run's record, and decides which tasks come next. */
export interface Schedule {
  /** The command that uses this schedule. */
  name: "run" | "bench" | "tune";
  /** The schedule times repeats, so it runs one task at a time by default, and keeps no answers. */
  repeats?: true;
  follow(run: Run): Promise<void>;
}

/** How an invocation is to start. */
export interface InvocationOptions
  extends Pick<RunStart, "commandLine" | "jobs" | "areJobsGiven" | "request" | "git" | "submission"> {
  /** For a job of `--slurm`: the folder of its journal. */
  journalFolder?: string;
  schedule: Schedule;
  resume: boolean;
  /** Whether to run first the instances on which the last invocation failed. */
  failuresFirst?: boolean;
  startedAt: Date;
  /** The command names its instances, so it is meant for the project in the working directory. */
  namesInstances?: boolean;
  /** What was learnt from the file changes that ended earlier attempts at this command. */
  lessons?: RestartHint[];
}

/** The fields of a `Work` that a schedule gives. `Run` fills in the others. */
export type Tasks<ItemType extends Item = Item> = Omit<
  Work<ItemType>,
  "settings" | "variants" | "take" | "blocksInstance"
> &
  Partial<Pick<Work<ItemType>, "take">> & { settings?: ChunkSettings };

const SMALL_RUN_TASKS = 500;

export class Run {
  readonly record: RunRecord;
  readonly reads: TaskReads;
  /** Warnings for the reports that cannot be derived from the results. */
  readonly warnings: string[] = [];
  /** Tasks whose stored output is to be judged again before any task runs. */
  readonly toJudge: Item[];
  /** The records of earlier results that are not reused. The journal has them for a later `--resume`. */
  readonly carried: RunRecord[];
  /** The instances that belong to a problem which no variant takes. */
  readonly otherProblems: SkippedFiles = { count: 0, examples: [] };
  /** Instances that are to run before all others. */
  readonly priorityInstances: Set<number>;
  /** Is called with the new results of `solve`, once they are recorded. */
  onResults: ((batch: ResultBatch) => void) | undefined;
  /** Under `--slurm`: the machines that the jobs ran on, and the processor that counted their instructions. */
  workers: Machine[] = [];
  processor: string | undefined;
  private readonly journal: Journal;
  private readonly oracle: OracleAnswers | undefined;
  private sides: SideReads | undefined;
  private readonly outputFolders: Pick<Chunk, "answers" | "logs">;
  private readonly repeats: boolean | undefined;
  private readonly indexOfKey = new Map<string, number>();
  /** The files over which tasks have clashed, once for each clash. */
  private readonly clashes: string[] = [];
  private readonly remotePrograms = new Map<string, RemoteProgram>();
  /**
   * The instances that are invalid, or that no variant takes. A sweep meets each many times, but must count it once.
   */
  private readonly withoutTasks = new Set<number>();

  constructor(
    folder: string,
    readonly workload: Workload,
    readonly driver: Driver,
    opening: InvocationOptions,
  ) {
    const { plan, variants, instances, request } = workload;
    const { schedule, resume, startedAt, failuresFirst, lessons = [], namesInstances = false, ...others } = opening;
    const { journalFolder = folder, ...given } = others;
    const folders = { folder, journalFolder };
    const readFrom = Date.now();
    const keepsAnswers = !schedule.repeats && request.answers !== false;
    const earlier = resume ? planResumption(folders, workload, keepsAnswers, namesInstances) : undefined;
    const start: RunStart = {
      format: FORMAT_VERSION,
      command: schedule.name,
      ...given,
      earlierCommandLines: earlier?.commandLines,
      readFrom,
      environment:
        workload.projectTree && (given.jobs ?? given.submission) !== undefined
          ? digestEnvironment(plan.project)
          : undefined,
      assumedSame: earlier?.assumedSame,
      version: VERSION,
      startedAt: startedAt.toISOString(),
      machine: thisMachine(),
      plan,
      instances: instances.length,
      folder: realpathSync(folder),
      answersRoot: earlier?.answersRoot ?? workload.root,
      unbuilt: workload.unbuilt,
      baseline: workload.baseline,
      passedOver: workload.passedOver,
      resumed: earlier?.reuse,
      allowTimeouts: schedule.repeats && request.allowTimeouts,
      failFast: request.failFast || undefined,
      settled: workload.settled,
      best: workload.best,
      features: workload.features,
      projectFile: request.projectFile && relative(resolve(folder), resolve(plan.cwd, request.projectFile)),
      judgeFiles:
        plan.observer && given.jobs !== undefined
          ? undefined
          : workload.projectTree
              ?.findJudgeFiles(plan, variants, treeLister(workload, folder))
              ?.map((path) => relative(plan.project, path)),
      tuning: workload.tuning && { ...workload.tuning, leads: [], ...earlier?.searchProgress },
      shard: workload.shard,
      // For a job, the submitting command has given the warnings about resuming.
      warnings: [...workload.warnings, ...((journalFolder === folder && earlier?.warnings) || [])],
    };
    this.record = new RunRecord(start, variants, instances, earlier?.reusable, workload.recorder.table);
    this.carried = earlier?.carried ?? [];
    this.journal = new Journal(journalFolder, [...this.carried, this.record]);
    for (const entry of earlier?.repeats ?? []) this.append(entry);
    this.repeats = schedule.repeats;
    this.toJudge = earlier?.toJudge ?? [];
    this.priorityInstances = (failuresFirst && earlier?.failed) || new Set();
    const files = { runFolder: resolve(folder), root: start.answersRoot, isResumed: earlier !== undefined };
    this.outputFolders = { logs: files, answers: keepsAnswers ? files : undefined };
    const oracle = oracleSpec(plan);
    const oracleReadSets = earlier?.oracleKept ?? new Map();
    // A benchmark keeps no solver's answers, but does keep the oracle's, so that `--resume` need not ask it again.
    const keepsOracleAnswers = schedule.repeats ?? keepsAnswers;
    this.oracle =
      oracle && new OracleAnswers(this.record, oracle, folders, new Set(oracleReadSets.keys()), keepsOracleAnswers);
    if (plan.observer && lessons.some(({ seesWrites }) => seesWrites)) plan.observer.seesWrites = true;
    const kinds = lessons.flatMap((lesson) => lesson.kinds ?? []);
    const tree = new TreeReads(this.record, workload, (entry) => this.append(entry), { folder, kinds });
    this.reads = new TaskReads(this.record, workload, tree, oracleReadSets);
  }

  /**
   * In a small run, a digest of every instance costs no noticeable time, and lets a copied project keep its results.
   */
  private get isSmall(): boolean {
    const { instances, variants, seeds } = this.record;
    return (
      this.workload.projectTree !== undefined && instances.length * variants.length * seeds.length <= SMALL_RUN_TASKS
    );
  }

  /** Call this before the first task. It starts checking what revisions read, and loads that code only if needed. */
  async startSideChecks(): Promise<void> {
    const { record, workload } = this;
    if (!workload.revisions) return;
    this.sides = new (await import("./side-reads.ts")).SideReads(record, workload, workload.revisions.copies.made);
  }

  append(entry: Entry): void {
    this.journal.append(entry);
    this.record.apply(entry);
  }

  /**
   * Returns the index of the solver's variant with these values. A new variant joins the run, and stays on `--resume`.
   * A remote worker must have the values among its parameters, or within its space.
   */
  async addVariant(solver: string, values: VariantValues): Promise<number> {
    const { indexOfKey } = this;
    const { variants } = this.record;
    const variant = await this.workload.variantOf(solver, values);
    if (!variant)
      throw new SolvepoolError(`the run has no solver ${solver} with the parameters ${listed(Object.keys(values))}`);
    for (let at = indexOfKey.size; at < variants.length; at++) indexOfKey.set(variants[at].key, at);
    const known = indexOfKey.get(variant.key);
    if (known !== undefined) return known;
    this.append({ type: "variant", index: variants.length, variant: { ...variant, added: true } });
    return variants.length - 1;
  }

  /**
   * Call this after each round of tasks. With `--commits`, it adds the commits that changed a file which the tasks have
   * read. Returns whether it added any variant.
   */
  async addRevisions(): Promise<boolean> {
    const { record, workload } = this;
    if (!workload.revisions || this.driver.signal?.aborted) return false;
    this.sides?.checkAll();
    const sets = record.readSets();
    const { variants, unbuilt } = await workload.moreRevisions((solver, commit) => {
      const spec = record.variants.find(({ revision }) => revision?.solver === solver && revision.commit === commit);
      const read = sets.flatMap((group) => (spec && group.solver === baseSolverLabel(spec) ? [...group.sets] : []));
      return record.plan.observer && record.files.versionsIn(read).map(([path]) => path);
    });
    for (const variant of variants) this.append({ type: "variant", index: record.variants.length, variant });
    for (const revision of unbuilt) this.append({ type: "unbuilt", revision });
    return variants.length > 0;
  }

  /** Runs the tasks, and records their results before `take` gets them. Several calls may overlap. */
  solve(tasks: Tasks, driver = this.driver): Promise<void> {
    const { oracle, record } = this;
    return driver.run({
      ...this.buildWork(tasks),
      settings: {
        plan: record.plan,
        ...this.outputFolders,
        try: "first",
        isShared: driver.jobs > 1,
        // A gate must know that two runs had the same instances, and a merged run that a copy of one is the same.
        digestsAll: this.repeats || (record.plan.objective ?? record.start.shard) !== undefined || this.isSmall,
        timesOnce: areTimedOnce(record.variants),
        hasRivals: record.variants.length > 1,
        oracleFirst: record.isSweep,
        ...tasks.settings,
      },
      blocksInstance: oracle && ((item) => oracle.needsAnswer(item)),
      take: (reply) => {
        this.reads.recordReads(reply);
        this.sides?.checkNew(reply.results);
        if (reply.clash !== undefined) this.clashes.push(reply.clash);
        for (const program of reply.remotePrograms ?? []) this.remotePrograms.set(JSON.stringify(program), program);
        oracle?.take(reply);
        const results = this.recordResults(reply);
        tasks.take?.({ ...reply, results });
      },
    });
  }

  /** Runs tasks again that already have results. It records no result, and keeps no answer or log. */
  repeat<ItemType extends Item>(tasks: Tasks<ItemType>, driver = this.driver): Promise<void> {
    return driver.run({
      ...this.buildWork(tasks),
      settings: { plan: this.record.plan, ...tasks.settings },
      take: (reply) => {
        this.reads.tree.checkForEdits(reply);
        this.oracle?.take(reply);
        tasks.take?.(reply);
      },
    });
  }

  /** Holds a repeat to a known optimum, as its `first` result was. Throws if the instance has changed in between. */
  checkRepeat(first: Result, repeat: Result | undefined): Result {
    const { instances, knownValues } = this.record;
    if (!repeat || taskId(repeat) !== taskId(first) || repeat.modified !== first.modified)
      throw new SolvepoolError(`${instances[first.instance]} changed between two runs of one task`);
    return knownValues?.checkAgainstOptimum(repeat) ?? repeat;
  }

  /** Judges the stored output of `toJudge`. `driver` must run on this machine, which has the stored answers. */
  judgeAgain(driver: Driver): Promise<void> {
    const items = this.toJudge.splice(0);
    return this.solve({ next: oneByOne(items), count: { unit: "tasks judged again", total: items.length } }, driver);
  }

  end(finished: boolean, workers = this.workers, profiles?: Profile[]): void {
    const { record, otherProblems, processor } = this;
    const wallMs = Date.now() - Date.parse(record.start.startedAt);
    try {
      this.oracle?.close();
      if (finished) this.workload.recorder.recordFinalStates();
      // Warn only of more clashes than jobs: a file that is written once may make each thread clash once.
      const clash = this.clashes[this.driver.jobs];
      const shared = clash && `tasks write to the same ${describeReadPath(clash)}, so some of them ran one at a time`;
      const advice = "; with a file for each, as under --private-dir, they run side by side";
      const warnings = compact(
        ...this.warnings,
        ...(this.workload.revisions?.leftOutNotes ?? []),
        shared && shared + advice,
      );
      const remotePrograms = this.remotePrograms.size > 0 ? [...this.remotePrograms.values()] : undefined;
      this.append({
        type: "end",
        finished,
        wallMs,
        otherProblems,
        workers,
        processor,
        remotePrograms,
        warnings,
        profiles,
      });
    } finally {
      this.journal.close();
    }
  }

  private buildWork<ItemType extends Item>(tasks: Tasks<ItemType>): Omit<Work<ItemType>, "settings" | "take"> {
    const { oracle, record } = this;
    const revise = (item: ItemType): ItemType | undefined => {
      const wanted = tasks.revise ? tasks.revise(item) : item;
      return wanted && (oracle?.withAnswer(wanted) ?? wanted);
    };
    return { ...tasks, variants: record.variants, revise: oracle ? revise : tasks.revise };
  }

  /** Records a reply's results, and returns them as they were recorded. */
  private recordResults({ results: given, passedOver, items }: Reply): ResultBatch {
    const { record } = this;
    for (const position of passedOver) {
      const { instance, variants = record.variants } = items[position];
      // If the item had only some of the variants, another variant may still take the instance.
      if (variants.length === record.variants.length) this.passOver(instance);
    }
    const needsAdjusting = this.oracle || record.knownValues || columnsOver(given.cells).variant.includes(NO_VARIANT);
    const isKeptAsIs = given.notes.length === 0 || !needsAdjusting;
    const results = isKeptAsIs
      ? given
      : packResults(
          unpackResults(given)
            .filter((result) => this.admit(result))
            .map((result) => record.knownValues?.checkAgainstOptimum(result) ?? result),
        );
    if (batchRowCount(results) > 0) this.append({ type: "results", ...results });
    this.onResults?.(results);
    return results;
  }

  /** Adds the oracle's notes to a result, and says whether to keep it. An invalid instance keeps only one result. */
  private admit(result: Result): boolean {
    const { plan, variants } = this.record;
    const { instance, variant, problem } = result;
    this.oracle?.annotate(result, this.reads.oracleReadSets.get(instance));
    if (variant !== NO_VARIANT) return true;
    const isTaken = (plan.problem.id ?? problem) === problem && variants.some((spec) => takesProblem(spec, problem));
    if (problem !== UNKNOWN_PROBLEM && !isTaken) this.passOver(instance);
    const isFirst = !this.withoutTasks.has(instance);
    this.withoutTasks.add(instance);
    return isFirst;
  }

  private passOver(instance: number): void {
    if (!this.withoutTasks.has(instance)) notePassedOver(this.otherProblems, this.record.instances[instance]);
    this.withoutTasks.add(instance);
  }
}
