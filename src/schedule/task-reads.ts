// Notes in each result what its task has read, after making sure that this is the one version that the run knows.

import { isWithin } from "../core/common-folder.ts";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd, without } from "../core/lists.ts";
import type { Notes, Reader } from "../core/result.ts";
import { columnsOver, type ResultBatch } from "../core/result-columns.ts";
import { type Fingerprinted, hasCode, oracleOf, partsOf } from "../engine/protocol.ts";
import type { Workload } from "../plan/workload.ts";
import { numbersIn, rangesOf } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";
import type { Reply } from "./driver.ts";
import type { TreeReads } from "./tree-reads.ts";

/** A program that cannot run under the observer. The run goes on without that. */
export class CannotObserve extends SolvepoolError {
  constructor() {
    super("a program is setuid or 32-bit, or has a repeating timer, and cannot be observed");
  }
}

export class TaskReads {
  private readAgain: string[] | undefined;
  private touchedAt = -1;

  constructor(
    private readonly record: RunRecord,
    private readonly workload: Workload,
    readonly tree: TreeReads,
    /** By instance. */
    readonly ofOracle: Map<number, string | undefined>,
  ) {
    if (!isWithin(`${record.start.folder}`, workload.plan.cwd)) workload.recorder.runFolder = record.start.folder;
  }

  /** Changes the reply's notes. It throws where a file has changed, and the results are then not to be kept. */
  note(reply: Reply): void {
    const { results, reads, oracleReplies } = reply;
    if (reads.some((seen) => seen.reads.isHidden)) throw new CannotObserve();
    const { recorder } = this.workload;
    for (const seen of reads) recorder.addWrites(seen.reads, seen.reader);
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
    this.tree.look(reply);
    if (this.tree.isWatched || reply.isUnobserved) {
      for (const [instance] of oracleReplies) this.ofOracle.set(instance, this.tree.set);
      for (const [row, own] of variant.entries()) {
        const readers = (["solver", "checker", "problem"] as const).filter((reader) =>
          hasCode(this.partOf(reader, own)),
        );
        sets.set(row, Object.fromEntries(readers.map((reader) => [reader, this.tree.set])));
      }
    }
    addToNotes(results, sets);
  }

  /** For repeats, which are not observed. Whether a file that they read again may have been another since then. */
  wereTouchedSince(time: number): boolean {
    const { record, workload } = this;
    if (record.start.jobs === undefined || this.tree.isWatched) return false;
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
