// The schedule of `bench`. It runs every task, and then repeats the successful ones in epochs, each on fresh threads
// and processes, until the gate can decide, the estimates are steady, or the time is spent.

import { randomUUID } from "node:crypto";
import { gatesOf } from "../../analysis/gates.ts";
import { modulesWithState } from "../../analysis/observations.ts";
import { STARVED_SHARE } from "../../analysis/waits.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { getOrAdd, groupBy, range, sum } from "../../core/lists.ts";
import { defaultOf } from "../../core/options.ts";
import { createRandom, type Random } from "../../core/random.ts";
import { keyOfTask, type Result, type Task } from "../../core/result.ts";
import { packResults, unpackResults } from "../../core/result-columns.ts";
import { isSuccess } from "../../core/verdict.ts";
import { said } from "../../core/words.ts";
import type { ChunkSettings, Item } from "../../engine/items.ts";
import { LONG_TASK_MS } from "../../engine/modules/messages.ts";
import { disqualifies, ofRepeat } from "../../engine/verdict-rules.ts";
import type { Sample } from "../../record/entries.ts";
import { median } from "../../stats/describe.ts";
import { oneByOne, type Reply } from "../driver.ts";
import { everyTask } from "../every-task.ts";
import type { Run } from "../run.ts";
import { wavesOf } from "../waves.ts";
import { Remembering } from "./remembering.ts";
import {
  type BenchTask,
  roundMs,
  roundsPerEpoch,
  type Step,
  splitIntoLanes,
  stepsOfEpoch,
  warmedTogether,
} from "./steps.ts";
import { hasDecided, hasSteadied } from "./stopping.ts";

/** Run even when the time is spent: fewer give no useful interval. */
const FEWEST_EPOCHS = 3;
const MOST_EPOCHS = 40;
/** An undecided gate goes on for as long as `--time` lets it, up to this. */
const MOST_GATED_EPOCHS = 192;
const EPOCHS_FOR_FIXED_REPEATS = 8;
/** The first run's times are cold. Where a round is this cheap, an unrecorded epoch corrects them. */
const PILOT_BELOW_MS = 1000;
const RETRIED_FAILURES = 4;
const RETRIES = 8;

/** `step` is an index. */
type StepItem = Item & { step: number };

class Epochs {
  private readonly random: Random;
  private readonly lanes: BenchTask[][];
  /** Such a variant is timed no further. */
  private readonly disqualified = new Set<number>();
  readonly remembering: Remembering;
  /** A module keeps state or remembers. Then every repeat of every module gets a fresh process, so all are timed alike. */
  private isAlone: boolean;
  private roundsDone = 0;

  constructor(private readonly run: Run) {
    const results = run.record.results.all();
    this.random = createRandom(run.workload.request.seed ?? defaultOf("seed", "bench"));
    this.isAlone = modulesWithState(run.record).size > 0;
    for (const result of results) this.noteVerdict(result);
    const tasks = results.filter(({ verdict }) => isSuccess(verdict)).map((result) => this.benchTaskOf(result));
    // Repeats are not observed, so nothing would keep two of them from one scratch file.
    this.lanes = splitIntoLanes(tasks, run.record.files.overwritten ? 1 : run.driver.jobs);
    run.reads.wereTouchedSince(0);
    this.remembering = new Remembering(run, (steps, timing) => this.runSteps(steps, timing));
  }

  get tasks(): BenchTask[] {
    return this.lanes.flat().filter((task) => this.isTimed(task));
  }

  /** Tries a few failed tasks again, to tell a flaky solver from a wrong one. */
  async retryFailures(): Promise<void> {
    const { results, plan, start } = this.run.record;
    const isCheap = ({ verdict }: Result): boolean => verdict !== "TLE" || plan.limits.timeoutMs <= PILOT_BELOW_MS;
    const failures = results
      .all()
      .filter((result) => disqualifies(result.verdict, start.allowTimeouts) && isCheap(result));
    for (const own of groupBy(failures, ({ variant }) => variant).values()) {
      for (const result of own.slice(0, RETRIED_FAILURES)) {
        const { verdict, solveMs = 0 } = result;
        const tries = verdict === "TLE" || verdict === "MLE" || solveMs > PILOT_BELOW_MS ? 1 : RETRIES;
        for (const _ of range(tries)) await this.runSteps([{ task: this.benchTaskOf(result), calls: 1 }]);
      }
    }
  }

