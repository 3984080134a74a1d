// The timed part of a benchmark. It follows an ordinary run, and repeats that run's successful tasks in epochs,
// each on fresh threads and processes, until the estimates are steady or the time is spent.

import { randomUUID } from "node:crypto";
import type { Backend, ChunkReply, ChunkRequest } from "../backends/backend.ts";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd, groupBy, range, sum } from "../core/lists.ts";
import { defaultOf, type Request } from "../core/options.ts";
import { unlessAborted } from "../core/promises.ts";
import { createRandom, type Random } from "../core/random.ts";
import { decodeResults, encodeResults, type Result } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import { disqualifies, ofRepeat } from "../engine/verdict-rules.ts";
import type { SampleRow } from "../journal/format.ts";
import type { Journal } from "../journal/write.ts";
import type { CodeWatch } from "../plan/code-watch.ts";
import type { Invocation } from "../run/invocation.ts";
import type { Observer } from "../run/observer.ts";
import type { OracleAnswers } from "../run/oracle-answers.ts";
import type { Workload } from "../run/prepare.ts";
import { median } from "../stats/describe.ts";
import { gainOfModule, gainOfProgram, probeOf } from "./remembering.ts";
import { type BenchTask, roundMs, roundsPerEpoch, type Step, scheduleEpoch, splitIntoLanes } from "./schedule.ts";
import { hasSteadied } from "./steadiness.ts";

/** Run even when the time is spent: fewer give no useful interval. */
const FEWEST_EPOCHS = 3;
const MOST_EPOCHS = 40;
const EPOCHS_FOR_FIXED_REPEATS = 8;
/** The first run's times are cold. Where a round is this cheap, an unrecorded epoch corrects them. */
const PILOT_BELOW_MS = 1000;
const RETRIED_FAILURES = 4;
const RETRIES = 8;
const BUSY_SHARE = 0.1;

class Measurement {
  private readonly workload: Workload;
  private readonly journal: Journal;
  private readonly code: CodeWatch;
  private readonly oracleAnswers: OracleAnswers;
  private readonly edited = new Set<string>();
  private readonly total = { solveMs: 0, waitedMs: 0 };
  private readonly backend: Backend;
  private readonly signal: AbortSignal | undefined;
  private readonly random: Random;
  private lanes: { tasks: BenchTask[]; worker?: string }[];
  private roundsDone = 0;

  constructor(
    workload: Workload,
    { journal, code, oracleAnswers }: Invocation,
    backend: Backend,
    signal: AbortSignal | undefined,
  ) {
    const { plan, request } = workload;
    this.workload = workload;
    this.journal = journal;
    this.code = code;
    this.oracleAnswers = oracleAnswers;
    this.backend = backend;
    this.signal = signal;
    this.random = createRandom(request.seed ?? defaultOf("seed", "bench"));
    const successes = journal.record.results.filter(({ verdict }) => isSuccess(verdict));
    const tasks = successes.map(({ instance, solver, bytes = 0, solveMs = 0, checkMs = 0 }) => {
      return {
        instance,
        solver,
        bytes,
        openingMs: solveMs,
        solveMs,
        checkMs,
        isProgram: plan.solvers[solver].kind === "program",
      };
    });
    this.lanes = splitIntoLanes(tasks, backend.capacity / 2).map((own) => ({ tasks: own }));
    this.dropFailed();
  }

  get tasks(): BenchTask[] {
    return this.lanes.flatMap(({ tasks }) => tasks);
  }

  /** Tries a few failed tasks again, to tell a flaky solver from a wrong one. */
  async retryFailures(): Promise<void> {
    const { results, plan, start } = this.journal.record;
    const cheap = ({ verdict }: Result): boolean => verdict !== "TLE" || plan.limits.timeoutMs <= PILOT_BELOW_MS;
    const failures = results.filter((result) => disqualifies(result.verdict, start.allowTimeouts) && cheap(result));
    for (const own of groupBy(failures, ({ solver }) => solver).values()) {
      for (const { instance, solver, verdict, solveMs = 0 } of own.slice(0, RETRIED_FAILURES)) {
        const task = { instance, solver, bytes: 0, openingMs: solveMs, solveMs, checkMs: 0, isProgram: false };
        const tries = verdict === "TLE" || verdict === "MLE" || solveMs > PILOT_BELOW_MS ? 1 : RETRIES;
        await this.runSteps(
          range(tries).map(() => ({ task, calls: 1 })),
          {},
        );
      }
    }
  }

