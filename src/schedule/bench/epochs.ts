// The schedule of `bench`. It runs every task, and then repeats the successful ones in epochs, each on fresh threads
// and processes, until the gate can decide, the estimates are steady, or the time is spent.

import { randomUUID } from "node:crypto";
import { gatesOf } from "../../analysis/gates.ts";
import { STARVED_SHARE } from "../../analysis/waits.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { getOrAdd, groupBy, range } from "../../core/lists.ts";
import { defaultOf } from "../../core/options.ts";
import { createRandom, type Random } from "../../core/random.ts";
import { keyOfTask, type Result, type Task } from "../../core/result.ts";
import { packResults, unpackResults } from "../../core/result-columns.ts";
import { formatDuration } from "../../core/units.ts";
import { isSuccess } from "../../core/verdict.ts";
import type { ChunkSettings, Item } from "../../engine/items.ts";
import { disqualifies, ofRepeat } from "../../engine/verdict-rules.ts";
import type { Sample } from "../../record/entries.ts";
import { median } from "../../stats/describe.ts";
import { oneByOne, type Reply } from "../driver.ts";
import { everyTask } from "../every-task.ts";
import type { Run } from "../run.ts";
import { wavesOf } from "../waves.ts";
import { gainOfModule, gainOfProgram, probeOf } from "./remembering.ts";
import { type BenchTask, roundMs, roundsPerEpoch, type Step, splitIntoLanes, stepsOfEpoch } from "./steps.ts";
import { hasDecided, hasSteadied } from "./stopping.ts";

/** Run even when the time is spent: fewer give no useful interval. */
const FEWEST_EPOCHS = 3;
const MOST_EPOCHS = 40;
/** An undecided gate goes on for as long as `--time` lets it, up to this. */
const MOST_GATED_EPOCHS = 192;
const EPOCHS_FOR_FIXED_REPEATS = 8;
/** The first run's times are cold. Where a round is this cheap, an unrecorded epoch corrects them. */
const PILOT_BELOW_MS = 1000;
const NOTABLE_OVERRUN_MS = 10_000;
const RETRIED_FAILURES = 4;
const RETRIES = 8;

/** `step` is an index. */
type StepItem = Item & { step: number };

class Epochs {
  private readonly random: Random;
  private readonly lanes: BenchTask[][];
  /** Such a variant is timed no further. */
  private readonly disqualified = new Set<number>();
  /** Those that have had the closer look for remembering. */
  private readonly examined = new Set<number>();
  private readonly edited = new Set<string>();
  private readonly total = { solveMs: 0, waitedMs: 0 };
  private roundsDone = 0;

