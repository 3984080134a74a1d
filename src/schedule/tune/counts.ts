// Counts the tasks of a search under `--measure instructions`. Each task is a lane, so that a module's count does not
// depend on how often its setting has run before.

import { modulesWithState } from "../../analysis/observations.ts";
import { testInstancePredicate } from "../../analysis/tuning/outcomes.ts";
import { INSTRUCTIONS, printedMetric, type Result } from "../../core/result.ts";
import { unpackResults } from "../../core/result-columns.ts";
import { isSuccess } from "../../core/verdict.ts";
import { Counter } from "../counter.ts";
import { oneByOne } from "../driver.ts";
import type { Run } from "../run.ts";

/** Another instance serves for the warm-up only if it takes at most this much longer than the task itself. */
const WARM_UP_CAP = { factor: 10, slackMs: 100 };

export class SearchCounter extends Counter {
  private readonly isTest: (task: { instance: number }) => boolean;
  /** The settings that have been checked for a deadline. */
  private readonly checked = new Set<number>();

  constructor(run: Run) {
    super(run);
    this.isTest = testInstancePredicate(run.record);
  }

  /** Counts a task that has just been solved. A setting's first task in the final test is checked for a deadline too. */
  async count(result: Result): Promise<void> {
    if (!isSuccess(result.verdict)) return;
    this.requireFreeName([result]);
    const isChecked = this.isTest(result) && !this.checked.has(result.variant);
    if (isChecked) this.checked.add(result.variant);
    const lane = { tasks: [result], warmUp: await this.chooseWarmUp(result) };
    const counts: number[] = [];
    for (const checks of isChecked ? [{ probed: result }, { slowly: true }] : [{}])
      await this.countLane({ ...lane, ...checks }, (_, count) => count && counts.push(count));
    if (!this.run.driver.signal?.aborted) this.store([[result, counts]]);
  }

  /** Counts every solved task that has no count: those of the final test, and any that an interruption has left. */
  async countRest(): Promise<void> {
    const { record, driver } = this.run;
    const waiting = record.results
      .all()
      .filter((result) => isSuccess(result.verdict) && printedMetric(result, INSTRUCTIONS) === null);
    let done = 0;
    await this.sideBySide(record.files.overwritten ? 1 : driver.jobs, waiting, async (result) => {
      driver.onProgress?.({ unit: "counts", done, total: waiting.length });
      await this.count(result);
      done++;
    });
  }

  /**
   * A module may remember its answers, so it warms up on another training instance. An ordinary call first shows that
   * this setting solves that one quickly. If it does not, the task's own instance must do.
   */
  private async chooseWarmUp(result: Result): Promise<Result[]> {
    const { record, workload } = this.run;
    const { variant, seed, solveMs = 0 } = result;
    if (record.variants[variant].kind !== "module" || modulesWithState(record).size > 0) return [];
    const instance = record.instances.findIndex(
      (_, instance) => instance !== result.instance && !this.isTest({ instance }),
    );
    if (instance < 0) return [result];
    const capMs = WARM_UP_CAP.factor * solveMs + WARM_UP_CAP.slackMs;
    let tried: Result | undefined;
    await this.run.repeat({
      next: oneByOne([{ ...workload.itemFor(instance), variants: [variant], seed, capMs }]),
      take: ({ results }) => {
        tried = unpackResults(results)[0] ?? tried;
      },
    });
    return [tried && isSuccess(tried.verdict) ? tried : result];
  }
}
