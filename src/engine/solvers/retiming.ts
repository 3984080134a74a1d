// A built-in's call is so short that the compiler's warm-up or an interrupt can be most of it. Both only ever add
// time, so a doubtful call is made again and the shortest counts. An instance that is slow is slow each time.
import type { SolverOutput } from "../parts.ts";

/** A thread's first instance is solved over and over, while V8 optimises the solver. */
const WARM_UP = { calls: 100, leastMs: 5, mostMs: 150 };

/**
 * The code around the solver is interpreted at first, which matters only to a quick call. The second call finds its
 * instance in the cache, so later tasks can read up to a fifth slower than these.
 */
const COLD = { tasks: 400, belowMs: 0.05 };

/** A call is suspect at this many times the recent ones of its size. Neither cause changes a long one much. */
const SUSPECT = { factor: 2, belowMs: 50, mostRepeats: 3 };

/** A repeat that takes this share of the shortest time, or more, shows that nothing had disturbed it. */
const CONFIRMING = 0.8;

/** What such repeats may cost: this much, and a share of the solver's time. */
const ALLOWANCE = { ms: 15, share: 0.02 };

/** What a repeat costs outside the timed region. */
const OVERHEAD_MS = 0.001;

/** For one solver in one thread. */
export class Retiming {
  private tasks = 0;
  private allowanceMs = ALLOWANCE.ms;
  /** A running mean for each power of two of the size. */
  private readonly recentMs = new Float64Array(33);

  /** `call` solves the instance once. The last answer is returned, since each may overwrite the one before. */
  time(bytes: number, call: () => SolverOutput): SolverOutput {
    let output = call();
    if (output.solveMs === undefined) return output;
    const size = Math.clz32(bytes);
    const recentMs = this.recentMs[size];
    let shortestMs = output.solveMs;
    let { waitedMs } = output;
    let spentMs = shortestMs;
    for (let repeats = 0; this.wantsRepeat(repeats, spentMs, shortestMs, recentMs); repeats++) {
      output = call();
      if (output.solveMs === undefined) return output;
      const isConfirmed = this.tasks > 0 && output.solveMs >= CONFIRMING * shortestMs;
      spentMs += output.solveMs + OVERHEAD_MS;
      if (output.solveMs < shortestMs) waitedMs = output.waitedMs;
      shortestMs = Math.min(shortestMs, output.solveMs);
      if (isConfirmed && shortestMs > SUSPECT.factor * recentMs) this.allowanceMs -= shortestMs;
    }
    this.tasks++;
    this.allowanceMs += ALLOWANCE.share * shortestMs;
    // One slow instance must not hide a disturbance of the next.
    const countedMs = Math.min(shortestMs, SUSPECT.factor * recentMs);
    this.recentMs[size] = recentMs > 0 ? (3 * recentMs + countedMs) / 4 : shortestMs;
    output.solveMs = shortestMs;
    output.waitedMs = waitedMs;
    return output;
  }

  private wantsRepeat(repeats: number, spentMs: number, shortestMs: number, recentMs: number): boolean {
    if (this.tasks === 0) return spentMs < WARM_UP.leastMs || (repeats < WARM_UP.calls && spentMs < WARM_UP.mostMs);
    if (repeats === 0 && this.tasks < COLD.tasks && shortestMs < COLD.belowMs) return true;
    const isSuspect = shortestMs > SUSPECT.factor * recentMs && shortestMs < SUSPECT.belowMs;
    return isSuspect && repeats < SUSPECT.mostRepeats && this.allowanceMs > 0;
  }
}
