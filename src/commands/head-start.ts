import { join } from "node:path";
import { type Series, SeriesGatherer } from "../analysis/series.ts";
import { headingOf, instancesAtOnce, linesWriter, RESULTS_FILE } from "../export/csv/results.ts";
import { Draft } from "../journal/output-files.ts";
import type { RunRecord } from "../record/record.ts";

export interface HeadStart {
  catchUp(): void;
  /** Completes results.csv. Undefined where that and the series are still to be made. */
  finish(): Series[] | undefined;
}

export function headStartOn(folder: string, record: RunRecord): HeadStart {
  const [path, step, gatherer] = [join(folder, RESULTS_FILE), instancesAtOnce(record), new SeriesGatherer(record)];
  // While these stay the same, what is done stays true.
  const premises = (): string =>
    `${[headingOf(record), record.variants.length, record.results.replaced, record.samples.epochs, record.results.namesWithUnits.size]}`;
  let begun: { premises: string; draft: Draft; linesOf(first: number, end: number): string } | undefined;
  let [settled, written] = [0, 0];
  const writeMore = (): void => {
    const opening = begun ? "" : headingOf(record);
    begun ??= { premises: premises(), draft: new Draft(path), linesOf: linesWriter(record) };
    const text = opening + begun.linesOf(written, Math.min(written + step, record.instances.length));
    begun.draft.add(text);
    written += step;
    gatherer.catchUp();
  };
  return {
    catchUp() {
      // Any later result may change a column's unit.
      if (record.results.namesWithUnits.size > 0) return;
      while (settled < record.instances.length && record.isSettled(settled)) settled++;
      while (written + step <= settled) writeMore();
    },
    finish() {
      try {
        if (begun?.premises !== premises()) return undefined;
        while (written < record.instances.length) writeMore();
        begun.draft.publish();
        return gatherer.series();
      } finally {
        begun?.draft.close();
      }
    },
  };
}
