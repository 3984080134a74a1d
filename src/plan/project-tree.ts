// The read set of a task where files cannot be observed: the files that the commands name, and everything below their
// folders but instances, run folders and `.git`.

import { fstatSync, readdirSync, realpathSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { isSameFile, isSystemProgram, statOf } from "../core/files.ts";
import { grouped } from "../core/words.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import { type Plan, partsOf, type SolverSpec } from "../engine/protocol.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { cacheFolder, isBuildProduct } from "./cache.ts";
import { isCode } from "./languages.ts";
import { filesNamedIn } from "./programs.ts";
import type { Tree } from "./tree-watch.ts";

export { TreeWatch } from "./tree-watch.ts";

const MOST_FILES = 200_000;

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

/** The function gives the tree as it is then. */
export function treeOf(plan: Plan, solvers: SolverSpec[], excluded: Set<string>): () => Tree {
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
  return () => {
    const { files, folders } = treeBelow([...new Set(roots)], excluded);
    return { files: [...new Set(files)], folders };
  };
}
