// The schedule of `bench`. It runs every task, and then repeats the successful ones in epochs, each on fresh threads
// and processes, until the gate can decide, the estimates are steady, or the time is spent. Under
// `--measure instructions`, the times only check the counts, which counts.ts then takes.

import { randomUUID } from "node:crypto";
import { requestedGates } from "../../analysis/gates.ts";
import { modulesWithState } from "../../analysis/observations.ts";
import { STARVED_SHARE } from "../../analysis/starvation.ts";
import { getOrAdd, groupBy, range, sum } from "../../core/lists.ts";
import { optionDefault } from "../../core/options.ts";
import { createRandom, type Random } from "../../core/random.ts";
import type { Result, Task } from "../../core/result.ts";
import { packResults, unpackResults } from "../../core/result-columns.ts";
import { isSuccess } from "../../core/verdict.ts";
import { compact } from "../../core/words.ts";
import type { ChunkSettings, Item } from "../../engine/items.ts";
import { LONG_TASK_MS } from "../../engine/modules/messages.ts";
import { disqualifies, mergeRepeat } from "../../engine/verdict-rules.ts";
import type { Sample } from "../../record/entries.ts";
import { median } from "../../stats/describe.ts";
import { oneByOne, type Reply } from "../driver.ts";
import { everyTask, splitIntoWaves } from "../every-task.ts";
import type { Run } from "../run.ts";
import { MemoizationCheck } from "./memoization.ts";
import { type BenchTask, planEpoch, processKey, roundMs, roundsPerEpoch, type Step, splitIntoLanes } from "./steps.ts";
import { areEstimatesSteady, areTimesClear, hasGateDecided } from "./stopping.ts";

/** This many epochs run even when the time is spent, since fewer give no useful interval. */
const FEWEST_EPOCHS = 3;
const MOST_EPOCHS = 40;
/** An undecided gate goes on for as long as `--time` allows, up to this many epochs. */
const MOST_GATED_EPOCHS = 192;
const EPOCHS_FOR_FIXED_REPEATS = 8;
/** The first run's times are cold. If a round takes less than this, an unrecorded pilot epoch measures them again. */
const PILOT_BELOW_MS = 1000;
const RETRIED_FAILURES = 4;
const RETRIES = 8;

/** `step` is the item's index in the list of steps. */
type StepItem = Item & { step: number };

class Epochs {
  private readonly random: Random;
  private readonly lanes: BenchTask[][];
  /** The variants that have failed, and are timed no further. */
  private readonly disqualified = new Set<number>();
  readonly memoization: MemoizationCheck;
  /** Set if any module keeps state or memoizes. Every repeat of every module then gets a fresh process, to be fair. */
  usesFreshProcesses: boolean;
  private roundsDone: number;

  constructor(private readonly run: Run) {
    const results = run.record.results.all();
    this.random = createRandom(run.workload.request.seed ?? optionDefault("seed", "bench"));
    this.usesFreshProcesses = modulesWithState(run.record).size > 0;
    this.roundsDone = run.record.samples.rows.at(-1)?.reduce((last, [, , round]) => Math.max(last, round), 0) ?? 0;
    for (const result of results) this.noteVerdict(result);
    const tasks = results.filter(({ verdict }) => isSuccess(verdict)).map((result) => this.toBenchTask(result));
    // Repeats are not observed, so nothing would keep two at once from the same scratch file. They then get one lane.
    this.lanes = splitIntoLanes(tasks, run.record.files.overwritten ? 1 : run.driver.jobs);
    // The first call takes the files' stamps, with which later calls compare.
    run.reads.wereTouchedSince(0);
    this.memoization = new MemoizationCheck(run, (steps, timing) => this.runSteps(steps, timing));
  }