  async runEpoch(rounds: number, isRecorded: boolean): Promise<void> {
    const roundNumbers = range(rounds).map((round) => this.roundsDone + round + 1);
    const [began, wasAlone] = [performance.now(), this.isAlone];
    const [samples, probes]: [Sample[], number[]] = [[], []];
    const runLane = async (all: BenchTask[], lane: number, generation: string): Promise<void> => {
      const tasks = all.filter((task) => this.isTimed(task));
      const steps = stepsOfEpoch(tasks, roundNumbers, this.random).filter(
        ({ task, round }) => round !== undefined || !this.startsAfresh(task),
      );
      const times = new Map<BenchTask, Result[]>();
      for (const [{ task, round }, result] of await this.runSteps(steps, { generation, lane }, probes)) {
        const { solveMs = 0, verdict, notes } = result;
        if (round === undefined || !isSuccess(verdict)) continue;
        const [ns, waitedNs] = [solveMs, notes?.waitedMs ?? 0].map((ms) => Math.round(ms * 1e6));
        samples.push([task.instance, task.variant, round, ns, task.seed, 0, waitedNs]);
        getOrAdd(times, task, () => []).push(result);
      }
      for (const [task, results] of times) {
        task.solveMs = median(results.map(({ solveMs = 0 }) => solveMs));
        task.checkMs = median(results.map(({ checkMs = 0 }) => checkMs));
      }
      if (isRecorded) this.noteHosts([...times.values()].map((results) => results[results.length - 1]));
    };
    // Anew in each epoch, so that the machine's drift between two waves favours nobody.
    for (const wave of wavesOf(this.run.record, (modules) => this.random.shuffle(modules))) {
      const generation = randomUUID();
      const keys = new Set(wave.map(warmedTogether));
      const lanes = this.lanes.map((all) => all.filter((task) => keys.has(warmedTogether(task))));
      await Promise.all(lanes.map((tasks, lane) => runLane(tasks, lane, generation)));
    }
    if (
      !isRecorded ||
      this.run.driver.signal?.aborted ||
      this.run.reads.wereTouchedSince(began) ||
      this.isAlone !== wasAlone
    )
      return;
    this.roundsDone += rounds;
    this.run.append({ type: "epoch", samples, probeMs: median(probes) });
  }

  async probeModules(): Promise<void> {
    if (!this.isAlone && (await this.remembering.probeModules(this.tasks))) this.isAlone = true;
  }

  get roundsPerEpoch(): number {
    return this.isAlone ? 1 : roundsPerEpoch(this.tasks);
  }

  get warnings(): string[] {
    const rows = this.run.record.samples.rows.flat();
    const waitedNs = sum(rows.map((row) => row[6] ?? 0));
    const share = waitedNs / (waitedNs + sum(rows.map((row) => row[3])));
    return said(
      share > STARVED_SHARE &&
        `the repeats were starved: they waited for a core for ${Math.round(100 * share)}% of their time, which widens the intervals; use a quieter machine`,
    );
  }

  /** A long task needs no warm code, and has nothing to remember in a fresh process. */
  private startsAfresh({ variant, openingMs }: BenchTask): boolean {
    return this.run.record.variants[variant].kind === "module" && (this.isAlone || openingMs >= LONG_TASK_MS);
  }

  private benchTaskOf({ instance, variant, seed, bytes = 0, solveMs = 0, checkMs = 0 }: Result): BenchTask {
    const isProgram = this.run.record.variants[variant].kind === "program";
    return { instance, variant, seed, bytes, openingMs: solveMs, solveMs, checkMs, isProgram };
  }

  private noteVerdict({ variant, verdict }: Result): void {
    const { start, variants } = this.run.record;
    // A revision is what others are measured by, on the tasks that it solved.
    if (disqualifies(verdict, start.allowTimeouts) && !variants[variant]?.revision) this.disqualified.add(variant);
  }

  private isTimed(task: Task): boolean {
    return !this.disqualified.has(task.variant) && isSuccess((this.run.record.results.get(task) as Result).verdict);
  }

