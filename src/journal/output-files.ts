// How solvepool writes files without destroying the user's. It replaces a file only if it recognises the file as one
// that it wrote, or if the user named the file and the run does not read it. A command checks that before its work,
// with a `require` function, and writes the file atomically afterwards.

import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  lstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { toText } from "../core/bytes.ts";
import { computeChecksum } from "../core/digest.ts";
import { attempt, SolvepoolError, tryTo } from "../core/errors.ts";
import { isFile, isSameFile, makeFolder, tryStat } from "../core/files.ts";
import { readHead } from "../engine/sources/file.ts";
import { FAILURE_ANSWER_FILE, FAILURE_FILE, JOURNAL_FILE, PATCH_FILE, RUN_FILE } from "./format.ts";

export type FileContents = string | Uint8Array | Iterable<string | Uint8Array>;

const PAGE_PATTERN =
  /^<!doctype html>\n<html lang="en">\n.*\n.*\n.*\n<link rel="icon" href="data:,">\n<title>.*solvepool/;
const STATISTICS_PATTERN = /^problem,solver,(n,|group,)?instances,ac,/;
const FIGURE_PATTERN =
  /^<svg xmlns="[^"]*" width="360" height="[\d.]+" viewBox="[^"]*" fill="[^"]*" font-family="Helvetica, Arial/;

