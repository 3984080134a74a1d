import type { Extras, Result } from "../core/result.ts";
import { VERDICTS } from "../core/verdict.ts";

const FIELDS = 9;
const PAGE_ROWS = 4096;
const MOST_PICTURES = 200;

const known = (value: number): number | undefined => (Number.isNaN(value) ? undefined : value);

/** The latest result of each task. Stored as numbers, so that a million of them take 80 MB and no collecting. */
export class ResultTable {
  size = 0;
  readonly metricNames = new Set<string>();
  private readonly width: number;
  /** For each task, 1 + its row; 0 while it has none. */
  private readonly rowOfTask: Int32Array;
  private readonly pages: Float64Array[] = [];
  private readonly extras = new Map<number, Extras>();
  private readonly problems: string[] = [];
  private pictures = 0;

  constructor(instances: number, solvers: number) {
    this.width = solvers + 1;
    this.rowOfTask = new Int32Array(instances * this.width);
  }

  /** A number for the task, in report order. */
  taskOf(instance: number, solver: number): number {
    return instance * this.width + solver + 1;
  }

  put(result: Result): void {
    const task = this.taskOf(result.instance, result.solver);
    if (this.rowOfTask[task] === 0) this.rowOfTask[task] = ++this.size;
    else this.extras.delete(task);
    const row = this.rowOfTask[task] - 1;
    if (row === this.pages.length * PAGE_ROWS) this.pages.push(new Float64Array(PAGE_ROWS * FIELDS));
    if (!this.problems.includes(result.problem)) this.problems.push(result.problem);
    const page = this.pages[Math.floor(row / PAGE_ROWS)];
    const at = (row % PAGE_ROWS) * FIELDS;
    page[at] = this.problems.indexOf(result.problem);
    page[at + 1] = result.n ?? Number.NaN;
    page[at + 2] = result.bytes ?? Number.NaN;
    page[at + 3] = result.modified ?? Number.NaN;
    page[at + 4] = result.inBounds === undefined ? -1 : result.inBounds ? 1 : 0;
    page[at + 5] = VERDICTS.indexOf(result.verdict);
    page[at + 6] = result.solveMs ?? Number.NaN;
    page[at + 7] = result.checkMs ?? Number.NaN;
    page[at + 8] = result.answered ? 1 : 0;
    if (!result.extras) return;
    for (const name in result.extras.metrics) this.metricNames.add(name);
    const crowded = result.extras.picture !== undefined && ++this.pictures > MOST_PICTURES;
    this.extras.set(task, crowded ? { ...result.extras, picture: undefined } : result.extras);
  }

  /** In the order of the instances, then of the solvers. */
  forEach(visit: (result: Result) => void, firstInstance = 0, endInstance = this.rowOfTask.length / this.width): void {
    const end = endInstance * this.width;
    for (let task = firstInstance * this.width; task < end; task++)
      if (this.rowOfTask[task] !== 0) visit(this.read(task));
  }

  /** Like `forEach`, over the results that have extras, as every failure has. */
  forEachAnnotated(visit: (result: Result) => void): void {
    for (const task of Int32Array.from(this.extras.keys()).sort()) visit(this.read(task));
  }

  filter(wanted: (result: Result) => boolean): Result[] {
    const found: Result[] = [];
    this.forEach((result) => {
      if (wanted(result)) found.push(result);
    });
    return found;
  }

  get(instance: number, solver: number): Result | undefined {
    const task = this.taskOf(instance, solver);
    return this.rowOfTask[task] ? this.read(task) : undefined;
  }

  /** Undefined for a task without a result. */
  problemOf(instance: number, solver: number): string | undefined {
    const row = this.rowOfTask[this.taskOf(instance, solver)] - 1;
    return row >= 0 ? this.problems[this.pages[Math.floor(row / PAGE_ROWS)][(row % PAGE_ROWS) * FIELDS]] : undefined;
  }

  /** Of a task that has a result. */
  read(task: number): Result {
    const row = this.rowOfTask[task] - 1;
    const page = this.pages[Math.floor(row / PAGE_ROWS)];
    const at = (row % PAGE_ROWS) * FIELDS;
    return {
      instance: Math.floor(task / this.width),
      solver: (task % this.width) - 1,
      problem: this.problems[page[at]],
      n: known(page[at + 1]),
      bytes: known(page[at + 2]),
      modified: known(page[at + 3]),
      inBounds: page[at + 4] < 0 ? undefined : page[at + 4] === 1,
      verdict: VERDICTS[page[at + 5]],
      solveMs: known(page[at + 6]),
      checkMs: known(page[at + 7]),
      answered: page[at + 8] === 1,
      extras: this.extras.size > 0 ? this.extras.get(task) : undefined,
    };
  }
}