  async runEpoch(rounds: number, recorded: boolean): Promise<void> {
    const roundNumbers = range(rounds).map((round) => this.roundsDone + round + 1);
    const generation = randomUUID();
    const began = performance.now();
    const samples: SampleRow[] = [];
    const probes: number[] = [];
    const waiting = this.lanes.map((lane) => ({ lane, steps: scheduleEpoch(lane.tasks, roundNumbers, this.random) }));
    const work = async (): Promise<void> => {
      for (let next = waiting.shift(); next && !this.signal?.aborted; next = waiting.shift()) {
        const { lane } = next;
        const ran = await this.runSteps(next.steps, { generation, worker: lane.worker, stopAtFault: true });
        if (!ran) return;
        const steps = next.steps.slice(0, ran.results.length);
        lane.worker = ran.outcome.worker;
        // A fault ends the chunk, so that a solver which has begun to hang costs one time limit.
        const isDropped = steps.length < next.steps.length ? this.droppedTasks() : undefined;
        const left = next.steps.slice(steps.length).filter(({ task }) => !isDropped?.(task));
        if (left.length > 0) waiting.unshift({ lane, steps: left });
        this.total.waitedMs += ran.outcome.waitedMs;
        this.total.solveMs += sum(steps.map(({ calls }, index) => calls * (ran.results[index].solveMs ?? 0)));
        probes.push(ran.outcome.probeMs ?? Number.NaN);
        const times = new Map<BenchTask, Result[]>();
        for (const [index, { task, round }] of steps.entries()) {
          const result = ran.results[index];
          if (round === undefined || !isSuccess(result.verdict)) continue;
          samples.push([task.instance, task.solver, round, Math.round((result.solveMs ?? 0) * 1e6)]);
          getOrAdd(times, task, () => []).push(result);
        }
        for (const [task, results] of times) {
          task.solveMs = median(results.map(({ solveMs = 0 }) => solveMs));
          task.checkMs = median(results.map(({ checkMs = 0 }) => checkMs));
        }
        if (recorded) this.noteHost(lane.tasks, ran.results[0].extras?.host);
      }
    };
    await Promise.all(range(this.backend.capacity).map(work));
    this.dropFailed();
    if (!recorded || this.signal?.aborted || this.wasEdited(began)) return;
    this.roundsDone += rounds;
    this.journal.append({ type: "epoch", samples, yardstickMs: median(probes) });
  }

  /** After the first epoch, whose times show who is worth a closer look. Each solver's first variant stands for all. */
  async dropRemembering(): Promise<void> {
    const { record } = this.journal;
    const { solvers } = record.plan;
    const generation = randomUUID();
    for (const tasks of groupBy(
      this.tasks,
      ({ solver }) => solvers[solver].variantOf ?? solvers[solver].label,
    ).values()) {
      const own = tasks.filter(({ solver }) => solver === tasks[0].solver);
      const { kind } = solvers[own[0].solver];
      const steps = kind === "module" ? probeOf(own) : [];
      const ran = steps.length > 0 ? await this.runSteps(steps, { generation, stopAtFault: true }) : undefined;
      const stepMs = ran?.results.map(({ solveMs = 0 }) => solveMs) ?? [];
      const gain =
        kind === "program" ? gainOfProgram(own) : stepMs.length === steps.length && ran && gainOfModule(steps, stepMs);
      if (!gain) continue;
      for (const solver of new Set(tasks.map((task) => record.variantOf(task.solver))))
        this.journal.append({ type: "remembers", solver, gain });
    }
    this.dropFailed();
  }

  isSteady(): boolean {
    return hasSteadied(this.journal.record, this.tasks);
  }

  get warnings(): string[] {
    const share = this.total.waitedMs / this.total.solveMs;
    const busy = `the machine was busy: the solvers waited for a core for ${Math.round(100 * share)}% of their time, which makes the times too long`;
    return [
      ...[...this.edited].map(
        (path) => `${path} was edited during the benchmark, and the repeats that may have run it are left out`,
      ),
      ...(share > BUSY_SHARE ? [busy] : []),
    ];
  }

  private wasEdited(since: number): boolean {
    const edits = this.code.editedSince(since);
    for (const { path } of edits) this.edited.add(path);
    return edits.length > 0;
  }

