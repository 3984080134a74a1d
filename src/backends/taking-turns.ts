// A backend for a command that cannot start again, as a run does. Once a program turns out not to run under the
// observer, chunks take turns, and those that were under way run again.

import type { Backend, ChunkReply } from "./backend.ts";

export function takingTurnsWhenHidden(pool: Backend, onHidden: () => void): Backend {
  const underWay = new Set<Promise<ChunkReply>>();
  let lastTurn: Promise<unknown> | undefined;
  const run: Backend["run"] = async (chunk) => {
    if (!lastTurn) {
      const running = pool.run(chunk);
      underWay.add(running);
      const reply = await running.finally(() => underWay.delete(running));
      if (!lastTurn && !reply.reads.some(({ reads }) => reads.isHidden)) return reply;
      if (!lastTurn) onHidden();
      lastTurn ??= Promise.allSettled(underWay);
    }
    const turn = lastTurn.then(() => pool.run(chunk));
    lastTurn = Promise.allSettled([turn]);
    return turn;
  };
  return { capacity: pool.capacity, chunkMs: pool.chunkMs, run, close: () => pool.close() };
}
