import {
  chmodSync,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  type Stats,
  statSync,
  unlinkSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt, tryTo } from "./errors.ts";
import { decodeSavedText } from "./saved-encoding.ts";
import { MIB } from "./units.ts";

export function withFile<T>(path: string, flags: number | string, use: (file: number) => T): T {
  const file = openSync(path, flags);
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}

/** Reads a text file. Returns an empty text if it cannot be read, as when this system has no such file. */
export const readTextOrEmpty = (path: string): string => attempt(() => readFileSync(path, "utf8")) ?? "";

/** Looks for a name in a folder and then in each folder above it, and returns the first path that exists. */
export function findUpwards(name: string, folder: string): string | undefined {
  const path = join(folder, name);
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : findUpwards(name, dirname(folder));
}

/** Like `statSync`, but returns undefined on any error. */
export const tryStat = (path: string): Stats | undefined => attempt(() => statSync(path, { throwIfNoEntry: false }));

/** Resolves the links in a path. A path that cannot be resolved is returned as it is. */
export const resolveLinks = (path: string): string => attempt(() => realpathSync.native(path)) ?? path;

export const isFile = (path: string): boolean => tryStat(path)?.isFile() ?? false;

export const isFolder = (path: string): boolean => tryStat(path)?.isDirectory() ?? false;

/** Makes a folder and its parents. Node's `recursive` option loops forever where no folder can be made, as in /proc. */
export function makeFolder(path: string): void {
  if (!existsSync(dirname(path))) makeFolder(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    if (!isFolder(path)) throw error;
  }
}

/** Removes a file, link or folder if it exists. A build may leave read-only folders, or names that are not UTF-8. */
export function removeTree(path: string | Buffer): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) unlinkSync(path);
  if (!stats?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, "buffer"))
    removeTree(Buffer.concat([Buffer.from(path), Buffer.from("/"), name]));
  rmdirSync(path);
}

/** Compares by device and inode, so that neither a link nor another spelling hides that two files are the same. */
export const isSameFile = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a !== undefined && a.dev === b?.dev && a.ino === b.ino;

/** Reads a text file that a user has saved, such as a list or a table. `kind` says what the file is in an error. */
export function readSavedFile(path: string, cwd: string, kind: string, mostBytes = 64 * MIB): string {
  return tryTo(`read the ${kind} ${path}`, () => {
    const stats = statSync(resolve(cwd, path));
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > mostBytes) throw new Error(`it has over ${mostBytes / MIB} MiB`);
    const text = decodeSavedText(readFileSync(resolve(cwd, path)));
    if (text.includes("\0")) throw new Error("it has a zero byte; save it as UTF-8");
    return text;
  });
}

export const isSystemProgram = (path: string): boolean => /^(\/usr(\/local)?)?\/s?bin\//.test(path);
