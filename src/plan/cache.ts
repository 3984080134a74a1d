// The cache: builds, validators, generated instances and the copies of revisions. All of it has one bound. Entries that
// no run is using are dropped, the longest unused first.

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
import { isWithin } from "../core/common-folder.ts";
import { copyFolderOf } from "../core/copy-paths.ts";
import { attempt, tryTo } from "../core/errors.ts";
import { makeFolder, removeTree, statOf, textOf } from "../core/files.ts";
import { sum } from "../core/lists.ts";
import { GIB } from "../core/units.ts";
import { temporaryCachePath } from "../engine/processes/supervisor.ts";
import { livingMarks, markFolder } from "../journal/lock.ts";
import { requireWritable } from "../journal/output-files.ts";
import { onRelease } from "./holdings.ts";

let fallback: string | undefined;

export function isWritable(folder: string): boolean {
  try {
    requireWritable(folder);
    return true;
  } catch {
    return false;
  }
}

/** It has a fresh name: in a folder with a known one, another user could plant programs. */
function temporaryCache(): string {
  const folder = temporaryCachePath();
  tryTo(`create ${folder}`, () => mkdirSync(folder, 0o700));
  process.once("exit", () => attempt(() => removeTree(folder)));
  return folder;
}

let lastFolder: string | undefined;

/** Where compiled programs are kept. */
export function cacheFolder(): string {
  const home = process.env.XDG_CACHE_HOME || (homedir() && join(homedir(), ".cache"));
  const folder = join(home, "solvepool");
  const isUsable = home !== "" && isWritable(folder) && attempt(() => makeFolder(folder) ?? true);
  if (!isUsable) fallback ??= temporaryCache();
  lastFolder = realpathSync(isUsable ? folder : (fallback as string));
  return lastFolder;
}

/** It has a folder for each copy of a git revision. */
export const revisionsFolder = (): string => join(cacheFolder(), "revisions");

/** What is built from a revision's copy is kept with that copy, and goes with it. */
export function cacheFolderFor(source: string): string {
  const revisions = revisionsFolder();
  return isWithin(revisions, source) ? join(revisions, relative(revisions, source).split(sep)[0]) : cacheFolder();
}

export const isInCache = (path: string): boolean => isWithin(lastFolder ?? cacheFolder(), path);

/** What solvepool has made of other files, which count in its place. A revision's copy stands for itself. */
export const isBuildProduct = (path: string): boolean => isInCache(path) && copyFolderOf(path) === undefined;

const MOST_BYTES = 2 * GIB;

/** It has a mark for each process that uses the cache, which lists the entries in use. */
const USERS = "users";

let mark: string | undefined;
let hasGrown = false;

/** The entry of the cache that holds the path, from the cache's folder. */
function entryOf(path: string, cache: string): string {
  const steps = relative(cache, path).split(sep);
  return steps.slice(0, steps[0] === "revisions" ? 2 : 1).join(sep);
}

function markCache(cache: string): string {
  makeFolder(join(cache, USERS));
  const { name, remove } = markFolder(join(cache, USERS));
  const release = (): void => {
    process.off("exit", release);
    remove();
    if (hasGrown) trimCache(cache);
    [mark, hasGrown] = [undefined, false];
  };
  process.on("exit", release);
  onRelease(release);
  return join(cache, USERS, name);
}

/** Before the path is looked for or made. Keeps it until the run's end, and returns it. */
export function useInCache(path: string): string {
  const cache = cacheFolder();
  const entry = entryOf(path, cache);
  // A full disk must not stop a run that has all it needs.
  attempt(() => {
    mark ??= markCache(cache);
    appendFileSync(mark, `${entry}\n`);
  });
  hasGrown ||= !existsSync(path);
  attempt(() => utimesSync(join(cache, entry), new Date(), new Date()));
  return path;
}

/** On the disk. Links lead into the user's packages, and are not followed. */
function bytesBelow(path: string): number {
  const stats = lstatSync(path);
  const inner = stats.isDirectory()
    ? readdirSync(path).map((name) => attempt(() => bytesBelow(join(path, name))) ?? 0)
    : [];
  return Math.max(512 * stats.blocks, 512) + sum(inner);
}

/** In a revision's entry. Such a copy may have too many files to measure it after every build. */
export const SIZE_FILE = "size";

function sizeOfCopy(entry: string, mayGrow: boolean): number {
  const known = Number(textOf(join(entry, SIZE_FILE)));
  const size = known || bytesBelow(entry);
  if (!known && !mayGrow) writeFileSync(join(entry, SIZE_FILE), `${size}`);
  return size;
}

/** What cannot be measured or dropped now is left to a later run. */
export function trimCache(cache: string, mostBytes = MOST_BYTES): void {
  const namesIn = (folder: string): string[] => attempt(() => readdirSync(join(cache, folder))) ?? [];
  const isInUse = (entry: string): boolean =>
    existsSync(join(cache, USERS)) &&
    livingMarks(join(cache, USERS)).some(({ name }) =>
      textOf(join(cache, USERS, name))
        .split("\n")
        .includes(entry),
    );
  const entries = namesIn("")
    .flatMap((name) =>
      name === USERS ? [] : name === "revisions" ? namesIn(name).map((key) => join(name, key)) : name,
    )
    .map((entry) => ({ entry, path: join(cache, entry), usedAt: statOf(join(cache, entry))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.usedAt - a.usedAt);
  let kept = 0;
  for (const { entry, path } of entries) {
    const size =
      attempt(() => (entry.startsWith("revisions") ? sizeOfCopy(path, isInUse(entry)) : bytesBelow(path))) ?? 0;
    if (kept + size <= mostBytes || attempt(() => isInUse(entry))) kept += size;
    else
      attempt(() => {
        // A kill must leave nothing that looks whole.
        renameSync(path, `${path}-${process.pid}`);
        removeTree(`${path}-${process.pid}`);
      });
  }
}
