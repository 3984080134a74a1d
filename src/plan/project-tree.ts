// The read set of a task where files cannot be observed: the files that the commands name, and everything below their
// folders but instances, run folders and `.git`.

import { fstatSync, readdirSync, realpathSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { isSameFile, isSystemProgram, statOf } from "../core/files.ts";
import { grouped } from "../core/words.ts";
import { listingOf } from "../engine/observing/reads.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import { type Plan, partsOf, type SolverSpec } from "../engine/protocol.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { cacheFolder, isBuildProduct } from "./cache.ts";
import { isCode } from "./languages.ts";
import { filesNamedIn } from "./programs.ts";

const MOST_FILES = 200_000;

export interface Tree {
  files: string[];
  folders: string[];
}

/** It follows links. `excluded` are absolute paths. */
export function treeBelow(roots: string[], excluded: Set<string> = new Set()): Tree {
  const [tree, seen]: [Tree, Set<string>] = [{ files: [], folders: [] }, new Set([cacheFolder(), scratchPath("")])];
  // Where solvepool's own output is redirected to.
  const streams = [1, 2].map((file) => attempt(() => fstatSync(file)));
  for (const waiting = [...roots]; waiting.length > 0; ) {
    const path = waiting.pop() as string;
    const stats = excluded.has(path) ? undefined : statOf(path);
    if (stats?.isFile() && !streams.some((stream) => isSameFile(stream, stats))) tree.files.push(path);
    if (tree.files.length > MOST_FILES)
      throw new SolvepoolError(
        `this system does not show which files a solver reads, so all below ${roots[0]} count, and those are over ${grouped(MOST_FILES)}; run solvepool in a smaller folder`,
      );
    const real = stats?.isDirectory() && realpathSync(path);
    if (!real || seen.has(real) || /^\/(proc|sys|dev)$/.test(real)) continue;
    seen.add(real);
    const names = attempt(() => readdirSync(path)) ?? [];
    if (names.includes(JOURNAL_FILE) && !roots.includes(path)) continue;
    tree.folders.push(path);
    for (const name of names) if (name !== ".git" && name !== "__pycache__") waiting.push(join(path, name));
  }
  return tree;
}

export function treeOf(plan: Plan, solvers: SolverSpec[], excluded: Set<string>): Tree {
  const roots = partsOf(plan, solvers).flatMap((part) => {
    const named = "command" in part ? filesNamedIn(part.command) : [];
    // A script finds its neighbours by its own path.
    const scripts = [part.source ?? [], named].flat().filter((path) => extname(path) !== "" && isCode(path));
    const homes = scripts.filter((path) => !isSystemProgram(path)).map(dirname);
    return [
      ...named.filter((path) => !isBuildProduct(path)),
      ...homes,
      "command" in part ? part.command.cwd : ("cwd" in part && part.cwd) || plan.cwd,
    ];
  });
  const { files, folders } = treeBelow([...new Set(roots)], excluded);
  return { files: [...new Set(files)], folders };
}

/** What is known from the tries before, of a run in which tasks write into the tree. */
export interface Writing {
  /** One task runs at a time, so a scratch file that comes and goes does no harm. */
  isAlone: boolean;
  /** The files that changed then. */
  changed: string[];
}

/** Python's first task makes a folder for what it compiles. */
const hasOnlyNewCache = (folder: string): boolean =>
  Math.abs(Number(statOf(join(folder, "__pycache__"))?.birthtimeMs) - Number(statOf(folder)?.ctimeMs)) < 1;

/** Tells what has changed in a tree, without knowing whether a task or the user did that. */
export class TreeWatch {
  private readonly stamps: [path: string, stamp: string][];

  constructor({ files, folders }: Tree, { isAlone, changed }: Writing) {
    // A file that changes in every try is output, and so are its like.
    const kinds = new Set(changed.filter((path) => !isCode(path)).map(listingOf));
    const inputs = files.filter((path) => !kinds.has(listingOf(path)) || isCode(path));
    this.stamps = [...inputs, ...(isAlone ? [] : folders)].map((path) => [path, this.stampOf(path)]);
  }

  changes(): string[] {
    return this.stamps.flatMap(([path, stamp]) => (this.stampOf(path) === stamp || hasOnlyNewCache(path) ? [] : path));
  }

  private stampOf(path: string): string {
    const { ino, size, ctimeMs } = statOf(path) ?? {};
    return `${ino} ${size} ${ctimeMs}`;
  }
}
