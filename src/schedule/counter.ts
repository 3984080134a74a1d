// Counts the instructions of tasks that have been solved in an ordinary run. A counted task is a repeat under valgrind,
// whose answer is checked.
//
// A module's count depends on the calls that its process has made before. So tasks are counted in lanes: a lane gets a
// fresh process, warms it up by a rule that never looks at the clock, and counts its tasks in order. Each lane has a pool
// of one thread, which keeps its tasks in that process while they are sent one by one.

import { randomUUID } from "node:crypto";
import type { Backend } from "../backends/backend.ts";
import { openPool } from "../backends/open.ts";
import { POOL_CLOSED } from "../backends/shutdown.ts";
import { SolvepoolError } from "../core/errors.ts";
import { limitConcurrency } from "../core/promises.ts";
import { INSTRUCTIONS, printedMetric, type Result, type Task, taskId } from "../core/result.ts";
import { packResults, unpackResults } from "../core/result-columns.ts";
import { isSuccess, SCORE } from "../core/verdict.ts";
import { withSeed } from "../core/words.ts";
import { mergeRepeat } from "../engine/verdict-rules.ts";
import { median } from "../stats/describe.ts";
import { Driver, oneByOne, type Reply } from "./driver.ts";
import type { Run } from "./run.ts";

/** Tasks of one variant with one seed. */
export interface Lane {
  tasks: Result[];
  /** The tasks on which a module or a built-in warms up. */
  warmUp: Result[];
  /** One of the tasks, which is counted once more at the end under a slow clock. That shows a solver with a deadline. */
  probed?: Result;
  slowly?: boolean;
}

/** A warm-up ends after this many instructions or calls. It has a few steps at least, since a cold call counts high. */
const WARM_UP = { instructions: 3e8, calls: 10_000, fewestSteps: 4 };

/** A counted task hangs if it takes `factor` times its ordinary time, besides starting. valgrind slows it about 75 times. */
const HANG = { startMs: 20_000, factor: 1000 };

/** Counts this far apart are not of the same work. V8's own bookkeeping may add a few thousand instructions to a call. */
const VARYING = { share: 0.1, instructions: 20_000 };

/** Whether no count exceeds the lowest by more than a `share` of it, plus `instructions`. */
export const areWithin = (
  counts: number[],
  { share, instructions = 0 }: { share: number; instructions?: number },
): boolean => Math.max(...counts) <= (1 + share) * Math.min(...counts) + instructions;

type CountOnce = (task: Result, calls: number) => Promise<number | undefined>;

/** Spreads the warm-up's calls over the tasks, so that the optimiser has seen all their kinds. */
async function warmUp(tasks: Result[], count: CountOnce): Promise<void> {
  const steps = Math.max(tasks.length, WARM_UP.fewestSteps);
  // `spent` is the share of the warm-up that is done, and `perCall` what the last call added to it.
  for (let step = 0, spent = 0, perCall = 1; tasks.length > 0 && spent < 1; step++) {
    const task = tasks[step % tasks.length];
    const calls = Math.ceil(1 / steps / perCall);
    const instructions = await count(task, calls);
    if (instructions === undefined) return;
    // Each call gets a copy of its instance, at about an instruction for each byte.
    perCall = Math.max(Math.max(instructions, task.bytes ?? 0) / WARM_UP.instructions, 1 / WARM_UP.calls);
    spent += calls * perCall;
  }
}

/** What shows which work a task did: its score, and its answer or its result if nothing checks that. */
const signsOfWork = (result: Result): unknown[] => [
  printedMetric(result, SCORE),
  result.verdict === "UNCHECKED" ? (result.notes?.result ?? result.notes?.answerDigest) : undefined,
];

/** Whether the solver did more than its `usual` count under a slow clock, or failed. There is no `probe` after Ctrl-C. */
function followsClock(usual: number, probe: Result | undefined): boolean {
  const slowed = Math.max((probe && printedMetric(probe, INSTRUCTIONS)) ?? 0, usual);
  return probe !== undefined && !(isSuccess(probe.verdict) && areWithin([usual, slowed], VARYING));
}

export class Counter {
  private readonly pools: Promise<Backend>[] = [];
  private readonly idle: Driver[] = [];
  /** The tasks that did other work when they were counted, or under a slow clock. */
  private readonly unsteady = new Set<string>();
  private isClosed = false;

  constructor(protected readonly run: Run) {}

