import { SolvepoolError } from "../../core/errors.ts";
import { defaultAmong, type Solver as SolverFunction } from "../../core/problem.ts";
import { createRandom } from "../../core/random.ts";
import { BUILTINS, type BuiltinId, guessProblem, NOT_CLEAN } from "../../problems/index.ts";
import type { SolveContext, Solver, SolverOutput } from "../parts.ts";
import { instanceOf } from "../problems/local.ts";
import { noteOwnWaits, noteOwnWaitsAfterLongCall, ownWaitedMs } from "../processes/watch.ts";
import { callSolver } from "./local.ts";
import { Retiming } from "./retiming.ts";

/** Tells the watchdog, which alone can stop a solver in this thread, when one runs. */
export interface Announcer {
  enter(position: number): void;
  leave(): void;
}

const retimings = new Map<SolverFunction, Retiming>();

export function builtinSolver(id: BuiltinId, name: string, announcer?: Announcer): Solver {
  const problem = BUILTINS[id];
  const solve = problem.solvers.get(name);
  if (!solve) throw new SolvepoolError(`the solver ${name} is not available on this machine`);
  // Once for each chunk. Before each call, it would slow a batch of the quickest solvers by a twentieth.
  if (announcer) noteOwnWaits();
  const announced = (input: Uint8Array, calls: number, position: number): SolverOutput => {
    noteOwnWaitsAfterLongCall();
    announcer?.enter(position);
    const output = callSolver(solve, input, calls);
    announcer?.leave();
    output.waitedMs = ownWaitedMs(calls * (output.solveMs ?? 0)) / calls;
    return output;
  };
  const call = (input: Uint8Array, { calls, position = 0, timesOnce }: SolveContext): SolverOutput => {
    if (!announcer) return callSolver(solve, input, calls ?? 1);
    let retiming = retimings.get(solve);
    if (!retiming) {
      retiming = new Retiming();
      retimings.set(solve, retiming);
      // The first call loads and compiles code, which must not count against a time limit.
      solve(defaultAmong(problem.families)?.(problem.sizes.min, createRandom(1)) ?? input);
    }
    if (calls) noteOwnWaits(true);
    return calls || timesOnce
      ? announced(input, calls ?? 1, position)
      : retiming.time(input.length, () => announced(input, 1, position));
  };
  return {
    problem: id,
    proves: true,
    solve: ({ input }, context) => call(input, context),
    solveIfClean(bytes, context) {
      const output = guessProblem(bytes) === id ? call(bytes, context) : undefined;
      return output && output.failure?.cause !== NOT_CLEAN
        ? { instance: instanceOf(problem, bytes), output }
        : undefined;
    },
  };
}
