// `merge`: makes one run folder of several, which are shards of one run, or runs of other solvers on the same instances.
// Nothing is written until all parts are checked.

import { readFileSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { requestedGates } from "../../analysis/gates.ts";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { resolveLinks } from "../../core/files.ts";
import { isWithin, pathAndAncestors } from "../../core/paths.ts";
import type { RunView } from "../../export/report.ts";
import { PATCH_FILE } from "../../journal/format.ts";
import { Journal } from "../../journal/write.ts";
import { partsDifferError } from "../../plan/part-checker.ts";
import { findProjectFile } from "../../plan/project-file.ts";
import { Exports, runFindings } from "../exports.ts";
import { writeReports } from "../reports.ts";
import { requireValidWorkload } from "../requirements.ts";
import { claimFolder, keepPatch, requireUnusedFolder } from "../run-folder.ts";
import { type MergeRequest, Merger, type Outline } from "./merger.ts";
import { findParts } from "./parts.ts";
import { gatherTaskFiles } from "./task-files.ts";

/** A gate sets every solver against the first, so neither a part's own order nor that of a listing may choose it. */
function requireOneBaseline(outlines: Outline[], given: string[]): void {
  const [first] = outlines;
  const baseline = ({ start, solvers }: Outline): string => start.baseline ?? solvers[0];
  const rival = outlines.find((part) => baseline(part) !== baseline(first) && part.solvers.includes(baseline(first)));
  if (rival)
    throw partsDifferError(
      first.folder,
      rival.folder,
      `their gate's baseline: the first has ${baseline(first)}, and the second ${baseline(rival)}`,
    );
  const other = outlines.find((part) => !part.solvers.includes(baseline(first)));
  if (other && findParts([given[0]]).includes(other.folder))
    throw new SolvepoolError(
      `the gate needs a baseline, and ${given[0]} has runs of both ${baseline(first)} and ${baseline(other)}; name the baseline's folder first`,
    );
}

function requireOutsideParts(out: string, folders: string[]): void {
  const places = pathAndAncestors(resolve(out)).map(resolveLinks);
  const part = folders.find((folder) => places.some((place) => isWithin(resolveLinks(folder), place)));
  if (part)
    throw new SolvepoolError(`--out ${out} is in the part ${part}, which merge leaves as it is; choose another`);
}

async function writeMerged(folder: string, merger: Merger): Promise<RunView> {
  const { record, outlines, laterEntries, sources } = merger;
  const { start, plan, request } = record;
  start.folder = realpathSync(folder);
  start.projectFile &&= relative(resolve(folder), resolve(plan.cwd, `${request.projectFile}`));
  keepPatch(folder, start.git && attempt(() => readFileSync(join(outlines[0].folder, PATCH_FILE))));
  const gathering = gatherTaskFiles(folder, record, sources);
  // The outcome is awaited below, unless an earlier step throws.
  gathering.catch(() => {});
  const journal = new Journal(folder, [record]);
  try {
    for (const entry of laterEntries) journal.append(entry);
    const conclude = (lost: number): RunView => {
      record.apply(merger.buildEnd(lost));
      return writeReports(folder, record);
    };
    // The reports are written while the threads work, and again in the rare case that a file is lost.
    const run = conclude(0);
    const lost = await gathering;
    // The journal ends last, so that it is newer than every answer, and unfinished if any step has failed.
    journal.append(merger.buildEnd(lost));
    return lost > 0 ? conclude(lost) : run;
  } finally {
    journal.close();
  }
}

export async function mergeFolders(given: string[], options: MergeRequest): Promise<RunView> {
  const { out } = options;
  const exports = new Exports(options.export);
  const folders = findParts(given);
  if (out !== undefined) {
    requireOutsideParts(out, folders);
    requireUnusedFolder(out, false, { canResume: false });
  }
  const merger = new Merger(folders, options);
  const { record } = merger;
  if (record.request.failSlower !== undefined && record.start.command !== "bench")
    throw new SolvepoolError(
      "--fail-slower needs parts that bench made, since a single time for each task is no evidence",
    );
  requireValidWorkload(record);
  if (requestedGates(record.request)) requireOneBaseline(merger.outlines, given);
  exports.requireNoInputOverwritten(record);
  merger.joinResults();
  if (record.results.size === 0 && merger.outlines.every(({ isFinished }) => isFinished))
    throw new SolvepoolError("the parts have no result, since their solvers take none of the instances");
  const { folder, unlock } = claimFolder({ out, projectFile: findProjectFile() }, false);
  try {
    const run = await writeMerged(folder, merger);
    exports.write(runFindings(run));
    return run;
  } finally {
    unlock();
  }
}
