import { fromRow, type Result } from "../core/result.ts";
import { isSuccess } from "../core/verdict.ts";
import type { Plan } from "../engine/protocol.ts";
import type { Entry, RunEnd, RunStart } from "./format.ts";
import { ResultTable } from "./result-table.ts";
import { Samples } from "./samples.ts";

/** What the entries of one invocation add up to. The writer and the reader both build it by `apply`. */
export class RunRecord {
  readonly start: RunStart;
  readonly plan: Plan;
  readonly instances: string[] = [];
  readonly results: ResultTable;
  readonly samples = new Samples();
  end: RunEnd | undefined;
  private lastGroup = "";

  constructor(start: RunStart) {
    this.start = start;
    this.plan = start.plan;
    this.results = new ResultTable(start.instances, start.plan.solvers.length);
  }

  apply(entry: Entry): void {
    if (entry.type === "instances") {
      for (let i = 0; i < entry.paths.length; i++) this.instances[entry.first + i] = entry.paths[i];
    } else if (entry.type === "results") {
      // A result whose instance was lost with a damaged line is dropped.
      for (const row of entry.rows) if (this.instances[row[0]] !== undefined) this.results.put(fromRow(row));
    } else if (entry.type === "epoch") this.samples.addEpoch(entry.samples, entry.yardstickMs);
    else if (entry.type === "end") this.end = entry;
  }

  /** The results as reports give them: in a benchmark, the time is the median of the repeats. */
  forEachReported(visit: (result: Result) => void): void {
    this.results.forEach((result) => {
      if (this.samples.epochs > 0 && isSuccess(result.verdict)) {
        result.solveMs = this.samples.medianMs(result.instance, result.solver) ?? result.solveMs;
      }
      visit(result);
    });
  }

  labelOf(solver: number): string {
    return solver < 0 ? "" : this.plan.solvers[solver].label;
  }

  groupOf(instance: number): string {
    const path = this.instances[instance];
    const slash = path.lastIndexOf("/");
    const group = slash < 0 ? "." : path.slice(0, Math.max(slash, 1));
    // The same string again, so that later comparisons are by identity.
    if (group !== this.lastGroup) this.lastGroup = group;
    return this.lastGroup;
  }
}
