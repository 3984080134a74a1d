// A pool's threads are stopped from outside, and only a thread can reap its own children. So the threads that have
// any are first asked to end them, through shared memory.
const [CLOSING, HOLDERS] = [0, 1];

/** A thread that is stuck in a built-in solver cannot answer. Its supervisor still kills its children. */
const LONGEST_WAIT_MS = 1000;

export class Closing {
  readonly memory: SharedArrayBuffer;
  private readonly cells: Int32Array;

  constructor(memory = new SharedArrayBuffer(8)) {
    this.memory = memory;
    this.cells = new Int32Array(memory);
  }

  /** In a thread. The pool waits for `release` before it stops the thread. */
  async hold(release: () => Promise<void>): Promise<void> {
    Atomics.add(this.cells, HOLDERS, 1);
    await Atomics.waitAsync(this.cells, CLOSING, 0).value;
    await release();
    Atomics.sub(this.cells, HOLDERS, 1);
    Atomics.notify(this.cells, HOLDERS);
  }

  /** In the pool's owner. */
  async close(stop: () => Promise<void>): Promise<void> {
    Atomics.store(this.cells, CLOSING, 1);
    Atomics.notify(this.cells, CLOSING);
    const deadline = performance.now() + LONGEST_WAIT_MS;
    // A wait alone does not keep the process alive.
    const alive = setTimeout(() => {}, 2 * LONGEST_WAIT_MS);
    for (let holders = Atomics.load(this.cells, HOLDERS); holders > 0; holders = Atomics.load(this.cells, HOLDERS)) {
      const waited = await Atomics.waitAsync(this.cells, HOLDERS, holders, deadline - performance.now()).value;
      if (waited === "timed-out") break;
    }
    clearTimeout(alive);
    await stop();
  }
}
