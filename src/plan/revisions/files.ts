// The files of a copy: takes stamps of what it holds, and brings the working tree's files into it.

import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  symlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { attempt, tryTo } from "../../core/errors.ts";
import { removeTree } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import { isWithin, originalPath } from "../../core/paths.ts";
import { MISSING_STATE } from "../../record/file-table.ts";
import { currentFileState, FOLDER_STATE } from "../read-set.ts";
import type { Copy } from "./copy.ts";

/** A stamp for each file and folder, by absolute path. */
export type Stamps = Record<string, string>;

/** The first words of the stamps of a link and of a file. */
const [LINK, FILE] = ["link", "file"];

/** Does not follow links. A hard-linked file gets its modification time, since each new link moves its change time. */
function entryStamp(path: string): string {
  const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
  if (!stats || stats.isDirectory()) return stats ? FOLDER_STATE : MISSING_STATE;
  const { ino, size, mtimeMs, ctimeMs, nlink } = stats;
  return `${stats.isSymbolicLink() ? LINK : FILE} ${ino} ${size} ${nlink > 1 ? mtimeMs : ctimeMs}`;
}

export function stampsBelow(path: string, stamps: Stamps = {}): Stamps {
  stamps[path] = entryStamp(path);
  if (stamps[path] === FOLDER_STATE)
    for (const name of attempt(() => readdirSync(path)) ?? []) stampsBelow(join(path, name), stamps);
  return stamps;
}

export const filesIn = (stamps: Stamps): string[] =>
  Object.keys(stamps).filter((path) => stamps[path] !== FOLDER_STATE);

/** Removes what solvers have left in the copy. Returns false if that fails, or if a solver has changed a file. */
export function restore({ folder }: Copy, stamps: Stamps): boolean {
  const now = stampsBelow(folder);
  const left = without(Object.keys(now), Object.keys(stamps));
  if (
    Object.keys(stamps).some((path) => now[path] !== stamps[path]) ||
    left.some((path) => now[path] === MISSING_STATE)
  )
    return false;
  return left.every((path) => attempt(() => removeTree(path) ?? true));
}

/** Makes a link into the working tree lead into the copy, and a link out of the tree lead where it did before. */
function redirectLink(copy: Copy, link: string): void {
  const target = readlinkSync(link);
  const end = resolve(dirname(originalPath(link)), target);
  const wanted = isWithin(copy.original, end) ? isAbsolute(target) && copy.folder + end : end;
  if (!wanted || wanted === target || !existsSync(wanted)) return;
  removeTree(link);
  symlinkSync(wanted, link);
}

export function redirectLinks(copy: Copy, stamps: Stamps): void {
  for (const [path, stamp] of Object.entries(stamps)) if (stamp.startsWith(LINK)) redirectLink(copy, path);
}

/** Whether the path is a folder with no link on the way to it, through which the user's files could be written. */
const isPlainFolder = (path: string): boolean =>
  entryStamp(path) === FOLDER_STATE && realpathSync.native(path) === path;

export function makePlainFolder(path: string): void {
  if (isPlainFolder(path)) return;
  makePlainFolder(dirname(path));
  if (entryStamp(path) === FOLDER_STATE) return;
  removeTree(path);
  mkdirSync(path);
}

/**
 * Copies one file in, or removes it. Returns false if the copy had that version, whose time then stays, so no build
 * sees an edit.
 */
function bringIn(copy: Copy, path: string, stamp: string): boolean {
  const place = copy.folder + path;
  const isLink = stamp.startsWith(LINK);
  const before = isPlainFolder(dirname(place)) ? entryStamp(place) : MISSING_STATE;
  if (stamp === MISSING_STATE || stamp === FOLDER_STATE) {
    if (before === MISSING_STATE || before === FOLDER_STATE) return false;
    removeTree(place);
    for (let folder = dirname(place); attempt(() => rmdirSync(folder) ?? true); ) folder = dirname(folder);
    return true;
  }
  if (!isLink && before.startsWith(FILE) && currentFileState(path) === currentFileState(place)) return false;
  makePlainFolder(dirname(place));
  removeTree(place);
  if (isLink) symlinkSync(readlinkSync(path), place);
  else if (lstatSync(path).isFile()) copyFileSync(path, place, constants.COPYFILE_FICLONE);
  if (isLink) redirectLink(copy, place);
  return true;
}

/**
 * Brings the `wanted` files into the copy, and removes those no longer wanted. Updates `known`, which has the stamps of
 * the files brought so far. Returns the paths that changed in the copy.
 */
export function bringAllIn(copy: Copy, wanted: string[], known: Stamps): string[] {
  const gone = new Set(without(Object.keys(known), wanted));
  return [...gone, ...wanted].filter((path) => {
    const before = known[path];
    const stamp = gone.has(path) ? MISSING_STATE : entryStamp(path);
    const isChanged = stamp !== before && tryTo(`copy ${path} to the cache`, () => bringIn(copy, path, stamp));
    if (gone.has(path)) delete known[path];
    else known[path] = stamp;
    return isChanged;
  });
}

/** Backdates a new copy's untracked files. The user may have built one by hand, and it must not look up to date. */
export function backdate(paths: string[]): void {
  const longAgo = new Date("2000-01-01");
  for (const path of paths) attempt(() => lutimesSync(path, longAgo, longAgo));
}
