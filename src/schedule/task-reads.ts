// Records in each result which files its task read, and makes sure that a run sees only one version of each file.
//
// Where the launcher observes files, `TaskReads` turns what it saw into read sets. Where files cannot be observed,
// `TreeReads` takes every task to have read the whole project tree, and any edit in that tree ends the invocation.

import { resolve } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd, without } from "../core/lists.ts";
import { isWithin } from "../core/paths.ts";
import type { Notes, Reader } from "../core/result.ts";
import { NO_VARIANT } from "../core/result.ts";
import { columnsOver, type ResultBatch, unpackResults } from "../core/result-columns.ts";
import { isSuccess } from "../core/verdict.ts";
import { baseSolverLabel, type Fingerprinted, hasCode, listCodeParts, oracleSpec } from "../engine/protocol.ts";
import type { Tree, TreeWatch } from "../plan/project-tree.ts";
import { snapshotReadSet } from "../plan/read-set.ts";
import type { Workload } from "../plan/workload.ts";
import type { Entry } from "../record/entries.ts";
import { decodeRanges, encodeRanges, WHOLE_TREE } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";
import type { Reply } from "./driver.ts";

/** A program cannot run under the observer. The run then starts again without observing. */
export class CannotObserveError extends SolvepoolError {
  constructor() {
    super("a program is setuid or 32-bit, or has a repeating timer, and cannot be observed");
  }
}

export class TaskReads {
  /** The read sets of the files that a repeat reads again. */
  private repeatReadSets: string[] | undefined;
  private touchedAt = -1;

  constructor(
    private readonly record: RunRecord,
    private readonly workload: Workload,
    readonly tree: TreeReads,
    /** What the oracle read, by instance. */
    readonly oracleReadSets: Map<number, string | undefined>,
  ) {
    if (!isWithin(`${record.start.folder}`, workload.plan.cwd)) workload.recorder.runFolder = record.start.folder;
  }

  /** Adds read sets to the notes of the reply's results. It throws if a file has changed, which voids the results. */
  recordReads(reply: Reply): void {
    const { results, reads, oracleReplies } = reply;
    if (reads.some((seen) => seen.reads.isUnobservable)) throw new CannotObserveError();
    const { recorder } = this.workload;
    for (const seen of reads) recorder.addWrites(seen.reads, seen.reader);
    const { variant } = columnsOver(results.cells);
    const sets = new Map<number, NonNullable<Notes["read"]>>();
    for (const { reader, reads: seen, rows } of reads) {
      const numbers = recorder.addReads(seen, reader);
      const extraSets = new Map<string | undefined, string>();
      for (const row of rows) {
        // A module's part lists the files that it loads, so a result lists only further files, and most need no notes.
        const part = this.findPart(reader, variant[row]);
        const planned = part && "path" in part ? part.read : undefined;
        const set = getOrAdd(extraSets, planned, () => encodeRanges(without(numbers, decodeRanges(planned))));
        if (set !== "" && reader === "oracle") this.oracleReadSets.set(row, set);
        else if (set !== "") sets.set(row, { ...sets.get(row), [reader]: set });
      }
    }
    this.tree.checkForEdits(reply);
    if (this.tree.isWatched || reply.isUnobserved) {
      for (const [instance] of oracleReplies) this.oracleReadSets.set(instance, this.tree.readSet);
      for (const row of variant.keys()) {
        const readers = (["solver", "checker", "interactor", "problem"] as const).filter((reader) =>
          hasCode(this.findPart(reader, variant[row])),
        );
        sets.set(row, Object.fromEntries(readers.map((reader) => [reader, this.tree.readSet])));
      }
    }
    addToNotes(results, sets);
  }

  /**
   * Whether a file that repeats read may have been written since `time`. Repeats are not observed, so a benchmark polls
   * this. It throws if such a file's contents differ.
   */
  wereTouchedSince(time: number): boolean {
    const { record, workload } = this;
    if (record.start.jobs === undefined || this.tree.isWatched) return false;
    if (!this.repeatReadSets) {
      // A repeat does not read the sources of a compiled program.
      const compiled = new Set(
        listCodeParts(record.plan, record.variants).flatMap(({ compiler, read }) => (compiler && read) || []),
      );
      this.repeatReadSets = record.readSets().flatMap(({ sets }) => [...sets].filter((set) => !compiled.has(set)));
    }
    if (workload.recorder.wereTouched(this.repeatReadSets)) this.touchedAt = performance.now();
    return this.touchedAt >= time;
  }

