// A module's process serves many tasks, so that its code is warm. What one task leaves there must not change another's
// result. So a task that fails in a used process runs again in a fresh one, and so does a sample of the others. Once the
// two results differ, the module keeps state or is random, and each of its tasks gets a fresh process.
import { sameBytes } from "../core/bytes.ts";
import type { Limits } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, STANDING_METRICS } from "../core/verdict.ts";

const FIRST_SAMPLED = 4;
/** A solver that has failed so often, and alike in a fresh process, is simply wrong. Its further failures are sampled. */
const MOST_FAILURES = 100;

/** The first few, and then each power of `base`, which is one of 2. */
const isSampled = (count: number, base = 4): boolean =>
  count <= FIRST_SAMPLED || Math.log2(count) % Math.log2(base) === 0;

/** One for each solver in a thread, whatever its parameters. */
export class StateCheck {
  keepsState = false;
  private others = 0;
  private failures = 0;

  /** Whether a task is to run again in a fresh process. Without a result, it is the oracle's. */
  isDue(
    isUsedProcess: boolean | undefined,
    { limits, calls }: { limits: Limits; calls?: number },
    result?: Result,
    isLast = false,
  ): boolean {
    const hasFailed = result !== undefined && isSolverFault(result.verdict);
    if (hasFailed) this.failures++;
    if (!isUsedProcess || this.keepsState) return isUsedProcess === true;
    if (hasFailed) return this.failures <= MOST_FAILURES || isSampled(this.failures);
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

const metLimit = ({ verdict }: Result): boolean => verdict === "TLE" || verdict === "MLE";

type Try = { result: Result; answer?: Uint8Array };

/** A task near a limit may meet it only once, so that shows nothing, unless it first took less than `farMs`. */
export function showsState(used: Try, fresh: Try, farMs: number): boolean {
  const [before, after] = [used, fresh].map(({ result }) =>
    JSON.stringify([result.verdict, result.notes?.result, figuresOf(result)]),
  );
  const isUnchecked = used.result.verdict === "UNCHECKED" && used.result.notes?.result === undefined;
  const answersDiffer = isUnchecked && used.answer && fresh.answer && !sameBytes(used.answer, fresh.answer);
  const wasFar = fresh.result.verdict === "TLE" && !fresh.result.notes?.starved && Number(used.result.solveMs) < farMs;
  return !metLimit(used.result) && (wasFar || !metLimit(fresh.result)) && (before !== after || answersDiffer === true);
}
