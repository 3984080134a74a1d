import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { codeOf, SolvepoolError, tryTo } from "../core/errors.ts";
import { makeFolder } from "../core/files.ts";
import { mendable } from "../core/remedy.ts";
import { EXPORTERS, SEARCH_EXPORTERS } from "../export/index.ts";
import { FAILURE_ANSWER_FILE, FAILURE_FILE, JOURNAL_FILE } from "../journal/format.ts";
import { lockFolder } from "../journal/lock.ts";

const OWN_NAMES = [...Object.keys(EXPORTERS), "answers", FAILURE_FILE, FAILURE_ANSWER_FILE];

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
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

export function requireUnused(folder: string, resume: boolean, { resumes = true, isSearch = false } = {}): void {
  const names = existsSync(folder) ? tryTo(`use ${folder} as the run folder`, () => readdirSync(folder)) : [];
  if (names.includes(JOURNAL_FILE)) {
    const advice = resumes ? "add --resume to go on with it, or " : "";
    if (!resume)
      throw mendable(
        `${folder} already holds a run; ${advice}choose another --out`,
        resumes ? { put: ["--resume"] } : { drop: ["--out", folder] },
      );
    return;
  }
  const clash = names.find((name) => OWN_NAMES.includes(name) || (isSearch && Object.hasOwn(SEARCH_EXPORTERS, name)));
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
