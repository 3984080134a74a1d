// The files of a copy: what it holds, and today's files on their way into it.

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
import { isWithin } from "../../core/common-folder.ts";
import { originalOf } from "../../core/copy-paths.ts";
import { attempt, tryTo } from "../../core/errors.ts";
import { removeTree } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import { MISSING } from "../../record/file-table.ts";
import { FOLDER, stateOf } from "../read-set.ts";
import type { Copy } from "./copy.ts";

/** By absolute path. */
export type Stamps = Record<string, string>;

/** How the stamp of a link starts, and that of a file. */
const [LINK, FILE] = ["link", "file"];

/** Of a link itself. The change time of a file with several names moves whenever it gets another. */
function stampOf(path: string): string {
  const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
  if (!stats || stats.isDirectory()) return stats ? FOLDER : MISSING;
  const { ino, size, mtimeMs, ctimeMs, nlink } = stats;
  return `${stats.isSymbolicLink() ? LINK : FILE} ${ino} ${size} ${nlink > 1 ? mtimeMs : ctimeMs}`;
}

export function stampsBelow(path: string, stamps: Stamps = {}): Stamps {
  stamps[path] = stampOf(path);
  if (stamps[path] === FOLDER)
    for (const name of attempt(() => readdirSync(path)) ?? []) stampsBelow(join(path, name), stamps);
  return stamps;
}

export const filesIn = (stamps: Stamps): string[] => Object.keys(stamps).filter((path) => stamps[path] !== FOLDER);

/** Removes what solvers have left. False where one has changed a file that was there. */
export function restore({ folder }: Copy, stamps: Stamps): boolean {
  const now = stampsBelow(folder);
  const left = without(Object.keys(now), Object.keys(stamps));
  if (Object.keys(stamps).some((path) => now[path] !== stamps[path]) || left.some((path) => now[path] === MISSING))
    return false;
  return left.every((path) => attempt(() => removeTree(path) ?? true));
}

/** A link into the working tree leads into the copy, and one out of it leads to where it did. */
function redirectLink(copy: Copy, link: string): void {
  const target = readlinkSync(link);
  const end = resolve(dirname(originalOf(link)), target);
  const wanted = isWithin(copy.original, end) ? isAbsolute(target) && copy.folder + end : end;
  if (!wanted || wanted === target || !existsSync(wanted)) return;
  removeTree(link);
  symlinkSync(wanted, link);
}

export function redirectLinks(copy: Copy, stamps: Stamps): void {
  for (const [path, stamp] of Object.entries(stamps)) if (stamp.startsWith(LINK)) redirectLink(copy, path);
}

/** With no link on the way, through which the user's own files would be written. */
const isPlainFolder = (path: string): boolean => stampOf(path) === FOLDER && realpathSync.native(path) === path;

export function makePlainFolder(path: string): void {
  if (isPlainFolder(path)) return;
  makePlainFolder(dirname(path));
  if (stampOf(path) === FOLDER) return;
  removeTree(path);
  mkdirSync(path);
}

/** False where the copy had that version already, which then keeps its time, so that no build takes it for new. */
function bringIn(copy: Copy, path: string, stamp: string): boolean {
  const [place, isLink] = [copy.folder + path, stamp.startsWith(LINK)];
  const before = isPlainFolder(dirname(place)) ? stampOf(place) : MISSING;
  if (stamp === MISSING || stamp === FOLDER) {
    if (before === MISSING || before === FOLDER) return false;
    removeTree(place);
    for (let folder = dirname(place); attempt(() => rmdirSync(folder) ?? true); ) folder = dirname(folder);
    return true;
  }
  if (!isLink && before.startsWith(FILE) && stateOf(path) === stateOf(place)) return false;
  makePlainFolder(dirname(place));
  removeTree(place);
  if (isLink) symlinkSync(readlinkSync(path), place);
  else if (lstatSync(path).isFile()) copyFileSync(path, place, constants.COPYFILE_FICLONE);
  if (isLink) redirectLink(copy, place);
  return true;
}

/** `known` has the working tree's files that the copy had so far, and is changed. Returns those that changed there. */
export function bringAllIn(copy: Copy, wanted: string[], known: Stamps): string[] {
  const gone = new Set(without(Object.keys(known), wanted));
  return [...gone, ...wanted].filter((path) => {
    const [before, stamp] = [known[path], gone.has(path) ? MISSING : stampOf(path)];
    const isChanged = stamp !== before && tryTo(`copy ${path} to the cache`, () => bringIn(copy, path, stamp));
    if (gone.has(path)) delete known[path];
    else known[path] = stamp;
    return isChanged;
  });
}

/** For untracked files in a new copy. One may be what the user has built by hand, and must not pass for up to date. */
export function backdate(paths: string[]): void {
  const longAgo = new Date("2000-01-01");
  for (const path of paths) attempt(() => lutimesSync(path, longAgo, longAgo));
}
