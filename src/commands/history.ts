// `history`: finds run folders, and compares their runs. Only a digest of each record stays in memory.

import { join } from "node:path";
import { buildHistory } from "../analysis/history.ts";
import type { RunDigest } from "../analysis/run-digest.ts";
import { computeChecksum } from "../core/digest.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import type { CommandOptions } from "../core/options.ts";
import type { ProgressOptions } from "../core/progress.ts";
import { compact, listed } from "../core/words.ts";
import { bestCsv, historyCsv } from "../export/csv/history.ts";
import { historyCases } from "../export/junit.ts";
import { html } from "../export/render/html.ts";
import { historyDocument } from "../export/sections/history.ts";
import { type HistoryView, historyView } from "../export/sentences/history.ts";
import { requireReplaceable, writeAtomically } from "../journal/output-files.ts";
import { findProjectFile, reportsFolder } from "../plan/project-file.ts";
import type { RunRecord } from "../record/record.ts";
import { Exports } from "./exports.ts";
import { findRunFolders, type LeftOut, readDigest, tooFewRunsError } from "./run-index.ts";

const WHY_UNLISTED = {
  shard: "it is one shard of a run, which merge makes whole",
  search: "it was made by tune, whose settings ran on different instances",
  unfinished: "the run is unfinished",
  "just begun": "the run has only just begun",
};

function writeHistory(view: HistoryView, folder: string): void {
  const best = Buffer.from(bestCsv(view.sets[0]));
  const files = {
    "history.csv": historyCsv(view.report),
    // The checksum lets a later history see whether the user has edited best.csv.
    "history.html": html(historyDocument(view, "page", folder), { bestChecksum: computeChecksum(best) }),
    "best.csv": best,
  };
  requireReplaceable(folder, Object.keys(files));
  for (const [name, contents] of Object.entries(files)) writeAtomically(join(folder, name), contents);
}

/** Without folders it takes the project's runs, and by default writes its files beside them. `out` is where it wrote. */
export function readHistory(
  named: string[],
  options: CommandOptions<"history">,
  onProgress?: ProgressOptions["onProgress"],
): { view: HistoryView; out?: string } {
  const projectFile = named.length === 0 ? findProjectFile() : undefined;
  const folders = named.length > 0 ? named : [reportsFolder(projectFile)];
  const missing = folders.find((folder) => !isFolder(folder));
  if (missing) throw named.length > 0 ? new SolvepoolError(`there is no folder ${missing}`) : tooFewRunsError("no run");
  const exports = new Exports(options.export);
  const onRecord = options.export && ((record: RunRecord): void => exports.requireNoInputOverwritten(record));
  const seen = new Set<string>();
  const leftOut: LeftOut = [];
  const digests: RunDigest[] = [];
  const found = folders.flatMap((folder) => findRunFolders(folder, seen, leftOut));
  for (const [done, folder] of found.entries()) {
    onProgress?.({ unit: "runs", done, total: found.length });
    const digest = readDigest(folder, { keeps: projectFile !== undefined, onRecord });
    if (typeof digest !== "string") digests.push(digest);
    const reason = typeof digest === "string" ? digest : digest.whyUnlisted && WHY_UNLISTED[digest.whyUnlisted];
    if (reason) leftOut.push({ folder, reason });
  }
  const sets = buildHistory(digests);
  if (sets.length === 0) {
    const causes = leftOut.slice(0, 10).map(({ folder, reason }) => `${folder}: ${reason}`);
    throw new SolvepoolError(
      compact(`no finished run is in ${listed(folders.slice(0, 5), "or")}`, ...causes).join("\n"),
    );
  }
  const view = historyView(sets, leftOut);
  const out = options.out ?? (projectFile && folders[0]);
  if (out !== undefined) writeHistory(view, out);
  exports.write({ document: (extent) => historyDocument(view, extent), cases: () => historyCases(view.report) });
  return { view, out };
}
