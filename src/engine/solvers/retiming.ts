// Decides when to time a built-in solver again. A call is so short that V8's warm-up or an interrupt can be most of its
// time. Both only add time, so a doubtful call is repeated and the shortest counts. A slow instance stays slow.

/** A thread's first instance is solved over and over, while V8 optimises the solver. */
const WARM_UP = { calls: 100, leastMs: 5, mostMs: 150 };

/** After the warm-up, the code around the solver is still cold. So the next tasks run twice, for this long in all. */
const SECOND_CALLS_MS = 3;

/** A call is doubtful if it takes `factor` times as long as recent ones of its size. A long call is never doubtful. */
const DOUBTFUL = { factor: 2, belowMs: 50, mostRepeats: 3 };

/** The budget for repeats that leave a call doubtful: a fixed time, plus a share of the solver's total time. */
const ALLOWANCE = { ms: 15, share: 0.02 };

/** What a repeat costs outside the timed region. */
const OVERHEAD_MS = 0.0005;

/** A thread has one of these for each solver. */
export class Retiming {
  private isWarm = false;
  private warmedMs = 0;
  private secondCallsMs = SECOND_CALLS_MS;
  private allowanceMs = ALLOWANCE.ms;
  /** A running mean of the calls' times, for each power of two of the input's size. */
  private readonly recentMs = new Float64Array(33);

  /** Whether to call again. `ms` is the last call's time, and `shortestMs` the best of the task's `repeats` + 1. */
  wantsRepeat(bytes: number, ms: number, shortestMs: number, repeats: number): boolean {
    const sizeClass = Math.clz32(bytes);
    const thresholdMs = DOUBTFUL.factor * this.recentMs[sizeClass];
    if (this.isWarm && repeats === 0 && ms < this.secondCallsMs) {
      this.secondCallsMs -= ms + OVERHEAD_MS;
      return true;
    }
    if (this.isWarm) {
      const isDoubtful = shortestMs > thresholdMs && shortestMs < DOUBTFUL.belowMs;
      if (isDoubtful && repeats > 0) this.allowanceMs -= ms;
      if (isDoubtful && repeats < DOUBTFUL.mostRepeats && this.allowanceMs > 0) return true;
    } else {
      this.warmedMs += ms + OVERHEAD_MS;
      if (this.warmedMs < WARM_UP.leastMs || (repeats < WARM_UP.calls && this.warmedMs < WARM_UP.mostMs)) return true;
      this.isWarm = true;
    }
    this.allowanceMs += ALLOWANCE.share * shortestMs;
    // An outlier is clamped, so that one slow instance does not hide a disturbance of the next.
    this.recentMs[sizeClass] =
      thresholdMs > 0 ? (3 * this.recentMs[sizeClass] + Math.min(shortestMs, thresholdMs)) / 4 : shortestMs;
    return false;
  }
}
