// From the paths that a user names to instances in natural order, each with its reference answer.

import { type Dirent, readdirSync, realpathSync, type Stats } from "node:fs";
import { basename, posix, relative, resolve, sep } from "node:path";
import { archiveSuffixOf, innerName } from "../../core/archives.ts";
import { commonFolder } from "../../core/common-folder.ts";
import { causeOf, codeOf, requireNoShortage, whyNotFound } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { naturalOrder, sortNaturally } from "../../core/natural-order.ts";
import type { Request } from "../../core/options.ts";
import { mendable } from "../../core/remedy.ts";
import { FAILURE_FILE, JOURNAL_FILE, RUN_FILE } from "../../journal/format.ts";
import type { PassedOver } from "../../record/entries.ts";
import { hasAnswerExtension, hasInstanceExtension, hasPlainExtension } from "./answer-names.ts";
import { type Matcher, matcherOf, startsLikeInstance } from "./file-rules.ts";
import { isGlob, matchesOf } from "./glob.ts";
import { type Pairing, References } from "./references.ts";

export interface Discovery {
  /** As reached from the working directory, with forward slashes. */
  instances: string[];
  /** The deepest folder that holds them all. */
  root: string;
  /** By instance path. */
  references: Map<string, string>;
  /** Some reference answers, each with another file that could have been taken for it. */
  rivals: [taken: string, other: string][];
  passedOver: PassedOver;
  /** For each extension, how many of those were passed over only for their names. */
  kindsPassedOver: Map<string, number>;
  /** An example of each. */
  archiveTaken?: string;
  archivePassedOver?: string;
  warnings: string[];
}

const EXAMPLES = 3;
const RIVALS_KEPT = 100;

export function notePassedOver(passedOver: PassedOver, path: string): void {
  if (passedOver.count++ < EXAMPLES) passedOver.examples.push(path);
}

function isRunFolder(names: string[]): boolean {
  return names.includes(JOURNAL_FILE) || (names.includes(RUN_FILE) && names.includes(FAILURE_FILE));
}

export function splitPath(path: string): [prefix: string, name: string] {
  const nameStart = path.lastIndexOf("/") + 1;
  return [path.slice(0, nameStart), path.slice(nameStart)];
}

const asPrefix = (folder: string): string => (folder === "." || folder === "./" ? "" : folder.replace(/\/?$/, "/"));

class Search {
  readonly found: Discovery = {
    instances: [],
    root: "",
    references: new Map(),
    rivals: [],
    passedOver: { count: 0, examples: [] },
    kindsPassedOver: new Map(),
    warnings: [],
  };
  /** The prefixes of the instances. */
  readonly folders: string[] = [];
  private readonly cwd: string;
  private readonly decompress: boolean;
  private readonly include: Matcher | undefined;
  private readonly exclude: Matcher | undefined;
  private readonly references: References;
  private readonly visited = new Set<string>();
  /** Walked last, so that a folder which can also be reached directly keeps its own name. */
  private readonly linkedFolders: [prefix: string, root: string][] = [];
  /** Answers that were named, or that `--include` matches. A wildcard catches them by accident. */
  private readonly askedFor: string[] = [];
  /** The answers that were met, where those may be more than the instances account for. */
  private readonly answers: string[] = [];
  private lastPrefix: string | undefined;

  constructor(
    { cwd, include, exclude, decompress = false }: Request,
    private readonly builtin: boolean,
    private readonly isHidden?: (path: string) => boolean,
  ) {
    this.cwd = cwd;
    this.decompress = decompress;
    this.include = matcherOf(include, decompress);
    this.exclude = matcherOf(exclude, decompress);
    this.references = new References(cwd, decompress);
  }

  /** Returns whether the instances came out in order, and each only once. */
  search(paths: string[]): boolean {
    let orderly = paths.length === 1;
    for (const given of paths) {
      const path = posix.normalize(given.replaceAll(sep, "/"));
      const stats = given === "" ? undefined : this.stat(path);
      if (stats?.isDirectory()) this.walk(asPrefix(path), asPrefix(path));
      else if (stats) this.takeNamed(path);
      else {
        this.expand(given);
        orderly = false;
      }
    }
    for (const [prefix, root] of this.linkedFolders) this.walk(prefix, root);
    this.settleAnswers();
    return orderly && this.linkedFolders.length === 0;
  }

