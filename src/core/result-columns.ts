// Results as columns of numbers in one block of memory. They keep this form between threads and machines, in the
// journal and in the record. So moving them takes no work for each result, and leaves no garbage to collect.
import { range, sum } from "./lists.ts";
import type { Notes, Result } from "./result.ts";
import { VERDICTS } from "./verdict.ts";

/** The widest column comes first, so that each is aligned. Journals keep this order. A missing value is NaN or -1. */
const TYPES = {
  n: Float64Array,
  bytes: Float64Array,
  modified: Float64Array,
  solveMs: Float64Array,
  checkMs: Float64Array,
  instance: Int32Array,
  variant: Int32Array,
  seed: Int32Array,
  /** `problem` is an index into the batch's `problems`, and `verdict` into VERDICTS. */
  problem: Uint8Array,
  verdict: Uint8Array,
  inBounds: Int8Array,
  answered: Uint8Array,
};

export type Columns = { [Name in keyof typeof TYPES]: InstanceType<(typeof TYPES)[Name]> };

export const COLUMN_NAMES = Object.keys(TYPES) as (keyof Columns)[];

export const ROW_BYTES = sum(Object.values(TYPES).map((type) => type.BYTES_PER_ELEMENT));

/** Some results in column form. `cells` must span its whole buffer, since the columns are laid over that buffer. */
export interface ResultBatch {
  cells: Uint8Array<ArrayBuffer>;
  problems: string[];
  notes: [row: number, notes: Notes][];
}

export const batchRowCount = ({ cells }: ResultBatch): number => cells.length / ROW_BYTES;

export function columnsOver({ buffer }: Uint8Array<ArrayBuffer>): Columns {
  const rows = buffer.byteLength / ROW_BYTES;
  const columns: Record<string, unknown> = {};
  let offset = 0;
  for (const name of COLUMN_NAMES) {
    columns[name] = new TYPES[name](buffer, offset, rows);
    offset += rows * TYPES[name].BYTES_PER_ELEMENT;
  }
  return columns as Columns;
}

const toWholeNs = (ms = Number.NaN): number => Math.round(ms * 1e6) / 1e6;

const undefinedIfNaN = (value: number): number | undefined => (Number.isNaN(value) ? undefined : value);

export function writeRow(columns: Columns, row: number, result: Result, problem: number): void {
  columns.n[row] = result.n ?? Number.NaN;
  columns.bytes[row] = result.bytes ?? Number.NaN;
  columns.modified[row] = result.modified ?? Number.NaN;
  columns.solveMs[row] = toWholeNs(result.solveMs);
  columns.checkMs[row] = toWholeNs(result.checkMs);
  columns.instance[row] = result.instance;
  columns.variant[row] = result.variant;
  columns.seed[row] = result.seed ?? -1;
  columns.problem[row] = problem;
  columns.verdict[row] = VERDICTS.indexOf(result.verdict);
  columns.inBounds[row] = result.inBounds === undefined ? -1 : result.inBounds ? 1 : 0;
  columns.answered[row] = result.answered ? 1 : 0;
}

export function readRow(columns: Columns, row: number, problems: string[], notes: Notes | undefined): Result {
  return {
    instance: columns.instance[row],
    variant: columns.variant[row],
    seed: columns.seed[row] < 0 ? undefined : columns.seed[row],
    problem: problems[columns.problem[row]],
    n: undefinedIfNaN(columns.n[row]),
    bytes: undefinedIfNaN(columns.bytes[row]),
    modified: undefinedIfNaN(columns.modified[row]),
    inBounds: columns.inBounds[row] < 0 ? undefined : columns.inBounds[row] === 1,
    verdict: VERDICTS[columns.verdict[row]],
    solveMs: undefinedIfNaN(columns.solveMs[row]),
    checkMs: undefinedIfNaN(columns.checkMs[row]),
    answered: columns.answered[row] === 1,
    notes,
  };
}

/** Copies a batch's cells into a block of `rows` rows, which drops the last rows or leaves room for more. */
function resized(cells: Uint8Array<ArrayBuffer>, rows: number): Uint8Array<ArrayBuffer> {
  const copy = new Uint8Array(rows * ROW_BYTES);
  const [from, to] = [columnsOver(cells), columnsOver(copy)];
  for (const name of COLUMN_NAMES) to[name].set(from[name].subarray(0, rows));
  return copy;
}

/** Makes a batch row by row. */
export class BatchWriter {
  /** The columns are replaced when the batch grows, so do not keep them across the adding of a row. */
  columns: Columns;
  private size = 0;
  private cells: Uint8Array<ArrayBuffer>;
  private readonly problems = new Map<string, number>();
  private readonly notes: ResultBatch["notes"] = [];

  constructor(expected: number) {
    this.cells = new Uint8Array(expected * ROW_BYTES);
    this.columns = columnsOver(this.cells);
  }

  /** Returns a row that has only its problem, for the caller to fill in. */
  addEmpty(problem: string): number {
    if (this.size === this.columns.problem.length) {
      this.cells = resized(this.cells, 2 * this.size + 1);
      this.columns = columnsOver(this.cells);
    }
    if (!this.problems.has(problem)) this.problems.set(problem, this.problems.size);
    this.columns.problem[this.size] = this.problems.get(problem) as number;
    return this.size++;
  }

  add(result: Result): number {
    const row = this.addEmpty(result.problem);
    writeRow(this.columns, row, result, this.columns.problem[row]);
    if (result.notes) this.annotate(row, result.notes);
    return row;
  }

  /** Adds to a row's notes. The row must be the last one added. */
  annotate(row: number, notes: Notes): void {
    const last = this.notes.at(-1);
    if (last?.[0] === row) last[1] = { ...last[1], ...notes };
    else this.notes.push([row, notes]);
  }

  finish(): ResultBatch {
    const { cells, problems, notes, size } = this;
    return {
      cells: size * ROW_BYTES === cells.length ? cells : resized(cells, size),
      problems: [...problems.keys()],
      notes,
    };
  }
}

export function packResults(results: Result[]): ResultBatch {
  const writer = new BatchWriter(results.length);
  for (const result of results) writer.add(result);
  return writer.finish();
}

export function unpackResults(batch: ResultBatch): Result[] {
  const [columns, notes] = [columnsOver(batch.cells), new Map(batch.notes)];
  return range(batchRowCount(batch)).map((row) => readRow(columns, row, batch.problems, notes.get(row)));
}

/** A batch as JSON can carry it, with its cells in base64. */
export type StoredBatch = Omit<ResultBatch, "cells"> & { cells: string };

export function toStored({ cells, problems, notes }: ResultBatch): StoredBatch {
  return { cells: Buffer.from(cells.buffer).toString("base64"), problems, notes };
}

export function fromStored({ cells, problems, notes }: StoredBatch): ResultBatch {
  const bytes = new Uint8Array(Buffer.from(cells, "base64"));
  if (bytes.length % ROW_BYTES !== 0) throw new Error("its results are cut off in the middle of a row");
  return { cells: bytes, problems, notes };
}
