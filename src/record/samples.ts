import { getOrAdd, range } from "../core/lists.ts";
import { keyOfTask, type Task } from "../core/result.ts";
import { meanLog, median } from "../stats/describe.ts";
import type { Sample } from "./entries.ts";

/** A repeat's time, less its waits for a core. */
export const sampleMs = ([, , , ns, , waitedNs = 0]: Sample): number => (ns - waitedNs) / 1e6;

/** A benchmark's timed repeats. */
export class Samples {
  /** For each epoch. */
  readonly rows: Sample[][] = [];
  readonly probeMs: number[] = [];
  /** For each task, its times in each epoch. */
  private readonly times = new Map<string, number[][]>();

  get epochs(): number {
    return this.rows.length;
  }

  addEpoch(rows: Sample[], probeMs: number): void {
    for (const sample of rows) {
      const [instance, variant, , , seed] = sample;
      const epochs = getOrAdd(this.times, keyOfTask({ instance, variant, seed: seed ?? undefined }), () => []);
      while (epochs.length <= this.epochs) epochs.push([]);
      epochs[this.epochs].push(sampleMs(sample));
    }
    this.rows.push(rows);
    this.probeMs.push(probeMs);
  }

  of(task: Task): number[][] {
    return this.times.get(keyOfTask(task)) ?? [];
  }

  isComplete(task: Task): boolean {
    const epochs = this.of(task);
    return this.epochs > 0 && epochs.length === this.epochs && epochs.every((times) => times.length > 0);
  }

  medianMs(task: Task): number | undefined {
    const times = this.of(task).flat();
    return times.length > 0 ? median(times) : undefined;
  }

  /** For each epoch, the mean over the tasks of their log median time. Each of them must be complete. */
  logTimes(tasks: Task[]): number[] {
    const times = tasks.map((task) => this.of(task));
    return range(this.epochs).map((epoch) => meanLog(times.map((epochs) => median(epochs[epoch]))));
  }
}
