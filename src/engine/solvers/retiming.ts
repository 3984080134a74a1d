// A built-in's call is so short that the compiler's warm-up or an interrupt can be most of it. Both only ever add
// time, so a doubtful call is made again and the shortest counts. An instance that is slow is slow each time.

/** A thread's first instance is solved over and over, while V8 optimises the solver. */
const WARM_UP = { calls: 100, leastMs: 5, mostMs: 150 };

/** The code around the solver is still cold then. So the next tasks are each solved twice, for this long in all. */
const SECOND_CALLS_MS = 3;

/** A call is doubtful at this many times the recent ones of its size. Neither cause changes a long one much. */
const DOUBTFUL = { factor: 2, belowMs: 50, mostRepeats: 3 };

/** What repeats that leave a call doubtful may cost: this much, and a share of the solver's time. */
const ALLOWANCE = { ms: 15, share: 0.02 };

/** What a repeat costs outside the timed region. */
const OVERHEAD_MS = 0.0005;

/** For one solver in one thread. */
export class Retiming {
  private isWarm = false;
  private warmedMs = 0;
  private secondCallsMs = SECOND_CALLS_MS;
  private allowanceMs = ALLOWANCE.ms;
  /** A running mean for each power of two of the size. */
  private readonly recentMs = new Float64Array(33);

  /** After each call: `ms` is its time, and `shortestMs` that of the task's calls so far, which were `repeats` + 1. */
  wantsRepeat(bytes: number, ms: number, shortestMs: number, repeats: number): boolean {
    const size = Math.clz32(bytes);
    const usualMs = DOUBTFUL.factor * this.recentMs[size];
    if (this.isWarm && repeats === 0 && ms < this.secondCallsMs) {
      this.secondCallsMs -= ms + OVERHEAD_MS;
      return true;
    }
    if (this.isWarm) {
      const isDoubtful = shortestMs > usualMs && shortestMs < DOUBTFUL.belowMs;
      if (isDoubtful && repeats > 0) this.allowanceMs -= ms;
      if (isDoubtful && repeats < DOUBTFUL.mostRepeats && this.allowanceMs > 0) return true;
    } else {
      this.warmedMs += ms + OVERHEAD_MS;
      if (this.warmedMs < WARM_UP.leastMs || (repeats < WARM_UP.calls && this.warmedMs < WARM_UP.mostMs)) return true;
      this.isWarm = true;
    }
    this.allowanceMs += ALLOWANCE.share * shortestMs;
    // One slow instance must not hide a disturbance of the next.
    this.recentMs[size] = usualMs > 0 ? (3 * this.recentMs[size] + Math.min(shortestMs, usualMs)) / 4 : shortestMs;
    return false;
  }
}
