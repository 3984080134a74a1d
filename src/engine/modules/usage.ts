// `cpu_ms` and `peak_kb` of one task in a process that serves many. A figure that may not be the task's own is left out.
import { textOf } from "../../core/files.ts";
import type { Metrics } from "../../core/verdict.ts";
import { cpuMsOfDescendants, ownPeakBytes, statFieldsOf } from "../processes/proc.ts";

/** Looking at /proc takes about 50 µs. So after a process's first tasks, a shorter one than this is not measured. */
const [FIRST_TASKS, SHORTEST_MS] = [64, 1];
/** How much of a peak may be what earlier tasks have left. */
const MOST_INHERITED = 0.1;

/** The page faults of the children that have ended, and the ids of those that have not. */
function childrenNow(): { ended: string; living: string } {
  const ended = statFieldsOf("self")[8] ?? "";
  return { ended, living: textOf(`/proc/self/task/${process.pid}/children`) };
}

/** Made just before the first task. */
export class Usage {
  private readonly baseline = ownPeakBytes();
  /** Undefined after a task that was not measured. */
  private peakBefore: number | undefined = this.baseline;
  private ended = childrenNow().ended;
  private cpuBefore = process.cpuUsage();
  private descendantsBefore: number | undefined;
  private tasks = 0;

  /** A dry run, so that compiling this code is no part of the first task. */
  constructor() {
    this.begin();
    this.end(0);
    this.tasks = 0;
  }

  /** Where it `isNeeded`, the processor time of descendants is added, though the system counts that only roughly. */
  begin(isNeeded = false): void {
    this.descendantsBefore = isNeeded ? cpuMsOfDescendants(process.pid) : undefined;
    this.cpuBefore = process.cpuUsage();
  }

  end(tookMs: number): Metrics | undefined {
    const { peakBefore, baseline, ended, descendantsBefore } = this;
    const isNeeded = descendantsBefore !== undefined;
    this.peakBefore = undefined;
    if (++this.tasks > FIRST_TASKS && tookMs < SHORTEST_MS && !isNeeded) return undefined;
    const { user, system } = process.cpuUsage(this.cpuBefore);
    const [peak, children] = [ownPeakBytes(), childrenNow()];
    [this.peakBefore, this.ended] = [peak, children.ended];
    const cpuMs = (user + system) / 1000;
    if (peak === 0) return undefined;
    // Neither figure counts what another process did for it.
    if (children.ended !== ended || children.living !== "")
      return isNeeded
        ? { cpu_ms: cpuMs + Math.max(cpuMsOfDescendants(process.pid) - descendantsBefore, 0) }
        : undefined;
    const isOwn = peakBefore !== undefined && peakBefore - baseline <= MOST_INHERITED * peak;
    return { cpu_ms: cpuMs, ...(isOwn && { peak_kb: peak / 1024 }) };
  }
}
