// Decides which of the listed files are instances. Each file gets a role from its name. Files whose names leave it open
// are decided by kind, such as `*.txt`, so that all files of one kind are taken or passed over together.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { archiveSuffix, withoutArchiveSuffix } from "../../core/archives.ts";
import { SolvepoolError, withErrorPlace } from "../../core/errors.ts";
import { getOrAdd, sum } from "../../core/lists.ts";
import { naturalOrder } from "../../core/natural-order.ts";
import { asChoice, type Request } from "../../core/options.ts";
import { commonFolder } from "../../core/paths.ts";
import { compact } from "../../core/words.ts";
import { joinToCwd, readHead } from "../../engine/sources/file.ts";
import { readSource } from "../../engine/sources/read.ts";
import { startsLikeBuiltin } from "../../problems/index.ts";
import type { SkippedFiles } from "../../record/entries.ts";
import { globMatcher, type Matcher } from "./glob.ts";
import { type Files, Listing } from "./listing.ts";
import {
  allHaveInputExtension,
  fileKind,
  hasFormatExtension,
  hasInputExtension,
  hasPlainExtension,
  isAnswerFolderName,
  isAnswerName,
  isDocument,
  isSource,
} from "./names.ts";
import { References, splitPath } from "./references.ts";

export interface Discovery {
  /** Paths from the working directory, with forward slashes. */
  instances: string[];
  /** The deepest folder that holds all instances. */
  root: string;
  /** Each instance's reference answer, by the instance's path. */
  references: Map<string, string>;
  /** The reference answers of each instance that has more than one. */
  rivals: string[][];
  passedOver: SkippedFiles;
  /** The kinds of the files that were passed over only for their names, each as a glob. */
  kindsPassedOver: Set<string>;
}

const EXAMPLES = 3;

export function notePassedOver(passedOver: SkippedFiles, path: string): void {
  if (passedOver.count++ < EXAMPLES) passedOver.examples.push(path);
}

/**
 * What a file is to the run. A `candidate` is an instance if its kind is taken. An `asked answer` looks like an answer,
 * but the user named it. An `other` file is a document or a source, and a `left out` one is filtered away.
 */
type Role = "instance" | "candidate" | "answer" | "asked answer" | "other" | "left out";

class InstanceSearch {
  readonly found: Discovery = {
    instances: [],
    root: "",
    references: new Map(),
    rivals: [],
    passedOver: { count: 0, examples: [] },
    kindsPassedOver: new Set(),
  };
  /** The prefixes of the folders that hold instances. */
  readonly folders: string[] = [];
  readonly listing: Listing;
  private readonly include: Matcher | undefined;
  private readonly exclude: Matcher | undefined;
  private readonly references: References;
  private readonly runsCommands: boolean;
  /** The run's lists of paths, tables and parameter file, which are no instances. */
  private readonly otherInputs: string[];

  constructor(
    paths: string[],
    private readonly request: Request,
    private readonly builtin: boolean,
    private readonly isHidden?: (path: string) => boolean,
  ) {
    const { cwd, include, exclude, best, features, space, solvers = [] } = request;
    this.runsCommands = solvers.length > 0 && solvers.every((choice) => "cmd" in asChoice(choice));
    const lists = paths.flatMap((path) => (path.startsWith("@") ? path.slice(1) : []));
    this.otherInputs = compact(best, features, space, ...lists).map((path) => resolve(cwd, path));
    this.include = globMatcher(include);
    this.exclude = globMatcher(exclude);
    this.references = new References(request);
    this.listing = new Listing(paths, cwd, this.references, this.exclude);
  }

  search(): void {
    const { found, listing, references } = this;
    const all = listing.parts.flat();
    // All folders are paired first, since an answer may be listed before its instance.
    for (const { prefix } of all) references.answersIn(prefix);
    const answers: [files: Files, name: string, role: Role][] = [];
    for (const part of listing.parts) {
      const roles = part.map((files) => this.assignRoles(files));
      const kinds = this.chooseKinds(part, roles);
      for (const [index, files] of part.entries()) {
        const areAllInstances = roles[index].every((role) => role === "instance");
        const taken = areAllInstances ? files.names : [];
        for (const [position, name] of areAllInstances ? [] : files.names.entries()) {
          const role = roles[index][position];
          const kind = role === "candidate" || role === "other" ? fileKind(withoutArchiveSuffix(name)) : undefined;
          if (role === "instance" || (role === "candidate" && kinds.has(`${kind}`))) taken.push(name);
          else if (role.endsWith("answer")) answers.push([files, name, role]);
          else if (
            !(/\.(yaml|interaction)$/.test(name) && this.isHidden?.(resolve(this.request.cwd, files.prefix + name)))
          ) {
            notePassedOver(found.passedOver, files.prefix + name);
            if (kind) found.kindsPassedOver.add(kind);
          }
        }
        this.take(files.prefix, taken);
      }
    }
    // Files that look like answers run as instances only if they were named, and nothing else was found.
    const runsAnswers = found.instances.length === 0;
    const used = new Set(answers.length > 0 ? found.references.values() : []);
    for (const [{ prefix }, name, role] of answers) {
      if (runsAnswers && role === "asked answer") this.take(prefix, [name]);
      else if (!used.has(prefix + name)) notePassedOver(found.passedOver, prefix + name);
    }
  }

  private assignRoles(files: Files): Role[] {
    const isFiltered = this.include || this.exclude || this.isHidden;
    if (!isFiltered && allHaveInputExtension(files.names)) return new Array(files.names.length).fill("instance");
    return files.names.map((name) => this.assignRole(files, name));
  }

