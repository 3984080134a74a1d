import type { Backend } from "../../src/backends/backend.ts";
import { runChunk } from "../../src/engine/chunk.ts";
import { Slot } from "../../src/engine/slot.ts";

/** The real engine with no pool around it, for tests that run thousands of small batches. */
export const thisThread: Backend = {
  capacity: 1,
  chunkMs: 25,
  run: (chunk) => runChunk(chunk, new Slot()),
  close: async () => {},
};
