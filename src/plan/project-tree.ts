// The stand-in for read sets where files cannot be observed. A task is taken to read the project's tree: the files that
// the commands name, and everything below their folders but instances, run folders and `.git`.
//
// `TreeWatch` looks for changes to that tree between tasks. Nothing shows whether a task or the user made a change. So
// a kind of file is taken for output only while it changes during every task of a solver. A file that was there at the
// start must also have restarted the run once. Any other change restarts the run.

import { fstatSync, readdirSync, realpathSync } from "node:fs";
import { dirname, extname, join, parse } from "node:path";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { isSameFile, isSystemProgram, tryStat } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import { formatThousands } from "../core/words.ts";
import { readPathStamp } from "../engine/observing/reads.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import { listCodeParts, type Plan, type SolverSpec } from "../engine/protocol.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { cacheFolder, isBuildProduct } from "./cache.ts";
import { isCode } from "./languages.ts";
import { filesNamedIn } from "./programs.ts";
import { FileChanged } from "./read-set.ts";

export { findJudgeFiles } from "./judge-files.ts";

export interface Tree {
  files: string[];
  folders: string[];
}

const MOST_FILES = 200_000;

/** Lists the files and folders below the roots, following links. `excluded` holds absolute paths. */
export function listTree(roots: string[], excluded: Set<string> = new Set()): Tree {
  const tree: Tree = { files: [], folders: [] };
  const seen = new Set([cacheFolder(), scratchPath("")]);
  // The files that solvepool's stdout and stderr are redirected to are left out.
  const streams = [1, 2].map((file) => attempt(() => fstatSync(file)));
  for (const waiting = [...roots]; waiting.length > 0; ) {
    const path = waiting.pop() as string;
    const stats = excluded.has(path) ? undefined : tryStat(path);
    if (stats?.isFile() && !streams.some((stream) => isSameFile(stream, stats))) tree.files.push(path);
    if (tree.files.length > MOST_FILES)
      throw new SolvepoolError(
        `this system does not show which files a solver reads, so all below ${roots[0]} count, and those are over ${formatThousands(MOST_FILES)}; run solvepool in a smaller folder`,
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

/** Returns a function that lists the run's tree afresh at each call. */
export function projectTreeLister(plan: Plan, solvers: SolverSpec[], excluded: Set<string>): () => Tree {
  const roots = listCodeParts(plan, solvers).flatMap((part) => {
    const named = "command" in part ? filesNamedIn(part.command) : [];
    // A script finds the files beside it by its path, so its folder counts too.
    const scripts = [part.source ?? [], named].flat().filter((path) => extname(path) !== "" && isCode(path));
    const homes = scripts.filter((path) => !isSystemProgram(path)).map(dirname);
    return [
      ...named.filter((path) => !isBuildProduct(path)),
      ...homes,
      "command" in part ? part.command.cwd : ("cwd" in part && part.cwd) || plan.cwd,
    ];
  });
  return () => {
    const { files, folders } = listTree([...new Set(roots)], excluded);
    return { files: [...new Set(files)], folders };
  };
}

/** The evidence on a kind of file that may be output. A solver is one writer, and its failed tasks are another. */
interface OutputKind {
  /** A changed path for each set of writers that can have made a change. */
  changes: Map<string, { path: string; writers: string[] }>;
  /** The writers that have run without changing a file of this kind. */
  idle: Set<string>;
  /** The number of looks that found a change. */
  count: number;
  /** New files that have caused a restart may be a cache, which not every task adds to. */
  mayBeCache: boolean;
}

interface WatchOptions {
  /** Whether one task runs at a time, and none during a look. Otherwise no file may change at all. */
  isAlone: boolean;
  /** The kinds of the files whose changes have restarted the run so far. */
  kinds: string[];
  instances: string[];
  isAssumed(path: string): boolean;
}

/** Changes to logs are ignored with one job. Parallel tasks may each write a log and read their figures from it. */
const LOG = /\.log(\.\d+)?$/;

/** Code and caches count as output only if they have changed at this many looks. */
const FEWEST_CHANGES = 3;

const newOutput = (mayBeCache: boolean): OutputKind => ({ changes: new Map(), idle: new Set(), count: 0, mayBeCache });

const letterRuns = (path: string): string[] => path.match(/\p{L}+/gu) ?? [];

/** The kind of a file that was not there at first. */
const newKind = (path: string): string => `*.${letterRuns(extname(path))}`;

/** Whether the folder's last change was the creation of `__pycache__`, which the first Python task makes. */
const hasOnlyNewCache = (folder: string): boolean =>
  Math.abs(Number(tryStat(join(folder, "__pycache__"))?.birthtimeMs) - Number(tryStat(folder)?.ctimeMs)) < 1;

export class TreeWatch {
  /** The tree's files at the start. */
  readonly files: Set<string>;
  private readonly isAlone: boolean;
  private readonly isAssumed: WatchOptions["isAssumed"];
  private readonly instanceWords: Set<string>;
  private readonly outputs: Map<string, OutputKind>;
  /** Each folder's change time, which shows a scratch file that has come and gone. Empty with one job. */
  private readonly folders: [path: string, changedMs: number | undefined][];
  private stamps: Map<string, string>;
  /** The writers that ran before the last look. */
  private readonly haveRun = new Set<string>();
  private readonly haveSucceeded = new Set<string>();
  /** Since the last look: the writers that `can` have changed a file, and that `would` have changed an output. */
  private since = { can: new Set<string>(), would: new Set<string>(), hasFailure: false };

  constructor(
    private readonly treeNow: () => Tree,
    { isAlone, kinds, instances, isAssumed }: WatchOptions,
  ) {
    const { files, folders } = treeNow();
    this.files = new Set(files);
    this.isAlone = isAlone;
    this.isAssumed = isAssumed;
    this.stamps = new Map(files.map((path) => [path, readPathStamp(path)]));
    this.folders = isAlone ? [] : folders.map((path) => [path, tryStat(path)?.ctimeMs]);
    this.instanceWords = new Set(instances.flatMap((path) => letterRuns(parse(path).name)));
    this.outputs = new Map(isAlone ? kinds.map((kind) => [kind, newOutput(kind.startsWith("*"))]) : []);
  }

  /** Notes a finished task. A task that fails may not get as far as writing its output. */
  noteTask(solver: string, isSuccess: boolean): void {
    const { since } = this;
    const failures = `${solver}\nfailed`;
    if (isSuccess) for (const set of [this.haveSucceeded, since.would]) set.add(solver);
    if (this.haveSucceeded.has(solver)) since.can.add(solver);
    if (!isSuccess) since.can.add(failures);
    since.would.add(failures);
    since.hasFailure ||= !isSuccess;
  }

  /**
   * Compares the tree with the last look, and returns a change that is not output. A file may have changed earlier, and
   * only turn out at this look to be no output.
   */
  findChange(isLast: boolean): FileChanged | undefined {
    // No result can depend on a change that came after the last task.
    const paths = this.since.can.size > 0 ? this.unexpectedChanges() : [];
    for (const { changes, idle, count, mayBeCache } of this.outputs.values())
      for (const { path, writers } of changes.values()) {
        const isIrregular = writers.every((writer) => idle.has(writer));
        const isRare = isLast && count < FEWEST_CHANGES;
        if (isIrregular ? isRare || !mayBeCache : isRare && isCode(path)) paths.push(path);
      }
    const kinds = paths.flatMap((path) => [this.fileKind(path), ...(this.files.has(path) ? [] : [newKind(path)])]);
    return paths.length > 0 ? new FileChanged(paths[0], { kinds }) : undefined;
  }

  /** Returns the changed paths that cannot be output. Each other change is noted as evidence on its kind. */
  private unexpectedChanges(): string[] {
    const { can, would, hasFailure } = this.since;
    const unexpected: string[] = [];
    const changed = new Set<OutputKind>();
    const writers = [...can].sort();
    this.since = { can: new Set(), would: new Set(), hasFailure: false };
    for (const path of this.changedFiles()) {
      const output = this.findOutputKind(path);
      if (output) changed.add(output);
      else unexpected.push(path);
      // A task that fails may leave its scratch file behind.
      const isLeft = hasFailure && !this.files.has(path) && this.outputs.has(this.fileKind(path));
      if (!isLeft) output?.changes.set(writers.join("\0"), { path, writers });
    }
    for (const output of this.outputs.values())
      if (changed.has(output)) output.count++;
      else for (const writer of would) output.idle.add(writer);
    for (const writer of would) this.haveRun.add(writer);
    const folders = this.folders.filter(([path, ms]) => tryStat(path)?.ctimeMs !== ms && !hasOnlyNewCache(path));
    return [...unexpected, ...folders.map(([path]) => path).filter((path) => !this.isAssumed(path))];
  }

  private changedFiles(): string[] {
    const before = this.stamps;
    this.stamps = new Map(this.treeNow().files.map((path) => [path, readPathStamp(path)]));
    // A file that has come and gone is no change.
    const paths = [...new Set([...this.files, ...this.stamps.keys()])];
    const counts = (path: string): boolean => !(this.isAlone && LOG.test(path)) && !this.isAssumed(path);
    return paths.filter((path) => this.stamps.get(path) !== before.get(path) && counts(path));
  }

  private findOutputKind(path: string): OutputKind | undefined {
    const known = this.outputs.get(this.fileKind(path));
    if (known || this.files.has(path) || !this.isAlone) return known;
    return getOrAdd(this.outputs, newKind(path), () => ({ ...newOutput(false), idle: new Set(this.haveRun) }));
  }

  /** A file's kind is its path without numbers and instance names, so that files written one per task share a kind. */
  private fileKind(path: string): string {
    return letterRuns(path)
      .filter((word) => !this.instanceWords.has(word))
      .join("/");
  }
}
