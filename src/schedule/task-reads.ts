// Notes in each result what its task has read, after making sure that this is the one version that the run knows.

import { resolve } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd, without } from "../core/lists.ts";
import type { Notes, Reader } from "../core/result.ts";
import { columnsOver, type ResultBatch } from "../core/result-columns.ts";
import { type Fingerprinted, hasCode, oracleOf, partsOf } from "../engine/protocol.ts";
import type { Tree, TreeWatch, Writing } from "../plan/project-tree.ts";
import { FileChanged, readSetOf, WHOLE_TREE } from "../plan/read-set.ts";
import type { Workload } from "../plan/workload.ts";
import type { Entry } from "../record/entries.ts";
import { numbersIn, rangesOf } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";
import type { Reply } from "./driver.ts";

/** A program that cannot run under the observer. The run goes on without that. */
export class CannotObserve extends SolvepoolError {
  constructor() {
    super("a program is setuid or 32-bit, or has a repeating timer, and cannot be observed");
  }
}

/** Looking at a tree takes at most this share of the time. */
const MOST_BUSY = 0.05;

/** What the tasks can have read, where that is not observed. */
export function treeOfRun({ plan, variants, instances, references, request, trees }: Workload, folder: string): Tree {
  const excluded = [...instances, ...references.values(), ...(request.export ?? []), resolve(folder)];
  return (
    trees?.treeOf(plan, variants, new Set(excluded.map((path) => resolve(plan.cwd, path)))) ?? {
      files: [],
      folders: [],
    }
  );
}

export class TaskReads {
  /** By instance. */
  readonly ofOracle: Map<number, string | undefined>;
  private readonly unobserved: { set: string; watch: TreeWatch; dueAt: number } | undefined;
  private readAgain: string[] | undefined;
  private touchedAt = -1;

  constructor(
    private readonly record: RunRecord,
    private readonly workload: Workload,
    private readonly append: (entry: Entry) => void,
    { folder, writing, ofOracle }: { folder: string; writing: Writing; ofOracle: TaskReads["ofOracle"] },
  ) {
    const { plan, trees, recorder } = workload;
    this.ofOracle = ofOracle;
    recorder.changedBefore = new Set(writing.changed);
    if (!isWithin(`${record.start.folder}`, plan.cwd)) recorder.runFolder = record.start.folder;
    if (plan.observer || !trees || record.start.jobs === undefined) return;
    const tree = treeOfRun(workload, folder);
    const watch = new trees.TreeWatch(tree, writing);
    const numbers = [recorder.table.add(...WHOLE_TREE), ...recorder.add(readSetOf(tree.files))];
    this.unobserved = { set: rangesOf(numbers), watch, dueAt: 0 };
  }

  /** Changes the reply's notes. It throws where a file has changed, and the results are then not to be kept. */
  note({ results, reads, oracleReplies }: Reply): void {
    if (reads.some((seen) => seen.reads.isHidden)) throw new CannotObserve();
    const { recorder } = this.workload;
    for (const seen of reads) recorder.addWrites(seen.reads);
    const { variant } = columnsOver(results.cells);
    const sets = new Map<number, NonNullable<Notes["read"]>>();
    for (const { reader, reads: seen, rows } of reads) {
      const [numbers, beyond] = [recorder.addReads(seen, reader), new Map<string | undefined, string>()];
      for (const row of rows) {
        // A module's process has read its files once, so most of its results need no notes.
        const part = this.partOf(reader, variant[row]);
        const planned = part && "path" in part ? part.read : undefined;
        const set = getOrAdd(beyond, planned, () => rangesOf(without(numbers, numbersIn(planned))));
        if (set !== "" && reader === "oracle") this.ofOracle.set(row, set);
        else if (set !== "") sets.set(row, { ...sets.get(row), [reader]: set });
      }
    }
    if (this.unobserved) {
      this.lookAtTree();
      for (const [instance] of oracleReplies) this.ofOracle.set(instance, this.unobserved.set);
      for (const [row, own] of variant.entries()) {
        const readers = (["solver", "checker", "problem"] as const).filter((reader) =>
          hasCode(this.partOf(reader, own)),
        );
        sets.set(row, Object.fromEntries(readers.map((reader) => [reader, this.unobserved?.set])));
      }
    }
    addToNotes(results, sets);
  }

  /** For repeats, which are not observed. Whether a file that they read again may have been another since then. */
  wereTouchedSince(time: number): boolean {
    const { record, workload } = this;
    this.lookAtTree();
    if (record.start.jobs === undefined || this.unobserved) return false;
    if (!this.readAgain) {
      // What was compiled is not read again.
      const compiled = new Set(
        partsOf(record.plan, record.variants).flatMap(({ compiler, read }) => (compiler && read) || []),
      );
      this.readAgain = record.readSets().flatMap(({ sets }) => [...sets].filter((set) => !compiled.has(set)));
    }
    if (workload.recorder.wereTouched(this.readAgain)) this.touchedAt = performance.now();
    return this.touchedAt >= time;
  }

  /** Where nothing is observed, any task so far may have read either version, or another task's scratch file. */
  lookAtTree(isDue = false): void {
    const { unobserved, workload } = this;
    const began = performance.now();
    if (!unobserved || (began < unobserved.dueAt && !isDue)) return;
    const paths = unobserved.watch.changes().filter((path) => !workload.assumptions.coversFile(path));
    unobserved.dueAt = began + (performance.now() - began) / MOST_BUSY;
    if (paths.length === 0) return;
    const first = workload.recorder.table.add(...WHOLE_TREE);
    this.append({ type: "files", first, files: [[WHOLE_TREE[0], paths[0]]], programs: [], outputs: [] });
    throw new FileChanged(paths);
  }

  private partOf(reader: Reader, variant: number): Fingerprinted | undefined {
    const { plan, variants } = this.record;
    return reader === "solver" ? variants[variant] : reader === "oracle" ? oracleOf(plan) : plan[reader];
  }
}

function addToNotes({ notes }: ResultBatch, sets: Map<number, NonNullable<Notes["read"]>>): void {
  const known = new Map(sets.size > 0 ? notes : []);
  for (const [row, read] of sets) {
    const own = known.get(row);
    if (own) own.read = { ...own.read, ...read };
    else notes.push([row, { read }]);
  }
}
