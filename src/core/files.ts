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

/** Empty for a file that cannot be read, such as one that this system does not have. */
export const textOf = (path: string): string => attempt(() => readFileSync(path, "utf8")) ?? "";

/** The path of that name in the folder, or else in the closest folder above it. */
export function nearest(name: string, folder: string): string | undefined {
  const path = join(folder, name);
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : nearest(name, dirname(folder));
}

/** Undefined for a path that leads nowhere, for whatever reason. */
export const statOf = (path: string): Stats | undefined => attempt(() => statSync(path, { throwIfNoEntry: false }));

/** With its links followed. A path that leads nowhere stays as it is. */
export const realOf = (path: string): string => attempt(() => realpathSync.native(path)) ?? path;

export const isFile = (path: string): boolean => statOf(path)?.isFile() ?? false;

export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

/** With those above it. Node's own way never ends where a folder cannot have others, as in /proc. */
export function makeFolder(path: string): void {
  if (!existsSync(dirname(path))) makeFolder(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    if (!isFolder(path)) throw error;
  }
}

/** A file, a link or a folder, if it is there. A build may have made a folder read-only, or given a name any bytes. */
export function removeTree(path: string | Buffer): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) unlinkSync(path);
  if (!stats?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, "buffer"))
    removeTree(Buffer.concat([Buffer.from(path), Buffer.from("/"), name]));
  rmdirSync(path);
}

/** By identity, so that no link or spelling hides it. */
export const isSameFile = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a !== undefined && a.dev === b?.dev && a.ino === b.ino;

/** A list or a table that a user has saved, as text. `kind` names it in an error. */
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
