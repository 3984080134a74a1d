// The one pass of the reports over all the results, in order: it writes results.csv, and gathers the series.
import type { Result } from "../core/result.ts";
import type { RunRecord } from "../journal/record.ts";
import { ResultsCsv } from "./results-csv.ts";
import { type Series, SeriesGatherer } from "./series.ts";

/** A smaller run is gone through at its end. */
const INSTANCES_AT_ONCE = 1000;

export class ResultPass {
  private readonly folder: string;
  private readonly record: RunRecord;
  private begun: { csv: ResultsCsv; gatherer: SeriesGatherer } | undefined;
  private passed = 0;
  private settled = 0;

  constructor(folder: string, record: RunRecord) {
    this.folder = folder;
    this.record = record;
  }

  /** Takes the finished instances while the threads work on the others. Only where a result, once given, stays. */
  catchUp(): void {
    while (this.record.isSettled(this.settled)) this.settled++;
    if (this.settled - this.passed >= INSTANCES_AT_ONCE) this.goUpTo(this.settled);
  }

  finish(): Series[] {
    try {
      // A later result may have brought a new column.
      if (this.begun && !this.begun.csv.hasColumnsOf(this.record)) this.discard();
      const { csv, gatherer } = this.goUpTo(this.record.start.instances);
      csv.commit();
      return gatherer.series();
    } finally {
      this.discard();
    }
  }

  discard(): void {
    this.begun?.csv.discard();
    this.begun = undefined;
    this.passed = 0;
  }

  private goUpTo(end: number): { csv: ResultsCsv; gatherer: SeriesGatherer } {
    this.begun ??= { csv: new ResultsCsv(this.folder, this.record), gatherer: new SeriesGatherer(this.record) };
    const { csv, gatherer } = this.begun;
    const add = (result: Result): void => {
      csv.add(result);
      gatherer.add(result);
    };
    try {
      this.record.forEachReported(add, this.passed, end);
    } catch (error) {
      this.discard();
      throw error;
    }
    this.passed = end;
    return this.begun;
  }
}