  private findPart(reader: Reader, variant: number): Fingerprinted | undefined {
    const { plan, variants } = this.record;
    if (reader === "solver") return variants[variant];
    return reader === "oracle" ? oracleSpec(plan) : plan[reader];
  }
}

function addToNotes({ notes }: ResultBatch, sets: Map<number, NonNullable<Notes["read"]>>): void {
  const notesByRow = new Map(sets.size > 0 ? notes : []);
  for (const [row, read] of sets) {
    const existing = notesByRow.get(row);
    if (existing) existing.read = { ...existing.read, ...read };
    else notes.push([row, { read }]);
  }
}

/** Scanning the tree takes at most this share of the run's time. */
const MAX_SCAN_SHARE = 0.05;

/** A variant may write files that its solver's other variants do not, but showing that takes this many of its tasks. */
const SEVERAL_TASKS = 3;

/** Returns a function that lists the files and folders which unobserved tasks may have read. */
export function treeLister(
  { plan, variants, wholeSet, references, request, projectTree }: Workload,
  folder: string,
): () => Tree {
  const excluded = [...wholeSet, ...references.values(), ...(request.export ?? []), resolve(folder)];
  const paths = new Set(excluded.map((path) => resolve(plan.cwd, path)));
  return projectTree?.projectTreeLister(plan, variants, paths) ?? (() => ({ files: [], folders: [] }));
}

export class TreeReads {
  private readonly folder: string;
  private readonly watch: TreeWatch | undefined;
  private cachedReadSet: string | undefined;
  private nextScanAt = 0;

  /** `kinds` are the kinds of the files whose changes ended earlier attempts at this command. */
  constructor(
    private readonly record: RunRecord,
    private readonly workload: Workload,
    private readonly append: (entry: Entry) => void,
    { folder, kinds }: { folder: string; kinds: string[] },
  ) {
    const { plan, projectTree, instances, assumptions } = workload;
    const { jobs, submission } = record.start;
    this.folder = folder;
    if (plan.observer || !projectTree || jobs === undefined || submission !== undefined) return;
    const isAssumed = (path: string): boolean => assumptions.coversFile(path);
    this.watch = new projectTree.TreeWatch(treeLister(workload, folder), {
      isAlone: jobs === 1,
      kinds,
      instances,
      isAssumed,
    });
    this.cachedReadSet = this.add([...this.watch.files]);
  }

  /** Whether the tasks run on this machine, and are not observed. */
  get isWatched(): boolean {
    return this.watch !== undefined;
  }

  /** The read set of an unobserved task, whether it ran here or on a worker that cannot observe. */
  get readSet(): string {
    this.cachedReadSet ??= this.add(treeLister(this.workload, this.folder)().files);
    return this.cachedReadSet;
  }

  /**
   * Call this after each reply, and once without a reply at the end. It throws after an edit, since any task may have
   * read either version of the file.
   */
  checkForEdits(reply?: Reply): void {
    const { watch, workload } = this;
    if (!watch) return;
    if (reply) this.noteTasks(watch, reply);
    const began = performance.now();
    if (reply && began < this.nextScanAt) return;
    const change = watch.findChange(!reply);
    this.nextScanAt = began + (performance.now() - began) / MAX_SCAN_SHARE;
    if (!change) return;
    // The journal names the changed file, so that `--resume` redoes every task with this read set.
    const first = workload.recorder.table.add(...WHOLE_TREE);
    this.append({ type: "files", first, files: [[WHOLE_TREE[0], change.path]], programs: [], outputs: [] });
    throw change;
  }

  private noteTasks(watch: TreeWatch, { results, starved, oracleReplies }: Reply): void {
    const { variants: specs, instances, start } = this.record;
    const hasSeveral = !start.tuning && instances.length >= SEVERAL_TASKS;
    const writerName = (variant: number): string =>
      hasSeveral ? specs[variant].label : baseSolverLabel(specs[variant]);
    for (const { variant, verdict } of unpackResults(results))
      if (variant !== NO_VARIANT) watch.noteTask(writerName(variant), isSuccess(verdict));
    for (const { variants = [] } of starved) for (const variant of variants) watch.noteTask(writerName(variant), false);
    if (oracleReplies.length > 0) watch.noteTask("--oracle", true);
  }

  private add(files: string[]): string {
    const { recorder } = this.workload;
    return encodeRanges([recorder.table.add(...WHOLE_TREE), ...recorder.add(snapshotReadSet(files))]);
  }
}
