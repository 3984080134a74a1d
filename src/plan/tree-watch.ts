// Tells what has changed in a tree where files cannot be observed. Nothing shows whether a task or the user did that. So
// a kind of file is taken for output only while it changes during every task of a solver. One that was there at first
// must also have ended a try.

import { extname, join, parse } from "node:path";
import { statOf } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import { stampOfPath } from "../engine/observing/reads.ts";
import { isCode } from "./languages.ts";
import { FileChanged } from "./read-set.ts";

export interface Tree {
  files: string[];
  folders: string[];
}

/** Of a kind of file that may be output. Its writers are solvers, and each one's failed tasks are a writer of their own. */
interface Output {
  /** By who can have made the change, the path that changed. */
  changes: Map<string, { path: string; writers: string[] }>;
  /** Those who have left it as it was. */
  idle: Set<string>;
  /** At how many looks it had changed. */
  count: number;
  /** New files that have ended a try may be a cache, which not every task adds to. */
  mayBeCache: boolean;
}

interface Setting {
  /** One task runs at a time, and none during a look. Else nothing at all may change. */
  isAlone: boolean;
  /** Those that have ended the tries before this one. */
  kinds: string[];
  instances: string[];
  isAssumed(path: string): boolean;
}

/** No task rests on a log. Side by side, though, tasks may each write one and read their figures from it. */
const LOG = /\.log(\.\d+)?$/;

/** Code and caches are output only if they have changed at this many looks. */
const OFTEN = 3;

const newOutput = (mayBeCache: boolean): Output => ({ changes: new Map(), idle: new Set(), count: 0, mayBeCache });

const wordsOf = (path: string): string[] => path.match(/\p{L}+/gu) ?? [];

/** The kind of a file that was not there at first. */
const newKind = (path: string): string => `*.${wordsOf(extname(path))}`;

/** Python's first task makes a folder for what it compiles. */
const hasOnlyNewCache = (folder: string): boolean =>
  Math.abs(Number(statOf(join(folder, "__pycache__"))?.birthtimeMs) - Number(statOf(folder)?.ctimeMs)) < 1;

export class TreeWatch {
  /** As it was at first. */
  readonly files: Set<string>;
  private readonly isAlone: boolean;
  private readonly isAssumed: Setting["isAssumed"];
  private readonly instanceWords: Set<string>;
  private readonly outputs: Map<string, Output>;
  /** A scratch file that comes and goes shows in its folder's time. */
  private readonly folders: [path: string, changedMs: number | undefined][];
  private stamps: Map<string, string>;
  /** The writers before the last look. */
  private readonly haveRun = new Set<string>();
  private readonly haveSucceeded = new Set<string>();
  /** Since the last look: who can have written a file, and who would have if it were their output. */
  private since = { can: new Set<string>(), would: new Set<string>(), hasFailure: false };

  constructor(
    private readonly treeNow: () => Tree,
    { isAlone, kinds, instances, isAssumed }: Setting,
  ) {
    const { files, folders } = treeNow();
    [this.files, this.isAlone, this.isAssumed] = [new Set(files), isAlone, isAssumed];
    this.stamps = new Map(files.map((path) => [path, stampOfPath(path)]));
    this.folders = isAlone ? [] : folders.map((path) => [path, statOf(path)?.ctimeMs]);
    this.instanceWords = new Set(instances.flatMap((path) => wordsOf(parse(path).name)));
    this.outputs = new Map(isAlone ? kinds.map((kind) => [kind, newOutput(kind.startsWith("*"))]) : []);
  }

  /** A task that fails may not come as far as writing. */
  noteTask(solver: string, isSuccess: boolean): void {
    const [since, failures] = [this.since, `${solver}\nfailed`];
    if (isSuccess) for (const set of [this.haveSucceeded, since.would]) set.add(solver);
    if (this.haveSucceeded.has(solver)) since.can.add(solver);
    if (!isSuccess) since.can.add(failures);
    since.would.add(failures);
    since.hasFailure ||= !isSuccess;
  }

  /** The change, unless all of it is output. A file may have changed earlier, and only now turn out to be none. */
  look(isLast: boolean): FileChanged | undefined {
    // No result can rest on a change that came after the last task.
    const paths = this.since.can.size > 0 ? this.unexpectedChanges() : [];
    for (const { changes, idle, count, mayBeCache } of this.outputs.values())
      for (const { path, writers } of changes.values()) {
        const isIrregular = writers.every((writer) => idle.has(writer));
        const isRare = isLast && count < OFTEN;
        if (isIrregular ? isRare || !mayBeCache : isRare && isCode(path)) paths.push(path);
      }
    const kinds = paths.flatMap((path) => [this.kindOf(path), ...(this.files.has(path) ? [] : [newKind(path)])]);
    return paths.length > 0 ? new FileChanged(paths[0], { kinds }) : undefined;
  }

  /** The others are noted with their kind. */
  private unexpectedChanges(): string[] {
    const { can, would, hasFailure } = this.since;
    const [unexpected, changed, writers] = [[] as string[], new Set<Output>(), [...can].sort()];
    this.since = { can: new Set(), would: new Set(), hasFailure: false };
    for (const path of this.changedFiles()) {
      const output = this.outputOf(path);
      if (output) changed.add(output);
      else unexpected.push(path);
      // A task that fails may leave its scratch file behind.
      const isLeft = hasFailure && !this.files.has(path) && this.outputs.has(this.kindOf(path));
      if (!isLeft) output?.changes.set(writers.join("\0"), { path, writers });
    }
    for (const output of this.outputs.values())
      if (changed.has(output)) output.count++;
      else for (const writer of would) output.idle.add(writer);
    for (const writer of would) this.haveRun.add(writer);
    const folders = this.folders.filter(([path, ms]) => statOf(path)?.ctimeMs !== ms && !hasOnlyNewCache(path));
    return [...unexpected, ...folders.map(([path]) => path).filter((path) => !this.isAssumed(path))];
  }

  private changedFiles(): string[] {
    const before = this.stamps;
    this.stamps = new Map(this.treeNow().files.map((path) => [path, stampOfPath(path)]));
    // A file that has come and gone is no change.
    const paths = [...new Set([...this.files, ...this.stamps.keys()])];
    const counts = (path: string): boolean => !(this.isAlone && LOG.test(path)) && !this.isAssumed(path);
    return paths.filter((path) => this.stamps.get(path) !== before.get(path) && counts(path));
  }

  private outputOf(path: string): Output | undefined {
    const known = this.outputs.get(this.kindOf(path));
    if (known || this.files.has(path) || !this.isAlone) return known;
    return getOrAdd(this.outputs, newKind(path), () => ({ ...newOutput(false), idle: new Set(this.haveRun) }));
  }

  /** Where each task has a file of its own, their paths differ in a number, or in the instance's name. */
  private kindOf(path: string): string {
    return wordsOf(path)
      .filter((word) => !this.instanceWords.has(word))
      .join("/");
  }
}
