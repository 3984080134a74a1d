import type { ThreadReply, ThreadRequest } from "../src/backends/pool.ts";
import { timeSpeedProbe } from "../src/backends/speed-probe.ts";
import { messageOf, SolvepoolError } from "../src/core/errors.ts";
import { runChunk } from "../src/engine/chunk.ts";
import { Slot } from "../src/engine/slot.ts";

export async function handle({ chunk, slot }: ThreadRequest): Promise<ThreadReply> {
  try {
    const outcome = await runChunk(chunk, new Slot(slot));
    return chunk.probeSpeed ? { ...outcome, probeMs: timeSpeedProbe() } : outcome;
  } catch (error) {
    // An error would lose its class on the way to the coordinator.
    if (error instanceof SolvepoolError) return { failure: messageOf(error) };
    throw error;
  }
}
