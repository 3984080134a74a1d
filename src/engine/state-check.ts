// A module's process serves many tasks, so that its code is warm. What one task leaves there must not change another's
// result. So a task that fails in a used process runs again in a fresh one, and so does a sample of the others. Once the
// two results differ, the module keeps state or is random, and each of its tasks gets a fresh process.

import { sameBytes } from "../core/bytes.ts";
import type { Limits } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, isSuccess, STANDING_METRICS } from "../core/verdict.ts";
import { clashOfThread } from "./observing/observed.ts";

const FIRST_SAMPLED = 4;
/** A solver that has failed so often, and in a fresh process too, is simply wrong. Its further failures are sampled. */
const MOST_FAILURES = 100;

/** The first few, and then each power of `base`, which is one of 2. */
const isSampled = (count: number, base = 4): boolean =>
  count <= FIRST_SAMPLED || Math.log2(count) % Math.log2(base) === 0;

interface Try {
  result: Result;
  answer?: Uint8Array;
  isUsedProcess?: boolean;
}

interface Circumstances {
  limits: Limits;
  /** Given where the task is repeated for its time. */
  calls?: number;
  /** Given in a search. */
  process?: string;
}

/** One for each solver in a thread, whatever its parameters. */
export class StateCheck {
  keepsState = false;
  private others = 0;
  /** Counted from the last one that a fresh process did not confirm. */
  private failures = 0;

  /** A task's first try, or else its try in a fresh process, where that differs. */
  async asIfAlone<T extends Try>(
    first: T,
    task: Circumstances,
    isLast: boolean,
    tryFresh: () => Promise<T>,
  ): Promise<T> {
    // A search stops many tasks early, and a cold process would be no quicker.
    const isCapped = task.process === "warm" && first.result.verdict === "TLE";
    const hasFailed = !isCapped && isSolverFault(first.result.verdict);
    if (hasFailed) this.failures++;
    let kept = first;
    if (first.isUsedProcess && !isCapped && this.isDue(task, first.result, isLast)) {
      const fresh = await tryFresh();
      // A try that the observer has killed says nothing of the module.
      if (clashOfThread()) return first;
      if (hasFailed && !isSolverFault(fresh.result.verdict)) this.failures = 1;
      this.keepsState ||= showsState(first, fresh, task.process ? 0 : task.limits.timeoutMs / 2);
      if (this.keepsState || !isSuccess(first.result.verdict)) kept = fresh;
    }
    if (kept.isUsedProcess) return kept;
    const keepsState = this.keepsState ? first.result.verdict : undefined;
    kept.result.notes = { ...kept.result.notes, freshProcess: true, keepsState };
    return kept;
  }

  /** Whether a task that ran in a used process is to run again in a fresh one. Without a result, it is the oracle's. */
  isDue({ limits, calls }: Circumstances, result?: Result, isLast = false): boolean {
    if (this.keepsState) return true;
    if (result && isSolverFault(result.verdict)) return this.failures <= MOST_FAILURES || isSampled(this.failures);
    if (calls !== undefined || isLast) return calls === undefined;
    const count = ++this.others;
    const isQuick = result !== undefined && (result.solveMs ?? 0) < limits.timeoutMs / 10;
    if (!isQuick || this.failures > 0 || figuresOf(result).length > 0) return isSampled(count);
    // An accepted answer is right however it came about, so a short run of those needs no further process.
    return isSampled(count, 16) && (count > FIRST_SAMPLED || result.verdict !== "AC");
  }
}

const figuresOf = ({ notes }: Result): [string, number][] =>
  Object.entries(notes?.metrics ?? {}).filter(([name]) => !STANDING_METRICS.includes(name));

const metLimit = ({ result: { verdict } }: Try): boolean => verdict === "TLE" || verdict === "MLE";

/** A task near a limit may meet it only once. So that shows state only where the other try took less than `farMs`. */
function showsState(used: Try, fresh: Try, farMs: number): boolean {
  if (metLimit(used) || metLimit(fresh)) {
    const [{ result: stopped }, other] = metLimit(used) ? [used, fresh] : [fresh, used];
    const isFar = !metLimit(other) && Number(other.result.solveMs) < farMs;
    return stopped.verdict === "TLE" && !stopped.notes?.starved && isFar;
  }
  const [before, after] = [used, fresh].map(({ result }) =>
    JSON.stringify([result.verdict, result.notes?.result, figuresOf(result)]),
  );
  const isUnchecked = used.result.verdict === "UNCHECKED" && used.result.notes?.result === undefined;
  const answersDiffer = isUnchecked && used.answer && fresh.answer && !sameBytes(used.answer, fresh.answer);
  return before !== after || answersDiffer === true;
}
