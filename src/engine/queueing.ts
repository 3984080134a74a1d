// A launcher and a module's process each work through a queue, which a thread keeps filled by having several items
// under way. Two rules keep that from showing: one solver runs at a time, and a request that is reached late goes back.
import { performance } from "node:perf_hooks";

/** Thrown in place of a result, by a request whose turn came after its `startBy`. Its task has not run. */
export const TOO_LATE = new Error("the request's turn came too late");

export const isTooLate = (startBy = Number.POSITIVE_INFINITY): boolean => performance.now() > startBy;

/** Undefined where the request came too late. */
export const unlessTooLate = <T>(request: Promise<T>): Promise<T | undefined> =>
  request.catch((error) => (error === TOO_LATE ? undefined : Promise.reject(error)));

let current: object | undefined;
let holders = 0;
let waiting: { queue: object; go(): void }[] = [];

function passTurnOn(): void {
  current = waiting[0]?.queue;
  const next = waiting.filter(({ queue }) => queue === current);
  waiting = waiting.filter(({ queue }) => queue !== current);
  holders = next.length;
  for (const { go } of next) go();
}

/** A thread has one core. So its requests go to one queue, and those for another wait until that one is empty. */
export async function inTurn<T>(queue: object, startBy: number | undefined, request: () => T | Promise<T>): Promise<T> {
  const waits = holders > 0 && queue !== current;
  if (waits) await new Promise<void>((go) => waiting.push({ queue, go }));
  else [current, holders] = [queue, holders + 1];
  try {
    if (waits && isTooLate(startBy)) throw TOO_LATE;
    return await request();
  } finally {
    if (--holders === 0) passTurnOn();
  }
}
