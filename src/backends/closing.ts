// A pool's threads are stopped from outside, and only a thread can reap its own children and close its files. So
// they are first asked, through shared memory, to end their children and to begin no further chunk.
import { within } from "../core/promises.ts";

const [CLOSING, HOLDERS] = [0, 1];

export const POOL_CLOSED = "the pool is closed";

/** A thread that is stuck in a built-in solver cannot answer. Its supervisor still kills its children. */
const LONGEST_WAIT_MS = 1000;

export class Closing {
  private readonly cells: Int32Array;

  constructor(readonly memory = new SharedArrayBuffer(8)) {
    this.cells = new Int32Array(memory);
  }

  get hasBegun(): boolean {
    return Atomics.load(this.cells, CLOSING) === 1;
  }

  /** In a thread. The pool waits for `release` before it stops the thread. */
  async hold(release: () => Promise<void>): Promise<void> {
    Atomics.add(this.cells, HOLDERS, 1);
    await Atomics.waitAsync(this.cells, CLOSING, 0).value;
    await release();
    Atomics.sub(this.cells, HOLDERS, 1);
    Atomics.notify(this.cells, HOLDERS);
  }

  /** In the pool's owner. Idle threads without children are stopped before this returns. */
  async close(chunks: Set<Promise<unknown>>, stop: () => Promise<void>): Promise<void> {
    Atomics.store(this.cells, CLOSING, 1);
    Atomics.notify(this.cells, CLOSING);
    const deadline = performance.now() + LONGEST_WAIT_MS;
    // A wait alone does not keep the process alive.
    const alive = setTimeout(() => {}, 2 * LONGEST_WAIT_MS);
    if (chunks.size > 0) await within(LONGEST_WAIT_MS, Promise.allSettled(chunks)).catch(() => {});
    for (let holders = Atomics.load(this.cells, HOLDERS); holders > 0; holders = Atomics.load(this.cells, HOLDERS)) {
      const waited = await Atomics.waitAsync(this.cells, HOLDERS, holders, deadline - performance.now()).value;
      if (waited === "timed-out") break;
    }
    clearTimeout(alive);
    await stop();
  }
}
