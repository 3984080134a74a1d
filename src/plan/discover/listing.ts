// From the paths that a user names to the files below them.

import { type Dirent, readdirSync, realpathSync, type Stats } from "node:fs";
import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { didYouMeanPath } from "../../core/did-you-mean.ts";
import { describeCause, errorCode, SolvepoolError, whyNotFound, withErrorPlace } from "../../core/errors.ts";
import { readSavedFile, tryStat } from "../../core/files.ts";
import { sortNaturally } from "../../core/natural-order.ts";
import { FAILURE_FILE, JOURNAL_FILE, RUN_FILE } from "../../journal/format.ts";
import { RUN_FOLDER_NAMES } from "../../journal/output-files.ts";
import { expandGlob, isGlob, type Matcher } from "./glob.ts";
import { type References, splitPath } from "./references.ts";

/** Some files of one folder, in natural order. A prefix is a folder with its final slash, or empty. */
export interface Files {
  prefix: string;
  names: string[];
  /** The prefix of the folder that was named. */
  root: string;
  /** Set if the user named the files, or matched them by a glob that ends in an extension. */
  chosenBy?: "name" | "glob";
}

const asPrefix = (folder: string): string => (folder === "." || folder === "./" ? "" : folder.replace(/\/?$/, "/"));

const unreadable = (folder: string, error: unknown): SolvepoolError =>
  new SolvepoolError(`cannot read the folder ${folder || "."}: ${describeCause(error)}; --exclude leaves it out`);

export class Listing {
  /** The files of each path that the user gave. */
  readonly parts: Files[][] = [];
  /** Whether the files are in natural order, with none listed twice. */
  isOrderly = true;
  private readonly visited = new Set<string>();
  /** Links to folders are walked last, so that a folder which can also be reached directly keeps its real name. */
  private readonly linkedFolders: [prefix: string, root: string, part: Files[]][] = [];

  constructor(
    paths: string[],
    private readonly cwd: string,
    private readonly references: References,
    private readonly exclude: Matcher | undefined,
  ) {
    for (const path of paths) {
      if (path.startsWith("@") && !this.stat(path)) this.addList(path.slice(1));
      else this.add(path);
    }
    for (const linked of this.linkedFolders) this.walk(...linked);
    this.isOrderly &&= this.parts.length === 1 && this.linkedFolders.length === 0;
  }

  private stat(path: string): Stats | undefined {
    return tryStat(resolve(this.cwd, path));
  }

  private add(given: string): void {
    const path = posix.normalize(given.replaceAll(sep, "/"));
    const part: Files[] = [];
    const stats = given === "" ? undefined : this.stat(path);
    const [prefix, name] = splitPath(path);
    this.parts.push(part);
    if (stats?.isDirectory()) this.walk(asPrefix(path), asPrefix(path), part);
    else if (stats) part.push({ prefix, names: [name], root: prefix, chosenBy: "name" });
    else this.expand(given, part);
  }

  /** Adds the paths of a list such as `@set.txt`, one on each line, relative to the list's folder. */
  private addList(list: string): void {
    const lines = readSavedFile(list, this.cwd, "list of paths").split(/\r\n?|\n/);
    for (const [index, line] of lines.entries()) {
      const written = line.trim().replace(/^(["'])(.*?)\1.*|(^|\s+)#.*/, "$2");
      const locate = (path: string): string => (isAbsolute(path) ? path : posix.join(posix.dirname(list), path));
      const path = [line.trim(), written, written.replaceAll("\\", "/")].find((form) => this.stat(locate(form)));
      if (written !== "") withErrorPlace(`${list}, line ${index + 1}`, () => this.add(locate(path ?? written)));
    }
  }

  /** Whether a run wrote the file. A failure that `stress` saved is an instance if the user names its folder. */
  private isRunOutput(prefix: string, name: string, root: string): boolean {
    if (!RUN_FOLDER_NAMES.has(name)) return false;
    const has = (file: string): boolean => this.stat(prefix + file) !== undefined;
    return has(JOURNAL_FILE) || (prefix !== root && has(RUN_FILE) && has(FAILURE_FILE));
  }

  private entriesIn(prefix: string): Dirent[] {
    try {
      const folder = realpathSync.native(resolve(this.cwd, prefix));
      if (this.visited.has(folder)) return [];
      this.visited.add(folder);
      return readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      throw unreadable(prefix, error);
    }
  }

  private isExcluded(path: string, root: string): boolean {
    return this.exclude?.(posix.basename(path), path.slice(root.length), path) === true;
  }

  private walk(prefix: string, root: string, part: Files[]): void {
    const entries = this.entriesIn(prefix);
    const listed = entries.map(({ name }) => name);
    const isRunFolder = listed.includes(JOURNAL_FILE) || listed.includes(FAILURE_FILE);
    const counts = (name: string): boolean => name[0] !== "." && !(isRunFolder && this.isRunOutput(prefix, name, root));
    const isSubfolder = (entry: Dirent): boolean =>
      !entry.isFile() &&
      counts(entry.name) &&
      (entry.isDirectory() || this.stat(prefix + entry.name)?.isDirectory() === true);
    const all = listed.filter(counts);
    const folders = new Map(entries.filter(isSubfolder).map((entry) => [entry.name, entry]));
    if (all.length === 0) return;
    const names = sortNaturally(all);
    const files = folders.size > 0 ? names.filter((name) => !folders.has(name)) : names;
    this.references.answersIn(prefix, { files, folders: [...folders.keys()] });
    if (folders.size === 0) return void part.push({ prefix, names, root });
    for (const name of names) {
      const entry = folders.get(name);
      if (!entry) part.push({ prefix, names: [name], root });
      else if (name === "node_modules" || this.isExcluded(prefix + name, root)) continue;
      else if (entry.isDirectory()) this.walk(`${prefix}${name}/`, root, part);
      else this.linkedFolders.push([`${prefix}${name}/`, root, part]);
    }
  }

  private expand(pattern: string, part: Files[]): void {
    if (!isGlob(pattern))
      throw new SolvepoolError(`${pattern}: ${whyNotFound(pattern)}${didYouMeanPath(pattern, this.cwd)}`);
    this.isOrderly = false;
    // The leading folders that exist are taken literally, whatever characters they hold.
    const steps = pattern.split("/");
    let start = "";
    while (steps.length > 1 && this.stat(`${start}${steps[0]}/`)?.isDirectory()) start += `${steps.shift()}/`;
    const root = asPrefix(posix.normalize(start));
    const matches = expandGlob(steps.join("/"), resolve(this.cwd, root), (folder, error) => {
      // A pattern may name a folder that is not there.
      const isMissing = ["ENOENT", "ENOTDIR"].includes(`${errorCode(error)}`) && !folder.includes("\ufffd");
      const path = root + relative(resolve(this.cwd, root), folder);
      if (!isMissing && !this.isExcluded(path, root)) throw unreadable(path, error);
    });
    if (matches.length === 0) throw new SolvepoolError(`${pattern} matches no file`);
    const chosenBy = /\.\w+$/.test(pattern) ? "glob" : undefined;
    for (const match of matches) {
      const inner = match.split("/");
      if (
        inner.some((name, depth) => this.isRunOutput(asPrefix(posix.join(root, ...inner.slice(0, depth))), name, root))
      )
        continue;
      const [prefix, name] = splitPath(root + match);
      if (this.stat(root + match)?.isDirectory()) this.walk(`${root}${match}/`, root, part);
      else part.push({ prefix, names: [name], root, chosenBy });
    }
  }
}
