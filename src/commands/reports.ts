// Every report of a run, from its record alone.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { analyse } from "../analysis/analyse.ts";
import { taskDescriber } from "../analysis/task-results.ts";
import type { TaskResult } from "../analysis/types.ts";
import { RESULTS_FILE } from "../export/csv/results.ts";
import { EXPORTERS, SEARCH_EXPORTERS } from "../export/index.ts";
import { type RunView, runView } from "../export/report.ts";
import type { RunSummary } from "../export/types.ts";
import { JOURNAL_FILE, RUN_FILE } from "../journal/format.ts";
import { lockFolder, mayBeInUse } from "../journal/lock.ts";
import { removeIfSolvepoolFile, requireReplaceable, writeAtomically } from "../journal/output-files.ts";
import { readLastInvocation, readRun } from "../journal/read.ts";
import { RunRecord } from "../record/record.ts";

/** Every run writes these, and its folder had none of them before. So they are its own, whatever has become of them. */
const STANDING_FILES = [RESULTS_FILE, "summary.csv", "by-size.csv", "by-group.csv", "report.html", RUN_FILE];

/** A guest writes beside the folder's owner, and leaves that its drafts and run.json. */
export function writeReports(folder: string, record: RunRecord, { isGuest }: { isGuest?: boolean } = {}): RunView {
  const run = runView(folder, analyse(record));
  for (const [name, exporter] of Object.entries({ ...(record.start.tuning && SEARCH_EXPORTERS), ...EXPORTERS })) {
    if (isGuest && name === RUN_FILE) continue;
    const [path, contents] = [join(folder, name), exporter(run)];
    if (contents === undefined) removeIfSolvepoolFile(path);
    else {
      if (!STANDING_FILES.includes(name)) requireReplaceable(folder, [name]);
      writeAtomically(path, contents, isGuest ? `.${process.pid}` : "");
    }
  }
  return run;
}

function writeAsGuest(folder: string): RunView {
  const run = writeReports(folder, readRun(folder), { isGuest: true });
  const latest = run.record.end ? undefined : readLastInvocation(folder, false);
  // A run that has ended meanwhile may have written its own reports before these.
  return latest instanceof RunRecord && latest.end ? writeAsGuest(folder) : run;
}

export function rebuildReports(folder: string): RunView {
  // A folder that holds no run is left untouched, and `readRun` says so.
  if (!existsSync(join(folder, JOURNAL_FILE)) || mayBeInUse(folder)) return writeAsGuest(folder);
  const unlock = lockFolder(folder);
  try {
    return writeReports(folder, readRun(folder, false));
  } finally {
    unlock();
  }
}

export function readReports(folder: string): { summary: RunSummary; results: Iterable<TaskResult> } {
  const record = readRun(folder);
  const describe = taskDescriber(record);
  function* results(): Generator<TaskResult> {
    for (const row of record.results.sortedRows) yield describe(record.reportedResult(row));
  }
  return { summary: runView(folder, analyse(record)).report, results: { [Symbol.iterator]: results } };
}
