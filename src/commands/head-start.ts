// The two passes of the reports over every result begin while the threads still work. Left to the end, they would add a
// third to the time in which a bulk run uses one core.
import { appendFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { type Series, SeriesGatherer } from "../analysis/series.ts";
import { tryTo } from "../core/errors.ts";
import { headingOf, instancesAtOnce, linesWriter, RESULTS_FILE } from "../export/csv/results.ts";
import { draftOf } from "../journal/whole-file.ts";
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
  let begun: { premises: string; linesOf(first: number, end: number): string } | undefined;
  let [settled, written] = [0, 0];
  const writeMore = (): void => {
    const opening = begun ? "" : headingOf(record);
    begun ??= { premises: premises(), linesOf: linesWriter(record) };
    const text = opening + begun.linesOf(written, Math.min(written + step, record.instances.length));
    tryTo(`write ${path}`, () => appendFileSync(draftOf(path), text, { flag: opening ? "w" : "a" }));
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
      if (begun?.premises !== premises()) return undefined;
      while (written < record.instances.length) writeMore();
      tryTo(`write ${path}`, () => renameSync(draftOf(path), path));
      return gatherer.series();
    },
  };
}
