// The latest result of each of a run's tasks, from all the invocations of its folder.
import { resolve } from "node:path";
import { groupBy } from "../../core/lists.ts";
import { NO_SOLVER, type Result } from "../../core/result.ts";
import { type Named, type SolverSpec, takesProblem } from "../../engine/protocol.ts";
import type { RunStart } from "../../journal/format.ts";
import { readInvocations } from "../../journal/read.ts";
import { ResultTable } from "../../journal/result-table.ts";
import type { Workload } from "../prepare.ts";

/** Where a result is from. */
export interface Origin {
  start: RunStart;
  solver: SolverSpec | undefined;
  /** The invocation after it. */
  next: RunStart | undefined;
}

const identityOf = ({ label, seed }: Named): string => `${seed} ${label}`;

export class History {
  readonly invocations: RunStart[] = [];
  /** Numbered as in the new run. */
  readonly latest: ResultTable;
  /** The last invocation's results of solvers that the new run lacks, counted by label. */
  readonly leftOut = new Map<string, number>();
  private readonly invocationOf: Uint32Array;
  private readonly solverOf: Int32Array;

  constructor(folder: string, { plan, instances }: Workload) {
    this.latest = new ResultTable(instances.length, plan.solvers.length);
    this.invocationOf = new Uint32Array(this.latest.taskOf(instances.length, NO_SOLVER));
    this.solverOf = new Int32Array(this.invocationOf.length);
    const indexOfPath = new Map<string, number>();
    for (const [index, path] of instances.entries()) indexOfPath.set(resolve(plan.cwd, path), index);
    const namesakes = groupBy(plan.solvers.keys(), (solver) => identityOf(plan.solvers[solver]));
    for (const record of readInvocations(folder)) {
      const invocation = this.invocations.push(record.start) - 1;
      const candidates = record.plan.solvers.map((spec) => namesakes.get(identityOf(spec)) ?? []);
      this.leftOut.clear();
      record.results.forEach((result) => {
        const instance = indexOfPath.get(resolve(record.plan.cwd, record.instances[result.instance]));
        if (instance === undefined) return;
        const solver =
          result.solver === NO_SOLVER
            ? NO_SOLVER
            : candidates[result.solver].find((own) => takesProblem(plan.solvers[own], result.problem));
        if (solver === undefined) {
          const label = record.labelOf(result.solver);
          this.leftOut.set(label, (this.leftOut.get(label) ?? 0) + 1);
          return;
        }
        this.latest.put({ ...result, instance, solver });
        this.invocationOf[this.latest.taskOf(instance, solver)] = invocation;
        this.solverOf[this.latest.taskOf(instance, solver)] = result.solver;
      });
    }
  }

  originOf({ instance, solver }: Result): Origin {
    const task = this.latest.taskOf(instance, solver);
    const start = this.invocations[this.invocationOf[task]];
    return {
      start,
      solver: start.plan.solvers[this.solverOf[task]],
      next: this.invocations[this.invocationOf[task] + 1],
    };
  }
}
