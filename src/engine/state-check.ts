// A module's process serves many tasks, so that its code is warm. What one task leaves there must not change another's
// result. So a task that fails in a used process runs again in a fresh one, and so does a sample of the other tasks. If
// the two results ever differ, the module keeps state or is random, and from then on each task gets a fresh process.

import { sameBytes } from "../core/bytes.ts";
import type { Limits } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, isSuccess, RESOURCE_METRICS } from "../core/verdict.ts";
import { currentClash } from "./observing/observed.ts";

const FIRST_SAMPLED = 4;
/** A solver with this many failures that a fresh process confirmed is simply wrong. Further failures are sampled. */
const MAX_RERUN_FAILURES = 100;

/** The sample is the first few tasks, and then each whose count is a power of `base`. `base` is a power of 2. */
const isSampled = (count: number, base = 4): boolean =>
  count <= FIRST_SAMPLED || Math.log2(count) % Math.log2(base) === 0;

interface Try {
  result: Result;
  answer?: Uint8Array;
  isUsedProcess?: boolean;
}

interface TaskConditions {
  limits: Limits;
  /** Set if the task is a timed repeat. */
  calls?: number;
  /** Set if the task is part of a search for parameters. */
  process?: string;
}

/** A thread has one state check for each module solver, which all of that solver's variants share. */
export class StateCheck {
  keepsState = false;
  private nonFailures = 0;
  /** The failures since the last one that a fresh process did not confirm. */
  private failures = 0;

  /** Returns the try that counts: the first, or a fresh process's if the first failed or the module keeps state. */
  async confirm<T extends Try>(
    first: T,
    task: TaskConditions,
    isLast: boolean,
    tryFresh: () => Promise<T>,
  ): Promise<T> {
    // A search stops many tasks at a time cap, and a cold process would be no quicker.
    const isCapped = task.process === "warm" && first.result.verdict === "TLE";
    const hasFailed = !isCapped && isSolverFault(first.result.verdict);
    if (hasFailed) this.failures++;
    let kept = first;
    if (first.isUsedProcess && !isCapped && this.needsFreshTry(task, first.result, isLast)) {
      const fresh = await tryFresh();
      // A try that the observer has killed says nothing of the module.
      if (currentClash()) return first;
      if (hasFailed && !isSolverFault(fresh.result.verdict)) this.failures = 1;
      this.keepsState ||= showsState(first, fresh, task.process ? 0 : task.limits.timeoutMs / 2);
      if (this.keepsState || !isSuccess(first.result.verdict)) kept = fresh;
    }
    if (kept.isUsedProcess) return kept;
    const keepsState = this.keepsState ? first.result.verdict : undefined;
    kept.result.notes = { ...kept.result.notes, freshProcess: true, keepsState };
    return kept;
  }

  /** Whether a task that ran in a used process must run again in a fresh one. The oracle's task has no `result`. */
  needsFreshTry({ limits, calls }: TaskConditions, result?: Result, isLast = false): boolean {
    if (this.keepsState) return true;
    if (result && isSolverFault(result.verdict)) return this.failures <= MAX_RERUN_FAILURES || isSampled(this.failures);
    if (calls !== undefined) return false;
    if (isLast) return true;
    const count = ++this.nonFailures;
    const isQuick = result !== undefined && (result.solveMs ?? 0) < limits.timeoutMs / 10;
    if (!isQuick || this.failures > 0 || customMetrics(result).length > 0) return isSampled(count);
    // An accepted answer is right however it came about, so a short run of them needs no extra process.
    return isSampled(count, 16) && (count > FIRST_SAMPLED || result.verdict !== "AC");
  }
}

const customMetrics = ({ notes }: Result): [string, number][] =>
  Object.entries(notes?.metrics ?? {}).filter(([name]) => !RESOURCE_METRICS.includes(name));

const metLimit = ({ result: { verdict } }: Try): boolean => verdict === "TLE" || verdict === "MLE";

/**
 * Whether two tries differ by more than chance. A task near a limit may meet it in only one try, so a timeout counts
 * only if the other try took less than `farMs`.
 */
function showsState(used: Try, fresh: Try, farMs: number): boolean {
  if (metLimit(used) || metLimit(fresh)) {
    const [{ result: stopped }, otherTry] = metLimit(used) ? [used, fresh] : [fresh, used];
    const isFar = !metLimit(otherTry) && Number(otherTry.result.solveMs) < farMs;
    return stopped.verdict === "TLE" && !stopped.notes?.starved && isFar;
  }
  const [before, after] = [used, fresh].map(({ result }) =>
    JSON.stringify([result.verdict, result.notes?.result, customMetrics(result)]),
  );
  const isUnchecked = used.result.verdict === "UNCHECKED" && used.result.notes?.result === undefined;
  const answersDiffer = isUnchecked && used.answer && fresh.answer && !sameBytes(used.answer, fresh.answer);
  return before !== after || answersDiffer === true;
}
