// Tracks a running chunk: which item is next, whether to stop, and the results so far. It also writes the tasks' files.

import { performance } from "node:perf_hooks";
import { getOrAdd } from "../core/lists.ts";
import { READERS, type Reader } from "../core/result.ts";
import { BatchWriter } from "../core/result-columns.ts";
import { isSolverFault, isSuccess } from "../core/verdict.ts";
import type { Chunk, ChunkOutcome, OracleReply, ReadsOfRows } from "./items.ts";
import { LOG_STREAMS, type Logs } from "./logs.ts";
import { currentClash } from "./observing/observed.ts";
import type { Reads } from "./observing/reads.ts";
import { isRecipe } from "./sources/read.ts";
import type { TaskOutcome } from "./task.ts";
import { TaskFiles } from "./task-files.ts";
import { notesUnderCap } from "./verdict-rules.ts";

/** After this long, a chunk hands back its remaining items, so results reach the journal and idle threads get work. */
const HAND_BACK_MS = 100;

/** A shorter wait for a core is ordinary scheduling cost, and is not noted in the result. */
const NOTABLE_WAIT_MS = 10;

/** Sending a view to another thread would send the whole buffer behind it, so returned bytes are copied. */
const copyBytes = (bytes: Uint8Array | undefined): Uint8Array | undefined => bytes && new Uint8Array(bytes);

export class ChunkProgress {
  readonly rows: BatchWriter;
  /** Whether even a task without logs has an answer to keep, or the files of an earlier try to remove. */
  readonly keepsFiles: boolean;
  private readonly start = performance.now();
  private readonly handBackAt: number;
  private readonly files: TaskFiles | undefined;
  private readonly reads = new Map<Reads, ReadsOfRows[]>();
  private readonly lists: Omit<ChunkOutcome, "results" | "reads" | "busyMs"> = {
    returned: [],
    oracleReplies: [],
    passedOver: [],
    rest: [],
    starved: [],
  };
  private next = 0;
  private isStopped = false;

  constructor(private readonly chunk: Chunk) {
    const folder = [chunk.answers, chunk.logs].find((place) => typeof place === "object");
    this.files = folder && new TaskFiles(chunk.plan.cwd, folder);
    this.keepsFiles = chunk.answers !== undefined || folder?.isResumed === true;
    this.rows = new BatchWriter(chunk.items.length);
    this.handBackAt = chunk.timing ? Number.POSITIVE_INFINITY : this.start + HAND_BACK_MS;
  }

  shouldPause(): boolean {
    return this.isStopped || performance.now() > this.handBackAt;
  }

  /** Returns the next item's position, or -1. The first item always runs, so that every chunk makes progress. */
  takeItem(): number {
    return this.next < this.chunk.items.length && (this.next === 0 || !this.shouldPause()) ? this.next++ : -1;
  }

  /** The time by which the item's requests must start. */
  startBy(position: number): number | undefined {
    return position === 0 ? undefined : this.handBackAt;
  }

  /** Hands an item back with the variants still to run, or unchanged without `variants`. Calls for one item merge. */
  handBack(position: number, variants?: number[]): void {
    const existing = variants && this.lists.rest.find((leftover) => leftover.position === position);
    if (existing) existing.variants = [...(existing.variants ?? []), ...variants];
    else this.lists.rest.push({ position, variants, timedOut: this.chunk.items[position].timedOut });
  }

  skipItem(position: number): void {
    this.lists.passedOver.push(position);
  }

  /** Records the oracle's reply. For a generated instance, the reply is kept only if a task `hasFailed`. */
  addOracleReply(position: number, { reply, reads }: { reply?: OracleReply; reads?: Reads }, hasFailed: boolean): void {
    const { instance, source } = this.chunk.items[position];
    if (reply) this.addReads("oracle", reads, instance);
    if (reply && (hasFailed || !isRecipe(source))) this.lists.oracleReplies.push([instance, reply]);
  }

  /** For the oracle, `row` is the instance. */
  private addReads(reader: Reader, reads: Reads | undefined, row: number): void {
    if (!reads) return;
    const entries = getOrAdd(this.reads, reads, () => []);
    const existing = entries.find((entry) => entry.reader === reader);
    if (existing) existing.rows.push(row);
    else entries.push({ reader, reads, rows: [row] });
  }

  /** Records a task of the general pipeline. `variants` are run again if its result does not count. */
  addOutcome(position: number, outcome: TaskOutcome, variants: number[], input: Uint8Array | undefined): void {
    const { chunk, lists } = this;
    const { result, answer, reads } = outcome;
    const { source, earlier, capMs } = chunk.items[position];
    const isFailure = !isSuccess(result.verdict);
    const isFirstTry = chunk.try === "first";
    if (currentClash() || (isFirstTry && isFailure && READERS.some((reader) => reads?.[reader]?.meets))) {
      this.isStopped = true;
      // Without second tries, the task is handed back until the other thread has released the file.
      if (chunk.try) lists.starved.push({ position, variants });
      else this.handBack(position, variants);
      return;
    }
    if (capMs) result.notes = notesUnderCap(result, capMs);
    const wasCrowded = chunk.isShared && result.verdict === "TLE" && result.notes?.cores !== undefined;
    if (isFirstTry && (result.notes?.starved || wasCrowded) && !earlier) {
      lists.starved.push({ position, variants });
      return;
    }
    if ((chunk.stopAtFault || chunk.timing) && isSolverFault(result.verdict)) this.isStopped = true;
    const row = this.rows.add(result);
    if (chunk.plan.observer) for (const reader of READERS) this.addReads(reader, reads?.[reader], row);
    if (isFailure && isRecipe(source) && input)
      lists.returned.push({ row, input: copyBytes(input), answer: copyBytes(answer) });
    const logs = chunk.answers || isFailure ? outcome.logs : undefined;
    this.completeRow(position, row, answer, outcome.waitedMs ?? 0, logs);
  }

  /** Finishes the row just added by either path: notes its wait, and keeps its answer and logs if the chunk asks. */
  completeRow(position: number, row: number, answer: Uint8Array | undefined, waitedMs: number, logs?: Logs): void {
    const { chunk, files, rows } = this;
    const { returned } = this.lists;
    if (waitedMs > (chunk.timing ? 0 : NOTABLE_WAIT_MS)) rows.annotate(row, { waitedMs });
    if (chunk.answers === "returned" && returned.at(-1)?.row !== row) returned.push({ row, answer: copyBytes(answer) });
    if (logs && chunk.logs === "returned")
      returned.push({ row, ...Object.fromEntries(LOG_STREAMS.map((stream) => [stream, copyBytes(logs[stream])])) });
    const { source, seed, earlier } = chunk.items[position];
    const solver = chunk.variants.get(rows.columns.variant[row])?.label;
    if (!files || typeof source !== "string" || solver === undefined) return;
    const task = { instance: source, solver, seed };
    const keptAnswer = chunk.answers && answer;
    if (!earlier) files.clearEarlier(task, keptAnswer !== undefined);
    if (keptAnswer) {
      files.write(files.answerPath(task), keptAnswer);
      rows.columns.answered[row] = 1;
    }
    if (logs && files.writeLogs(task, logs)) rows.annotate(row, { logged: true });
  }

  outcome(): ChunkOutcome {
    for (; this.next < this.chunk.items.length; this.next++) this.handBack(this.next);
    const results = this.rows.finish();
    const reads = [...this.reads.values()].flat();
    return { ...this.lists, results, reads, clash: currentClash(), busyMs: performance.now() - this.start };
  }
}
