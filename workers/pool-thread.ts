// The entry point of a pool thread, which runs one chunk for each request.

import type { ThreadReply, ThreadRequest } from "../src/backends/pool.ts";
import { POOL_CLOSED, PoolShutdown } from "../src/backends/shutdown.ts";
import { timeSpeedProbe } from "../src/backends/speed-probe.ts";
import { errorMessage, SolvepoolError } from "../src/core/errors.ts";
import { runChunk } from "../src/engine/chunk.ts";
import { oracleSpec } from "../src/engine/protocol.ts";
import { Slot } from "../src/engine/slot.ts";

/** Whether this thread has asked the pool to wait, before it stops the thread, until its children have ended. */
let holdsClosing = false;

export async function handle({ chunk, slot, closing: memory }: ThreadRequest): Promise<ThreadReply> {
  const closing = new PoolShutdown(memory);
  if (closing.hasBegun) return { failure: POOL_CLOSED };
  const { problem, checker, generator } = chunk.plan;
  const solvers = [...chunk.variants.values(), oracleSpec(chunk.plan)];
  const hasChildren =
    chunk.timing?.counting ||
    checker ||
    generator ||
    problem.kind === "module" ||
    solvers.some((solver) => solver && solver.kind !== "builtin");
  if (!holdsClosing && hasChildren) {
    holdsClosing = true;
    void closing.onShutdown((await import("../src/engine/processes/supervisor.ts")).endChildren);
  }
  try {
    const outcome = await runChunk(chunk, new Slot(slot));
    return chunk.timing ? { ...outcome, probeMs: timeSpeedProbe() } : outcome;
  } catch (error) {
    // An error would lose its class on the way to the coordinator.
    if (error instanceof SolvepoolError) return { failure: errorMessage(error) };
    throw error;
  }
}
