// The embedded backend: a piscina pool, with a watchdog for the built-in solvers that run in its threads.

import { Piscina } from "piscina";
import { SolvepoolError } from "../core/errors.ts";
import { decodeResults } from "../core/result.ts";
import { poolThreadFile } from "../engine/package-files.ts";
import type { Item } from "../engine/protocol.ts";
import { Slot, type SlotReading } from "../engine/slot.ts";
import type { Backend, ChunkReply, ChunkRequest } from "./backend.ts";
import { Watchdog } from "./watchdog.ts";

export interface ThreadRequest {
  chunk: ChunkRequest;
  slot: SharedArrayBuffer;
}

export type ThreadReply = ChunkReply | { failure: string };

interface Threads {
  pool: Piscina<ThreadRequest, ThreadReply>;
  /** Called when a thread fails outside any chunk, after which piscina would keep the chunks waiting for ever. */
  broken: Set<(error: unknown) => void>;
  inFlight: number;
}

function withTimeout(items: Item[], { position, solver }: SlotReading): Item[] {
  return items.with(position, { ...items[position], timedOut: [...(items[position].timedOut ?? []), solver] });
}

export class PoolBackend implements Backend {
  readonly capacity: number;
  readonly chunkMs = 25;
  private readonly jobs: number;
  private readonly open = new Set<Threads>();
  private current: Threads;
  private generation: string | undefined;
  private closed: Promise<unknown> | undefined;

  constructor(jobs: number) {
    this.jobs = jobs;
    // A second chunk for each thread waits in the pool, so that none idles while results are journalled.
    this.capacity = 2 * jobs;
    this.current = this.startThreads();
  }

  async run(chunk: ChunkRequest): Promise<ChunkReply> {
    if (this.closed) throw new SolvepoolError("the pool is closed");
    if (chunk.generation !== undefined && chunk.generation !== this.generation) {
      this.generation = chunk.generation;
      const retired = this.current;
      this.current = this.startThreads();
      void this.stopIfDone(retired);
    }
    const threads = this.current;
    threads.inFlight++;
    try {
      return await this.runWatched(threads, chunk);
    } finally {
      threads.inFlight--;
      void this.stopIfDone(threads);
    }
  }

  async close(): Promise<void> {
    this.closed ??= Promise.all([...this.open].map((threads) => this.stop(threads)));
    await this.closed;
  }

  private startThreads(): Threads {
    const pool = new Piscina<ThreadRequest, ThreadReply>({
      filename: poolThreadFile(),
      name: "handle",
      minThreads: this.jobs,
      maxThreads: this.jobs,
      atomics: "disabled",
      stricterFIFO: true,
      recordTiming: false,
      trackUnmanagedFds: false,
      // The caller's own flags, such as --input-type, may be illegal in a thread.
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 16 },
    });
    const threads: Threads = { pool, broken: new Set(), inFlight: 0 };
    pool.on("error", (error) => {
      for (const reject of threads.broken) reject(error);
    });
    this.open.add(threads);
    return threads;
  }

  private async stop(threads: Threads): Promise<void> {
    if (this.open.delete(threads)) await threads.pool.destroy();
  }

  private async stopIfDone(threads: Threads): Promise<void> {
    if (threads !== this.current && threads.inFlight === 0) await this.stop(threads);
  }

  private async runWatched(threads: Threads, chunk: ChunkRequest, forgivesPause = true): Promise<ChunkReply> {
    const slot = new Slot();
    const stopThread = new AbortController();
    let overrun: SlotReading | undefined;
    const watchdog = new Watchdog(slot, chunk.plan.limits.timeoutMs, (task) => {
      overrun = task;
      stopThread.abort();
    });
    let onBroken: (error: unknown) => void = () => {};
    try {
      const reply = await new Promise<ThreadReply>((resolve, reject) => {
        onBroken = reject;
        threads.broken.add(reject);
        threads.pool.run({ chunk, slot: slot.memory }, { signal: stopThread.signal }).then(resolve, reject);
      });
      if ("failure" in reply) throw new SolvepoolError(reply.failure);
      const spoilt = watchdog.sawPause() && decodeResults(reply.results).some(({ verdict }) => verdict === "TLE");
      if (!(spoilt && forgivesPause)) return reply;
    } catch (error) {
      if (!overrun || this.closed) throw error;
    } finally {
      watchdog.stop();
      threads.broken.delete(onBroken);
    }
    if (!overrun) return this.runWatched(threads, chunk, false);
    // The thread took the chunk's results with it, so the chunk runs again without the guilty task.
    return this.runWatched(threads, { ...chunk, items: withTimeout(chunk.items, overrun) });
  }
}