  /** A fault ends a timed chunk, and the rest goes on without that task, so a hang is not repeated in every round. */
  private async runSteps(
    steps: Step[],
    timing?: ChunkSettings["timing"],
    probes: number[] = [],
  ): Promise<[Step, Result][]> {
    const { run } = this;
    const ran: [Step, Result][] = [];
    const itemOf = ({ task, calls, isAlone = this.startsAfresh(task) }: Step, step: number): StepItem => {
      return {
        ...run.workload.itemFor(task.instance),
        variants: [task.variant],
        seed: task.seed,
        calls,
        process: isAlone ? "fresh" : undefined,
        step,
      };
    };
    const take = ({ results, items, rest, sentAt, probeMs }: Reply<StepItem>): void => {
      if (run.reads.wereTouchedSince(sentAt)) return;
      const repeats = unpackResults(results);
      for (const [at, { step }] of items.slice(0, items.length - rest.length).entries()) {
        this.review(steps[step].task, repeats[at]);
        ran.push([steps[step], repeats[at]]);
      }
      probes.push(probeMs ?? Number.NaN);
    };
    const revise = (item: StepItem): StepItem | undefined =>
      !timing || this.isTimed(steps[item.step].task) ? item : undefined;
    await run.repeat({ settings: { timing }, next: oneByOne(steps.map(itemOf)), revise, take });
    return ran;
  }

  /** A repeat must be of the same file, and one with another verdict changes the task's result. */
  private review(task: Task, repeat: Result | undefined): void {
    const { record } = this.run;
    const first = record.results.get(task) as Result;
    if (!repeat || keyOfTask(repeat) !== keyOfTask(task) || repeat.modified !== first.modified)
      throw new SolvepoolError(`${record.instances[task.instance]} changed during the benchmark`);
    if (repeat.notes?.keepsState && !this.isAlone) {
      this.isAlone = true;
      this.run.append({
        type: "results",
        ...packResults([{ ...first, notes: { ...first.notes, keepsState: repeat.notes.keepsState } }]),
      });
    }
    const varied = ofRepeat(first, record.known?.judged(repeat) ?? repeat);
    if (!varied) return;
    this.run.append({ type: "results", ...packResults([varied]) });
    this.noteVerdict(varied);
  }

  /** An instance's host is the worker that timed it, which need not be the one that first ran it. */
  private noteHosts(repeats: Result[]): void {
    const { results, variants, seeds } = this.run.record;
    const moved: Result[] = [];
    for (const [instance, host] of new Map(repeats.map(({ instance, notes }) => [instance, notes?.host]))) {
      const tasks =
        host === undefined ? [] : variants.flatMap((_, variant) => seeds.map((seed) => ({ instance, variant, seed })));
      for (const result of tasks.map((task) => results.get(task)))
        if (result && result.notes?.host !== host) moved.push({ ...result, notes: { ...result.notes, host } });
    }
    if (moved.length > 0) this.run.append({ type: "results", ...packResults(moved) });
  }
}

async function runEpochs(epochs: Epochs, { driver, record, workload }: Run): Promise<void> {
  const { repeat, timeMs = defaultOf("timeMs", "bench") } = workload.request;
  const isGoing = (): boolean => !driver.signal?.aborted && epochs.tasks.length > 0;
  const start = performance.now();
  if (isGoing() && roundMs(epochs.tasks) < PILOT_BELOW_MS) await epochs.runEpoch(1, false);

  const isGated = gatesOf(record.request) !== undefined;
  const isDone = (): boolean => (isGated ? hasDecided(record) : hasSteadied(record, epochs.tasks));
  const most =
    repeat === undefined ? (isGated ? MOST_GATED_EPOCHS : MOST_EPOCHS) : Math.min(repeat, EPOCHS_FOR_FIXED_REPEATS);
  for (let epoch = 0; epoch < most && isGoing(); epoch++) {
    const spent = performance.now() - start;
    const affordable = epoch === 0 ? most : Math.max(Math.ceil((epoch * timeMs) / spent), FEWEST_EPOCHS);
    if (repeat === undefined && (epoch >= affordable || isDone())) return;
    driver.onProgress?.({
      unit: "epochs",
      done: epoch,
      total: repeat === undefined ? Math.min(affordable, most) : most,
    });
    await epochs.runEpoch(repeat === undefined ? epochs.roundsPerEpoch : Math.ceil((repeat - epoch) / most), true);
    await epochs.remembering.noteAnswersInFiles(epochs.tasks);
  }
}

export async function timedEpochs(run: Run): Promise<void> {
  await everyTask(run);
  const epochs = new Epochs(run);
  await epochs.retryFailures();
  await epochs.probeModules();
  await runEpochs(epochs, run);
  run.warnings.push(...epochs.warnings);
}