  constructor(private readonly run: Run) {
    const results = run.record.results.all();
    this.random = createRandom(run.workload.request.seed ?? defaultOf("seed", "bench"));
    for (const result of results) this.noteVerdict(result);
    const tasks = results.filter(({ verdict }) => isSuccess(verdict)).map((result) => this.benchTaskOf(result));
    this.lanes = splitIntoLanes(tasks, run.driver.jobs);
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
    const began = performance.now();
    const [samples, probes]: [Sample[], number[]] = [[], []];
    const runLane = async (all: BenchTask[], lane: number, generation: string): Promise<void> => {
      const tasks = all.filter((task) => this.isTimed(task));
      const steps = stepsOfEpoch(tasks, roundNumbers, this.random);
      const times = new Map<BenchTask, Result[]>();
      for (const [{ task, round, calls }, result] of await this.runSteps(steps, { generation, lane }, probes)) {
        const { solveMs = 0, verdict, notes } = result;
        this.total.solveMs += calls * solveMs;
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
    for (const wave of wavesOf(this.run.record.variants, (modules) => this.random.shuffle(modules))) {
      const generation = randomUUID();
      const lanes = this.lanes.map((all) => all.filter(({ variant }) => wave.has(variant)));
      await Promise.all(lanes.map((tasks, lane) => runLane(tasks, lane, generation)));
    }
    if (!isRecorded || this.run.driver.signal?.aborted || this.wasEdited(began)) return;
    this.roundsDone += rounds;
    this.run.append({ type: "epoch", samples, probeMs: median(probes) });
  }

  /** The latest times show who is worth a closer look. */
  async noteRemembering(): Promise<void> {
    const { variants } = this.run.record;
    for (const tasks of groupBy(this.tasks, ({ variant }) => variant).values()) {
      const [{ variant, seed }] = tasks;
      if (this.examined.has(variant)) continue;
      const own = tasks.filter((task) => task.seed === seed);
      const steps = variants[variant].kind === "module" ? probeOf(own) : [];
      // A module's variants share a process, and what it remembers.
      const stepMs = (await this.runSteps(steps, { generation: randomUUID(), lane: 0 })).map(
        ([, { solveMs = 0 }]) => solveMs,
      );
      const isProbed = steps.length > 0 && stepMs.length === steps.length;
      const gain = own[0].isProgram ? gainOfProgram(own) : isProbed && gainOfModule(steps, stepMs);
      if (gain || steps.length > 0) this.examined.add(variant);
      if (gain) this.run.append({ type: "remembers", variant, gain });
    }
  }

  get warnings(): string[] {
    const share = this.total.waitedMs / (this.total.solveMs + this.total.waitedMs);
    const starved = `the repeats were starved: they waited for a core for ${Math.round(100 * share)}% of their time, which is left out of their times`;
    return [
      ...[...this.edited].map(
        (path) => `${path} was edited during the benchmark, and the repeats that may have run it are left out`,
      ),
      ...(share > STARVED_SHARE ? [starved] : []),
    ];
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

  private wasEdited(since: number): boolean {
    const edits = this.run.code.editedSince(since);
    for (const { path } of edits) this.edited.add(path);
    return edits.length > 0;
  }

  /** A fault ends a timed chunk, and the rest goes on without that task: a solver that begins to hang costs one time limit. */
  private async runSteps(
    steps: Step[],
    timing?: ChunkSettings["timing"],
    probes: number[] = [],
  ): Promise<[Step, Result][]> {
    const { run } = this;
    const ran: [Step, Result][] = [];
    const itemOf = ({ task: { instance, variant, seed }, calls }: Step, step: number): StepItem => {
      return { ...run.workload.itemFor(instance), variants: [variant], seed, calls, step };
    };
    const take = ({ results, items, rest, sentAt, waitedMs, probeMs }: Reply<StepItem>): void => {
      if (this.wasEdited(sentAt)) return;
      const repeats = unpackResults(results);
      for (const [at, { step }] of items.slice(0, items.length - rest.length).entries()) {
        this.review(steps[step].task, repeats[at]);
        ran.push([steps[step], repeats[at]]);
      }
      this.total.waitedMs += timing ? waitedMs : 0;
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
    const varied = ofRepeat(first, repeat);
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

async function runEpochs(epochs: Epochs, { driver, record, workload, warnings }: Run): Promise<void> {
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
    if (repeat === undefined && epoch === FEWEST_EPOCHS && spent > timeMs + NOTABLE_OVERRUN_MS)
      warnings.push(
        `the repeats took ${formatDuration(spent)}, since ${FEWEST_EPOCHS} epochs run whatever --time says; fewer instances are quicker`,
      );
    if (repeat === undefined && (epoch >= affordable || isDone())) return;
    driver.onProgress?.({
      unit: "epochs",
      done: epoch,
      total: repeat === undefined ? Math.min(affordable, most) : most,
    });
    await epochs.runEpoch(
      repeat === undefined ? roundsPerEpoch(epochs.tasks) : Math.ceil((repeat - epoch) / most),
      true,
    );
    await epochs.noteRemembering();
  }
}

export async function timedEpochs(run: Run): Promise<void> {
  await everyTask(run);
  const epochs = new Epochs(run);
  await epochs.retryFailures();
  await runEpochs(epochs, run);
  run.warnings.push(...epochs.warnings);
}
