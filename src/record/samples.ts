import { getOrAdd, groupBy, range } from "../core/lists.ts";
import { type Task, taskId } from "../core/result.ts";
import { meanLog, median } from "../stats/describe.ts";
import type { Sample } from "./entries.ts";

const sampleMs = ([, , , ns]: Sample): number => ns / 1e6;

/** A sample's time with its waits for a core treated the opposite way: added if left out, and removed if counted. */
const alternativeMs = ([, , , ns, , counted = 0, leftOut = 0]: Sample): number => (ns - counted + leftOut) / 1e6;

interface TaskEpoch {
  times: number[];
  /** The median of `times`, and the median with the waits treated the opposite way. */
  medians: number[];
}

/** A benchmark's timed repeats. */
export class Samples {
  /** The samples of each epoch. */
  readonly rows: Sample[][] = [];
  /** The time of the speed probe in each epoch. */
  readonly probeMs: number[] = [];
  /** For each task, its repeats in each epoch that has any. */
  private readonly byTask = new Map<string, TaskEpoch[]>();

  get epochs(): number {
    return this.rows.length;
  }

  addEpoch(rows: Sample[], probeMs: number): void {
    const taskKey = ([instance, variant, , , seed]: Sample): string =>
      taskId({ instance, variant, seed: seed ?? undefined });
    for (const [key, samples] of groupBy(rows, taskKey)) {
      const times = samples.map(sampleMs);
      getOrAdd(this.byTask, key, () => []).push({
        times,
        medians: [median(times), median(samples.map(alternativeMs))],
      });
    }
    this.rows.push(rows);
    this.probeMs.push(probeMs);
  }

  /** Whether the task was timed in every epoch. */
  isComplete(task: Task): boolean {
    return this.epochs > 0 && this.taskEpochs(task).length === this.epochs;
  }

  medianMs(task: Task): number | undefined {
    const times = this.taskEpochs(task).flatMap(({ times }) => times);
    return times.length > 0 ? median(times) : undefined;
  }

  /** For each epoch, the mean over the tasks of their log median time. Every task must be complete. */
  logTimes(tasks: Task[], withWaits = false): number[] {
    const all = tasks.map((task) => this.taskEpochs(task));
    return range(this.epochs).map((epoch) => meanLog(all.map((epochs) => epochs[epoch].medians[Number(withWaits)])));
  }

  private taskEpochs(task: Task): TaskEpoch[] {
    return this.byTask.get(taskId(task)) ?? [];
  }
}
