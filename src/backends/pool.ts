// The local backend: a piscina pool of threads. Built-in solvers run inside those threads, so one that overruns its
// time limit can be stopped only by ending its thread. A watchdog does that, and the chunk then runs again with that
// task marked as timed out.

import type { Piscina } from "piscina";
import { SolvepoolError } from "../core/errors.ts";
import { unpackResults } from "../core/result-columns.ts";
import type { Chunk, Item, TimeoutReason } from "../engine/items.ts";
import { SHORTEST_PAUSE_MS, TimeSampler } from "../engine/processes/watch.ts";
import { Slot, type SlotReading } from "../engine/slot.ts";
import type { Backend, ChunkReply } from "./backend.ts";
import { POOL_CLOSED, PoolShutdown } from "./shutdown.ts";
import { startThreads } from "./threads.ts";

export interface ThreadRequest {
  chunk: Chunk;
  slot: SharedArrayBuffer;
  closing: SharedArrayBuffer;
}

export type ThreadReply = ChunkReply | { failure: string };

/** One generation of threads. A benchmark asks for fresh threads from time to time, and the old ones then retire. */
interface Threads {
  pool: Piscina<ThreadRequest, ThreadReply>;
  /** Rejects each waiting chunk when a thread fails outside any chunk. piscina would leave them waiting for ever. */
  errorHandlers: Set<(error: unknown) => void>;
  inFlight: Set<Promise<ChunkReply>>;
  closing: PoolShutdown;
}

/** Polls the slot in which a thread names its current task, and calls `onOverrun` when a task exceeds its limit. */
class Watchdog {
  private readonly timer: NodeJS.Timeout;
  private lastLook = performance.now();
  private pausedMs = 0;

  constructor(slot: Slot, chunk: Chunk, onOverrun: (task: SlotReading, reason: TimeoutReason) => void) {
    const { timeoutMs } = chunk.plan.limits;
    let watched: { turn: number; watch: TimeSampler } | undefined;
    const look = (): void => {
      const afterPause = this.notePause();
      const task = slot.read();
      if (!task) return;
      const threads = [`self/task/${task.thread}`];
      // A pause restarts the clock. The paused task will be timed again, so it only has to be stopped eventually.
      if (task.sequence !== watched?.turn || afterPause)
        watched = { turn: task.sequence, watch: new TimeSampler(performance.now(), threads) };
      else watched.watch.sample(threads);
      const overrun = watched.watch.overrun(timeoutMs, chunk.try === "first");
      if (overrun) onOverrun(task, overrun);
    };
    this.timer = setInterval(look, Math.min(Math.max(timeoutMs / 10, 5), 100));
  }

  /** The longest time for which the whole process seemed to stand still, as after Ctrl-Z. A pause spoils a timing. */
  longestPauseMs(): number {
    this.notePause();
    return this.pausedMs;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** Returns whether the process was paused since the last call. */
  private notePause(): boolean {
    const elapsedMs = performance.now() - this.lastLook;
    this.lastLook += elapsedMs;
    if (elapsedMs > SHORTEST_PAUSE_MS) this.pausedMs = Math.max(this.pausedMs, elapsedMs);
    return elapsedMs > SHORTEST_PAUSE_MS;
  }
}

function withTimeout(items: Item[], { position, variant }: SlotReading, reason: TimeoutReason): Item[] {
  return items.with(position, { ...items[position], timedOut: { ...items[position].timedOut, [variant]: reason } });
}

/**
 * Whether any task's time may include a pause that this process saw. The launcher leaves pauses out of a program's time
 * by itself. A module is paused only when the whole job is suspended, and its processor time then falls short of its
 * wall time.
 */
function mayIncludePause({ variants, items }: Chunk, { results }: ChunkReply, pausedMs: number): boolean {
  const calls = items.reduce((most, item) => Math.max(most, item.calls ?? 1), 1);
  return unpackResults(results).some(({ variant, solveMs = 0, notes }) => {
    const idleMs = calls * solveMs - (notes?.metrics?.cpu_ms ?? 0);
    return variants.get(variant)?.kind !== "program" && idleMs > pausedMs / 2;
  });
}

export class PoolBackend implements Backend {
  readonly capacity: number;
  readonly chunkMs = 50;
  private readonly liveThreads = new Set<Threads>();
  private current: Threads;
  private generation: string | undefined;
  private closed: Promise<unknown> | undefined;

  constructor(private readonly jobs: number) {
    // A second chunk for each thread waits in the pool, so that no thread idles while results are journalled.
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
    this.closed ??= Promise.all([...this.liveThreads].map((threads) => this.stop(threads)));
    await this.closed;
  }

  private startThreads(): Threads {
    const pool = startThreads(this.jobs);
    const threads: Threads = { pool, errorHandlers: new Set(), inFlight: new Set(), closing: new PoolShutdown() };
    pool.on("error", (error) => {
      for (const reject of threads.errorHandlers) reject(error);
    });
    this.liveThreads.add(threads);
    return threads;
  }

  private async stop(threads: Threads): Promise<void> {
    if (this.liveThreads.delete(threads)) await threads.closing.close(threads.inFlight, () => threads.pool.destroy());
  }

  private async stopIfDone(threads: Threads): Promise<void> {
    if (threads !== this.current && threads.inFlight.size === 0) await this.stop(threads);
  }

  /** Runs a chunk under a watchdog. The chunk runs again after each timeout, and once after a pause. */
  private async runWatched(threads: Threads, chunk: Chunk, retriesAfterPause = true): Promise<ChunkReply> {
    const slot = new Slot();
    const stopThread = new AbortController();
    let itemsWithTimeout: Item[] | undefined;
    const watchdog = new Watchdog(slot, chunk, (task, reason) => {
      itemsWithTimeout = withTimeout(chunk.items, task, reason);
      stopThread.abort();
    });
    let onThreadError: (error: unknown) => void = () => {};
    try {
      const reply = await new Promise<ThreadReply>((resolve, reject) => {
        onThreadError = reject;
        threads.errorHandlers.add(reject);
        const request = { chunk, slot: slot.memory, closing: threads.closing.memory };
        threads.pool.run(request, { signal: stopThread.signal }).then(resolve, reject);
      });
      // The reply cannot be trusted, since the shutdown may have killed the chunk's solvers.
      if (this.closed) throw new SolvepoolError(POOL_CLOSED);
      if ("failure" in reply) throw new SolvepoolError(reply.failure);
      const pausedMs = retriesAfterPause ? watchdog.longestPauseMs() : 0;
      if (pausedMs === 0 || !mayIncludePause(chunk, reply, pausedMs)) return reply;
    } catch (error) {
      if (!itemsWithTimeout || this.closed) throw error;
    } finally {
      watchdog.stop();
      threads.errorHandlers.delete(onThreadError);
    }
    if (!itemsWithTimeout) return this.runWatched(threads, chunk, false);
    // The chunk's results were lost with the thread, so the chunk runs again without the task that timed out.
    return this.runWatched(threads, { ...chunk, items: itemsWithTimeout });
  }
}
