// Only the observer keeps tasks from each other's scratch files. Without it, they run one at a time by default.

import type { Backend, ChunkReply } from "../backends/backend.ts";
import { hasCode, partsOf } from "../engine/protocol.ts";
import type { Planned } from "../plan/plan.ts";

export const isUnobserved = ({ plan, variants }: Pick<Planned, "plan" | "variants">): boolean =>
  !plan.observer && partsOf(plan, variants).some(hasCode);

const oneAtATime = (cause: string, jobs: number): string =>
  `files cannot be observed${cause}, so one task runs at a time; if tasks share no scratch file, give --jobs ${jobs}`;

/** In place of a number of jobs that the user did not choose. */
export function safeJobs(
  planned: Pick<Planned, "plan" | "variants">,
  jobs: number,
  onNotice?: (message: string) => void,
): number {
  if (jobs === 1 || !isUnobserved(planned)) return jobs;
  const cause = planned.plan.launcher ? "" : " without Linux and a C compiler";
  onNotice?.(oneAtATime(cause, jobs));
  return 1;
}

/**
 * For a command that cannot start again, as a run does. Once a program turns out not to run under the observer, chunks
 * take turns, and those that were under way run again.
 */
export function safePool(pool: Backend, jobs: number, onNotice?: (message: string) => void): Backend {
  if (jobs === 1) return pool;
  const underWay = new Set<Promise<ChunkReply>>();
  let lastTurn: Promise<unknown> | undefined;
  const run: Backend["run"] = async (chunk) => {
    if (!lastTurn) {
      const running = pool.run(chunk);
      underWay.add(running);
      const reply = await running.finally(() => underWay.delete(running));
      if (!lastTurn && !reply.reads.some(({ reads }) => reads.isHidden)) return reply;
      if (!lastTurn) onNotice?.(oneAtATime(" for one of the programs", jobs));
      lastTurn ??= Promise.allSettled(underWay);
    }
    const turn = lastTurn.then(() => pool.run(chunk));
    lastTurn = Promise.allSettled([turn]);
    return turn;
  };
  return { capacity: pool.capacity, chunkMs: pool.chunkMs, run, close: () => pool.close() };
}