  /** The tasks that are still being timed. */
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
    for (const variantFailures of groupBy(failures, ({ variant }) => variant).values()) {
      for (const result of variantFailures.slice(0, RETRIED_FAILURES)) {
        const { verdict, solveMs = 0 } = result;
        const tries = verdict === "TLE" || verdict === "MLE" || solveMs > PILOT_BELOW_MS ? 1 : RETRIES;
        for (const _ of range(tries)) await this.runSteps([{ task: this.toBenchTask(result), calls: 1 }]);
      }
    }
  }

  async runEpoch(rounds: number, isRecorded: boolean): Promise<void> {
    const roundNumbers = range(rounds).map((round) => this.roundsDone + round + 1);
    const began = performance.now();
    const usedFreshProcesses = this.usesFreshProcesses;
    const samples: Sample[] = [];
    const probes: number[] = [];
    const runLane = async (all: BenchTask[], lane: number, generation: string): Promise<void> => {
      const tasks = all.filter((task) => this.isTimed(task));
      const steps = planEpoch(tasks, roundNumbers, this.random).filter(
        ({ task, round }) => round !== undefined || !this.needsFreshProcess(task),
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
    // The waves are shuffled in each epoch, so that the machine's drift between two waves favours no solver.
    for (const wave of splitIntoWaves(this.run.record, (modules) => this.random.shuffle(modules))) {
      const generation = randomUUID();
      const keys = new Set(wave.map(processKey));
      const lanes = this.lanes.map((all) => all.filter((task) => keys.has(processKey(task))));
      await Promise.all(lanes.map((tasks, lane) => runLane(tasks, lane, generation)));
    }
    // An epoch is void if it was interrupted, a file was touched, or the way of timing changed during it.
    if (
      !isRecorded ||
      this.run.driver.signal?.aborted ||
      this.run.reads.wereTouchedSince(began) ||
      this.usesFreshProcesses !== usedFreshProcesses
    )
      return;
    this.roundsDone += rounds;
    this.run.append({ type: "epoch", samples, probeMs: median(probes) });
  }

  async probeModules(): Promise<void> {
    if (!this.usesFreshProcesses && (await this.memoization.probeModules(this.tasks))) this.usesFreshProcesses = true;
  }

  get roundsPerEpoch(): number {
    return this.usesFreshProcesses ? 1 : roundsPerEpoch(this.tasks);
  }

  get warnings(): string[] {
    const rows = this.run.record.samples.rows.flat();
    const waitedNs = sum(rows.map(([, , , , , , leftOutWaitNs]) => leftOutWaitNs ?? 0));
    const share = waitedNs / (waitedNs + sum(rows.map(([, , , ns]) => ns)));
    return compact(
      share > STARVED_SHARE &&
        `the repeats were starved: they waited for a core for ${Math.round(100 * share)}% of their time, which widens the intervals; use a quieter machine`,
    );
  }

  /** Whether each repeat gets a fresh process. A module's long task always does, since it needs no warm code. */
  private needsFreshProcess({ variant, firstRunMs }: BenchTask): boolean {
    return (
      this.run.record.variants[variant].kind === "module" && (this.usesFreshProcesses || firstRunMs >= LONG_TASK_MS)
    );
  }

  private toBenchTask({ instance, variant, seed, bytes = 0, solveMs = 0, checkMs = 0 }: Result): BenchTask {
    const isProgram = this.run.record.variants[variant].kind === "program";
    return { instance, variant, seed, bytes, firstRunMs: solveMs, solveMs, checkMs, isProgram };
  }

  private noteVerdict({ variant, verdict }: Result): void {
    const { start, variants } = this.run.record;
    // A revision is a baseline for others, so it is still timed on the tasks that it solved.
    if (disqualifies(verdict, start.allowTimeouts) && !variants[variant]?.revision) this.disqualified.add(variant);
  }

  private isTimed(task: Task): boolean {
    return !this.disqualified.has(task.variant) && isSuccess((this.run.record.results.get(task) as Result).verdict);
  }

  /**
   * Runs the steps. A fault ends a timed chunk, and the rest goes on without that task, so a hang costs time only once.
   */
  private async runSteps(
    steps: Step[],
    timing?: ChunkSettings["timing"],
    probes: number[] = [],
  ): Promise<[Step, Result][]> {
    const { run } = this;
    const ran: [Step, Result][] = [];
    const toItem = ({ task, calls, inFreshProcess = this.needsFreshProcess(task) }: Step, step: number): StepItem => {
      return {
        ...run.workload.itemFor(task.instance),
        variants: [task.variant],
        seed: task.seed,
        calls,
        process: inFreshProcess ? "fresh" : undefined,
        step,
      };
    };
    const take = ({ results, items, rest, sentAt, probeMs }: Reply<StepItem>): void => {
      if (run.reads.wereTouchedSince(sentAt)) return;
      const repeats = unpackResults(results);
      for (const [at, { step }] of items.slice(0, items.length - rest.length).entries()) {
        this.noteRepeat(steps[step].task, repeats[at]);
        ran.push([steps[step], repeats[at]]);
      }
      probes.push(probeMs ?? Number.NaN);
    };
    const revise = (item: StepItem): StepItem | undefined =>
      !timing || this.isTimed(steps[item.step].task) ? item : undefined;
    await run.repeat({ settings: { timing }, next: oneByOne(steps.map(toItem)), revise, take });
    return ran;
  }

  /** Updates the task's result if the repeat has another verdict, or shows state. */
  private noteRepeat(task: Task, unchecked: Result | undefined): void {
    const first = this.run.record.results.get(task) as Result;
    const repeat = this.run.checkRepeat(first, unchecked);
    if (repeat.notes?.keepsState && !this.usesFreshProcesses) {
      this.usesFreshProcesses = true;
      this.run.append({
        type: "results",
        ...packResults([{ ...first, notes: { ...first.notes, keepsState: repeat.notes.keepsState } }]),
      });
    }
    const varied = mergeRepeat(first, repeat);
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
  const { repeat, timeMs = optionDefault("timeMs", "bench") } = workload.request;
  const canContinue = (): boolean => !driver.signal?.aborted && epochs.tasks.length > 0;
  const start = performance.now();
  if (canContinue() && roundMs(epochs.tasks) < PILOT_BELOW_MS) await epochs.runEpoch(1, false);

  const isGated = requestedGates(record.request) !== undefined;
  const isDone = (): boolean => {
    // A shard cannot know what the whole's gate will need, so it uses all its time.
    if (isGated) return !record.isPart && hasGateDecided(record);
    return record.plan.counter ? areTimesClear(record) : areEstimatesSteady(record, epochs.tasks);
  };
  let maxEpochs = isGated ? MOST_GATED_EPOCHS : MOST_EPOCHS;
  if (repeat !== undefined) maxEpochs = Math.min(repeat, EPOCHS_FOR_FIXED_REPEATS);
  // A shard that was cut short has kept its epochs, and they count against its time.
  const keptMs = sum(record.samples.rows.flat().map(([, , , ns]) => ns / 1e6));
  for (let epoch = record.samples.epochs; epoch < maxEpochs && canContinue(); epoch++) {
    const spent = keptMs + performance.now() - start;
    const affordable = epoch === 0 ? maxEpochs : Math.max(Math.ceil((epoch * timeMs) / spent), FEWEST_EPOCHS);
    if (repeat === undefined && (epoch >= affordable || isDone())) return;
    driver.onProgress?.({
      unit: "epochs",
      done: epoch,
      total: repeat === undefined ? Math.min(affordable, maxEpochs) : maxEpochs,
    });
    await epochs.runEpoch(repeat === undefined ? epochs.roundsPerEpoch : Math.ceil((repeat - epoch) / maxEpochs), true);
    await epochs.memoization.noteAnswersInFiles(epochs.tasks);
  }
}

export async function timedEpochs(run: Run): Promise<void> {
  await everyTask(run);
  const epochs = new Epochs(run);
  await epochs.retryFailures();
  await epochs.probeModules();
  await runEpochs(epochs, run);
  if (run.record.plan.counter) await (await import("./counts.ts")).countEpochs(run, epochs);
  else run.warnings.push(...epochs.warnings);
}
