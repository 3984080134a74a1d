import type { ThreadReply, ThreadRequest } from "../src/backends/pool.ts";
import { messageOf, SolvepoolError } from "../src/core/errors.ts";
import { runChunk } from "../src/engine/chunk.ts";
import { Slot } from "../src/engine/slot.ts";

export async function handle({ chunk, slot }: ThreadRequest): Promise<ThreadReply> {
  try {
    return await runChunk(chunk, new Slot(slot));
  } catch (error) {
    // An error would lose its class on the way to the coordinator.
    if (error instanceof SolvepoolError) return { failure: messageOf(error) };
    throw error;
  }
}
