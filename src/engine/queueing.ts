// A launcher and a module's process each work through a queue, which a thread keeps filled by having several items in
// flight. Two rules keep that from affecting results: a thread runs one solver at a time, and a request that would
// start too late is handed back.
import { performance } from "node:perf_hooks";

/** Thrown by a request that would have started after its `startBy`. Its task has not run. */
export const TOO_LATE = new Error("the request's turn came too late");

export const isTooLate = (startBy = Number.POSITIVE_INFINITY): boolean => performance.now() > startBy;

/** Resolves to undefined if the request throws `TOO_LATE`. */
export const unlessTooLate = <T>(request: Promise<T>): Promise<T | undefined> =>
  request.catch((error) => (error === TOO_LATE ? undefined : Promise.reject(error)));

let activeQueue: object | undefined;
let activeRequests = 0;
let waiting: { queue: object; resume(): void }[] = [];

function activateNextQueue(): void {
  activeQueue = waiting[0]?.queue;
  const next = waiting.filter(({ queue }) => queue === activeQueue);
  waiting = waiting.filter(({ queue }) => queue !== activeQueue);
  activeRequests = next.length;
  for (const { resume } of next) resume();
}

/** Runs a request once no other queue has any. A thread has one core, so it fills only one queue at a time. */
export async function withQueueLock<T>(
  queue: object,
  startBy: number | undefined,
  request: () => T | Promise<T>,
): Promise<T> {
  const mustWait = activeRequests > 0 && queue !== activeQueue;
  if (mustWait) await new Promise<void>((resume) => waiting.push({ queue, resume }));
  else {
    activeQueue = queue;
    activeRequests++;
  }
  try {
    if (mustWait && isTooLate(startBy)) throw TOO_LATE;
    return await request();
  } finally {
    if (--activeRequests === 0) activateNextQueue();
  }
}