  private assignRole({ prefix, root, chosenBy }: Files, file: string): Role {
    const { include, exclude, isHidden, references, request } = this;
    const name = withoutArchiveSuffix(file);
    const matches = (matcher: Matcher | undefined): boolean =>
      matcher?.(file, (prefix + file).slice(root.length), prefix + file) === true;
    const isAsked = (chosenBy === "name" || matches(include)) && !matches(exclude);
    const hasInputName = hasInputExtension(name);
    const isAnswered = !hasInputName && references.answersIn(prefix).has(file);
    if (!hasInputName && (isAnswered ? /^output/i.test(name) : this.isAnswer(prefix, file, root)))
      return isAsked ? "asked answer" : "answer";
    // A shell makes `--solver sols/*.py` one solver and many paths. A `--cmd` may well take sources as its instances.
    if (isAsked && !hasInputName && !isAnswered && isSource(name) && !matches(include) && !this.runsCommands)
      throw new SolvepoolError(
        `${prefix + file} is a source file, and would run as an instance; each solver needs its own --solver, even after a wildcard. If it is an instance, add --include '${fileKind(name)}'`,
      );
    if (isAsked) return "instance";
    if (include || matches(exclude) || isHidden?.(resolve(request.cwd, prefix + file))) return "left out";
    if (hasInputName) return "instance";
    if (this.otherInputs.length > 0 && this.otherInputs.includes(resolve(request.cwd, prefix + file)))
      return "left out";
    if (chosenBy) return "instance";
    return isDocument(name) ? "other" : isAnswered && hasPlainExtension(name) ? "instance" : "candidate";
  }

  private isAnswer(prefix: string, file: string, root: string): boolean {
    const { claimed } = this.references;
    if (isAnswerName(withoutArchiveSuffix(file)) || claimed.has(prefix + file) || claimed.has(prefix)) return true;
    return prefix.slice(root.length).split("/").some(isAnswerFolderName);
  }

  /**
   * Picks the kinds to take: those of the certain instances and of known formats. Without a certain instance, it also
   * takes the kind of most candidates.
   */
  private chooseKinds(part: Files[], roles: Role[][]): Set<string> {
    const kinds = new Set<string>();
    const counts = new Map<string, number>();
    if (!roles.some((folderRoles) => folderRoles.includes("candidate"))) return kinds;
    const formats = new Set<string>();
    for (const [index, { prefix, names }] of part.entries()) {
      for (const [position, file] of names.entries()) {
        const name = withoutArchiveSuffix(file);
        const role = roles[index][position];
        const kind = fileKind(name);
        if (role === "instance") kinds.add(kind);
        if (role !== "candidate" || kinds.has(kind)) continue;
        counts.set(kind, (counts.get(kind) ?? 0) + 1);
        if (!this.builtin && hasFormatExtension(name)) formats.add(kind);
        if (this.builtin && hasPlainExtension(name) && startsLikeBuiltin(readInstanceHead(prefix + file, this.request)))
          kinds.add(kind);
      }
    }
    const half = sum(counts.values()) / 2;
    const commonest = kinds.size > 0 ? [] : [...counts].flatMap(([kind, count]) => (count > half ? kind : []));
    return new Set([...kinds, ...formats, ...commonest]);
  }

  private take(prefix: string, names: string[]): void {
    const { found, folders } = this;
    if (names.length === 0) return;
    if (folders.at(-1) !== prefix) folders.push(prefix);
    // Splitting one string gives flat strings, where `prefix + name` would be copied at its first use. No name holds a
    // zero.
    const paths = (prefix + names.join(`\0${prefix}`)).split("\0");
    paths.forEach((path) => void found.instances.push(path));
    const pairs = this.references.answersIn(prefix);
    for (const [position, name] of pairs.size > 0 ? names.entries() : []) {
      const answers = pairs.get(name);
      if (answers) found.references.set(paths[position], answers[0]);
      if (answers && answers.length > 1) found.rivals.push(answers);
    }
  }
}

export const HEAD_BYTES = 4096;

/** Reads the start of an instance, and unpacks it if need be. */
export function readInstanceHead(path: string, { cwd, decompress = true, inputBytes }: Request): Uint8Array {
  if (!decompress || !archiveSuffix(path)) return readHead(joinToCwd(cwd, path), HEAD_BYTES);
  const { bytes } = withErrorPlace(`cannot unpack ${path}`, () =>
    readSource(path, undefined, { cwd, decompress, inputBytes }),
  );
  return bytes?.subarray(0, HEAD_BYTES) ?? new Uint8Array(0);
}

/** Keeps the first path to each file, where several lead to it through linked folders or overlapping arguments. */
function withoutRepeats(cwd: string, paths: string[]): string[] {
  const realFolders = new Map<string, string>();
  const firstByIdentity = new Map<string, string>();
  for (const path of paths) {
    const [prefix, name] = splitPath(path);
    const folder = getOrAdd(realFolders, prefix, () => realpathSync.native(resolve(cwd, prefix)));
    getOrAdd(firstByIdentity, `${folder}/${name}`, () => path);
  }
  return [...firstByIdentity.values()];
}

/**
 * Finds the instances below the paths. `builtin` says that the problem may be a built-in one, which is known by a
 * file's first bytes. `isHidden` is the problem's rule for what is no instance, and takes an absolute path.
 */
export function discover(
  paths: string[],
  request: Request,
  builtin: boolean,
  isHidden?: (path: string) => boolean,
): Discovery {
  const search = new InstanceSearch(paths, request, builtin, isHidden);
  search.search();
  const { found, listing, folders } = search;
  if (!listing.isOrderly) found.instances = withoutRepeats(request.cwd, found.instances).sort(naturalOrder);
  // The folders' prefixes are enough to find the root, unless repeated files were dropped above.
  found.root = commonFolder(request.cwd, listing.isOrderly ? folders : found.instances);
  return found;
}
