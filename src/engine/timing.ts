// The one timed region, for built-in solvers and users' modules alike.
import { performance } from "node:perf_hooks";

export interface Timed {
  answers: Uint8Array[];
  /** For one call. */
  solveMs: number;
  /** For the caller to fill in. It is always there, so that the hot path sees one shape. */
  waitedMs: number;
}

export type AnySolver = (input: Uint8Array) => Uint8Array | Promise<Uint8Array>;

/** Solves each input in turn. There is no `await` in the timed region unless the solver is asynchronous. */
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
