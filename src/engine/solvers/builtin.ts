// A built-in solver in this thread. The bulk loop and the general pipeline both call it here, and so time it alike.
import { performance } from "node:perf_hooks";
import { SolvepoolError } from "../../core/errors.ts";
import { getOrAdd } from "../../core/lists.ts";
import { defaultChoice, type Solver as SolverFunction } from "../../core/problem.ts";
import { createRandom } from "../../core/random.ts";
import { BUILTINS, type BuiltinId } from "../../problems/index.ts";
import { failureFromError } from "../failures.ts";
import type { Instance, SolveContext, Solver, SolverOutput } from "../parts.ts";
import { beginWaitMeasure, endWaitMeasure, SHORTEST_STARVED_MS } from "../processes/watch.ts";
import { withQueueLock } from "../queueing.ts";
import type { Slot } from "../slot.ts";
import { callSolver, withCopiedAnswers } from "./local.ts";
import { Retiming } from "./retiming.ts";

/** One `Retiming` for each solver that this thread has loaded. */
const retimings = new Map<SolverFunction, Retiming>();

export class BuiltinSolver implements Solver {
  readonly proves = true;
  /** The times of the last task that `tryOn` ran. */
  solveMs = Number.NaN;
  waitedMs = Number.NaN;
  private thrown: unknown;
  private readonly solveBytes: SolverFunction;
  private retiming: Retiming | undefined;

  /**
   * The `slot` tells the watchdog when this variant runs, since only the watchdog can stop a solver in this thread. A
   * solver without a slot has its time reported nowhere, and so is neither warmed up nor timed again.
   */
  constructor(
    readonly problem: BuiltinId,
    name: string,
    private readonly slot?: Slot,
    private readonly variant = 0,
  ) {
    const solve = BUILTINS[problem].solvers.get(name);
    if (!solve) throw new SolvepoolError(`the solver ${name} is not available on this machine`);
    this.solveBytes = solve;
  }

  solve({ input }: Instance, context: SolveContext): Promise<SolverOutput> {
    const { calls, position = 0, timesOnce, startBy } = context;
    return withQueueLock(BuiltinSolver, startBy, () => {
      if (calls !== undefined || !this.slot)
        return withCopiedAnswers(this.repeat(input, position, calls ?? 1), context);
      const answer = this.tryOn(input, position, timesOnce);
      if (!answer) return { answers: [], failure: failureFromError(this.thrown) };
      return withCopiedAnswers({ answers: [answer], solveMs: this.solveMs, waitedMs: this.waitedMs }, context);
    });
  }

  /** Runs one task. Returns undefined if the solver threw. The answer is valid until the next call. */
  tryOn(input: Uint8Array, position: number, timesOnce: boolean | undefined): Uint8Array | undefined {
    const retiming = this.retiming ?? this.load();
    for (let repeats = 0; ; repeats++) {
      // Waits are read only before a call that may be long, or the quickest batches would be 5% slower.
      if (!(this.solveMs < SHORTEST_STARVED_MS)) beginWaitMeasure(true);
      let answer: Uint8Array;
      this.slot?.enter(position, this.variant);
      const start = performance.now();
      try {
        answer = this.solveBytes(input);
      } catch (error) {
        this.thrown = error;
        this.slot?.leave();
        return undefined;
      }
      const ms = performance.now() - start;
      this.slot?.leave();
      if (repeats === 0 || ms < this.solveMs) {
        this.solveMs = ms;
        // V8 drops compiled code on reaching a call that it has never made, so each chunk's first item makes this one.
        this.waitedMs = ms >= SHORTEST_STARVED_MS || position === 0 ? endWaitMeasure(ms) : 0;
      }
      if (timesOnce || !retiming.wantsRepeat(input.length, ms, this.solveMs, repeats)) return answer;
    }
  }

  /** Times several calls together, as a module's are timed. */
  private repeat(input: Uint8Array, position: number, calls: number): SolverOutput {
    if (this.slot) this.load();
    beginWaitMeasure(true);
    this.slot?.enter(position, this.variant);
    const output = callSolver(this.solveBytes, input, calls);
    this.slot?.leave();
    output.waitedMs = endWaitMeasure(calls * (output.solveMs ?? 0)) / calls;
    return output;
  }

  private load(): Retiming {
    this.retiming = getOrAdd(retimings, this.solveBytes, () => {
      // The first call loads and compiles code, which must not count against a time limit.
      const { families, sizes } = BUILTINS[this.problem];
      const smallest = defaultChoice(families)?.(sizes.min, createRandom(1));
      if (smallest) this.solveBytes(smallest);
      return new Retiming();
    });
    return this.retiming;
  }
}
