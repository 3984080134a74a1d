// Tells a solver that is slow from one that was starved of a core. The time limit is held against a solver's own
// time: the wall time less its waits for a core, or its processor time where that is more.

import { performance } from "node:perf_hooks";
import type { Overrun } from "../items.ts";
import { timesOf, wantsCore } from "./proc.ts";

/** How often a running solver is looked at. */
export const LOOK_MS = 15;

/** A longer gap between two looks means that we stood still, as after Ctrl-Z. */
export const SHORTEST_PAUSE_MS = 400;

/** How long a program's stdout may stay open and quiet after its end, while a child such as `tee` finishes. */
export const LINGER_MS = 500;

/** A shorter task is not worth a look at its waits. */
export const SHORTEST_STARVED_MS = 2;

/** How far past its limit a starved task may run. One that can have a second try alone is soon given up. */
export function mostWaitedMs(timeoutMs: number, hasSecondTry = false): number {
  return hasSecondTry ? Math.max(timeoutMs / 4, 250) : Math.max(9 * timeoutMs, 2500);
}

/** How many cores a task would have kept busy, where that is more than one. */
export function coresWanted({ wantedMs, wallMs }: { wantedMs: number; wallMs: number }): number | undefined {
  const cores = Math.round(wantedMs / wallMs);
  return cores > 1 && wallMs > 0 ? cores : undefined;
}

/** Follows a task from the outside. */
export class Watch {
  wallMs = 0;
  private readonly times = new Map<string, ReturnType<typeof timesOf>>();
  private runningMs = 0;
  private waitingMs = 0;
  private pausedMs = 0;
  /** Linux adds a wait to a thread's figure only once it is over. This is what the looks have shown of it so far. */
  private openWaitMs = 0;
  /** While the task wants a core: the gap between two looks in which it last ran or woke. Its wait began in there. */
  private unsureMs: number | undefined;

  /** What the `older` threads have done so far is no part of the task. */
  constructor(
    private readonly start: number,
    older: string[] = [],
  ) {
    this.look([]);
    for (const thread of older) this.times.set(thread, timesOf(thread));
  }

  get waitedMs(): number {
    return Math.max(Math.min(this.waitingMs + this.openWaitMs + this.pausedMs, this.wallMs - this.runningMs), 0);
  }

  get ownMs(): number {
    return this.wallMs - this.waitedMs;
  }

  /** How long its threads have run or waited to, together. */
  get wantedMs(): number {
    return this.runningMs + this.waitingMs;
  }

  /** `extraMs` is what the task may take past its limit. */
  overrun(timeoutMs: number, hasSecondTry?: boolean, extraMs = 0): Overrun | undefined {
    const surelyOwnMs = Math.max(this.ownMs - (this.unsureMs ?? 0), Math.min(this.runningMs, this.wallMs));
    if (surelyOwnMs > timeoutMs + extraMs) return "time";
    return this.wallMs > timeoutMs + extraMs + mostWaitedMs(timeoutMs, hasSecondTry) ? "starvation" : undefined;
  }

  look(threads: string[]): void {
    const gapMs = performance.now() - this.start - this.wallMs;
    this.wallMs += gapMs;
    if (gapMs > SHORTEST_PAUSE_MS) this.pausedMs += gapMs;
    let [ranMs, waitedMs] = [0, 0];
    for (const thread of threads) {
      const [before, now] = [this.times.get(thread), timesOf(thread)];
      ranMs += Math.max(now.runningMs - (before?.runningMs ?? 0), 0);
      waitedMs += Math.max(now.waitingMs - (before?.waitingMs ?? 0), 0);
      this.times.set(thread, now);
    }
    const isWanting = threads.some(wantsCore);
    if (isWanting && this.unsureMs !== undefined && ranMs + waitedMs === 0) {
      this.openWaitMs += gapMs;
      return;
    }
    this.runningMs += ranMs;
    // A thread that has ended since takes its figure along.
    this.waitingMs += Math.max(waitedMs, this.openWaitMs);
    this.openWaitMs = 0;
    this.unsureMs = isWanting ? gapMs : undefined;
  }
}

/** How old the last reading of this thread's waits may be before a call: any call, and one that is likely to be long. */
const STALE_MS = { usual: 10, close: 0.5 };

let own = { waitingMs: 0, cpuMs: 0, readAt: Number.NEGATIVE_INFINITY };
let wasLong = true;

// All uses come through here, since V8 drops compiled code when it first takes a branch.
function readOwnWaitsIf(due: boolean): void {
  if (!due) return;
  const { user, system } = process.cpuUsage();
  own = { waitingMs: timesOf("thread-self").waitingMs, cpuMs: (user + system) / 1000, readAt: performance.now() };
}

/** Before a call in this thread. The last reading serves for a while, so that quick calls cost no system call. */
export function noteOwnWaits(isRepeat = false): void {
  readOwnWaitsIf(performance.now() - own.readAt > (isRepeat || wasLong ? STALE_MS.close : STALE_MS.usual));
}

/**
 * After that call: for how many whole milliseconds of it this thread surely waited for a core. A solver that `ownsProcess`
 * may have waited for its own threads, such as the garbage collector's, so its time is never less than the process's.
 */
export function ownWaitedMs(tookMs: number, ownsProcess = false): number {
  const before = own;
  wasLong = tookMs >= SHORTEST_STARVED_MS;
  readOwnWaitsIf(wasLong);
  // The two readings also span some time outside the call, all of which may have been waiting.
  const outsideMs = own.readAt - before.readAt - tookMs;
  const mostMs = ownsProcess ? tookMs - (own.cpuMs - before.cpuMs) : tookMs;
  return Math.floor(Math.max(Math.min(own.waitingMs - before.waitingMs - outsideMs, mostMs), 0)) * Number(wasLong);
}

/** From `performance.now()` to the clock that all processes share. */
export const CLOCK_OFFSET_MS = Number(process.hrtime.bigint()) / 1e6 - performance.now();