/** How each file of a run folder begins, in every release. These patterns tell solvepool's files from the user's. */
const RUN_FILE_PATTERNS: Record<string, RegExp> = {
  // A damaged journal may have lost its first line, so any seal counts, and so does an empty file.
  [JOURNAL_FILE]: /^\{"type":"start","format":|,"seal":"\d+\.\d+\.|^$/,
  [RUN_FILE]: /^\{\r?\n {2}"format": \d+,\r?\n {2}"command": /,
  "results.csv": /^instance,group,problem,n,bytes,/,
  "summary.csv": STATISTICS_PATTERN,
  "by-size.csv": STATISTICS_PATTERN,
  "by-group.csv": STATISTICS_PATTERN,
  "by-feature.csv": /^feature,value,solver,instances,/,
  "by-instance.csv": /^instance,/,
  "ranking.csv": /^problem,solver,rank,/,
  "comparison.csv": /^problem,group,solver,baseline,/,
  "scaling.csv": /^problem,solver,sizes,/,
  "samples.csv": /^instance,solver,round,/,
  "report.html": PAGE_PATTERN,
};

/** How the files begin that only `tune` writes. */
export const TUNE_FILE_PATTERNS: Record<string, RegExp> = {
  "trials.csv": /^.*tasks,solved,estimate,status,solver/,
  "best.json": /^\{\n {2}"params": \{.*\n {2}"command": /s,
};

const ALL_FILE_PATTERNS: Record<string, RegExp> = {
  ...RUN_FILE_PATTERNS,
  ...TUNE_FILE_PATTERNS,
  [PATCH_FILE]: /^# The uncommitted changes of a solvepool run/,
  "comparison.json": /^\{\n {2}"format": \d+,\n {2}"conclusion": /,
  "history.csv": /^run,started_at,command,commit,/,
  "history.html": PAGE_PATTERN,
  "best.csv": /^instance,best,run,solver\r?\n/,
};

const HEAD_BYTES = 1 << 20;

/** Whether solvepool wrote this file, judging by its name and how it begins. */
export function isSolvepoolFile(path: string): boolean {
  const pattern = path.endsWith(".svg") ? FIGURE_PATTERN : ALL_FILE_PATTERNS[basename(path)];
  if (!isFile(path) || !pattern?.test(toText(readHead(path, HEAD_BYTES)))) return false;
  // A best.csv to which the user has added values is the user's. history.html has the checksum of what was written.
  const page =
    basename(path) === "best.csv" && attempt(() => readFileSync(join(dirname(path), "history.html"), "utf8"));
  const [, written] = /"bestChecksum":(\d+)/.exec(page || "") ?? [];
  return written === undefined || Number(written) === computeChecksum(readFileSync(path));
}

/** Creates the folder if need be, and throws unless it is writable. */
export function requireWritable(folder: string): void {
  tryTo(`write to ${folder}`, () => {
    makeFolder(folder);
    accessSync(folder, constants.W_OK);
  });
}

/** For names that solvepool chose: throws if a file of the user's has one of them. Creates the folder if need be. */
export function requireReplaceable(folder: string, names: string[]): void {
  const foreign = names.map((name) => join(folder, name)).find((path) => existsSync(path) && !isSolvepoolFile(path));
  if (foreign)
    throw new SolvepoolError(
      `${foreign} was not written by solvepool, and would be overwritten; move it away, or choose another folder`,
    );
  requireWritable(folder);
}

/** For an output path that the user named: throws if it is a folder, or one of the run's inputs. */
export function requireNotAnInput(path: string, inputs: () => string[]): void {
  const target = tryStat(path);
  if (target?.isDirectory()) throw new SolvepoolError(`cannot write ${path}: it is a folder`);
  if (target && inputs().some((input) => isSameFile(target, tryStat(input))))
    throw new SolvepoolError(`${path} is an input of the run, and would be overwritten; choose another name`);
}

/** Removes a file that an earlier run left and this run does not write. A file of the user's stays. */
export function removeIfSolvepoolFile(path: string): void {
  if (isSolvepoolFile(path)) tryTo(`remove ${path}`, () => rmSync(path));
}

const MAX_LINKS = 40;

/** Follows symbolic links. Unlike `realpath`, it works when the last link's target does not exist yet. */
function resolveLinks(path: string, links = 0): string {
  const next = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(path);
  if (links > MAX_LINKS) throw new Error("its links form a loop");
  return next ? resolveLinks(resolve(realpathSync(dirname(path)), next), links + 1) : path;
}

/**
 * A file that is written under a hidden name, until `publish` renames it over the target in one step. A `draftSuffix`
 * keeps apart the drafts of processes that write the same target.
 */
export class Draft {
  readonly descriptor: number;
  private readonly target: string;
  private readonly draftPath: string;

  constructor(
    private readonly path: string,
    draftSuffix = "",
  ) {
    const existing = tryStat(path);
    // A pipe or a device cannot be replaced, so it is written to directly.
    const isStream = existing !== undefined && !existing.isFile();
    this.target = isStream ? path : this.tryWriting(() => resolveLinks(path));
    this.draftPath = isStream ? path : join(dirname(this.target), `.${basename(this.target)}${draftSuffix}.draft`);
    this.descriptor = this.tryWriting(() => openSync(this.draftPath, "w", existing?.mode));
    // The umask may have cleared bits of the mode. This may fail, since not every file system has modes.
    if (existing && !isStream) attempt(() => fchmodSync(this.descriptor, existing.mode));
  }

  add(part: string | Uint8Array): void {
    this.tryWriting(() => writeFileSync(this.descriptor, part));
  }

  publish(): void {
    if (this.draftPath !== this.target) this.tryWriting(() => renameSync(this.draftPath, this.target));
  }

  /** Closes the file, and deletes it unless it was published. */
  close(): void {
    closeSync(this.descriptor);
    if (this.draftPath !== this.target) rmSync(this.draftPath, { force: true });
  }

  private tryWriting<T>(operation: () => T): T {
    return tryTo(`write ${this.path}`, operation);
  }
}

/** Writes a file so that it appears whole or not at all, even if the process dies or the disk fills. */
export function writeAtomically(path: string, contents: FileContents, draftSuffix?: string): void {
  const draft = new Draft(path, draftSuffix);
  try {
    for (const part of typeof contents === "string" || contents instanceof Uint8Array ? [contents] : contents)
      draft.add(part);
    draft.publish();
  } finally {
    draft.close();
  }
}

/** The names of all files and folders that a run or `stress` may put in its folder. */
export const RUN_FOLDER_NAMES = new Set([
  ...Object.keys({ ...RUN_FILE_PATTERNS, ...TUNE_FILE_PATTERNS }),
  ...["answers", "logs", "profiles", FAILURE_FILE, FAILURE_ANSWER_FILE],
]);
