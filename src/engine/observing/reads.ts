// What a program or a module was seen to read and write, as it passes from a thread to the coordinator.
import { statSync } from "node:fs";
import { basename, dirname, extname } from "node:path";
import { attempt } from "../../core/errors.ts";

export interface Reads {
  /** By absolute path, each with its stamp at the time of the call. What the reader wrote itself is not among them. */
  files: Map<string, string>;
  /** Those of the files that were started. */
  programs: string[];
  /** The folders whose names it read. */
  listed?: string[];
  /** Those of the files that were only asked about, in such a folder. */
  entries?: string[];
  written: string[];
  /** Those of them that it also looked for or read. */
  made?: string[];
  /** Those of them that were there, and that it opened for reading before it wrote. */
  revised?: string[];
  /** Those of them that it was not seen to write. They have changed while it had them open for reading and writing. */
  updated?: string[];
  /** One of the written files, if any, that was not only added to. */
  overwritten?: string;
  /** It opened the empty file that stands for a missing reference answer. */
  needsReference?: true;
  /** It was killed when it came to this file, which another task had overwritten and was still using. */
  clash?: string;
  /** It asked about a file or a folder that another task had written and was still using. */
  meets?: true;
  /** It was killed because it cannot be observed, as a program that gains privileges cannot. */
  isHidden?: true;
}

/** The name of that empty file. */
export const NO_REFERENCE_FILE = "missing.ans";

export const STAMPS = {
  missing: "-",
  folder: "d",
  /** A copy was read in the file's place: its translation, or the file of a remote worker. */
  copy: "c",
  /** Of a listing, which has no time of its own, and of a library of the system. */
  none: "",
  /** The file was opened in two versions. */
  mixed: "?",
};

/** As workers/launcher/observer.h gives it. Unlike a modification time, it cannot be set back. */
export function stampOfPath(path: string): string {
  const stats = attempt(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
  if (!stats) return STAMPS.missing;
  return stats.isDirectory() ? STAMPS.folder : `${stats.ino}:${stats.size}:${stats.ctimeNs}`;
}

/**
 * A listing is a path that stands for some of the names in a folder. It ends in `*` for all, in `*.txt` for those with
 * an extension, in `*.` for those with none, or in `*{a,b}` for Python's modules of those names.
 */
export const isListing = (path: string): boolean => /^\*(\.[^.]*|\{[\w,]*})?$/.test(basename(path));

export const listingOf = (file: string): string => `${dirname(file)}/*${extname(file) || "."}`;

/** The test of whether a name in the listing's folder is one of its own. */
export function listingFilter(listing: string): (name: string) => boolean {
  const filter = basename(listing).slice(1);
  const words = new Set(filter.slice(1, -1).split(","));
  if (filter.startsWith("{")) return (name) => words.has(name.replace(/(\.pyc?|\..*so)$/, ""));
  return (name) => filter === "" || (extname(name) || ".") === filter;
}

export const isInListing = (listing: string, file: string): boolean =>
  isListing(listing) && dirname(listing) === dirname(file) && listingFilter(listing)(basename(file));

/** Beside a translation, a link of this ending leads to its source. */
export const SOURCE_LINK = ".source";
