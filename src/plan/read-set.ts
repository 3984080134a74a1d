// A read set is the files that a solver, a checker or a build opened, started or asked about, each with its state.
// Results and builds are reused while every state is the same.

import { readdirSync, readlinkSync, readSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { digest, digestFile, sha256 } from "../core/digest.ts";
import { attempt, SolvepoolError, tryTo } from "../core/errors.ts";
import { isFolder, readTextOrEmpty, withFile } from "../core/files.ts";
import { originalPath } from "../core/paths.ts";
import { GIB, MIB } from "../core/units.ts";
import { isListing, listingFilter, type Reads, readPathStamp, STAMPS } from "../engine/observing/reads.ts";
import type { Command, Fingerprinted } from "../engine/protocol.ts";
import { type FileVersion, MISSING_STATE, sha256FromState, WHOLE_TREE } from "../record/file-table.ts";
import { cacheFolder, useInCache } from "./cache.ts";
import { findProgram } from "./programs.ts";

export interface ReadSet {
  /** The state of each file, by its path. */
  files: Map<string, string>;
  programs: string[];
  /** The folders that were listed. A new file in one may change what a build finds. */
  listed: string[];
  /** Whether the reads were observed. Otherwise the set has only the files that the command names. */
  isWhole: boolean;
}

/** What planning finds out about a part, besides what goes into the plan. */
export interface PlanningNotes {
  reads?: ReadSet;
  warnings?: string[];
}

export interface Program extends Fingerprinted, PlanningNotes {
  command: Command;
}

/** The state of a folder. */
export const FOLDER_STATE = "folder";

/** A made-up folder. In a read set, `/$PATH/gcc` stands for whichever `gcc` the PATH leads to. */
const ON_PATH = "/$PATH";

export const onPath = (name: string): string => `${ON_PATH}/${name}`;

/** The file that a path of a read set stands for now. */
export const resolveReadPath = (path: string): string =>
  (dirname(path) === ON_PATH && findProgram(basename(path), "/")) || path;

/** Words a path of a read set for a message. */
export function describeReadPath(given: string): string {
  if (given === WHOLE_TREE[0]) return "a file of the project";
  const path = originalPath(isListing(given) ? dirname(given) : given);
  const name = relative(".", path).startsWith("../../") ? path : relative(".", path) || ".";
  if (isListing(given) || isFolder(path)) return `the names in ${name}/`;
  return dirname(path) === ON_PATH ? basename(path) : name;
}

/** What the restarted invocation needs, to tell whether its tasks make such changes themselves. */
export interface RestartHint {
  /** A task had the file open for reading and writing, so the observer must see each write. */
  seesWrites?: boolean;
  /** Where nothing is observed: the kinds of the changed files, as `TreeWatch` names them. */
  kinds?: string[];
}

/** A file was seen in two versions, so the build or the invocation that read it has to start again. */
export class FileChanged extends SolvepoolError {
  constructor(
    readonly path: string,
    readonly restartHint: RestartHint = {},
  ) {
    super(`${describeReadPath(path)} changed while in use`);
  }
}

/** The fingerprint of the file that a solver, a checker or a problem starts from. */
export const fileFingerprint = (path: string): string => digest(tryTo(`read ${path}`, () => digestFile(path)));

function hashFile(path: string, size: number): string {
  const [hash, memory] = [sha256(), Buffer.allocUnsafe(Math.min(size + 1, MIB))];
  withFile(path, "r", (file) => {
    for (let count = readSync(file, memory); count > 0; count = readSync(file, memory))
      hash.update(memory.subarray(0, count));
  });
  return hash.digest("hex");
}

/** The digest that `sha256sum` prints. For a large file, such as a compiler, it is cached under the file's stamp. */
function sha256OfFile(path: string, size: number): string {
  if (size < MIB) return hashFile(path, size);
  const stamp = readPathStamp(path);
  const entry = useInCache(join(cacheFolder(), `${digest(path, stamp)}.sha256`));
  const known = sha256FromState(readTextOrEmpty(entry));
  const sum = known ?? hashFile(path, size);
  if (!known && readPathStamp(path) === stamp) attempt(() => writeFileSync(entry, sum));
  return sum;
}

/** A larger file is not hashed, and its stamp serves as its state. */
const LARGEST_HASHED = 2 * GIB;
/** One tick of the file system's clock. A file that changes again within a tick keeps its stamp. */
export const TICK_MS = 20;

/** The states of hashed files, by stamp and path. */
const states = new Map<string, string>();

function stateOfFile(path: string, stamp: string): string {
  const stats = statSync(path);
  const { size, mode, ctimeMs } = stats;
  const sum = size > LARGEST_HASHED || !stats.isFile() ? undefined : attempt(() => sha256OfFile(path, size));
  const state = (sum ?? `stamp ${stamp}`) + (mode & 0o100 ? "x" : "");
  if (Math.abs(Date.now() - ctimeMs) > TICK_MS && readPathStamp(path) === stamp) states.set(`${stamp} ${path}`, state);
  return state;
}

function stateOfListing(path: string): string {
  const names = (attempt(() => readdirSync(dirname(path))) ?? []).sort();
  return `names ${digest(...names.filter(listingFilter(path)).filter((name) => name !== "__pycache__"))}`;
}

/** A path's present state: a file's digest, or a word for anything else. Its current `stamp` saves a system call. */
export function currentFileState(given: string, stamp?: string): string {
  if (isListing(given)) return stateOfListing(given);
  // A name that is not UTF-8 cannot be looked up again, so it gets a state that no later run will match.
  if (given.includes("\ufffd")) return `unknown to ${process.pid} at ${performance.timeOrigin}`;
  const path = resolveReadPath(given);
  const now = (path === given && stamp) || readPathStamp(path);
  if (now === STAMPS.missing) return MISSING_STATE;
  if (now === STAMPS.folder) return attempt(() => `link ${readlinkSync(path)}`) ?? FOLDER_STATE;
  return states.get(`${now} ${path}`) ?? attempt(() => stateOfFile(path, now)) ?? MISSING_STATE;
}

/** A file of a read set, as caches store it. While its stamp is the same, it need not be hashed again. */
export type StampedFile = [path: string, state: string, stamp: string];

export function withStamp([path, state]: FileVersion): StampedFile {
  // The stamp is taken first, so that it cannot belong to a later version than the state.
  const stamp = readPathStamp(path);
  return [path, state, currentFileState(path, stamp) === state ? stamp : ""];
}

export const isUnchanged = ([path, state, stamp]: StampedFile): boolean =>
  (stamp.includes(":") && readPathStamp(path) === stamp) || currentFileState(path) === state;

/** Makes a read set of files that are known to be read, in their present states. */
export function snapshotReadSet(paths: string[]): ReadSet {
  return {
    files: new Map(paths.map((path) => [path, currentFileState(path)])),
    programs: [],
    listed: [],
    isWhole: false,
  };
}

/** Turns the stamps of the files that `counts` accepts into states. Throws if one has changed since it was read. */
export function resolveReads(reads: Reads, counts: (path: string, stamp: string) => boolean): ReadSet {
  const files = new Map<string, string>();
  const programs = new Set(reads.programs);
  const searched = new Set(process.env.PATH?.split(delimiter).map((folder) => folder.replace(/\/+$/, "")));
  for (const [path, stamp] of reads.files) {
    if (!counts(path, stamp)) continue;
    const now = readPathStamp(path);
    const state = currentFileState(path, now);
    const isSame =
      [now, STAMPS.none, STAMPS.copy].includes(stamp) ||
      states.get(`${stamp} ${path}`) === state ||
      path.includes("\ufffd");
    if (!isSame) throw new FileChanged(path);
    // The PATH differs between logins, so what counts is the program that it leads to.
    const isSearched = searched.has(dirname(path)) && (state === MISSING_STATE || programs.has(path));
    const name = isSearched ? onPath(basename(path)) : undefined;
    if (name && !files.has(name)) files.set(name, currentFileState(name));
    const real = name && state !== MISSING_STATE && resolveReadPath(name) === path ? realpathSync.native(path) : path;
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