  private async runSteps(
    steps: Step[],
    settings: Pick<ChunkRequest, "generation" | "worker" | "stopAtFault">,
  ): Promise<{ outcome: ChunkReply; results: Result[] } | undefined> {
    if (this.signal?.aborted) return undefined;
    const { plan, itemFor, instances } = this.workload;
    const items = steps.map(({ task, calls }) =>
      this.oracleAnswers.supply({ ...itemFor(task.instance), solvers: [task.solver], calls }),
    );
    const chunk = { plan, items, ...settings, indivisible: true, probeSpeed: true };
    const began = performance.now();
    const outcome = await unlessAborted(this.backend.run(chunk), this.signal);
    if (!outcome || this.wasEdited(began)) return undefined;
    const results = decodeResults(outcome.results);
    for (const [index, { task }] of steps.slice(0, steps.length - outcome.rest.length).entries()) {
      const first = this.journal.record.results.get(task.instance, task.solver);
      const repeat = results[index];
      if (
        !first ||
        repeat?.instance !== task.instance ||
        repeat.solver !== task.solver ||
        repeat.modified !== first.modified
      ) {
        throw new SolvepoolError(`${instances[task.instance]} changed during the benchmark`);
      }
      const varied = ofRepeat(first, repeat);
      if (varied) this.journal.appendResults(encodeResults([varied]));
    }
    return { outcome, results };
  }

  /** A task's host is the worker that timed it, which need not be the one that first ran it. */
  private noteHost(tasks: BenchTask[], host: string | undefined): void {
    const { journal } = this;
    const instances = host === undefined ? [] : [...new Set(tasks.map(({ instance }) => instance))];
    const moved = instances
      .flatMap((instance) =>
        journal.record.plan.solvers.map((_, solver) => journal.record.results.get(instance, solver)),
      )
      .flatMap((result) =>
        result && result.extras?.host !== host ? [{ ...result, extras: { ...result.extras, host } }] : [],
      );
    journal.appendResults(encodeResults(moved));
  }

  /** A disqualified solver is timed no further. */
  private droppedTasks(): (task: BenchTask) => boolean {
    const { record } = this.journal;
    const { results, start, remembering } = record;
    const out = new Set(remembering.keys());
    results.forEachAnnotated(
      ({ solver, verdict }) => disqualifies(verdict, start.allowTimeouts) && out.add(record.variantOf(solver)),
    );
    return ({ instance, solver }) =>
      out.has(record.variantOf(solver)) || !isSuccess((results.get(instance, solver) as Result).verdict);
  }

  private dropFailed(): void {
    const isDropped = this.droppedTasks();
    for (const lane of this.lanes) lane.tasks = lane.tasks.filter((task) => !isDropped(task));
    this.lanes = this.lanes.filter(({ tasks }) => tasks.length > 0);
  }
}

async function runEpochs(measurement: Measurement, request: Request, { signal, onProgress }: Observer): Promise<void> {
  const { repeat, timeMs = defaultOf("timeMs", "bench") } = request;
  const going = (): boolean => !signal?.aborted && measurement.tasks.length > 0;
  await measurement.retryFailures();
  const start = performance.now();
  const hasPilot = going() && roundMs(measurement.tasks) < PILOT_BELOW_MS;
  if (hasPilot) await measurement.runEpoch(1, false).then(() => measurement.dropRemembering());

  const epochs = repeat === undefined ? MOST_EPOCHS : Math.min(repeat, EPOCHS_FOR_FIXED_REPEATS);
  for (let epoch = 0; epoch < epochs && going(); epoch++) {
    const spent = performance.now() - start;
    const affordable = epoch === 0 ? epochs : Math.max(Math.ceil((epoch * timeMs) / spent), FEWEST_EPOCHS);
    if (repeat === undefined && (epoch >= affordable || measurement.isSteady())) return;
    onProgress?.({ unit: "epochs", done: epoch, total: repeat === undefined ? Math.min(affordable, epochs) : epochs });
    await measurement.runEpoch(
      repeat === undefined ? roundsPerEpoch(measurement.tasks) : Math.ceil((repeat - epoch) / epochs),
      true,
    );
    if (epoch === 0 && !hasPilot) await measurement.dropRemembering();
  }
}

export async function measure(
  workload: Workload,
  invocation: Invocation,
  backend: Backend,
  observer: Observer,
): Promise<void> {
  const measurement = new Measurement(workload, invocation, backend, observer.signal);
  await runEpochs(measurement, workload.request, observer);
  invocation.warnings.push(...measurement.warnings);
}
