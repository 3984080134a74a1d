// The latest result of each of a run's tasks, from all the invocations of its folder.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { groupBy } from "../../core/lists.ts";
import { NO_SOLVER, type Result } from "../../core/result.ts";
import { type Named, type SolverSpec, takesProblem } from "../../engine/protocol.ts";
import { JOURNAL_FILE, type RunStart } from "../../journal/format.ts";
import { followMove } from "../../journal/moved.ts";
import { readInvocations, readLast } from "../../journal/read.ts";
import type { RunRecord } from "../../journal/record.ts";
import { ResultTable } from "../../journal/result-table.ts";
import type { Beginning } from "../../journal/write.ts";
import type { Workload } from "../prepare.ts";

/** Where a result is from. */
export interface Origin {
  start: RunStart;
  solver: SolverSpec | undefined;
  /** An answer file that was written later is not this result's. */
  answersUntil: number;
}

/** A result with the numbers of its own invocation, and the absolute path of its instance. */
type Stored = { invocation: number; path: string; result: Result };

/** A journal that is this much newer than its end has been copied, and its answers may have followed it. */
const COPIED_AFTER_MS = 2000;
const COPYING_MS = 60_000;

const identityOf = ({ label, seed }: Named): string => `${seed} ${label}`;

/** An answer is written before its result is journalled. */
function lastWriteOf(folder: string, { start, end }: RunRecord): number {
  const { mtimeMs } = statSync(join(folder, JOURNAL_FILE));
  const isCopy = end !== undefined && mtimeMs > Date.parse(start.startedAt) + end.wallMs + COPIED_AFTER_MS;
  return mtimeMs + (isCopy ? COPYING_MS : 0);
}

export class History {
  readonly invocations: RunStart[] = [];
  /** Numbered as in the new run. */
  readonly latest: ResultTable;
  /** The last invocation's results of solvers that the new run lacks, counted by label. */
  readonly leftOut = new Map<string, number>();
  damage: string | undefined;
  /** What there is to say of where the files are. */
  readonly move: string | undefined;
  private readonly workload: Workload;
  private readonly invocationOf: Uint32Array;
  private readonly solverOf: Int32Array;
  /** The latest results of tasks that are not in the new run. */
  private readonly others = new Map<string, Stored>();
  private readonly lastWrite: number = 0;

  constructor(folder: string, workload: Workload) {
    const { plan, instances } = workload;
    this.workload = workload;
    this.latest = new ResultTable(instances.length, plan.solvers.length);
    this.invocationOf = new Uint32Array(this.latest.taskOf(instances.length, NO_SOLVER));
    this.solverOf = new Int32Array(this.invocationOf.length);
    const indexOfPath = new Map<string, number>();
    for (const [index, path] of instances.entries()) indexOfPath.set(resolve(plan.cwd, path), index);
    for (const record of readInvocations(folder)) {
      this.move = followMove(record, folder);
      this.add(record, indexOfPath);
      this.lastWrite = lastWriteOf(folder, record);
    }
    if (this.invocations.length === 0 && readLast(folder, false)) this.damage = "its last command is lost";
  }

  originOf({ instance, solver }: Result): Origin {
    const task = this.latest.taskOf(instance, solver);
    const start = this.invocations[this.invocationOf[task]];
    const answersUntil = this.answersUntil(this.invocationOf[task]);
    return { start, solver: start.plan.solvers[this.solverOf[task]], answersUntil };
  }

  /** All that a later resumption could still want, beside the results that the new invocation takes over. */
  carried(reused: ResultTable): Beginning[] {
    const { plan, instances } = this.workload;
    const stored = [...this.others.values()];
    this.latest.forEach((result) => {
      if (reused.problemOf(result.instance, result.solver) !== undefined) return;
      const task = this.latest.taskOf(result.instance, result.solver);
      const path = resolve(plan.cwd, instances[result.instance]);
      stored.push({ invocation: this.invocationOf[task], path, result: { ...result, solver: this.solverOf[task] } });
    });
    stored.sort((a, b) => a.invocation - b.invocation);
    return [...groupBy(stored, ({ invocation }) => invocation)].map(([invocation, own]) => {
      const byPath = groupBy(own, ({ path }) => path);
      const changes = { instances: byPath.size, answersUntil: this.answersUntil(invocation), best: undefined };
      return {
        start: { ...this.invocations[invocation], ...changes },
        instances: [...byPath.keys()],
        results: [...byPath.values()].flatMap((tasks, instance) =>
          tasks.map(({ result }) => ({ ...result, instance })),
        ),
      };
    });
  }

  private answersUntil(invocation: number): number {
    const next = this.invocations[invocation + 1];
    return this.invocations[invocation].answersUntil ?? (next ? Date.parse(next.startedAt) : this.lastWrite);
  }

  private add(record: RunRecord, indexOfPath: Map<string, number>): void {
    const { solvers } = this.workload.plan;
    const invocation = this.invocations.push(record.start) - 1;
    const namesakes = groupBy(solvers.keys(), (solver) => identityOf(solvers[solver]));
    const candidates = record.plan.solvers.map((spec) => namesakes.get(identityOf(spec)) ?? []);
    this.leftOut.clear();
    this.damage = record.damage ?? this.damage;
    // A repeat can overturn a verdict, and that line may be the one that is lost.
    if (record.damage && record.start.command === "bench") return;
    record.results.forEach((result) => {
      const path = resolve(record.plan.cwd, record.instances[result.instance]);
      const instance = indexOfPath.get(path);
      const solver =
        result.solver === NO_SOLVER
          ? NO_SOLVER
          : candidates[result.solver].find((own) => takesProblem(solvers[own], result.problem));
      if (instance !== undefined && solver !== undefined) {
        this.latest.put({ ...result, instance, solver });
        this.invocationOf[this.latest.taskOf(instance, solver)] = invocation;
        this.solverOf[this.latest.taskOf(instance, solver)] = result.solver;
        return;
      }
      const spec = record.plan.solvers[result.solver];
      this.others.set(`${spec && identityOf(spec)}\0${result.problem}\0${path}`, { invocation, path, result });
      if (solver === undefined) this.leftOut.set(spec.label, (this.leftOut.get(spec.label) ?? 0) + 1);
    });
  }
}
