// Holds a task to its limits by sampling its processes from outside, and tells a slow solver from one that was starved
// of a core. The time limit applies to a solver's own time: the wall time less its waits for a core, or its processor
// time if that is more. workers/launcher/main.c has the same rules for the programs that it runs.

import { performance } from "node:perf_hooks";
import type { Limits } from "../../core/options.ts";
import type { LimitKind } from "../failures.ts";
import type { TimeoutReason } from "../items.ts";
import { listThreads, readMemoryField, readThreadTimes, residentBytes, totalCpuMs, wantsCore } from "./proc.ts";

/** How often a running solver is sampled. */
export const SAMPLE_INTERVAL_MS = 15;

/** A longer gap between two samples means that this process was suspended, as after Ctrl-Z. */
export const SHORTEST_PAUSE_MS = 400;

/** How long a program's stdout may stay open and quiet after its end, while a child such as `tee` finishes. */
export const LINGER_MS = 500;

/** The waits of a shorter task are not worth reading. */
export const SHORTEST_STARVED_MS = 2;

/** How far past its limit a starved task may run. A task that can have a second try alone is stopped sooner. */
export function maxWaitMs(timeoutMs: number, hasSecondTry = false): number {
  return hasSecondTry ? Math.max(timeoutMs / 4, 250) : Math.max(9 * timeoutMs, 2500);
}

/** How many cores a task would have kept busy. Returns undefined unless that is more than one. */
export function coresWanted({ wantedMs, wallMs }: { wantedMs: number; wallMs: number }): number | undefined {
  const cores = Math.round(wantedMs / wallMs);
  return cores > 1 && wallMs > 0 ? cores : undefined;
}

/** Samples a task's threads, to split its wall time into its own time and its waits for a core. */
export class TimeSampler {
  wallMs = 0;
  private readonly times = new Map<string, ReturnType<typeof readThreadTimes>>();
  private runningMs = 0;
  private waitingMs = 0;
  private pausedMs = 0;
  /** Linux counts a thread's wait only once it is over. This is how long the samples show the current wait to be. */
  private openWaitMs = 0;
  /** While the task wants a core: the length of the gap between samples in which its current wait may have begun. */
  private unsureMs: number | undefined;

  /** What the `older` threads have done so far does not count towards the task. */
  constructor(
    private readonly start: number,
    older: string[] = [],
  ) {
    this.sample([]);
    for (const thread of older) this.times.set(thread, readThreadTimes(thread));
  }

  get waitedMs(): number {
    return Math.max(Math.min(this.waitingMs + this.openWaitMs + this.pausedMs, this.wallMs - this.runningMs), 0);
  }

  get ownMs(): number {
    return this.wallMs - this.waitedMs;
  }

  /** The total time for which the task's threads have run or waited for a core. */
  get wantedMs(): number {
    return this.runningMs + this.waitingMs;
  }

  /** Why the task must be stopped, if it must. It may take `extraMs` past its limit. */
  overrun(timeoutMs: number, hasSecondTry?: boolean, extraMs = 0): TimeoutReason | undefined {
    const surelyOwnMs = Math.max(this.ownMs - (this.unsureMs ?? 0), Math.min(this.runningMs, this.wallMs));
    if (surelyOwnMs > timeoutMs + extraMs) return "time";
    return this.wallMs > timeoutMs + extraMs + maxWaitMs(timeoutMs, hasSecondTry) ? "starvation" : undefined;
  }

