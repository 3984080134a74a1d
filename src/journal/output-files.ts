// The one rule for writing. A file is replaced only if solvepool knows it as its own, or if the user has named it and it
// is no input. A command asks before its work, and writes through `writeWhole` after it.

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
import { checksumOf } from "../core/digest.ts";
import { attempt, SolvepoolError, tryTo } from "../core/errors.ts";
import { isFile, isSameFile, makeFolder, statOf } from "../core/files.ts";
import { readHead } from "../engine/sources/file.ts";
import { FAILURE_ANSWER_FILE, FAILURE_FILE, JOURNAL_FILE, RUN_FILE } from "./format.ts";

export type Contents = string | Uint8Array | Iterable<string | Uint8Array>;

const PAGE = /^<!doctype html>\n<html lang="en">\n.*\n.*\n.*\n<link rel="icon" href="data:,">\n<title>.*solvepool/;
const STATISTICS = /^problem,solver,(n,|group,)?instances,ac,/;
const FIGURE =
  /^<svg xmlns="[^"]*" width="360" height="[\d.]+" viewBox="[^"]*" fill="[^"]*" font-family="Helvetica, Arial/;

/** How each file that a run writes begins, in every release. */
const RUN_FILES: Record<string, RegExp> = {
  // A damaged one may have lost its first line.
  [JOURNAL_FILE]: /^\{"type":"start","format":|,"seal":"\d+\.\d+\.|^$/,
  [RUN_FILE]: /^\{\r?\n {2}"format": \d+,\r?\n {2}"command": /,
  "results.csv": /^instance,group,problem,n,bytes,/,
  "summary.csv": STATISTICS,
  "by-size.csv": STATISTICS,
  "by-group.csv": STATISTICS,
  "by-instance.csv": /^instance,/,
  "ranking.csv": /^problem,solver,rank,/,
  "comparison.csv": /^problem,group,solver,baseline,/,
  "scaling.csv": /^problem,solver,sizes,/,
  "samples.csv": /^instance,solver,round,/,
  "report.html": PAGE,
};

export const SEARCH_FILES: Record<string, RegExp> = {
  "trials.csv": /^.*tasks,solved,estimate,status,solver/,
  "best.json": /^\{\n {2}"params": \{.*\n {2}"command": /s,
};

const OWN_FILES: Record<string, RegExp> = {
  ...RUN_FILES,
  ...SEARCH_FILES,
  "comparison.json": /^\{\n {2}"format": \d+,\n {2}"conclusion": /,
  "history.csv": /^run,started_at,command,commit,/,
  "history.html": PAGE,
  "best.csv": /^instance,best,run,solver\r?\n/,
};

const HEAD_BYTES = 1 << 20;

export function isOwnFile(path: string): boolean {
  const opening = path.endsWith(".svg") ? FIGURE : OWN_FILES[basename(path)];
  if (!isFile(path) || !opening?.test(toText(readHead(path, HEAD_BYTES)))) return false;
  // People add published values to a best.csv, which is then theirs. The page beside it knows what was written.
  const page =
    basename(path) === "best.csv" && attempt(() => readFileSync(join(dirname(path), "history.html"), "utf8"));
  const [, written] = /"bestChecksum":(\d+)/.exec(page || "") ?? [];
  return written === undefined || Number(written) === checksumOf(readFileSync(path));
}

/** Creates the folder. */
export function requireWritable(folder: string): void {
  tryTo(`write to ${folder}`, () => {
    makeFolder(folder);
    accessSync(folder, constants.W_OK);
  });
}

/** For files whose names are solvepool's choice. Creates the folder. */
export function requireReplaceable(folder: string, names: string[]): void {
  const foreign = names.map((name) => join(folder, name)).find((path) => existsSync(path) && !isOwnFile(path));
  if (foreign)
    throw new SolvepoolError(
      `${foreign} is not solvepool's own, and would be overwritten; move it away, or choose another folder`,
    );
  requireWritable(folder);
}

/** For a file that the user has named. */
export function requireNoInput(path: string, inputs: () => string[]): void {
  const target = statOf(path);
  if (target?.isDirectory()) throw new SolvepoolError(`cannot write ${path}: it is a folder`);
  if (target && inputs().some((input) => isSameFile(target, statOf(input))))
    throw new SolvepoolError(`${path} is an input of the run, and would be overwritten; choose another name`);
}

/** For a file that this run has nothing for, and an earlier one may have left. */
export function removeIfOwn(path: string): void {
  if (isOwnFile(path)) tryTo(`remove ${path}`, () => rmSync(path));
}

const MOST_LINKS = 40;

/** Where the path leads, also if nothing is there yet. */
function behindLinks(path: string, links = 0): string {
  const next = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(path);
  if (links > MOST_LINKS) throw new Error("its links form a loop");
  return next ? behindLinks(resolve(realpathSync(dirname(path)), next), links + 1) : path;
}

/** A file under a hidden name, which then takes the place of another in one step. `writer` tells several apart. */
export class Draft {
  readonly file: number;
  private readonly target: string;
  private readonly name: string;

  constructor(
    private readonly path: string,
    writer = "",
  ) {
    const earlier = statOf(path);
    // A pipe or a device cannot be replaced, and is written to.
    const isStream = earlier !== undefined && !earlier.isFile();
    this.target = isStream ? path : this.step(() => behindLinks(path));
    this.name = isStream ? path : join(dirname(this.target), `.${basename(this.target)}${writer}.draft`);
    this.file = this.step(() => openSync(this.name, "w", earlier?.mode));
    // The umask may have taken some of it away. Not every file system has modes.
    if (earlier && !isStream) attempt(() => fchmodSync(this.file, earlier.mode));
  }

  add(part: string | Uint8Array): void {
    this.step(() => writeFileSync(this.file, part));
  }

  publish(): void {
    if (this.name !== this.target) this.step(() => renameSync(this.name, this.target));
  }

  /** One that was not published is gone then. */
  close(): void {
    closeSync(this.file);
    if (this.name !== this.target) rmSync(this.name, { force: true });
  }

  private step<T>(operation: () => T): T {
    return tryTo(`write ${this.path}`, operation);
  }
}

/** The file appears whole or not at all, whenever the process dies or the disk fills. */
export function writeWhole(path: string, contents: Contents, writer?: string): void {
  const draft = new Draft(path, writer);
  try {
    for (const part of typeof contents === "string" || contents instanceof Uint8Array ? [contents] : contents)
      draft.add(part);
    draft.publish();
  } finally {
    draft.close();
  }
}

/** All that a run or `stress` may put in its folder. */
export const RUN_FOLDER_NAMES = new Set([
  ...Object.keys({ ...RUN_FILES, ...SEARCH_FILES }),
  ...["answers", "logs", "profiles", FAILURE_FILE, FAILURE_ANSWER_FILE],
]);
