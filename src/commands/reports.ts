// Every report of a run, from its record alone.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { analyse } from "../analysis/analyse.ts";
import { taskDescriber } from "../analysis/task-results.ts";
import type { TaskResult } from "../analysis/types.ts";
import { tryTo } from "../core/errors.ts";
import { textOf } from "../core/files.ts";
import { RESULTS_FILE } from "../export/csv/results.ts";
import { rankingCsv } from "../export/csv/tables.ts";
import { BEST_FILE, EXPORTERS, SEARCH_EXPORTERS } from "../export/index.ts";
import { type RunView, viewOf } from "../export/report.ts";
import type { RunSummary } from "../export/types.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { lockFolder } from "../journal/lock.ts";
import { readRun } from "../journal/read.ts";
import { writeWhole } from "../journal/whole-file.ts";
import type { RunRecord } from "../record/record.ts";
import { exporterTo, findingsOfRun } from "./exports.ts";
import type { HeadStart } from "./head-start.ts";

export function writeReports(folder: string, record: RunRecord, headStart?: HeadStart): RunView {
  const series = headStart?.finish();
  const run = viewOf(folder, analyse(record, series));
  // An earlier invocation may have had these.
  const ranking = join(folder, "ranking.csv");
  if (!run.standings && textOf(ranking).startsWith(rankingCsv({ rows: [] }).trim()))
    tryTo(`remove ${ranking}`, () => rmSync(ranking));
  const best = join(folder, BEST_FILE);
  if (run.report.best === null) tryTo(`remove ${best}`, () => rmSync(best, { force: true }));
  for (const [name, exporter] of Object.entries({ ...SEARCH_EXPORTERS, ...EXPORTERS })) {
    const contents = series && name === RESULTS_FILE ? undefined : exporter(run);
    if (contents !== undefined) writeWhole(join(folder, name), contents);
  }
  return run;
}

export function rebuildReports(folder: string, exports?: string[]): RunView {
  const writeExports = exporterTo(exports);
  // A folder that holds no run is left untouched, and `readRun` says so.
  const unlock = existsSync(join(folder, JOURNAL_FILE)) ? lockFolder(folder) : undefined;
  try {
    const run = writeReports(folder, readRun(folder));
    writeExports(findingsOfRun(run));
    return run;
  } finally {
    unlock?.();
  }
}

export function readReports(folder: string): { summary: RunSummary; results: Iterable<TaskResult> } {
  const record = readRun(folder);
  const describe = taskDescriber(record);
  function* results(): Generator<TaskResult> {
    for (const row of record.results.order) yield describe(record.reported(row));
  }
  return { summary: viewOf(folder, analyse(record)).report, results: { [Symbol.iterator]: results } };
}
