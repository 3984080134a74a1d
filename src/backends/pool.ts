// The embedded backend: a piscina pool, with a watchdog for the built-in solvers that run in its threads.

import type { Piscina } from "piscina";
import { SolvepoolError } from "../core/errors.ts";
import { unpackResults } from "../core/result-columns.ts";
import type { Chunk, Item, Overrun } from "../engine/items.ts";
import { Slot, type SlotReading } from "../engine/slot.ts";
import type { Backend, ChunkReply } from "./backend.ts";
import { Closing, POOL_CLOSED } from "./closing.ts";
import { startThreads } from "./threads.ts";
import { Watchdog } from "./watchdog.ts";

export interface ThreadRequest {
  chunk: Chunk;
  slot: SharedArrayBuffer;
  closing: SharedArrayBuffer;
}

export type ThreadReply = ChunkReply | { failure: string };

interface Threads {
  pool: Piscina<ThreadRequest, ThreadReply>;
  /** Called when a thread fails outside any chunk, after which piscina would keep the chunks waiting for ever. */
  broken: Set<(error: unknown) => void>;
  inFlight: Set<Promise<ChunkReply>>;
  closing: Closing;
}

function withTimeout(items: Item[], { position, variant }: SlotReading, reason: Overrun): Item[] {
  return items.with(position, { ...items[position], timedOut: { ...items[position].timedOut, [variant]: reason } });
}

/**
 * Whether a task's time may hold a pause that this process saw. The launcher leaves a program's pauses out by itself. A
 * module stands still only if the whole job is suspended, and its processor time then falls short of its time.
 */
function mayHoldPause({ variants, items }: Chunk, { results }: ChunkReply, pausedMs: number): boolean {
  const calls = items.reduce((most, item) => Math.max(most, item.calls ?? 1), 1);
  return unpackResults(results).some(({ variant, solveMs = 0, notes }) => {
    const idleMs = calls * solveMs - (notes?.metrics?.cpu_ms ?? 0);
    return variants.get(variant)?.kind !== "program" && idleMs > pausedMs / 2;
  });
}

export class PoolBackend implements Backend {
  readonly capacity: number;
  readonly chunkMs = 50;
  private readonly open = new Set<Threads>();
  private current: Threads;
  private generation: string | undefined;
  private closed: Promise<unknown> | undefined;

  constructor(private readonly jobs: number) {
    // A second chunk for each thread waits in the pool, so that none idles while results are journalled.
    this.capacity = 2 * jobs;
    this.current = this.startThreads();
  }

  async run(chunk: Chunk): Promise<ChunkReply> {
    if (this.closed) throw new SolvepoolError(POOL_CLOSED);
    if (chunk.timing && chunk.timing.generation !== this.generation) {
      this.generation = chunk.timing.generation;
      const retired = this.current;
      this.current = this.startThreads();
      void this.stopIfDone(retired);
    }
    const threads = this.current;
    const running = this.runWatched(threads, chunk);
    threads.inFlight.add(running);
    try {
      return await running;
    } finally {
      threads.inFlight.delete(running);
      void this.stopIfDone(threads);
    }
  }

  async close(): Promise<void> {
    this.closed ??= Promise.all([...this.open].map((threads) => this.stop(threads)));
    await this.closed;
  }

  private startThreads(): Threads {
    const pool = startThreads(this.jobs);
    const threads: Threads = { pool, broken: new Set(), inFlight: new Set(), closing: new Closing() };
    pool.on("error", (error) => {
      for (const reject of threads.broken) reject(error);
    });
    this.open.add(threads);
    return threads;
  }

  private async stop(threads: Threads): Promise<void> {
    if (this.open.delete(threads)) await threads.closing.close(threads.inFlight, () => threads.pool.destroy());
  }

  private async stopIfDone(threads: Threads): Promise<void> {
    if (threads !== this.current && threads.inFlight.size === 0) await this.stop(threads);
  }

  private async runWatched(threads: Threads, chunk: Chunk, forgivesPause = true): Promise<ChunkReply> {
    const slot = new Slot();
    const stopThread = new AbortController();
    let marked: Item[] | undefined;
    const watchdog = new Watchdog(slot, chunk, (task, reason) => {
      marked = withTimeout(chunk.items, task, reason);
      stopThread.abort();
    });
    let onBroken: (error: unknown) => void = () => {};
    try {
      const reply = await new Promise<ThreadReply>((resolve, reject) => {
        onBroken = reject;
        threads.broken.add(reject);
        const request = { chunk, slot: slot.memory, closing: threads.closing.memory };
        threads.pool.run(request, { signal: stopThread.signal }).then(resolve, reject);
      });
      // Its solvers may have been killed by the closing.
      if (this.closed) throw new SolvepoolError(POOL_CLOSED);
      if ("failure" in reply) throw new SolvepoolError(reply.failure);
      const pausedMs = forgivesPause ? watchdog.longestPauseMs() : 0;
      if (pausedMs === 0 || !mayHoldPause(chunk, reply, pausedMs)) return reply;
    } catch (error) {
      if (!marked || this.closed) throw error;
    } finally {
      watchdog.stop();
      threads.broken.delete(onBroken);
    }
    if (!marked) return this.runWatched(threads, chunk, false);
    // The thread took the chunk's results with it, so the chunk runs again without the guilty task.
    return this.runWatched(threads, { ...chunk, items: marked });
  }
}
