// A module's process serves many tasks, so that its code is warm. What one task leaves there must not change another's
// result. So a task that fails in a used process runs again in a fresh one, and so does a sample of the others. Once the
// two results differ, the module keeps state or is random, and each of its tasks gets a fresh process.
import { sameBytes } from "../core/bytes.ts";
import type { Result } from "../core/result.ts";
import { isSolverFault, STANDING_METRICS } from "../core/verdict.ts";

/** These first tasks are all in the sample. After them it takes the 16th, the 64th and so on. */
const FIRST_SAMPLED = 4;
/** A solver that has failed so often, and alike in a fresh process, is simply wrong. Its further failures are sampled. */
const MOST_FAILURES = 100;

const isSampled = (count: number): boolean => count <= FIRST_SAMPLED || Number.isInteger(Math.log2(count) / 2);

/** One for each solver in a thread, whatever its parameters. */
export class StateCheck {
  keepsState = false;
  private others = 0;
  private failures = 0;

  /** Whether a task is to run again in a fresh process. Without a result, it is the oracle's. */
  isDue(isUsedProcess: boolean | undefined, result?: Result, isRepeat = false): boolean {
    const hasFailed = result !== undefined && isSolverFault(result.verdict);
    if (hasFailed) this.failures++;
    if (!isUsedProcess || this.keepsState) return isUsedProcess === true;
    if (hasFailed) return this.failures <= MOST_FAILURES || isSampled(this.failures);
    // An accepted answer is right however it came about. It is in doubt only beside failures, or with figures.
    const isBeyondDoubt = result?.verdict === "AC" && this.failures === 0 && figuresOf(result).length === 0;
    return !isRepeat && !isBeyondDoubt && isSampled(++this.others);
  }
}

const figuresOf = ({ notes }: Result): [string, number][] =>
  Object.entries(notes?.metrics ?? {}).filter(([name]) => !STANDING_METRICS.includes(name));

const metLimit = ({ verdict }: Result): boolean => verdict === "TLE" || verdict === "MLE";

/** A task near a limit may meet it only once, so that shows nothing. */
export function showsState(...[used, fresh]: { result: Result; answer?: Uint8Array }[]): boolean {
  const [before, after] = [used, fresh].map(({ result }) =>
    JSON.stringify([result.verdict, result.notes?.result, figuresOf(result)]),
  );
  const isUnchecked = used.result.verdict === "UNCHECKED" && used.result.notes?.result === undefined;
  const answersDiffer = isUnchecked && used.answer && fresh.answer && !sameBytes(used.answer, fresh.answer);
  return !metLimit(used.result) && !metLimit(fresh.result) && (before !== after || answersDiffer === true);
}
