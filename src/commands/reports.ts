// Writes a run's reports. They depend only on its record, and in a project on those of the earlier runs. So `report` can
// rebuild them from the journals at any time.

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
import { lookBack } from "./earlier-runs.ts";

/** Every run writes these files, and refuses a folder that has one. So they may be replaced, whatever they contain. */
const ALWAYS_WRITTEN = [RESULTS_FILE, "summary.csv", "by-size.csv", "by-group.csv", "report.html", RUN_FILE];

/**
 * `isUnlocked` says that the caller does not hold the folder's lock, so a run may be writing there too. Then run.json
 * is left to that run, and drafts get names that cannot clash with its drafts.
 */
export function writeReports(
  folder: string,
  record: RunRecord,
  { isUnlocked }: { isUnlocked?: boolean } = {},
): RunView {
  const run = runView(folder, analyse(record, lookBack(folder, record)));
  for (const [name, exporter] of Object.entries({ ...(record.start.tuning && SEARCH_EXPORTERS), ...EXPORTERS })) {
    if (isUnlocked && name === RUN_FILE) continue;
    const path = join(folder, name);
    const contents = exporter(run);
    if (contents === undefined) removeIfSolvepoolFile(path);
    else {
      if (!ALWAYS_WRITTEN.includes(name)) requireReplaceable(folder, [name]);
      writeAtomically(path, contents, isUnlocked ? `.${process.pid}` : "");
    }
  }
  return run;
}

type Amend = (record: RunRecord) => RunRecord;

function rebuildWithoutLock(folder: string, amend: Amend): RunView {
  const run = writeReports(folder, amend(readRun(folder)), { isUnlocked: true });
  const latest = run.record.end ? undefined : readLastInvocation(folder, false);
  // If the run has ended meanwhile, its final reports may just have been overwritten with partial ones.
  return latest instanceof RunRecord && latest.end ? rebuildWithoutLock(folder, amend) : run;
}

/** For `report`, which also works while the run is under way. `amend` may add to the record that is read. */
export function rebuildReports(folder: string, amend: Amend = (record) => record): RunView {
  // A folder without a journal gets no lock file. `readRun` then throws, since the folder holds no run.
  if (!existsSync(join(folder, JOURNAL_FILE)) || mayBeInUse(folder)) return rebuildWithoutLock(folder, amend);
  const unlock = lockFolder(folder);
  try {
    return writeReports(folder, amend(readRun(folder, false)));
  } finally {
    unlock();
  }
}

/** For the library's `readRun`. The results are described one at a time, and can be iterated more than once. */
export function readReports(folder: string): { summary: RunSummary; results: Iterable<TaskResult> } {
  const record = readRun(folder);
  const past = lookBack(folder, record, { isReadOnly: true });
  const describe = taskDescriber(record);
  function* results(): Generator<TaskResult> {
    for (const row of record.results.sortedRows) yield describe(record.reportedResult(row));
  }
  return { summary: runView(folder, analyse(record, past)).report, results: { [Symbol.iterator]: results } };
}