  /** Answers run only where they are all that was asked for. One that nothing pairs with may be misjudged, and is named. */
  private settleAnswers(): void {
    const { instances, references, passedOver } = this.found;
    if (instances.length === 0) for (const path of this.askedFor) this.take(...splitPath(path));
    const accounted = new Set(this.answers.length > 0 ? [...references.values(), ...instances] : []);
    for (const path of this.answers) if (!accounted.has(path)) notePassedOver(passedOver, path);
  }

  private setAside(path: string, name: string, isAskedFor: boolean): void {
    if (isAskedFor) this.askedFor.push(path);
    if (!hasAnswerExtension(innerName(name))) this.answers.push(path);
  }

  private stat(path: string): Stats | undefined {
    return statOf(resolve(this.cwd, path));
  }

  private take(prefix: string, name: string, reference?: string, pairing?: Pairing, path = prefix + name): void {
    if (!name.endsWith(".in") && archiveSuffixOf(name)) this.found.archiveTaken ??= path;
    if (prefix !== this.lastPrefix) this.folders.push(prefix);
    this.lastPrefix = prefix;
    this.found.instances.push(path);
    if (reference === undefined) return;
    this.found.references.set(path, reference);
    const rival =
      this.found.rivals.length < RIVALS_KEPT && !reference.endsWith(".ans") && pairing?.referenceOf(name, reference);
    if (rival) this.found.rivals.push([reference, rival]);
  }

  private takeNamed(path: string): void {
    const [prefix, name] = splitPath(path);
    const pairing = this.references.pairingIn(prefix);
    if (this.exclude?.(name, path, path)) notePassedOver(this.found.passedOver, path);
    else if (pairing.isAnswer(name)) this.setAside(path, name, true);
    else this.take(prefix, name, pairing.referenceOf(name), pairing);
  }

  private consider(prefix: string, name: string, root: string, pairing: Pairing, wanted = false): void {
    const path = prefix + name;
    const inner = this.include || this.exclude ? path.slice(root.length) : path;
    if (pairing.isAnswer(name)) {
      this.setAside(path, name, (this.include?.(name, inner, path) ?? false) && !this.exclude?.(name, inner, path));
      return;
    }
    const reference = pairing.referenceOf(name);
    const plain = this.decompress ? innerName(name) : name;
    const counts = this.include
      ? this.include(name, inner, path)
      : !this.isHidden?.(resolve(this.cwd, path)) &&
        (wanted ||
          hasInstanceExtension(plain) ||
          (hasPlainExtension(plain) &&
            (reference !== undefined || plain !== name || startsLikeInstance(this.cwd, path, this.builtin))));
    if (counts && !this.exclude?.(name, inner, path)) this.take(prefix, name, reference, pairing, path);
    else if (!(name.endsWith(".yaml") && this.isHidden?.(resolve(this.cwd, path)))) {
      notePassedOver(this.found.passedOver, path);
      const { kindsPassedOver: kinds } = this.found;
      if (!counts) kinds.set(posix.extname(plain), (kinds.get(posix.extname(plain)) ?? 0) + 1);
      if (!counts && archiveSuffixOf(name)) this.found.archivePassedOver ??= path;
    }
  }

  private list(prefix: string): Dirent[] {
    try {
      const folder = realpathSync.native(resolve(this.cwd, prefix));
      if (this.visited.has(folder)) return [];
      this.visited.add(folder);
      return readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      this.noteUnreadable(prefix, error);
      return [];
    }
  }

  private noteUnreadable(folder: string, error: unknown): void {
    const action = `read the folder ${folder || "."}`;
    requireNoShortage(action, error);
    this.found.warnings.push(`cannot ${action}: ${causeOf(error)}`);
  }

