import { getOrAdd, range } from "../core/lists.ts";
import { keyOfTask, type Task } from "../core/result.ts";
import { median } from "../stats/describe.ts";
import { meanLog } from "../stats/speedup.ts";
import type { Sample } from "./entries.ts";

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

  /** Older releases did not measure them. */
  get hasWaits(): boolean {
    return this.rows[0]?.[0]?.[5] !== undefined;
  }

  /** The same repeats, less the time in which each waited for a core. */
  withoutWaits(): Samples {
    const own = new Samples();
    for (const [epoch, rows] of this.rows.entries()) {
      own.addEpoch(
        rows.map(([instance, variant, round, ns, seed, waitedNs = 0]) => [
          instance,
          variant,
          round,
          ns - waitedNs,
          seed,
        ]),
        this.probeMs[epoch],
      );
    }
    return own;
  }

  addEpoch(rows: Sample[], probeMs: number): void {
    for (const [instance, variant, , ns, seed] of rows) {
      const epochs = getOrAdd(this.times, keyOfTask({ instance, variant, seed: seed ?? undefined }), () => []);
      while (epochs.length <= this.epochs) epochs.push([]);
      epochs[this.epochs].push(ns / 1e6);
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
