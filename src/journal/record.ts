import { FolderOf } from "../core/common-folder.ts";
import { fromRow, NO_SOLVER, type Result, type ResultRow } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import { type Plan, takesProblem } from "../engine/protocol.ts";
import type { Entry, RunEnd, RunStart } from "./format.ts";
import { ResultTable } from "./result-table.ts";
import { Samples } from "./samples.ts";

/** What the entries of one invocation add up to. The writer and the reader both build it by `apply`. */
export class RunRecord {
  readonly start: RunStart;
  readonly plan: Plan;
  readonly instances: string[];
  readonly results: ResultTable;
  readonly samples = new Samples();
  /** See the entry `remembers`. */
  readonly remembering = new Map<number, number>();
  end: RunEnd | undefined;
  /** What is wrong with the journal that this was read from. */
  damage: string | undefined;
  private readonly last = { instance: -1, folder: new FolderOf("") };

  constructor(start: RunStart, instances: string[] = []) {
    this.instances = instances;
    this.start = start;
    this.plan = start.plan;
    this.results = new ResultTable(start.instances, start.plan.solvers.length);
  }

  get finished(): boolean {
    return this.end?.finished === true && this.damage === undefined;
  }

  apply(entry: Entry): void {
    if (entry.type === "instances") {
      for (let i = 0; i < entry.paths.length; i++) this.instances[entry.first + i] = entry.paths[i];
    } else if (entry.type === "results") this.addRows(entry.rows);
    else if (entry.type === "epoch") this.samples.addEpoch(entry.samples, entry.yardstickMs);
    else if (entry.type === "remembers") {
      this.remembering.set(entry.solver, entry.gain);
      this.samples.forget((solver) => this.variantOf(solver) === entry.solver);
    } else if (entry.type === "end") this.end = entry;
  }

  addRows(rows: ResultRow[]): void {
    // A result whose instance was lost with a damaged line is dropped.
    for (const row of rows) if (this.instances[row[0]] !== undefined) this.results.put(fromRow(row));
  }

  /** A result as reports give it: in a benchmark, the time is the median of the repeats. */
  reported(result: Result): Result {
    if (this.samples.epochs === 0 || !isSuccess(result.verdict)) return result;
    return { ...result, solveMs: this.samples.medianMs(result.instance, result.solver) ?? result.solveMs };
  }

  forEachReported(visit: (result: Result) => void, firstInstance?: number, endInstance?: number): void {
    const withMedian = (result: Result): void => visit(this.reported(result));
    this.results.forEach(this.samples.epochs > 0 ? withMedian : visit, firstInstance, endInstance);
  }

  /** Whether the instance has all the results that it will get. */
  isSettled(instance: number): boolean {
    const { results } = this;
    const { solvers } = this.plan;
    if (instance >= this.start.instances) return false;
    if (results.problemOf(instance, NO_SOLVER) !== undefined) return true;
    let problem: string | undefined;
    for (let solver = 0; solver < solvers.length; solver++) problem ??= results.problemOf(instance, solver);
    for (let solver = 0; problem !== undefined && solver < solvers.length; solver++) {
      if (takesProblem(solvers[solver], problem) && results.problemOf(instance, solver) === undefined) return false;
    }
    return problem !== undefined;
  }

  /** The first of a variant's seeds, which stands for them all. */
  variantOf(solver: number): number {
    return solver < 0 ? solver : solver - ((this.plan.solvers[solver].seed ?? 1) - 1);
  }

  /** Of two variants' tasks, those with the same instance and seed. */
  pairUp<Task extends Pick<Result, "instance" | "solver">>(ones: Task[], others: Task[]): [Task[], Task[]] {
    const keyOf = ({ instance, solver }: Task): string => `${instance} ${this.plan.solvers[solver].seed}`;
    const [ownKeys, otherKeys] = [ones, others].map((tasks) => new Set(tasks.map(keyOf)));
    return [ones.filter((task) => otherKeys.has(keyOf(task))), others.filter((task) => ownKeys.has(keyOf(task)))];
  }

  labelOf(solver: number): string {
    return solver < 0 ? "" : this.plan.solvers[solver].label;
  }

  groupOf(instance: number): string {
    if (instance === this.last.instance) return this.last.folder.name;
    const path = this.instances[instance];
    // The same string again, so that later comparisons are by identity.
    if (!this.last.folder.holds(path)) this.last.folder = new FolderOf(path);
    this.last.instance = instance;
    return this.last.folder.name;
  }
}