  /** The names in a folder that are not hidden, in order, and the folders among them. */
  private read(prefix: string): { names: string[]; folders: Map<string, Dirent> } {
    const names: string[] = [];
    const folders = new Map<string, Dirent>();
    for (const entry of this.list(prefix)) {
      if (entry.name[0] === ".") continue;
      names.push(entry.name);
      if (entry.isFile()) continue;
      if (entry.isDirectory() || this.stat(prefix + entry.name)?.isDirectory()) folders.set(entry.name, entry);
    }
    return { names: sortNaturally(names), folders };
  }

  private walk(prefix: string, root: string): void {
    const { names, folders } = this.read(prefix);
    if (names.length === 0 || (prefix !== root && isRunFolder(names))) return;
    const files = folders.size > 0 ? names.filter((name) => !folders.has(name)) : names;
    const pairing = this.references.pairingIn(prefix, { files, folders: [...folders.keys()] });
    for (const name of names) {
      const entry = folders.size > 0 ? folders.get(name) : undefined;
      if (!entry) this.consider(prefix, name, root, pairing);
      else if (name !== "node_modules" && !this.exclude?.(name, (prefix + name).slice(root.length), prefix + name)) {
        if (entry.isDirectory()) this.walk(`${prefix}${name}/`, root);
        else this.linkedFolders.push([`${prefix}${name}/`, root]);
      }
    }
  }

  private expand(pattern: string): void {
    if (!isGlob(pattern)) throw mendable(`${pattern}: ${whyNotFound(pattern)}`, { drop: [pattern], find: "instances" });
    // The leading folders that exist are taken literally, whatever characters they hold.
    const steps = pattern.split("/");
    let root = "";
    while (steps.length > 1 && this.stat(`${root}${steps[0]}/`)?.isDirectory()) root += `${steps.shift()}/`;
    const matches = matchesOf(steps.join("/"), resolve(this.cwd, root), (folder, error) => {
      // A pattern may name a folder that is not there.
      if (!["ENOENT", "ENOTDIR"].includes(`${codeOf(error)}`) || folder.includes("\ufffd"))
        this.noteUnreadable(relative(this.cwd, folder), error);
    });
    if (matches.length === 0)
      throw mendable([`${pattern} matches no file`, ...this.found.warnings].join(": "), {
        drop: [pattern],
        find: "instances",
      });
    root = asPrefix(posix.normalize(root));
    const namesExtension = /\.\w+$/.test(pattern);
    const runFolders = new Map<string, boolean>();
    const inRunFolder = (folder: string): boolean =>
      folder !== "." &&
      getOrAdd(
        runFolders,
        folder,
        () => !!this.stat(`${root}${folder}/${JOURNAL_FILE}`) || inRunFolder(posix.dirname(folder)),
      );
    for (const match of matches) {
      const [prefix, name] = splitPath(root + match);
      if (inRunFolder(posix.dirname(match))) continue;
      if (this.stat(root + match)?.isDirectory()) this.walk(`${root}${match}/`, root);
      else this.consider(prefix, name, root, this.references.pairingIn(prefix), namesExtension);
    }
  }
}

function withoutRepeats(cwd: string, paths: string[]): string[] {
  const realFolders = new Map<string, string>();
  const firstByIdentity = new Map<string, string>();
  for (const path of paths) {
    const [prefix] = splitPath(path);
    const folder = getOrAdd(realFolders, prefix, () => realpathSync.native(resolve(cwd, prefix)));
    getOrAdd(firstByIdentity, `${folder}/${basename(path)}`, () => path);
  }
  return [...firstByIdentity.values()];
}

/** `isHidden` is the problem's own rule for what is no instance. It gets an absolute path. */
export function discover(
  paths: string[],
  request: Request,
  builtin: boolean,
  isHidden?: (path: string) => boolean,
): Discovery {
  const search = new Search(request, builtin, isHidden);
  const { found } = search;
  const orderly = search.search(paths);
  if (!orderly) found.instances = withoutRepeats(request.cwd, found.instances).sort(naturalOrder);
  // A folder's prefix stands for all its files, unless some of those were dropped again.
  found.root = commonFolder(request.cwd, orderly ? search.folders : found.instances);
  return found;
}