  /** Calls `take` with each task's count. A task whose answer is wrong gets none. Calls may overlap. */
  async countLane(lane: Lane, take: (task: Result, count: number | undefined) => void): Promise<void> {
    const { tasks, probed, slowly } = lane;
    const driver = this.idle.pop() ?? (await this.openDriver());
    const isProgram = this.run.record.variants[tasks[0].variant].kind === "program";
    // A program needs no fresh thread.
    const generation = isProgram ? "programs" : randomUUID();
    const repeatCounted = async (task: Result, calls: number, slowsClock?: true): Promise<Result | undefined> => {
      const { instance, variant, seed, solveMs = 0 } = task;
      const counting = { timeoutMs: Math.ceil(HANG.startMs + HANG.factor * calls * solveMs), slowly, slowsClock };
      const item = { ...this.run.workload.itemFor(instance), variants: [variant], seed, calls };
      let repeat: Result | undefined;
      const keep = ({ results }: Reply): void => {
        [repeat] = unpackResults(results);
      };
      const settings = { hasRivals: true, timing: { generation, lane: 0, counting } };
      await this.run.repeat({ settings, next: oneByOne([item]), take: keep }, driver);
      return repeat;
    };
    const count: CountOnce = async (task, calls) => {
      const repeat = await repeatCounted(task, calls);
      return repeat && this.readCount(task, repeat);
    };
    if (!isProgram) await warmUp(lane.warmUp, count);
    let usual: number | undefined;
    for (const task of tasks) {
      const instructions = await count(task, 1);
      if (task === probed) usual = instructions;
      take(task, instructions);
    }
    if (probed && usual && followsClock(usual, await repeatCounted(probed, 1, true))) this.unsteady.add(taskId(probed));
    this.idle.push(driver);
  }

  /** Calls `count` with each item, `jobs` at a time. No call starts after Ctrl-C, or once an error has closed the counter. */
  async sideBySide<Item>(jobs: number, items: Item[], count: (item: Item) => Promise<void>): Promise<void> {
    const limited = limitConcurrency(jobs);
    const countUnlessStopped = async (item: Item): Promise<void> => {
      if (!this.isClosed && !this.run.driver.signal?.aborted) await count(item);
    };
    await Promise.all(items.map((item) => limited(() => countUnlessStopped(item))));
  }

  /** Adds to each task's result the median of its counts. */
  store(counted: [task: Task, counts: number[]][]): void {
    const results = counted.flatMap(([task, counts]): Result | [] => {
      const result = this.run.record.results.get(task);
      if (!result || !isSuccess(result.verdict) || counts.length === 0) return [];
      const metrics = { ...result.notes?.metrics, [INSTRUCTIONS]: Math.round(median(counts)) };
      const countVaries = !areWithin(counts, VARYING) || this.unsteady.has(taskId(task)) || undefined;
      return { ...result, notes: { ...result.notes, metrics, countVaries } };
    });
    if (results.length > 0) this.run.append({ type: "results", ...packResults(results) });
  }

  /** Call this with results that have not been counted, since a count would take the place of their own metric. */
  requireFreeName(results: Result[]): void {
    if (results.some((result) => printedMetric(result, INSTRUCTIONS) !== null))
      throw new SolvepoolError(
        `--measure instructions gives the column ${INSTRUCTIONS}, so the checker's metric needs another name`,
      );
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled(this.pools.map(async (pool) => (await pool).close()));
  }

  private async openDriver(): Promise<Driver> {
    // After one lane's error, the others must not start anything.
    if (this.isClosed) throw new SolvepoolError(POOL_CLOSED);
    const pool = openPool(1);
    this.pools.push(pool);
    return new Driver(await pool, { signal: this.run.driver.signal });
  }

  /** A wrong answer becomes the task's verdict. Any other failure may be valgrind's doing, so it stops the run. */
  private readCount(task: Result, repeat: Result): number | undefined {
    const { record } = this.run;
    const { verdict, notes } = this.run.checkRepeat(task, repeat);
    const count = printedMetric(repeat, INSTRUCTIONS);
    const signs = signsOfWork(repeat);
    if (signsOfWork(task).some((sign, at) => sign !== undefined && sign !== signs[at])) this.unsteady.add(taskId(task));
    if (isSuccess(verdict) && count) return count;
    if (verdict !== "WA") {
      const solver = withSeed(record.variantLabel(task.variant), task.seed);
      const cause = notes?.detail ?? "nothing was counted";
      throw new SolvepoolError(
        `valgrind cannot count ${solver} on ${record.instances[task.instance]}, which it solved in an ordinary run: ${cause}\n--measure time needs no valgrind.`,
      );
    }
    const first = record.results.get(task);
    const detail = `under valgrind, ${notes?.detail}`;
    const wrong =
      first &&
      mergeRepeat(first, { ...first, verdict, notes: { ...first.notes, ...notes, metrics: undefined, detail } });
    if (wrong) this.run.append({ type: "results", ...packResults([wrong]) });
    return undefined;
  }
}
