import { accessSync, constants, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { tryTo } from "../core/errors.ts";
import { makeFolder } from "../core/files.ts";

let fallback: string | undefined;

export function isWritable(folder: string): boolean {
  try {
    makeFolder(folder);
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** It has a fresh name: in a folder with a known one, another user could plant programs. */
function temporaryCache(): string {
  const folder = tryTo(`create a cache folder in ${tmpdir()}`, () => mkdtempSync(join(tmpdir(), "solvepool-cache-")));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Where compiled programs are kept. */
export function cacheFolder(): string {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "solvepool");
  if (isWritable(folder)) return folder;
  fallback ??= temporaryCache();
  return fallback;
}

/** It has a folder for each copy of a git revision. */
export const revisionsFolder = (): string => join(realpathSync(cacheFolder()), "revisions");

/** What is built from a revision's copy is kept with that copy, and goes with it. */
export function cacheFolderFor(source: string): string {
  const revisions = revisionsFolder();
  return isWithin(revisions, source) ? join(revisions, relative(revisions, source).split(sep)[0]) : cacheFolder();
}
