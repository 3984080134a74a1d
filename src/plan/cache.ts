// The cache: builds, validators, generated instances and the copies of revisions, under one limit on their size. Each
// process lists the entries that it uses in a mark file. When it has added to the cache, it ends by dropping entries
// that no living process lists, the least recently used first.

import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join, relative, sep } from "node:path";
import { attempt, tryTo } from "../core/errors.ts";
import { makeFolder, readTextOrEmpty, removeTree, tryStat } from "../core/files.ts";
import { sum } from "../core/lists.ts";
import { enclosingCopy, isWithin } from "../core/paths.ts";
import { GIB } from "../core/units.ts";
import { temporaryCachePath } from "../engine/processes/supervisor.ts";
import { collectLiveMarkers, markFolderInUse } from "../journal/lock.ts";
import { requireWritable } from "../journal/output-files.ts";
import { onRelease } from "./resources.ts";

let temporaryFolder: string | undefined;

export function isWritable(folder: string): boolean {
  try {
    requireWritable(folder);
    return true;
  } catch {
    return false;
  }
}

/** Makes a cache for this process alone, under a fresh name: another user could plant programs under a known one. */
function temporaryCache(): string {
  const folder = temporaryCachePath();
  tryTo(`create ${folder}`, () => mkdirSync(folder, 0o700));
  process.once("exit", () => attempt(() => removeTree(folder)));
  return folder;
}

let lastFolder: string | undefined;

/** Returns the cache's real path. Where the user's cache folder is not writable, a temporary one takes its place. */
export function cacheFolder(): string {
  const home = process.env.XDG_CACHE_HOME || (homedir() && join(homedir(), ".cache"));
  const folder = join(home, "solvepool");
  const isUsable = home !== "" && isWritable(folder) && attempt(() => makeFolder(folder) ?? true);
  if (!isUsable) temporaryFolder ??= temporaryCache();
  lastFolder = realpathSync(isUsable ? folder : (temporaryFolder as string));
  return lastFolder;
}

/** The folder with an entry for each copy of a git revision. */
export const revisionsFolder = (): string => join(cacheFolder(), "revisions");

/** The folder for what is built from `source`. Builds from a revision's copy stay with it, and are dropped with it. */
export function cacheFolderFor(source: string): string {
  const revisions = revisionsFolder();
  return isWithin(revisions, source) ? join(revisions, relative(revisions, source).split(sep)[0]) : cacheFolder();
}

export const isInCache = (path: string): boolean => isWithin(lastFolder ?? cacheFolder(), path);

/** Whether solvepool built the file. Its sources are recorded in its place. Files of a revision's copy are sources. */
export const isBuildProduct = (path: string): boolean => isInCache(path) && enclosingCopy(path) === undefined;

const MOST_BYTES = 2 * GIB;

/** The folder with a mark file for each process that uses the cache. A mark lists the entries in use. */
const USERS = "users";

let markFile: string | undefined;
let hasGrown = false;

/** The cache entry that holds the path, relative to the cache's folder. */
function entryHolding(path: string, cache: string): string {
  const steps = relative(cache, path).split(sep);
  return steps.slice(0, steps[0] === "revisions" ? 2 : 1).join(sep);
}

/** Creates this process's mark file, and returns its path. On release it is removed, and a grown cache is trimmed. */
function registerUser(cache: string): string {
  makeFolder(join(cache, USERS));
  const { name, remove } = markFolderInUse(join(cache, USERS));
  const release = (): void => {
    process.off("exit", release);
    remove();
    if (hasGrown) trimCache(cache);
    markFile = undefined;
    hasGrown = false;
  };
  process.on("exit", release);
  onRelease(release);
  return join(cache, USERS, name);
}

/** Protects the path from trimming until the run ends, and returns it. Call this before using the path. */
export function useInCache(path: string): string {
  const cache = cacheFolder();
  const entry = entryHolding(path, cache);
  // A full disk must not stop a run that has all it needs.
  attempt(() => {
    markFile ??= registerUser(cache);
    appendFileSync(markFile, `${entry}\n`);
  });
  hasGrown ||= !existsSync(path);
  attempt(() => utimesSync(join(cache, entry), new Date(), new Date()));
  return path;
}

/** The space that a path takes on the disk. Links lead into the user's packages, and are not followed. */
function bytesBelow(path: string): number {
  const stats = lstatSync(path);
  const inner = stats.isDirectory()
    ? readdirSync(path).map((name) => attempt(() => bytesBelow(join(path, name))) ?? 0)
    : [];
  return Math.max(512 * stats.blocks, 512) + sum(inner);
}

/** Remembers the size of a revision's entry, which may have too many files to measure it after every build. */
export const SIZE_FILE = "size";

function sizeOfCopy(entry: string, mayGrow: boolean): number {
  const known = Number(readTextOrEmpty(join(entry, SIZE_FILE)));
  const size = known || bytesBelow(entry);
  if (!known && !mayGrow) writeFileSync(join(entry, SIZE_FILE), `${size}`);
  return size;
}

/** Drops unused entries until the cache fits. An entry that cannot be measured or dropped is left to a later run. */
export function trimCache(cache: string, mostBytes = MOST_BYTES): void {
  const namesIn = (folder: string): string[] => attempt(() => readdirSync(join(cache, folder))) ?? [];
  const isInUse = (entry: string): boolean =>
    existsSync(join(cache, USERS)) &&
    collectLiveMarkers(join(cache, USERS)).some(({ name }) =>
      readTextOrEmpty(join(cache, USERS, name))
        .split("\n")
        .includes(entry),
    );
  const entries = namesIn("")
    .filter((name) => name !== USERS)
    .flatMap((name) => (name === "revisions" ? namesIn(name).map((key) => join(name, key)) : name))
    .map((entry) => ({ entry, path: join(cache, entry), usedAt: tryStat(join(cache, entry))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.usedAt - a.usedAt);
  let kept = 0;
  for (const { entry, path } of entries) {
    const size =
      attempt(() => (entry.startsWith("revisions") ? sizeOfCopy(path, isInUse(entry)) : bytesBelow(path))) ?? 0;
    if (kept + size <= mostBytes || attempt(() => isInUse(entry))) kept += size;
    else
      attempt(() => {
        // The entry is renamed first, so that a kill leaves nothing that looks complete.
        renameSync(path, `${path}-${process.pid}`);
        removeTree(`${path}-${process.pid}`);
      });
  }
}
