// Solvers that need no process: a function in this thread, and an answer that exists already.
import { SolvepoolError } from "../../core/errors.ts";
import type { Solver as SolverFunction } from "../../core/problem.ts";
import { failureOf } from "../failures.ts";
import type { SolveContext, Solver, SolverOutput } from "../parts.ts";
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

/** A function may write over its answer in its next call, which another item may make before this one is checked. */
export function withOwnAnswers(output: SolverOutput, { isOneOfSeveral }: SolveContext): SolverOutput {
  if (isOneOfSeveral) output.answers = output.answers.map((answer) => Buffer.from(answer));
  return output;
}

/** A problem's default solver, where its time is of no interest. */
export function localSolver(solve: SolverFunction): Solver {
  return { proves: true, solve: ({ input }, context) => withOwnAnswers(callSolver(solve, input, 1), context) };
}

export function storedAnswer(answer: Uint8Array): Solver {
  return { solve: () => ({ answers: [answer] }) };
}
