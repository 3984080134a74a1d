// Calls and times a solver function in this thread. Built-ins and users' modules share the timed region in `timeCalls`.

import { performance } from "node:perf_hooks";
import { SolvepoolError } from "../../core/errors.ts";
import type { Solver as SolverFunction } from "../../core/problem.ts";
import { failureFromError } from "../failures.ts";
import type { SolveContext, Solver, SolverOutput } from "../parts.ts";

export interface Timed {
  answers: Uint8Array[];
  /** The mean time of one call. */
  solveMs: number;
  /** The caller fills this in. The field is always present, so that V8 sees one shape on the hot path. */
  waitedMs: number;
}

export type AnySolver = (input: Uint8Array) => Uint8Array | Promise<Uint8Array>;

/** Times a call on each input. The timed region has no `await` unless the solver is asynchronous. */
export function timeCalls(solve: AnySolver, inputs: Uint8Array[]): Timed | Promise<Timed> {
  const answers: Uint8Array[] = new Array(inputs.length);
  const start = performance.now();
  for (let call = 0; call < inputs.length; call++) {
    const answer = solve(inputs[call]);
    if (answer instanceof Promise) return finishAsync(solve, inputs, answers, call, answer, start);
    answers[call] = answer;
  }
  const elapsed = performance.now() - start;
  return { answers, solveMs: elapsed / inputs.length, waitedMs: 0 };
}

async function finishAsync(
  solve: AnySolver,
  inputs: Uint8Array[],
  answers: Uint8Array[],
  firstCall: number,
  pending: Promise<Uint8Array>,
  start: number,
): Promise<Timed> {
  answers[firstCall] = await pending;
  for (let call = firstCall + 1; call < inputs.length; call++) answers[call] = await solve(inputs[call]);
  const elapsed = performance.now() - start;
  return { answers, solveMs: elapsed / inputs.length, waitedMs: 0 };
}

export function callSolver(solve: SolverFunction, input: Uint8Array, calls: number): SolverOutput {
  try {
    const timed = timeCalls(solve, calls === 1 ? [input] : new Array(calls).fill(input));
    if (!(timed instanceof Promise)) return timed;
    timed.catch(() => {});
    throw new SolvepoolError("the solver returned a promise, and must be synchronous here");
  } catch (error) {
    return { answers: [], failure: failureFromError(error) };
  }
}

/** Copies the answers if another item may call the solver, and so overwrite them, before they are checked. */
export function withCopiedAnswers(output: SolverOutput, { hasConcurrentItems }: SolveContext): SolverOutput {
  if (hasConcurrentItems) output.answers = output.answers.map((answer) => Buffer.from(answer));
  return output;
}

/** Wraps a problem's default solver, for uses in which its time does not matter. */
export function localSolver(solve: SolverFunction): Solver {
  return { proves: true, solve: ({ input }, context) => withCopiedAnswers(callSolver(solve, input, 1), context) };
}

/** A solver that only returns an answer that exists already. */
export function fixedAnswerSolver(answer: Uint8Array): Solver {
  return { solve: () => ({ answers: [answer] }) };
}
