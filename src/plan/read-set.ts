// A read set is the files that a solver, a checker or a build opened, started or asked about, each with its state.
// Results and builds are reused while every state is the same.

import { readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, relative } from "node:path";
import { originalOf } from "../core/copy-paths.ts";
import { digest } from "../core/digest.ts";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { GIB } from "../core/units.ts";
import { isListing, listingFilter, type Reads, STAMPS, stampOfPath } from "../engine/observing/reads.ts";
import type { Command, Fingerprinted } from "../engine/protocol.ts";
import { type FileVersion, MISSING, WHOLE_TREE } from "../record/file-table.ts";
import { sha256OfFile } from "./fingerprint.ts";
import { findProgram } from "./programs.ts";

export interface ReadSet {
  files: Map<string, string>;
  programs: string[];
  /** The folders whose names were read, where a new file may lead a build to others. */
  listed: string[];
  /** Whether it was observed. Else it has only the files that the command names. */
  isWhole: boolean;
}

/** What planning finds out about a part, beside what goes into the plan. */
export interface Remarks {
  reads?: ReadSet;
  warnings?: string[];
}

export interface Program extends Fingerprinted, Remarks {
  command: Command;
}

export const FOLDER = "folder";

/** In this folder of no file system, a name stands for the program that the PATH leads to. */
const ON_PATH = "/$PATH";

export const onPath = (name: string): string => `${ON_PATH}/${name}`;

/** The file that a path of a read set stands for now. */
export const fileAt = (path: string): string => (dirname(path) === ON_PATH && findProgram(basename(path), "/")) || path;

/** For a message. */
export function nameOfRead(given: string): string {
  if (given === WHOLE_TREE[0]) return "a file of the project";
  const path = originalOf(isListing(given) ? dirname(given) : given);
  const name = relative(".", path).startsWith("../../") ? path : relative(".", path) || ".";
  if (isListing(given) || isFolder(path)) return `the names in ${name}/`;
  return dirname(path) === ON_PATH ? basename(path) : name;
}

/** What the next try needs, to tell whether tasks make such changes themselves. */
export interface Lesson {
  /** A task had the file open for reading and writing, so only seeing each write would tell. */
  seesWrites?: boolean;
  /** Where nothing is observed: the kinds of the files, as a `TreeWatch` names them. */
  kinds?: string[];
}

/** A file was seen in two versions, so what rests on it has to start again. */
export class FileChanged extends SolvepoolError {
  constructor(
    readonly path: string,
    readonly lesson: Lesson = {},
  ) {
    super(`${nameOfRead(path)} changed while in use`);
  }
}

/** A larger file is known by its stamp. */
const LARGEST_HASHED = 2 * GIB;
/** A file can change again within one tick of the clock, and then keeps its stamp. */
export const TICK_MS = 20;

const states = new Map<string, string>();

function stateOfFile(path: string, stamp: string): string {
  const stats = statSync(path);
  const { size, mode, ctimeMs } = stats;
  const sum = size > LARGEST_HASHED || !stats.isFile() ? undefined : attempt(() => sha256OfFile(path, size));
  const state = (sum ?? `stamp ${stamp}`) + (mode & 0o100 ? "x" : "");
  if (Math.abs(Date.now() - ctimeMs) > TICK_MS && stampOfPath(path) === stamp) states.set(`${stamp} ${path}`, state);
  return state;
}

function stateOfListing(path: string): string {
  const names = (attempt(() => readdirSync(dirname(path))) ?? []).sort();
  return `names ${digest(...names.filter(listingFilter(path)).filter((name) => name !== "__pycache__"))}`;
}

/** `stamp` is the file's own, as it is now. */
export function stateOf(given: string, stamp?: string): string {
  if (isListing(given)) return stateOfListing(given);
  // A name that is no UTF-8 cannot be looked up again, so no later run takes the file for the same.
  if (given.includes("\ufffd")) return `unknown to ${process.pid} at ${performance.timeOrigin}`;
  const path = fileAt(given);
  const now = (path === given && stamp) || stampOfPath(path);
  if (now === STAMPS.missing) return MISSING;
  if (now === STAMPS.folder) return attempt(() => `link ${readlinkSync(path)}`) ?? FOLDER;
  return states.get(`${now} ${path}`) ?? attempt(() => stateOfFile(path, now)) ?? MISSING;
}

/** As a cache keeps a file of a read set. The stamp spares reading it again. */
export type StampedFile = [path: string, state: string, stamp: string];

export function stamped([path, state]: FileVersion): StampedFile {
  // The stamp first, so that it cannot be that of a later version.
  const stamp = stampOfPath(path);
  return [path, state, stateOf(path, stamp) === state ? stamp : ""];
}

export const isUnchanged = ([path, state, stamp]: StampedFile): boolean =>
  (stamp.includes(":") && stampOfPath(path) === stamp) || stateOf(path) === state;

/** Of files that are known to be read. */
export function readSetOf(paths: string[]): ReadSet {
  return { files: new Map(paths.map((path) => [path, stateOf(path)])), programs: [], listed: [], isWhole: false };
}

/** The states that the files had when they were read. It throws where one has another by now. */
export function settled(reads: Reads, counts: (path: string, stamp: string) => boolean): ReadSet {
  const [files, programs] = [new Map<string, string>(), new Set(reads.programs)];
  const searched = new Set(process.env.PATH?.split(delimiter).map((folder) => folder.replace(/\/+$/, "")));
  for (const [path, stamp] of reads.files) {
    if (!counts(path, stamp)) continue;
    const now = stampOfPath(path);
    const state = stateOf(path, now);
    const isSame =
      [now, STAMPS.none, STAMPS.copy].includes(stamp) ||
      states.get(`${stamp} ${path}`) === state ||
      path.includes("\ufffd");
    if (!isSame) throw new FileChanged(path);
    // The PATH differs between logins, so what counts is the program that it leads to.
    const isSearched = searched.has(dirname(path)) && (state === MISSING || programs.has(path));
    const name = isSearched ? onPath(basename(path)) : undefined;
    if (name && !files.has(name)) files.set(name, stateOf(name));
    const real = name && state !== MISSING && fileAt(name) === path ? realpathSync.native(path) : path;
    if (programs.delete(path)) programs.add(real);
    files.set(real, state);
  }
  return {
    files,
    programs: [...programs].filter((path) => files.has(path)),
    listed: reads.listed ?? [],
    isWhole: true,
  };
}
