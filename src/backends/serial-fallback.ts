// Only the observer keeps parallel tasks from each other's scratch files. When a program turns out not to run under the
// observer, a run starts again. `stress` and `worker` cannot do that, so they wrap their pool in this backend: from
// that moment chunks run one at a time, and those that were in flight run again.

import type { Backend, ChunkReply } from "./backend.ts";

export function withSerialFallback(pool: Backend, onFallback: () => void): Backend {
  const inFlight = new Set<Promise<ChunkReply>>();
  /** Undefined while chunks still run in parallel. */
  let queueTail: Promise<unknown> | undefined;
  const run: Backend["run"] = async (chunk) => {
    if (!queueTail) {
      const running = pool.run(chunk);
      inFlight.add(running);
      const reply = await running.finally(() => inFlight.delete(running));
      if (!queueTail && !reply.reads.some(({ reads }) => reads.isUnobservable)) return reply;
      if (!queueTail) onFallback();
      queueTail ??= Promise.allSettled(inFlight);
    }
    const queued = queueTail.then(() => pool.run(chunk));
    queueTail = Promise.allSettled([queued]);
    return queued;
  };
  return { capacity: pool.capacity, chunkMs: pool.chunkMs, run, close: () => pool.close() };
}
