// `history`: finds run folders, and compares their runs. Only a digest of each record stays in memory.

import { readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { buildHistory } from "../analysis/history.ts";
import { digestRun, type RunDigest } from "../analysis/run-digest.ts";
import { computeChecksum } from "../core/digest.ts";
import { errorMessage, SolvepoolError, tryTo } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { sortNaturally } from "../core/natural-order.ts";
import type { CommandOptions } from "../core/options.ts";
import type { ProgressOptions } from "../core/progress.ts";
import { compact, listed } from "../core/words.ts";
import { bestCsv, historyCsv } from "../export/csv/history.ts";
import { historyCases } from "../export/junit.ts";
import { html } from "../export/render/html.ts";
import { historyDocument } from "../export/sections/history.ts";
import { type HistoryView, historyView } from "../export/sentences/history.ts";
import type { HistoryReport } from "../export/types.ts";
import { JOURNAL_FILE, RUN_FILE } from "../journal/format.ts";
import { requireReplaceable, writeAtomically } from "../journal/output-files.ts";
import { readRun } from "../journal/read.ts";
import type { RunRecord } from "../record/record.ts";
import { Exports } from "./exports.ts";

type LeftOut = HistoryReport["leftOut"];

/**
 * Finds the run folders at or under `folder`. `seen` has the real paths visited, so that links give no run twice. A
 * folder that cannot be read may be a run too, so it is added to `leftOut`.
 */
function findRunFolders(folder: string, seen: Set<string>, leftOut: LeftOut): string[] {
  try {
    const [real, entries] = tryTo(
      "read it",
      () => [realpathSync(folder), readdirSync(folder, { withFileTypes: true })] as const,
    );
    if (seen.has(real)) return [];
    seen.add(real);
    if (entries.some(({ name }) => name === JOURNAL_FILE || name === RUN_FILE)) return [folder];
    const inner = entries.filter((entry) => !entry.isFile() && !/^(\.|node_modules$)/.test(entry.name));
    return sortNaturally(inner.map(({ name }) => name))
      .map((name) => join(folder, name))
      .flatMap((path) => (isFolder(path) ? findRunFolders(path, seen, leftOut) : []));
  } catch (error) {
    leftOut.push({ folder, reason: errorMessage(error) });
    return [];
  }
}

/** Returns the digest of the folder's run, or else the reason why that run is left out. */
function readDigest(folder: string, exports: Exports): RunDigest | string {
  let record: RunRecord;
  try {
    record = readRun(folder);
  } catch (error) {
    if (error instanceof SolvepoolError) return error.message.split("\n")[0];
    throw error;
  }
  exports.requireNoInputOverwritten(record);
  if (record.start.tuning) return "it was made by tune, whose settings ran on different instances";
  if (record.damage) return `its journal is damaged: ${record.damage}`;
  if (!record.finished && !record.isUnderWay) return "the run is unfinished";
  const hasBegun = record.results.size > 0 && record.instances.length >= record.instanceCount;
  return record.finished || hasBegun ? digestRun(folder, record) : "the run has only just begun";
}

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

export function readHistory(
  folders: string[],
  { out, export: files }: CommandOptions<"history">,
  onProgress?: ProgressOptions["onProgress"],
): HistoryView {
  for (const folder of folders) if (!isFolder(folder)) throw new SolvepoolError(`there is no folder ${folder}`);
  const exports = new Exports(files);
  const seen = new Set<string>();
  const leftOut: LeftOut = [];
  const digests: RunDigest[] = [];
  const found = folders.flatMap((folder) => findRunFolders(folder, seen, leftOut));
  for (const [done, folder] of found.entries()) {
    onProgress?.({ unit: "runs", done, total: found.length });
    const digest = readDigest(folder, exports);
    if (typeof digest === "string") leftOut.push({ folder, reason: digest });
    else digests.push(digest);
  }
  if (digests.length === 0) {
    const causes = leftOut.slice(0, 10).map(({ folder, reason }) => `${folder}: ${reason}`);
    throw new SolvepoolError(
      compact(`no finished run is in ${listed(folders.slice(0, 5), "or")}`, ...causes).join("\n"),
    );
  }
  const view = historyView(buildHistory(digests), leftOut);
  if (out !== undefined) writeHistory(view, out);
  exports.write({ document: (extent) => historyDocument(view, extent), cases: () => historyCases(view.report) });
  return view;
}
