import { isFailure, type Notes, type Result, type Task } from "../core/result.ts";
import {
  batchRowCount,
  COLUMN_NAMES,
  type Columns,
  columnsOver,
  type ResultBatch,
  ROW_BYTES,
  readRow,
  writeRow,
} from "../core/result-columns.ts";

const MAX_PICTURES = 200;

function grown(numbers: Int32Array, length: number): Int32Array<ArrayBuffer> {
  const longer = new Int32Array(length);
  longer.set(numbers);
  return longer;
}

/**
 * The latest result of each task, stored in columns of numbers. Results may arrive in any order, for any instance,
 * variant or seed. A second result of a task gets a new row, and the earlier row is marked as replaced.
 */
export class ResultTable {
  /** How many tasks have a result. */
  size = 0;
  /** How many rows have been replaced. A replaced row has -1 as its instance. */
  replaced = 0;
  failures = 0;
  readonly metricNames = new Set<string>();
  readonly namesWithUnits = new Set<string>();
  /** `problems` and `columns` are public for loops that are too hot for `read`. Growth replaces `columns`. */
  readonly problems: string[] = [];
  columns: Columns = columnsOver(new Uint8Array(0));
  /** By row. In a bulk run few rows have notes, and the array stays sparse. */
  private readonly notes: (Notes | undefined)[] = [];
  private readonly notedRows: number[] = [];
  /**
   * A hash table from a task to 1 + its row, only for instances that have several rows. A `Map` would take four times
   * the memory, and stop at 16 million entries.
   */
  private slots = new Int32Array(1);
  /** Each instance's rows form a linked list. This holds 1 + each instance's latest row, or 0 for none. */
  private lastRows: Int32Array;
  /** For each row, 1 + the previous row of the same instance, or 0 for none. */
  private rowsBefore = new Int32Array(0);
  private pictures = 0;
  private sorted: { all?: number[]; noted?: number[] } = {};

  constructor(expected = 0) {
    this.reserve(expected);
    this.lastRows = new Int32Array(expected);
  }

  /** The number of rows, including replaced rows. */
  get rowCount(): number {
    return this.size + this.replaced;
  }

  append(batch: ResultBatch): void {
    const first = this.reserve(batchRowCount(batch));
    const given = columnsOver(batch.cells);
    for (const name of COLUMN_NAMES) this.columns[name].set(given[name], first);
    const problems = Uint8Array.from(batch.problems, (problem) => this.indexOfProblem(problem));
    for (const [row, notes] of batch.notes) this.setNotes(first + row, notes);
    for (let row = 0; row < given.problem.length; row++) {
      this.columns.problem[first + row] = problems[given.problem[row]];
      this.linkNextRow();
    }
  }

  /** Adds a result, and returns its row. */
  put(result: Result): number {
    const row = this.reserve(1);
    writeRow(this.columns, row, result, this.indexOfProblem(result.problem));
    if (result.notes) this.setNotes(row, result.notes);
    this.linkNextRow();
    return row;
  }

  /** The row of a task's result, or -1 if it has none. */
  findRow({ instance, variant, seed = -1 }: Task): number {
    const last = (this.lastRows[instance] ?? 0) - 1;
    if (last >= 0 && this.rowsBefore[last] > 0) return this.slots[this.findSlot(instance, variant, seed)] - 1;
    return last >= 0 && this.columns.variant[last] === variant && this.columns.seed[last] === seed ? last : -1;
  }

  has(task: Task): boolean {
    return this.findRow(task) >= 0;
  }

  get(task: Task): Result | undefined {
    return this.has(task) ? this.read(this.findRow(task)) : undefined;
  }

  read(row: number): Result {
    return readRow(this.columns, row, this.problems, this.notesAt(row));
  }

  taskAt(row: number): Task {
    const { instance, variant, seed } = this.columns;
    return { instance: instance[row], variant: variant[row], seed: seed[row] < 0 ? undefined : seed[row] };
  }

  notesAt(row: number): Notes | undefined {
    return this.notedRows.length > 0 ? this.notes[row] : undefined;
  }

  /** The problem that an instance belongs to, or undefined while it has no result. */
  instanceProblem(instance: number): string | undefined {
    return this.lastRows[instance] ? this.problems[this.columns.problem[this.lastRows[instance] - 1]] : undefined;
  }

  /** An instance's rows, sorted by variant and then by seed. */
  instanceRows(instance: number): number[] {
    const rows: number[] = [];
    for (let row = (this.lastRows[instance] ?? 0) - 1; row >= 0; row = this.rowsBefore[row] - 1) {
      if (this.columns.instance[row] >= 0) rows.push(row);
    }
    return rows.length > 1 ? rows.sort(this.compareRows) : rows;
  }

