import type { Limits } from "../core/options.ts";
import { formatDuration, formatSize, MIB } from "../core/units.ts";
import type { Finding } from "../core/verdict.ts";

export type LimitVerdict = "TLE" | "MLE" | "OLE";

export const STDERR_TAIL_BYTES = 600;

/** What a solver logs is no answer, and gets more room than a tight output limit would leave. */
export function logLimit({ outputBytes }: Limits): number {
  return Math.max(outputBytes, 256 * MIB);
}

export function withStderr(detail: string, stderr: string): string {
  return stderr.trim() === "" ? detail : `${detail}; stderr: ${stderr.trim()}`;
}

export function limitPassed(verdict: LimitVerdict, limits: Limits, stderr = ""): Finding {
  const limit = {
    TLE: `time limit of ${formatDuration(limits.timeoutMs)}`,
    MLE: `memory limit of ${formatSize(limits.memoryBytes)}`,
    OLE: `output limit of ${formatSize(limits.outputBytes)}`,
  }[verdict];
  return { verdict, detail: withStderr(`passed the ${limit}`, stderr) };
}

export interface Ending {
  exitCode: number | null;
  signal: string | null;
  stderr: string;
}

export function describeEnding({ exitCode, signal, stderr }: Ending): string {
  return withStderr(signal ? `killed by ${signal}` : `exit code ${exitCode}`, stderr);
}

/** How C++, Python, Rust and V8 say that they were refused memory. */
export const OUT_OF_MEMORY =
  /bad_alloc|MemoryError|memory allocation of \d+ bytes failed|heap out of memory|JavaScript (OOM|invalid (size|array))|invalid table size/;
