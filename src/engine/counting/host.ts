// The part of a module's host that differs under callgrind: it marks where the calls begin and end. A built-in solver is
// counted in such a host too. solvers.ts is the other end.

import { getPriority } from "node:os";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { ReusedBuffer } from "../../core/bytes.ts";
import { MIB } from "../../core/units.ts";
import { builtinProblem } from "../../problems/index.ts";
import { copyInput, createHandlers, type Handlers } from "../modules/handlers.ts";
import { COLLECTOR_NAME } from "../modules/messages.ts";
import type { AnySolver, Timed } from "../solvers/local.ts";

/** The host's flags put off V8's full collection until the heap has grown by well over this. */
const MOST_GROWTH = Math.min(128 * MIB, getHeapStatistics().heap_size_limit / 8);

/** V8 collects much sooner for the memory of typed arrays, so that weighs more. */
function usedBytes(): number {
  const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
  return heap + 4 * external;
}

let usedAfterCollection: number | undefined;
/** The solver warms up again on this input and not on the next, since it may remember its answers. */
let lastInput: Uint8Array;

/**
 * Keeps the garbage of earlier calls from being collected during the next. A full collection throws optimised code away,
 * so it is made only when one is due, and is followed by calls that warm the solver up again.
 */
async function collectGarbage(callAgain: () => unknown): Promise<void> {
  const collect = Reflect.get(globalThis, COLLECTOR_NAME);
  collect({ type: "minor" });
  usedAfterCollection ??= usedBytes();
  if (usedBytes() < usedAfterCollection + MOST_GROWTH) return;
  collect();
  usedAfterCollection = usedBytes();
  await callAgain();
  await callAgain();
  collect({ type: "minor" });
}

/** Each call gets a `copy` of its input. Several calls are a warm-up, in which it is no harm that copying is counted. */
async function markCalls(solve: AnySolver, inputs: Uint8Array[], copy: typeof copyInput): Promise<Timed> {
  await collectGarbage(() => solve(copy(lastInput)));
  [lastInput] = inputs;
  const first = copy(inputs[0]);
  let answer = first;
  getPriority();
  getPriority();
  for (let call = 0; call < inputs.length; call++) {
    const pending = solve(call === 0 ? first : copy(inputs[call]));
    answer = pending instanceof Promise ? await pending : pending;
  }
  getPriority();
  return { answers: [answer], solveMs: 0, waitedMs: 0 };
}

/** With a problem's id and a solver's name, the host has that built-in in place of a module. */
export function createCountingHandlers([problem, name]: string[]): Handlers {
  const memory = new ReusedBuffer({ forKernels: true });
  // As in a thread, a built-in finds its instance in the kernels' memory.
  const copyForKernels = (input: Uint8Array): Uint8Array => {
    const copy = memory.take(input.length);
    copy.set(input);
    return copy;
  };
  // V8 has its fixed seed by now. Math.random gets a new one, or a random solver's count would seem to repeat.
  setFlagsFromString(`--random-seed=${process.pid}`);
  const handlers = createHandlers({
    loadExports: problem ? async () => ({ solveBytes: builtinProblem(problem).solvers.get(name) }) : undefined,
    makeInputs: (input, calls) => new Array(calls).fill(input),
    makeCalls: (solve, inputs) => markCalls(solve, inputs, problem ? copyForKernels : copyInput),
  });
  return {
    ...handlers,
    solve(request, blobs) {
      Object.assign(process.env, request.env);
      return handlers.solve(request, blobs);
    },
  };
}
