import { closeSync, existsSync, mkdirSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "./errors.ts";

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
