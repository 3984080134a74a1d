// Solvers that need no process: a function in this thread, and an answer that exists already.
import { SolvepoolError } from "../../core/errors.ts";
import type { Solver as SolverFunction } from "../../core/problem.ts";
import { failureOf } from "../failures.ts";
import type { Solver, SolverOutput } from "../parts.ts";
import { timeCalls } from "../timing.ts";

export function callSolver(solve: SolverFunction, input: Uint8Array, calls: number): SolverOutput {
  try {
    const timed = timeCalls(solve, calls === 1 ? [input] : new Array(calls).fill(input));
    if (!(timed instanceof Promise)) return timed;
    timed.catch(() => {});
    throw new SolvepoolError("the solver returned a promise, and must be synchronous here");
  } catch (error) {
    return { answers: [], failure: failureOf(error) };
  }
}

/** One of a problem's own solvers. */
export function localSolver(solve: SolverFunction): Solver {
  return { proves: true, solve: ({ input }, { calls = 1 }) => callSolver(solve, input, calls) };
}

export function storedAnswer(answer: Uint8Array): Solver {
  return { solve: () => ({ answers: [answer] }) };
}
