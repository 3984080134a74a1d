import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { errorCode, SolvepoolError, tryTo } from "../core/errors.ts";
import { isFile, makeFolder, tryStat } from "../core/files.ts";
import { jsonText } from "../core/words.ts";
import { FAILURE_ANSWER_FILE, FAILURE_FILE, FORMAT_VERSION, JOURNAL_FILE, RUN_FILE } from "../journal/format.ts";
import { lockFolder } from "../journal/lock.ts";
import { isSolvepoolFile, RUN_FOLDER_NAMES, TUNE_FILE_PATTERNS, writeAtomically } from "../journal/output-files.ts";

/** A new folder under reports/, named for the time. */
function createDefaultFolder(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const stem = join("reports", local.slice(0, 19).replace("T", "_").replaceAll(":", "-"));
  makeFolder("reports");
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

export function requireUnused(folder: string, resume: boolean, { resumes = true, isSearch = false } = {}): void {
  const names = existsSync(folder) ? tryTo(`use ${folder} as the run folder`, () => readdirSync(folder)) : [];
  const isOwn = (name: string): boolean => isSolvepoolFile(join(folder, name));
  const journal = join(folder, JOURNAL_FILE);
  if (isFile(journal) && (isOwn(RUN_FILE) || (isOwn(JOURNAL_FILE) && tryStat(journal)?.size))) {
    if (resume) return;
    const advice = resumes ? "add --resume to go on with it, or " : "";
    throw new SolvepoolError(`${folder} already holds a run; ${advice}choose another --out`);
  }
  const isWritten = (name: string): boolean =>
    RUN_FOLDER_NAMES.has(name) && (isSearch || !(name in TUNE_FILE_PATTERNS));
  const clash = names.find((name) => isWritten(name) && !(name === JOURNAL_FILE && isOwn(name)));
  if (clash)
    throw new SolvepoolError(`${folder} already holds ${clash}, which would be overwritten; choose another --out`);
}

export function claimFolder(out: string | undefined, resume: boolean): { folder: string; unlock: () => void } {
  const folder = out ?? tryTo("create a folder under reports", createDefaultFolder);
  tryTo(`create the folder ${folder}`, () => makeFolder(folder));
  const unlock = lockFolder(folder);
  try {
    requireUnused(folder, resume);
  } catch (error) {
    unlock();
    throw error;
  }
  return { folder, unlock };
}

/** For `stress`. Returns the saved instance. The run file beside it keeps later runs from taking it for one of theirs. */
export function saveFailure(
  input: Uint8Array,
  reference: Uint8Array | undefined,
  out: string | undefined,
  seed: number,
): string {
  const { folder, unlock } = claimFolder(out, false);
  try {
    writeAtomically(join(folder, FAILURE_FILE), input);
    if (reference) writeAtomically(join(folder, FAILURE_ANSWER_FILE), reference);
    writeAtomically(join(folder, RUN_FILE), jsonText({ format: FORMAT_VERSION, command: "stress", seed }));
    return join(folder, FAILURE_FILE);
  } finally {
    unlock();
  }
}
