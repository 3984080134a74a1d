// The shutdown of a pool. Its threads are terminated from outside, but only a thread itself can reap its child
// processes and close its files. So the pool first asks the threads, through shared memory, to end their children and
// to begin no further chunk.
import { withTimeout } from "../core/promises.ts";

/** The cell of the shared memory that turns 1 when the shutdown begins. */
const CLOSING = 0;
/** The cell that counts the threads that have yet to clean up. */
const PENDING_CLEANUPS = 1;

export const POOL_CLOSED = "the pool is closed";

/** The wait is limited, since a thread stuck in a built-in solver cannot answer. Its supervisor kills its children. */
const MAX_WAIT_MS = 1000;

export class PoolShutdown {
  private readonly cells: Int32Array;

  constructor(readonly memory = new SharedArrayBuffer(8)) {
    this.cells = new Int32Array(memory);
  }

  get hasBegun(): boolean {
    return Atomics.load(this.cells, CLOSING) === 1;
  }

  /** Call this in a thread. At shutdown it runs `cleanUp`, and the pool waits for that before it stops the thread. */
  async onShutdown(cleanUp: () => Promise<void>): Promise<void> {
    Atomics.add(this.cells, PENDING_CLEANUPS, 1);
    await Atomics.waitAsync(this.cells, CLOSING, 0).value;
    await cleanUp();
    Atomics.sub(this.cells, PENDING_CLEANUPS, 1);
    Atomics.notify(this.cells, PENDING_CLEANUPS);
  }

  /**
   * Call this in the thread that owns the pool. It waits for the chunks in flight and for the cleanups, and then calls
   * `stop`. With nothing to wait for, `stop` is called synchronously.
   */
  async close(chunks: Set<Promise<unknown>>, stop: () => Promise<void>): Promise<void> {
    Atomics.store(this.cells, CLOSING, 1);
    Atomics.notify(this.cells, CLOSING);
    const deadline = performance.now() + MAX_WAIT_MS;
    // `Atomics.waitAsync` does not keep the process alive.
    const keepAlive = setTimeout(() => {}, 2 * MAX_WAIT_MS);
    if (chunks.size > 0) await withTimeout(MAX_WAIT_MS, Promise.allSettled(chunks)).catch(() => {});
    for (
      let pending = Atomics.load(this.cells, PENDING_CLEANUPS);
      pending > 0;
      pending = Atomics.load(this.cells, PENDING_CLEANUPS)
    ) {
      const waited = await Atomics.waitAsync(this.cells, PENDING_CLEANUPS, pending, deadline - performance.now()).value;
      if (waited === "timed-out") break;
    }
    clearTimeout(keepAlive);
    await stop();
  }
}