  /** All current rows, sorted by instance, variant and seed. */
  get sortedRows(): number[] {
    if (this.sorted.all) return this.sorted.all;
    const { lastRows, rowsBefore } = this;
    const all = new Array<number>(this.size);
    for (let instance = 0, count = 0; instance < lastRows.length; instance++) {
      const last = lastRows[instance] - 1;
      // In a bulk run, an instance has one row.
      if (last >= 0 && rowsBefore[last] === 0) all[count++] = last;
      else for (const row of this.instanceRows(instance)) all[count++] = row;
    }
    this.sorted.all = all;
    return this.sorted.all;
  }

  readonly compareRows = (a: number, b: number): number => {
    const { instance, variant, seed } = this.columns;
    return instance[a] - instance[b] || variant[a] - variant[b] || seed[a] - seed[b];
  };

  /** Visits in sorted order the results that have notes. Every failure has notes. */
  forEachWithNotes(visit: (result: Result & { notes: Notes }) => void): void {
    this.sorted.noted ??= this.notedRows.filter((row) => this.notes[row]).sort(this.compareRows);
    for (const row of this.sorted.noted) visit(this.read(row) as Result & { notes: Notes });
  }

  all(): Result[] {
    return this.sortedRows.map((row) => this.read(row));
  }

  private indexOfProblem(problem: string): number {
    return this.problems.includes(problem) ? this.problems.indexOf(problem) : this.problems.push(problem) - 1;
  }

  private setNotes(row: number, notes: Notes): void {
    for (const name in notes.metrics) this.metricNames.add(name);
    for (const name in notes.values) if (notes.values[name].unit) this.namesWithUnits.add(name);
    const hasTooManyPictures = notes.picture !== undefined && ++this.pictures > MAX_PICTURES;
    this.notes[row] = hasTooManyPictures ? { ...notes, picture: undefined } : notes;
    this.notedRows.push(row);
    if (isFailure(this.read(row))) this.failures++;
  }

  /** Makes room for more rows, and returns the first of them. */
  private reserve(count: number): number {
    const { columns, rowCount } = this;
    this.sorted = {};
    if (rowCount + count <= columns.instance.length) return rowCount;
    const capacity = Math.max(rowCount + count, 2 * rowCount);
    this.columns = columnsOver(new Uint8Array(capacity * ROW_BYTES));
    for (const name of COLUMN_NAMES) this.columns[name].set(columns[name].subarray(0, rowCount));
    this.rowsBefore = grown(this.rowsBefore, capacity);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * capacity)));
    for (let row = 0; row < rowCount; row++) {
      if (columns.instance[row] >= 0 && this.rowsBefore[this.lastRows[columns.instance[row]] - 1] > 0)
        this.hashRow(row);
    }
    return rowCount;
  }

  /** Finds the task's slot in the hash table, or else the empty slot where it belongs. */
  private findSlot(instance: number, variant: number, seed: number): number {
    const { slots, columns } = this;
    const mixed = Math.imul(instance + Math.imul(variant + Math.imul(seed, 0x27d4eb2f), 0x85ebca6b), 0x9e3779b1);
    for (let slot = (mixed ^ (mixed >>> 15)) & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const row = slots[slot] - 1;
      if (row < 0) return slot;
      if (columns.instance[row] === instance && columns.variant[row] === variant && columns.seed[row] === seed)
        return slot;
    }
  }

  /** Puts a row in the hash table, and marks any earlier row of the same task as replaced. */
  private hashRow(row: number): void {
    const { columns } = this;
    const slot = this.findSlot(columns.instance[row], columns.variant[row], columns.seed[row]);
    const replaced = this.slots[slot] - 1;
    this.slots[slot] = row + 1;
    if (replaced < 0) return;
    this.size--;
    this.replaced++;
    if (this.notes[replaced] && isFailure(this.read(replaced))) this.failures--;
    columns.instance[replaced] = -1;
    if (this.notes[replaced]) this.notes[replaced] = undefined;
  }

  /** Links the row that was just written into its instance's list, and hashes it if the instance has other rows. */
  private linkNextRow(): void {
    const row = this.rowCount;
    const instance = this.columns.instance[row];
    if (instance >= this.lastRows.length) this.lastRows = grown(this.lastRows, 2 * instance + 1);
    const before = this.lastRows[instance];
    this.rowsBefore[row] = before;
    this.lastRows[instance] = row + 1;
    this.size++;
    if (before === 0) return;
    if (this.rowsBefore[before - 1] === 0) this.hashRow(before - 1);
    this.hashRow(row);
  }
}
