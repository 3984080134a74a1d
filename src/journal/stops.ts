// `--fail-fast`: a solver gets no instance that comes after one on which it failed. Those before it still run, so the
// first failure is the same however the threads race.
import { NO_SOLVER, type Result } from "../core/result.ts";
import { type Item, takesProblem } from "../engine/protocol.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "./record.ts";

export class Stops {
  /** For each variant that has failed, its first such instance. */
  readonly firstFailures = new Map<number, number>();
  private readonly record: RunRecord;

  constructor(record: RunRecord) {
    this.record = record;
    if (record.start.failFast) record.results.forEachAnnotated((result) => this.note(result));
  }

  note({ instance, solver, verdict }: Result): void {
    const { failFast, allowTimeouts } = this.record.start;
    if (!failFast || !disqualifies(verdict, allowTimeouts) || this.isStopped(solver, instance)) return;
    this.firstFailures.set(this.record.variantOf(solver), instance);
  }

  isStopped(solver: number, instance: number): boolean {
    return instance > (this.firstFailures.get(this.record.variantOf(solver)) ?? instance);
  }

  /** The item less its stopped solvers, if it has any others. */
  narrowed(item: Item): Item | undefined {
    if (this.firstFailures.size === 0) return item;
    const solvers = (item.solvers ?? [...this.record.plan.solvers.keys()]).filter(
      (own) => !this.isStopped(own, item.instance),
    );
    return solvers.length > 0 ? { ...item, solvers } : undefined;
  }

  /** Visits the tasks that have no result because their solver was stopped. */
  forEachLeftOut(visit: (instance: number, solver: number) => void): void {
    const { results, plan, start } = this.record;
    for (let instance = 0; this.firstFailures.size > 0 && instance < start.instances; instance++) {
      const problems = plan.solvers.map((_, solver) => results.problemOf(instance, solver));
      const problem = problems.find((own) => own !== undefined);
      if (results.problemOf(instance, NO_SOLVER) !== undefined) continue;
      for (const [solver, spec] of plan.solvers.entries()) {
        const isOwn = problem === undefined || takesProblem(spec, problem);
        if (isOwn && problems[solver] === undefined && this.isStopped(solver, instance)) visit(instance, solver);
      }
    }
  }
}
