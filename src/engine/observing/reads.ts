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
  /** One of the written files, if any, that was not only added to. */
  overwritten?: string;
  /** It opened the empty file that stands for a missing reference answer. */
  needsReference?: true;
  /** It was killed when it came to this file, which another task had overwritten and was still using. */
  clash?: string;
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

/** A path such as `/data/*.txt`, which stands for the names in the file's folder that have its extension. */
export const listingOf = (file: string): string => `${dirname(file)}/*${extname(file)}`;

export const isListing = (path: string): boolean => /^\*(\.[^.]*)?$/.test(basename(path));

/** Beside a translation, a link of this ending leads to its source. */
export const SOURCE_LINK = ".source";
