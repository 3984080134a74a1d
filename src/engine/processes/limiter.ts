// Holds a task to its limits by looking at its processes from this thread: a module's call, or a program where there is
// no launcher. workers/launcher/main.c has the same rules for all other programs.

import type { Limits } from "../../core/options.ts";
import type { LimitKind } from "../failures.ts";
import { bytesOf, cpuMsOf, residentBytes, threadsOf } from "./proc.ts";
import { Watch } from "./watch.ts";

export class Limiter {
  readonly watch: Watch;
  /** The most that any look has found: in all, on the stack, and elsewhere. */
  readonly memory = { peakBytes: 0, stackBytes: 0, heapBytes: 0 };
  private readonly cpuBefore: number;

  /** What the `older` processes have done before `start` is no part of the task. */
  constructor(
    private readonly task: { limits: Limits; hasSecondTry?: boolean },
    start: number,
    older: number[] = [],
  ) {
    this.watch = new Watch(start, older.flatMap(threadsOf));
    this.cpuBefore = cpuMsOf(older);
  }

  /** The limit that the task has exceeded by more than its `extra`, if any. The first process has started the others. */
  look(pids: number[], extra: { ms: number; bytes: number }): LimitKind | "starvation" | undefined {
    const { watch, memory } = this;
    const { limits, hasSecondTry } = this.task;
    watch.look(pids.flatMap(threadsOf));
    const together = pids.length > 1 ? residentBytes(pids, memory.peakBytes) : 0;
    const [bytes, stack] = [Math.max(together, bytesOf(pids.slice(0, 1), "VmHWM")), bytesOf(pids, "VmStk")];
    memory.peakBytes = Math.max(memory.peakBytes, bytes);
    memory.stackBytes = Math.max(memory.stackBytes, stack);
    memory.heapBytes = Math.max(memory.heapBytes, bytes - stack);
    // Endless recursion is left to meet the stack's own limit, which is just ahead.
    const slack = memory.stackBytes >= 0.9 * limits.memoryBytes ? 1.1 : 1;
    if (memory.peakBytes > slack * limits.memoryBytes + extra.bytes) return "memory";
    const { cpuLimitMs } = limits;
    const isOverCpu = cpuLimitMs !== undefined && cpuMsOf(pids) - this.cpuBefore > cpuLimitMs + extra.ms;
    return watch.overrun(limits.timeoutMs, hasSecondTry, extra.ms) ?? (isOverCpu ? "processor time" : undefined);
  }
}