  sample(threads: string[]): void {
    const gapMs = performance.now() - this.start - this.wallMs;
    this.wallMs += gapMs;
    if (gapMs > SHORTEST_PAUSE_MS) this.pausedMs += gapMs;
    let ranMs = 0;
    let waitedMs = 0;
    for (const thread of threads) {
      const before = this.times.get(thread);
      const now = readThreadTimes(thread);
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
    // A thread that has ended since the last sample reports no wait, so the wait that was seen counts.
    this.waitingMs += Math.max(waitedMs, this.openWaitMs);
    this.openWaitMs = 0;
    this.unsureMs = isWanting ? gapMs : undefined;
  }
}

/** How old the last reading of this thread's waits may be at the start of a call: usually, and if it may be long. */
const STALE_MS = { usual: 10, close: 0.5 };

let lastReading = { waitingMs: 0, cpuMs: 0, readAt: Number.NEGATIVE_INFINITY };
let wasLong = true;

// The condition is an argument so that all callers share one branch. V8 drops compiled code at a branch's first use.
function readWaitsIf(due: boolean): void {
  if (!due) return;
  const { user, system } = process.cpuUsage();
  lastReading = {
    waitingMs: readThreadTimes("thread-self").waitingMs,
    cpuMs: (user + system) / 1000,
    readAt: performance.now(),
  };
}

/** Call this before a timed call in this thread. A reading serves for a while, so quick calls cost no system call. */
export function beginWaitMeasure(isRepeat = false): void {
  readWaitsIf(performance.now() - lastReading.readAt > (isRepeat || wasLong ? STALE_MS.close : STALE_MS.usual));
}

/**
 * Call this after a timed call. It returns the whole milliseconds for which this thread surely waited for a core. A
 * solver that `ownsProcess` may have waited for its own threads, such as the garbage collector's, so its time is never
 * put below the process's processor time.
 */
export function endWaitMeasure(tookMs: number, ownsProcess = false): number {
  const before = lastReading;
  wasLong = tookMs >= SHORTEST_STARVED_MS;
  readWaitsIf(wasLong);
  // The two readings also span some time outside the call, all of which may have been waiting.
  const outsideMs = lastReading.readAt - before.readAt - tookMs;
  const mostMs = ownsProcess ? tookMs - (lastReading.cpuMs - before.cpuMs) : tookMs;
  return (
    Math.floor(Math.max(Math.min(lastReading.waitingMs - before.waitingMs - outsideMs, mostMs), 0)) * Number(wasLong)
  );
}

/** From `performance.now()` to the clock that all processes share. */
export const CLOCK_OFFSET_MS = Number(process.hrtime.bigint()) / 1e6 - performance.now();

/** Holds a module's call to its limits, or a program where there is no launcher. */
export class Limiter {
  readonly watch: TimeSampler;
  /** The most memory that any sample has found: in all, on the stack, and outside it. */
  readonly memory = { peakBytes: 0, stackBytes: 0, heapBytes: 0 };
  private readonly cpuBefore: number;

  /** What the `older` processes did before `start` does not count towards the task. */
  constructor(
    private readonly task: { limits: Limits; hasSecondTry?: boolean },
    start: number,
    older: number[] = [],
  ) {
    this.watch = new TimeSampler(start, older.flatMap(listThreads));
    this.cpuBefore = totalCpuMs(older);
  }

  /** Takes a sample, and returns any limit that is exceeded by more than `extra`. `pids[0]` started the others. */
  check(pids: number[], extra: { ms: number; bytes: number }): LimitKind | "starvation" | undefined {
    const { watch, memory } = this;
    const { limits, hasSecondTry } = this.task;
    watch.sample(pids.flatMap(listThreads));
    const together = pids.length > 1 ? residentBytes(pids, memory.peakBytes) : 0;
    const bytes = Math.max(together, readMemoryField(pids.slice(0, 1), "VmHWM"));
    const stack = readMemoryField(pids, "VmStk");
    memory.peakBytes = Math.max(memory.peakBytes, bytes);
    memory.stackBytes = Math.max(memory.stackBytes, stack);
    memory.heapBytes = Math.max(memory.heapBytes, bytes - stack);
    // Endless recursion gets some slack, so that it meets the stack's limit and is reported as a stack overflow.
    const slack = memory.stackBytes >= 0.9 * limits.memoryBytes ? 1.1 : 1;
    if (memory.peakBytes > slack * limits.memoryBytes + extra.bytes) return "memory";
    const { cpuLimitMs } = limits;
    const isOverCpu = cpuLimitMs !== undefined && totalCpuMs(pids) - this.cpuBefore > cpuLimitMs + extra.ms;
    return watch.overrun(limits.timeoutMs, hasSecondTry, extra.ms) ?? (isOverCpu ? "processor time" : undefined);
  }
}
