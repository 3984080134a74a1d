// Tells what has changed in a tree where files cannot be observed. Nothing shows whether a task or the user did that. So
// a file is taken for output only while it changes during every task of some solver, and has ended an earlier try.

import { basename, dirname, join } from "node:path";
import { statOf } from "../core/files.ts";
import { stampOfPath } from "../engine/observing/reads.ts";
import { isCode } from "./languages.ts";

export interface Tree {
  files: string[];
  folders: string[];
}

/** A kind of file that may be output. Its writers are solvers, with each one's failed tasks as a writer of their own. */
interface Output {
  /** Each time that it has changed: its path, and who can have written it. Equal times count once. */
  changes: Map<string, { path: string; writers: string[] }>;
  /** Those who have left it as it was. */
  idle: Set<string>;
}

interface Setting {
  /** One task runs at a time, and none during a look. Else nothing at all may change. */
  isAlone: boolean;
  /** The files whose change has ended a try before this one. */
  changed: string[];
  instances: string[];
}

const stemOf = (path: string): string => basename(path).split(".")[0];

/** Python's first task makes a folder for what it compiles. */
const hasOnlyNewCache = (folder: string): boolean =>
  Math.abs(Number(statOf(join(folder, "__pycache__"))?.birthtimeMs) - Number(statOf(folder)?.ctimeMs)) < 1;

export class TreeWatch {
  /** As it was at first. */
  readonly files: Set<string>;
  private readonly stems: Set<string>;
  private readonly outputs: Map<string, Output>;
  /** A scratch file that comes and goes shows in its folder's time. */
  private readonly folders: [path: string, changedMs: number | undefined][];
  private stamps: Map<string, string>;
  private readonly haveSucceeded = new Set<string>();
  /** Since the last look: who can have written a file, and who would have if it were their output. */
  private since = { can: new Set<string>(), would: new Set<string>(), hasFailure: false };

  constructor(
    private readonly treeNow: () => Tree,
    { isAlone, changed, instances }: Setting,
  ) {
    const { files, folders } = treeNow();
    this.files = new Set(files);
    this.stamps = new Map(files.map((path) => [path, stampOfPath(path)]));
    this.folders = isAlone ? [] : folders.map((path) => [path, statOf(path)?.ctimeMs]);
    this.stems = new Set(instances.map(stemOf));
    this.outputs = new Map(
      (isAlone ? changed : []).map((path) => [this.kindOf(path), { changes: new Map(), idle: new Set() }]),
    );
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

  /** Those that are no output. One may have changed before the last look, and only now turn out to be none. */
  changes(): string[] {
    const { can, would, hasFailure } = this.since;
    // No result can rest on a change that came after the last task.
    if (can.size === 0) return [];
    const [edited, changed, writers] = [[] as string[], new Set<Output>(), [...can].sort()];
    this.since = { can: new Set(), would: new Set(), hasFailure: false };
    for (const path of this.changedFiles()) {
      const output = isCode(path) ? undefined : this.outputs.get(this.kindOf(path));
      if (!output) edited.push(path);
      else changed.add(output);
      // A task that fails may leave its scratch file behind.
      if (this.files.has(path) || !hasFailure) output?.changes.set(writers.join("\0"), { path, writers });
    }
    for (const output of this.outputs.values()) {
      if (!changed.has(output)) for (const writer of would) output.idle.add(writer);
      for (const change of output.changes.values())
        if (change.writers.every((writer) => output.idle.has(writer))) edited.push(change.path);
    }
    const folders = this.folders.filter(([path, ms]) => statOf(path)?.ctimeMs !== ms && !hasOnlyNewCache(path));
    return [...edited, ...folders.map(([path]) => path)];
  }

  private changedFiles(): string[] {
    const before = this.stamps;
    this.stamps = new Map(this.treeNow().files.map((path) => [path, stampOfPath(path)]));
    // A file that has come and gone is no change.
    const paths = new Set([...this.files, ...this.stamps.keys()]);
    return [...paths].filter((path) => this.stamps.get(path) !== before.get(path));
  }

  /** Where each task has a file of its own, their names differ in a number, or in the instance's name. */
  private kindOf(path: string): string {
    const name = basename(path).slice(this.stems.has(stemOf(path)) ? stemOf(path).length : 0);
    return `${dirname(path)}/${name}`.replace(/\d+/g, "");
  }
}
