// Where files cannot be observed, a task is taken to have read the whole tree, and any edit there ends the invocation.

import { resolve } from "node:path";
import { NO_VARIANT } from "../core/result.ts";
import { unpackResults } from "../core/result-columns.ts";
import { isSuccess } from "../core/verdict.ts";
import { solverOf } from "../engine/protocol.ts";
import { readSetOf } from "../plan/read-set.ts";
import type { Tree, TreeWatch } from "../plan/tree-watch.ts";
import type { Workload } from "../plan/workload.ts";
import type { Entry } from "../record/entries.ts";
import { rangesOf, WHOLE_TREE } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";
import type { Reply } from "./driver.ts";

/** Looking at a tree takes at most this share of the time. */
const MOST_BUSY = 0.05;

/** A variant may write what its siblings do not, but it takes this many tasks of its own to show that. */
const SEVERAL_TASKS = 3;

/** What the tasks can have read, where that is not observed. */
export function treeOfRun(
  { plan, variants, instances, references, request, trees }: Workload,
  folder: string,
): () => Tree {
  const excluded = [...instances, ...references.values(), ...(request.export ?? []), resolve(folder)];
  const paths = new Set(excluded.map((path) => resolve(plan.cwd, path)));
  return trees?.treeOf(plan, variants, paths) ?? (() => ({ files: [], folders: [] }));
}

export class TreeReads {
  private readonly folder: string;
  private readonly watch: TreeWatch | undefined;
  private known: string | undefined;
  private lookDueAt = 0;

  /** `kinds` are those of the files whose change has ended a try before this one. */
  constructor(
    private readonly record: RunRecord,
    private readonly workload: Workload,
    private readonly append: (entry: Entry) => void,
    { folder, kinds }: { folder: string; kinds: string[] },
  ) {
    const { plan, trees, instances, assumptions } = workload;
    const { jobs } = record.start;
    this.folder = folder;
    if (plan.observer || !trees || jobs === undefined) return;
    const isAssumed = (path: string): boolean => assumptions.coversFile(path);
    this.watch = new trees.TreeWatch(treeOfRun(workload, folder), { isAlone: jobs === 1, kinds, instances, isAssumed });
    this.known = this.add([...this.watch.files]);
  }

  /** Whether the tasks run on this machine, and are not observed. */
  get isWatched(): boolean {
    return this.watch !== undefined;
  }

  /** The read set, also for the tasks of a worker that cannot observe. */
  get set(): string {
    this.known ??= this.add(treeOfRun(this.workload, this.folder)().files);
    return this.known;
  }

  /** After each reply, and without one at the end. It throws after an edit, since any task may have read either version. */
  look(reply?: Reply): void {
    const { watch, workload } = this;
    if (!watch) return;
    if (reply) this.noteTasks(watch, reply);
    const began = performance.now();
    if (reply && began < this.lookDueAt) return;
    const change = watch.look(!reply);
    this.lookDueAt = began + (performance.now() - began) / MOST_BUSY;
    if (!change) return;
    const first = workload.recorder.table.add(...WHOLE_TREE);
    this.append({ type: "files", first, files: [[WHOLE_TREE[0], change.path]], programs: [], outputs: [] });
    throw change;
  }

  private noteTasks(watch: TreeWatch, { results, starved, oracleReplies }: Reply): void {
    const { variants: specs, instances, start } = this.record;
    const hasSeveral = !start.tuning && instances.length >= SEVERAL_TASKS;
    const solverAt = (variant: number): string => (hasSeveral ? specs[variant].label : solverOf(specs[variant]));
    for (const { variant, verdict } of unpackResults(results))
      if (variant !== NO_VARIANT) watch.noteTask(solverAt(variant), isSuccess(verdict));
    for (const { variants = [] } of starved) for (const variant of variants) watch.noteTask(solverAt(variant), false);
    if (oracleReplies.length > 0) watch.noteTask("--oracle", true);
  }

  private add(files: string[]): string {
    const { recorder } = this.workload;
    return rangesOf([recorder.table.add(...WHOLE_TREE), ...recorder.add(readSetOf(files))]);
  }
}
