// Under `--fail-fast`, a variant gets no instance that comes after one on which it failed. Earlier instances still run,
// so the first failure is the same however the threads race.
import type { Result, Task } from "../core/result.ts";
import { disqualifies } from "../engine/verdict-rules.ts";
import type { RunRecord } from "../record/record.ts";

export class FailFastState {
  /** For each variant that has failed, the first instance on which it did. */
  readonly firstFailures = new Map<number, number>();

  constructor(private readonly record: RunRecord) {
    if (record.start.failFast) record.results.forEachWithNotes((result) => this.note(result));
  }

  note(result: Result): void {
    if (disqualifies(result.verdict, this.record.start.allowTimeouts) && !this.isStopped(result))
      this.firstFailures.set(result.variant, result.instance);
  }

  isStopped({ instance, variant }: Task): boolean {
    return instance > (this.firstFailures.get(variant) ?? instance);
  }

  /** Visits the tasks that have no result because their variant was stopped. */
  forEachLeftOut(visit: (task: Task) => void): void {
    for (let instance = 0; this.firstFailures.size > 0 && instance < this.record.instanceCount; instance++) {
      for (const task of this.record.pendingTasks(instance)) if (this.isStopped(task)) visit(task);
    }
  }
}
