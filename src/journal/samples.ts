import { getOrAdd, range } from "../core/lists.ts";
import { median } from "../stats/describe.ts";
import { meanLog } from "../stats/speedup.ts";
import type { SampleRow } from "./format.ts";

/** A benchmark's timed repeats. */
export class Samples {
  /** For each epoch. */
  readonly rows: SampleRow[][] = [];
  readonly probeMs: number[] = [];
  /** For each task, its times in each epoch. */
  private readonly times = new Map<string, number[][]>();

  get epochs(): number {
    return this.rows.length;
  }

  addEpoch(rows: SampleRow[], probeMs: number): void {
    for (const [instance, solver, , ns] of rows) {
      const epochs = getOrAdd(this.times, `${instance} ${solver}`, () => []);
      while (epochs.length <= this.epochs) epochs.push([]);
      epochs[this.epochs].push(ns / 1e6);
    }
    this.rows.push(rows);
    this.probeMs.push(probeMs);
  }

  /** The rows stay, as a record of what was measured. */
  forget(isVoid: (solver: number) => boolean): void {
    for (const [instance, solver] of this.rows.flat()) if (isVoid(solver)) this.times.delete(`${instance} ${solver}`);
  }

  of(instance: number, solver: number): number[][] {
    return this.times.get(`${instance} ${solver}`) ?? [];
  }

  isComplete(instance: number, solver: number): boolean {
    const epochs = this.of(instance, solver);
    return this.epochs > 0 && epochs.length === this.epochs && epochs.every((times) => times.length > 0);
  }

  medianMs(instance: number, solver: number): number | undefined {
    const times = this.of(instance, solver).flat();
    return times.length > 0 ? median(times) : undefined;
  }

  /** For each epoch, the mean over the tasks of their log median time. Each of them must be complete. */
  logTimes(tasks: { instance: number; solver: number }[]): number[] {
    const times = tasks.map(({ instance, solver }) => this.of(instance, solver));
    return range(this.epochs).map((epoch) => meanLog(times.map((epochs) => median(epochs[epoch]))));
  }
}
