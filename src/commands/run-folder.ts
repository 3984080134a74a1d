// Chooses, checks and locks the folder that a run or `stress` writes to.

import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { errorCode, SolvepoolError, tryTo } from "../core/errors.ts";
import { isFile, makeFolder, tryStat } from "../core/files.ts";
import { JOURNAL_FILE, PATCH_FILE, RUN_FILE } from "../journal/format.ts";
import { lockFolder } from "../journal/lock.ts";
import {
  isSolvepoolFile,
  RUN_FOLDER_NAMES,
  removeIfSolvepoolFile,
  requireReplaceable,
  TUNE_FILE_PATTERNS,
  writeAtomically,
} from "../journal/output-files.ts";
import { reportsFolder } from "../plan/project-file.ts";

/** Creates a folder under `reports`, named for the local time. */
function createDefaultFolder(reports: string): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const stem = join(reports, local.slice(0, 19).replace("T", "_").replaceAll(":", "-"));
  makeFolder(reports);
  for (let copy = 1; ; copy++) {
    const folder = copy === 1 ? stem : `${stem}_${copy}`;
    try {
      mkdirSync(folder);
      return folder;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
  }
}

/**
 * Throws if the folder holds a run that is not to be resumed, or a file that a run would overwrite. `canResume` says
 * whether the command has `--resume` to suggest, and `isSearch` whether it writes the files of `tune` too.
 */
export function requireUnusedFolder(
  folder: string,
  resume: boolean,
  { canResume = true, isSearch = false } = {},
): void {
  const names = existsSync(folder) ? tryTo(`use ${folder} as the run folder`, () => readdirSync(folder)) : [];
  const isFromSolvepool = (name: string): boolean => isSolvepoolFile(join(folder, name));
  const journal = join(folder, JOURNAL_FILE);
  if (isFile(journal) && (isFromSolvepool(RUN_FILE) || (isFromSolvepool(JOURNAL_FILE) && tryStat(journal)?.size))) {
    if (resume) return;
    const advice = canResume ? "add --resume to go on with it, or " : "";
    throw new SolvepoolError(`${folder} already holds a run; ${advice}choose another --out`);
  }
  const wouldBeWritten = (name: string): boolean =>
    RUN_FOLDER_NAMES.has(name) && (isSearch || !(name in TUNE_FILE_PATTERNS));
  const clash = names.find((name) => wouldBeWritten(name) && !(name === JOURNAL_FILE && isFromSolvepool(name)));
  if (clash)
    throw new SolvepoolError(`${folder} already holds ${clash}, which would be overwritten; choose another --out`);
}

/** Creates and locks the run folder. It is checked under the lock, since another run may have begun there meanwhile. */
export function claimFolder(
  { out, projectFile }: { out?: string; projectFile?: string },
  resume: boolean,
): { folder: string; unlock: () => void } {
  const reports = reportsFolder(projectFile);
  const folder = out ?? tryTo(`create a folder under ${reports}`, () => createDefaultFolder(reports));
  tryTo(`create the folder ${folder}`, () => makeFolder(folder));
  const unlock = lockFolder(folder);
  try {
    requireUnusedFolder(folder, resume);
  } catch (error) {
    unlock();
    throw error;
  }
  return { folder, unlock };
}

/** Keeps the uncommitted changes that a project's run is made with. Those of an earlier invocation no longer hold. */
export function keepPatch(folder: string, patch: Uint8Array | undefined): void {
  const path = join(folder, PATCH_FILE);
  if (!patch) {
    removeIfSolvepoolFile(path);
    return;
  }
  requireReplaceable(folder, [PATCH_FILE]);
  writeAtomically(path, patch);
}
