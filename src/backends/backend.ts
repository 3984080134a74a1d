// A place where chunks run.

import type { Machine } from "../core/machine.ts";
import type { Chunk, ChunkOutcome, RemoteProgram } from "../engine/items.ts";
import type { Plan, SolverSpec } from "../engine/protocol.ts";

export interface ChunkReply extends ChunkOutcome {
  /** After timed repeats: the time of the speed probe, in the same thread. */
  probeMs?: number;
  /** From a worker that cannot observe files. */
  isUnobserved?: boolean;
  remotePrograms?: RemoteProgram[];
}

export interface Backend {
  /** How many chunks to keep in flight. */
  readonly capacity: number;
  /** How long a chunk should take for the round trip to vanish. */
  readonly chunkMs: number;
  /** The other machines that have run chunks. */
  readonly workers?: Machine[];
  run(chunk: Chunk): Promise<ChunkReply>;
  /**
   * Says which run the chunks are for, so that a killed one's leavings are cleared, and unfit workers are known early.
   * `stateOf` gives the version of a file that the run is about.
   */
  claim?(folder: string, plan: Plan, variants: SolverSpec[], stateOf: (path: string) => string): Promise<void>;
  /** Stops whatever is still running. May be called again, to wait for that. */
  close(): Promise<void>;
}
