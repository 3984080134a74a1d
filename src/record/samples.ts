import { getOrAdd, groupBy, range } from "../core/lists.ts";
import { keyOfTask, type Task } from "../core/result.ts";
import { meanLog, median } from "../stats/describe.ts";
import type { Sample } from "./entries.ts";

const msOf = ([, , , ns]: Sample): number => ns / 1e6;

/** With the waits for a core that its time leaves out, and without those that it counts. */
const otherMsOf = ([, , , ns, , counted = 0, leftOut = 0]: Sample): number => (ns - counted + leftOut) / 1e6;

interface EpochOfTask {
  times: number[];
  /** Of those times, and of the same with their waits taken the other way. */
  medians: number[];
}

/** A benchmark's timed repeats. */
export class Samples {
  /** For each epoch. */
  readonly rows: Sample[][] = [];
  readonly probeMs: number[] = [];
  /** For each task, its repeats in each epoch that has any. */
  private readonly byTask = new Map<string, EpochOfTask[]>();

  get epochs(): number {
    return this.rows.length;
  }

  addEpoch(rows: Sample[], probeMs: number): void {
    const keyOf = ([instance, variant, , , seed]: Sample): string =>
      keyOfTask({ instance, variant, seed: seed ?? undefined });
    for (const [key, samples] of groupBy(rows, keyOf)) {
      const times = samples.map(msOf);
      getOrAdd(this.byTask, key, () => []).push({
        times,
        medians: [median(times), median(samples.map(otherMsOf))],
      });
    }
    this.rows.push(rows);
    this.probeMs.push(probeMs);
  }

  isComplete(task: Task): boolean {
    return this.epochs > 0 && this.of(task).length === this.epochs;
  }

  medianMs(task: Task): number | undefined {
    const times = this.of(task).flatMap(({ times }) => times);
    return times.length > 0 ? median(times) : undefined;
  }

  /** For each epoch, the mean over the tasks of their log median time. Each of them must be complete. */
  logTimes(tasks: Task[], withWaits = false): number[] {
    const all = tasks.map((task) => this.of(task));
    return range(this.epochs).map((epoch) => meanLog(all.map((epochs) => epochs[epoch].medians[Number(withWaits)])));
  }

  private of(task: Task): EpochOfTask[] {
    return this.byTask.get(keyOfTask(task)) ?? [];
  }
}
