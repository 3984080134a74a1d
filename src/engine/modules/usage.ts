// Measures `cpu_ms` and `peak_kb` of one task in a process that serves many. A figure that may not be the task's own is
// left out.
import { readTextOrEmpty } from "../../core/files.ts";
import type { Metrics } from "../../core/verdict.ts";
import { descendantCpuMs, readStatFields, selfPeakBytes } from "../processes/proc.ts";

/** Reading /proc takes about 50 µs. So after `FIRST_TASKS`, a task shorter than `SHORTEST_MS` is not measured. */
const FIRST_TASKS = 64;
const SHORTEST_MS = 1;
/** The largest share of a reported peak that may be memory left by earlier tasks. */
const MAX_INHERITED_SHARE = 0.1;

/** Shows whether a task used child processes: the page faults of those that ended, and the ids of living ones. */
function readChildren(): { ended: string; living: string } {
  const ended = readStatFields("self")[8] ?? "";
  return { ended, living: readTextOrEmpty(`/proc/self/task/${process.pid}/children`) };
}

/** Create this just before the first task, since it takes the memory's baseline. */
export class Usage {
  private readonly baseline = selfPeakBytes();
  /** The peak before the current task. It is undefined after a task that was not measured. */
  private peakBefore: number | undefined = this.baseline;
  private ended = readChildren().ended;
  private cpuBefore = process.cpuUsage();
  private descendantsBefore: number | undefined;
  private tasks = 0;

  /** Makes a dry run, so that compiling this code is no part of the first task. */
  constructor() {
    this.begin();
    this.end(0);
    this.tasks = 0;
  }

  /** If the figure `isNeeded`, descendants' processor time is added, though the system counts that only roughly. */
  begin(isNeeded = false): void {
    this.descendantsBefore = isNeeded ? descendantCpuMs(process.pid) : undefined;
    this.cpuBefore = process.cpuUsage();
  }

  end(tookMs: number): Metrics | undefined {
    const { peakBefore, baseline, ended, descendantsBefore } = this;
    const isNeeded = descendantsBefore !== undefined;
    this.peakBefore = undefined;
    if (++this.tasks > FIRST_TASKS && tookMs < SHORTEST_MS && !isNeeded) return undefined;
    const { user, system } = process.cpuUsage(this.cpuBefore);
    const peak = selfPeakBytes();
    const children = readChildren();
    this.peakBefore = peak;
    this.ended = children.ended;
    const cpuMs = (user + system) / 1000;
    if (peak === 0) return undefined;
    // The task used child processes, which neither of this process's figures counts.
    if (children.ended !== ended || children.living !== "")
      return isNeeded ? { cpu_ms: cpuMs + Math.max(descendantCpuMs(process.pid) - descendantsBefore, 0) } : undefined;
    const isTasksPeak = peakBefore !== undefined && peakBefore - baseline <= MAX_INHERITED_SHARE * peak;
    return { cpu_ms: cpuMs, ...(isTasksPeak && { peak_kb: peak / 1024 }) };
  }
}
