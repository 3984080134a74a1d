// A place where chunks run.
import type { Machine } from "../core/machine.ts";
import type { Chunk, ChunkOutcome, ChunkSettings } from "../engine/protocol.ts";

/** All that a chunk carries to a thread besides its plan, its items and the place for its answers. */
export interface Settings extends ChunkSettings {
  /** A new value asks for fresh threads and processes. */
  generation?: string;
  /** Time the speed probe afterwards, in the same thread. */
  probeSpeed?: boolean;
}

export interface ChunkRequest extends Chunk, Settings {
  /** The remote worker to prefer. */
  worker?: string;
}

export interface ChunkReply extends ChunkOutcome {
  probeMs?: number;
  worker?: string;
}

export interface Backend {
  /** How many chunks to keep in flight. */
  readonly capacity: number;
  /** How long a chunk should take for the round trip to vanish. */
  readonly chunkMs: number;
  /** The other machines that have run chunks. */
  readonly workers?: Machine[];
  run(chunk: ChunkRequest): Promise<ChunkReply>;
  /** Says which run folder the chunks are for, so that what a killed run left behind can be cleared. */
  claim?(folder: string): Promise<void>;
  /** Stops whatever is still running. May be called again, to wait for that. */
  close(): Promise<void>;
}
