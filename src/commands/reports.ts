// Every report of a run, from its record alone.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { analyse } from "../analysis/analyse.ts";
import { tryTo } from "../core/errors.ts";
import { textOf } from "../core/files.ts";
import { RESULTS_FILE } from "../export/csv/results.ts";
import { rankingCsv } from "../export/csv/tables.ts";
import { EXPORTERS } from "../export/index.ts";
import { type RunView, viewOf } from "../export/report.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { lockFolder } from "../journal/lock.ts";
import { readRun } from "../journal/read.ts";
import { writeWhole } from "../journal/whole-file.ts";
import type { RunRecord } from "../record/record.ts";
import type { HeadStart } from "./head-start.ts";

export function writeReports(folder: string, record: RunRecord, headStart?: HeadStart): RunView {
  const series = headStart?.finish();
  const run = viewOf(folder, analyse(record, series));
  // An earlier invocation may have had one.
  const ranking = join(folder, "ranking.csv");
  if (!run.standings && textOf(ranking).startsWith(rankingCsv({ rows: [] }).trim()))
    tryTo(`remove ${ranking}`, () => rmSync(ranking));
  for (const [name, exporter] of Object.entries(EXPORTERS)) {
    const contents = series && name === RESULTS_FILE ? undefined : exporter(run);
    if (contents !== undefined) writeWhole(join(folder, name), contents);
  }
  return run;
}

export function rebuildReports(folder: string): RunView {
  // A folder that holds no run is left untouched, and `readRun` says so.
  const unlock = existsSync(join(folder, JOURNAL_FILE)) ? lockFolder(folder) : undefined;
  try {
    return writeReports(folder, readRun(folder));
  } finally {
    unlock?.();
  }
}
