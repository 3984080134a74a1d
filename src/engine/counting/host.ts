// The part of a module's host that differs under callgrind: it marks where the calls begin and end. A built-in solver is
// counted in such a host too. solvers.ts is the other end.

import { getPriority } from "node:os";
import { getHeapStatistics } from "node:v8";
import { ReusedBuffer } from "../../core/bytes.ts";
import { MIB } from "../../core/units.ts";
import { builtinProblem } from "../../problems/index.ts";
import { createHandlers, type Handlers } from "../modules/handlers.ts";
import { COLLECTOR_NAME } from "../modules/messages.ts";
import type { AnySolver, Timed } from "../solvers/local.ts";

/** A call that leaves this much in the old generation is followed by a full collection. */
const NOTABLE_GROWTH = MIB;

let usedBefore = Number.POSITIVE_INFINITY;

/**
 * Empties the young generation, so that a call pays for no garbage but its own. A full collection throws optimised code
 * away, so it is made only where the solver would soon cause one anyway, in a call that chance would choose.
 */
function collectGarbage(): void {
  const collect = Reflect.get(globalThis, COLLECTOR_NAME);
  // What survives the first collection is moved out by the second.
  collect({ type: "minor" });
  collect({ type: "minor" });
  if (getHeapStatistics().used_heap_size > usedBefore + NOTABLE_GROWTH) collect();
  usedBefore = getHeapStatistics().used_heap_size;
}

async function markCalls(solve: AnySolver, inputs: Uint8Array[]): Promise<Timed> {
  const answers: Uint8Array[] = new Array(inputs.length);
  collectGarbage();
  getPriority();
  getPriority();
  for (let call = 0; call < inputs.length; call++) {
    const answer = solve(inputs[call]);
    answers[call] = answer instanceof Promise ? await answer : answer;
  }
  getPriority();
  return { answers, solveMs: 0, waitedMs: 0 };
}

/** With a problem's id and a solver's name, the host has that built-in in place of a module. */
export function createCountingHandlers([problem, name]: string[]): Handlers {
  if (problem === undefined) return createHandlers(markCalls);
  const solveBytes = builtinProblem(problem).solvers.get(name) as AnySolver;
  const memory = new ReusedBuffer({ forKernels: true });
  // As in a thread, a built-in finds its instance in the kernels' memory.
  const markBuiltinCalls = (_: AnySolver, inputs: Uint8Array[]): Promise<Timed> => {
    const input = memory.take(inputs[0].length);
    input.set(inputs[0]);
    return markCalls(solveBytes, inputs.fill(input));
  };
  return createHandlers(markBuiltinCalls, async () => ({ solveBytes }));
}
