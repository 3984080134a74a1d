// A backend is a place where chunks run: the local pool of threads, or remote workers behind Redis.

import type { Machine } from "../core/machine.ts";
import type { Chunk, ChunkOutcome, RemoteProgram } from "../engine/items.ts";
import type { Plan, SolverSpec } from "../engine/protocol.ts";

export interface ChunkReply extends ChunkOutcome {
  /** How long the speed probe took, in the same thread. Only a chunk of timed repeats has this. */
  probeMs?: number;
  /** Set when the reply comes from a remote worker that cannot observe which files its tasks read. */
  isUnobserved?: boolean;
  remotePrograms?: RemoteProgram[];
}

export interface Backend {
  /** How many chunks to keep in flight. */
  readonly capacity: number;
  /** How long a chunk should take, so that the cost of its round trip is negligible. */
  readonly chunkMs: number;
  /** The remote machines that have run chunks. */
  readonly workers?: Machine[];
  run(chunk: Chunk): Promise<ChunkReply>;
  /**
   * Tells the backend which run the chunks belong to, so that it can clear what a killed invocation left behind, and
   * spot unfit workers early. `fileState` gives the version of a file that the run is based on.
   */
  claim?(folder: string, plan: Plan, variants: SolverSpec[], fileState: (path: string) => string): Promise<void>;
  /** Stops whatever is still running. A second call waits for the first to finish. */
  close(): Promise<void>;
}
