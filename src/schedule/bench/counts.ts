// The end of a benchmark under `--measure instructions`. An epoch counts every task once, in fresh processes and on all
// cores. Counts that repeat need only two epochs. Others get more, which give them an interval.

import { modulesWithState } from "../../analysis/observations.ts";
import { getOrAdd, groupBy, range, sum, without } from "../../core/lists.ts";
import { usableCores } from "../../core/machine.ts";
import { optionDefault } from "../../core/options.ts";
import { type Result, type Task, taskId } from "../../core/result.ts";
import { isUnobserved } from "../../engine/protocol.ts";
import type { Sample } from "../../record/entries.ts";
import { COUNT_MARGIN } from "../../stats/intervals.ts";
import { areWithin, Counter, type Lane } from "../counter.ts";
import type { Run } from "../run.ts";
import { processKey } from "./steps.ts";
import { areCountsUndecided } from "./stopping.ts";

const FEWEST_EPOCHS = 2;
/** Each solver gets this many counts in all, so that they do not repeat by chance. */
const FEWEST_COUNTS = 6;
const MOST_EPOCHS = 32;

interface Counted {
  /** The tasks that are still to be counted. */
  readonly tasks: Task[];
  /** Whether each timed repeat of a module got a fresh process, since some module keeps state or remembers its answers. */
  readonly usesFreshProcesses: boolean;
}

/** Counts do not disturb each other, so they use all cores. But nothing keeps two of them from one scratch file. */
function countingJobs({ record: { start, files }, workload }: Run): number {
  if (files.overwritten) return 1;
  if (start.areJobsGiven) return start.jobs ?? 1;
  return isUnobserved(workload) ? 1 : usableCores();
}

class CountedEpochs {
  readonly counter: Counter;
  private readonly counts = new Map<string, [Task, number[]]>();
  private readonly jobs: number;
  private done = 0;

  constructor(
    private readonly run: Run,
    private readonly counted: Counted,
  ) {
    this.counter = new Counter(run);
    this.jobs = countingJobs(run);
  }

  get haveRepeated(): boolean {
    return [...this.counts.values()].every(([, counts]) => areWithin(counts, { share: COUNT_MARGIN }));
  }

  /** Runs the epochs side by side. They are void, and run again, if a file that a solver reads was touched meanwhile. */
  async runEpochs(count: number, isFirstSlow = false): Promise<void> {
    const { record, driver, reads } = this.run;
    const began = performance.now();
    const epochs = range(count).map((): Sample[] => []);
    const lanes = this.splitIntoLanes(Math.ceil(this.jobs / count));
    const waiting = epochs.flatMap((samples, at) => lanes.map((lane) => ({ lane, samples, at })));
    const total = this.done + count * sum(lanes.map(({ tasks }) => tasks.length));
    const showProgress = (): void => driver.onProgress?.({ unit: "counts", done: this.done, total });
    showProgress();
    await this.counter.sideBySide(this.jobs, waiting, ({ lane, samples, at }) => {
      const round = record.counts.epochs + at + 1;
      const checks = { probed: round === 1 ? lane.probed : undefined, slowly: isFirstSlow && at === 0 };
      return this.counter.countLane({ ...lane, ...checks }, (task, instructions) => {
        if (instructions !== undefined) samples.push([task.instance, task.variant, round, instructions, task.seed]);
        this.done++;
        showProgress();
      });
    });
    if (driver.signal?.aborted) return;
    if (reads.wereTouchedSince(began)) return this.runEpochs(count, isFirstSlow);
    for (const samples of epochs) this.run.append({ type: "counts", samples });
    for (const [instance, variant, , instructions, seed] of epochs.flat()) {
      const task = { instance, variant, seed: seed ?? undefined };
      getOrAdd(this.counts, taskId(task), (): [Task, number[]] => [task, []])[1].push(instructions);
    }
    this.counter.store([...this.counts.values()]);
  }

  /** Makes at least the `wanted` lanes. All solvers split their instances alike, so that their processes are alike. */
  private splitIntoLanes(wanted: number): Lane[] {
    const { record } = this.run;
    const { results, variants, samples } = record;
    const tasks = this.counted.tasks.map((task) => results.get(task) as Result).sort((a, b) => a.instance - b.instance);
    const processes = [...groupBy(tasks, processKey).values()];
    const hasState = modulesWithState(record).size > 0;
    return processes.flatMap((all): Lane[] => {
      const { kind } = variants[all[0].variant];
      const isCold = kind === "program" || (kind === "module" && hasState);
      // A module that may remember its answers warms up on the instances of its other lanes.
      const mayRemember = kind === "module" && this.counted.usesFreshProcesses;
      const parts = Math.max(Math.ceil(wanted / processes.length), mayRemember ? 2 : 1);
      // If a deadline binds anywhere, it does on the slowest task.
      const [slowest] = all.toSorted((a, b) => (samples.medianMs(b) ?? 0) - (samples.medianMs(a) ?? 0));
      return [...groupBy(all, ({ instance }) => (isCold ? instance : instance % parts)).values()].map((tasks) => ({
        tasks,
        warmUp: isCold ? [] : mayRemember ? without(all, tasks) : tasks,
        probed: kind !== "builtin" && tasks.includes(slowest) ? slowest : undefined,
      }));
    });
  }
}

export async function countEpochs(run: Run, counted: Counted): Promise<void> {
  const { record, driver } = run;
  const { repeat, timeMs = optionDefault("timeMs", "bench") } = record.request;
  const canContinue = (): boolean => !driver.signal?.aborted && counted.tasks.length > 0;
  const fewestTasks = Math.min(
    ...[...groupBy(counted.tasks, ({ variant }) => variant).values()].map(({ length }) => length),
  );
  const epochs = new CountedEpochs(run, counted);
  const start = performance.now();
  epochs.counter.requireFreeName(record.results.all());
  try {
    if (canContinue()) await epochs.runEpochs(Math.max(FEWEST_EPOCHS, Math.ceil(FEWEST_COUNTS / fewestTasks)));
    // A solver with a deadline does less in a slow epoch, even if it has a clock that the probe cannot slow down.
    if (canContinue() && (!epochs.haveRepeated || areCountsUndecided(record)))
      await epochs.runEpochs(FEWEST_EPOCHS, true);
    // The epochs double, so that the gate is asked only a few times.
    const canDouble = (): boolean =>
      repeat === undefined && 2 * record.counts.epochs <= MOST_EPOCHS && 2 * (performance.now() - start) < timeMs;
    while (canContinue() && canDouble() && areCountsUndecided(record)) await epochs.runEpochs(record.counts.epochs);
  } finally {
    await epochs.counter.close();
  }
}
