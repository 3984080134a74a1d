// What a program or a module was seen to read and write, as it passes from a thread to the coordinator.
import { statSync } from "node:fs";
import { basename, dirname, extname } from "node:path";
import { attempt } from "../../core/errors.ts";

export interface Reads {
  /** The files read, by absolute path, each with its stamp at the time. Files that the process wrote are left out. */
  files: Map<string, string>;
  /** The `files` that were started as programs. */
  programs: string[];
  /** The folders that the process listed. */
  listed?: string[];
  /** The `files` in a listed folder that were only asked about, and not opened. */
  entries?: string[];
  written: string[];
  /** The `written` files that the process also looked for or read. */
  made?: string[];
  /** The `made` files that existed, and that the process opened for reading before it wrote them. */
  revised?: string[];
  /** The `written` files that changed while open for reading and writing, though no write was seen. */
  updated?: string[];
  /** One of the `written` files that was not only appended to, if there is any. */
  overwritten?: string;
  /** The process opened the empty file that stands for a missing reference answer. */
  needsReference?: true;
  /** The process was killed on reaching this file, which another task had overwritten and was still using. */
  clash?: string;
  /** The process asked about a file or a folder that another task had written and was still using. */
  meets?: true;
  /** The process was killed because it cannot be observed, such as a program that gains privileges. */
  isUnobservable?: true;
}

/** The name of the empty file that stands for a missing reference answer. */
export const NO_REFERENCE_FILE = "missing.ans";

/** The stamps that are not a file's inode, size and time. */
export const STAMPS = {
  missing: "-",
  folder: "d",
  /** A copy was read in the file's place: its translation, or the file of a remote worker. */
  copy: "c",
  /** The stamp of a listing, which has no time of its own, and of a system library. */
  none: "",
  /** The file was opened in two versions. */
  mixed: "?",
};

/** A file's stamp, as workers/launcher/observer.h writes it. It uses the ctime, which cannot be set back. */
export function readPathStamp(path: string): string {
  const stats = attempt(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
  if (!stats) return STAMPS.missing;
  return stats.isDirectory() ? STAMPS.folder : `${stats.ino}:${stats.size}:${stats.ctimeNs}`;
}

/**
 * A listing is a path that stands for some of the names in a folder. It ends in `*` for all, in `*.txt` for those with
 * an extension, in `*.` for those with none, or in `*{a,b}` for Python's modules of those names.
 */
export const isListing = (path: string): boolean => /^\*(\.[^.]*|\{[\w,]*})?$/.test(basename(path));

export const extensionListing = (file: string): string => `${dirname(file)}/*${extname(file) || "."}`;

/** Returns a test of whether a name in the listing's folder belongs to the listing. */
export function listingFilter(listing: string): (name: string) => boolean {
  const filter = basename(listing).slice(1);
  const words = new Set(filter.slice(1, -1).split(","));
  if (filter.startsWith("{")) return (name) => words.has(name.replace(/(\.pyc?|\..*so)$/, ""));
  return (name) => filter === "" || (extname(name) || ".") === filter;
}

export const isInListing = (listing: string, file: string): boolean =>
  isListing(listing) && dirname(listing) === dirname(file) && listingFilter(listing)(basename(file));

/** Beside each translation, a link with this suffix leads to its source. */
export const SOURCE_LINK = ".source";
