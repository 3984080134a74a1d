// How a part can fail to give its result, and the words for that.

import { messageOf, pictureOf } from "../core/errors.ts";
import type { Limits } from "../core/options.ts";
import { formatDuration, formatSize, GIB, MIB } from "../core/units.ts";
import type { Picture } from "../core/verdict.ts";
import { lastWords } from "./logs.ts";

export type LimitKind = "time" | "processor time" | "memory" | "output";

export interface Failure {
  /** The part exceeded that limit, crashed, left no answer, or says that the instance is invalid or infeasible. */
  kind: LimitKind | "crash" | "no answer" | "invalid" | "infeasible";
  /** It was stopped before it had had its time on a core. */
  starved?: boolean;
  detail: string;
  picture?: Picture;
  /** The log of a program that crashed. */
  stderr?: string;
  /** Of a program that ended by itself. */
  exitCode?: number;
  /** What was thrown, where the part runs in this thread. */
  cause?: unknown;
}

/** How C++, Python, Java, Rust, Go and V8 say that they were refused memory. */
export const OUT_OF_MEMORY =
  /bad_alloc|MemoryError|memory allocation of \d+ bytes failed|(heap|runtime:) out of memory|JavaScript (OOM|invalid (size|array))|invalid table size/;

/** What a solver logs is no answer, and gets more room than a tight output limit would leave. */
export function logLimit({ outputBytes }: Limits): number {
  return Math.max(outputBytes, 256 * MIB);
}

/** A tight limit for solvers must not fail the code that judges them. */
export function judgeLimits(limits: Limits, least: Partial<Limits> = {}): Limits {
  return {
    timeoutMs: Math.max(limits.timeoutMs, least.timeoutMs ?? 5000),
    memoryBytes: Math.max(limits.memoryBytes, least.memoryBytes ?? 0, 2 * GIB),
    outputBytes: Math.max(limits.outputBytes, 256 * MIB),
  };
}

export function withStderr(detail: string, stderr: string): string {
  return stderr.trim() === "" ? detail : `${detail}; stderr: ${stderr.trim()}`;
}

export function limitExceeded(kind: LimitKind | "starvation", limits: Limits, stderr = ""): Failure {
  if (kind === "starvation") {
    const { detail } = limitExceeded("time", limits);
    return { kind: "time", starved: true, detail: `${detail}, but waited for a core for most of its time` };
  }
  const { timeoutMs, cpuLimitMs = 0, memoryBytes, outputBytes } = limits;
  const amount = { time: timeoutMs, "processor time": cpuLimitMs, memory: memoryBytes, output: outputBytes }[kind];
  const format = kind.endsWith("time") ? formatDuration : formatSize;
  return { kind, detail: withStderr(`exceeded the ${kind} limit of ${format(amount)}`, stderr) };
}

export function unansweredStop(limits: Limits): Failure {
  const limit = limits.cpuLimitMs === undefined ? limitExceeded("time", limits).detail : "met a time limit";
  return { kind: "time", detail: `${limit}, and gave no answer when told to stop` };
}

interface Ending {
  exitCode: number | null;
  signal: string | null;
  stderr: string;
}

export function crashed({ exitCode, signal, stderr }: Ending): Failure {
  const detail = withStderr(signal ? `killed by ${signal}` : `exit code ${exitCode}`, stderr);
  return { kind: "crash", detail, exitCode: exitCode ?? undefined };
}

/** For a solver, whose exit code 0 is a failure only by its user's wish. */
export function withOkExitNote(failure: Failure): Failure {
  if (failure.exitCode !== 0) return failure;
  const stderr = lastWords(Buffer.from(failure.stderr ?? ""));
  return { ...failure, detail: withStderr("exit code 0, which --ok-exit does not list", stderr) };
}

export function failureOf(thrown: unknown): Failure {
  // By name: a module may have its own copy of the classes.
  const name = (thrown as Error | null)?.name;
  const kind =
    name === "InfeasibleInstanceError" ? "infeasible" : name === "InvalidInstanceError" ? "invalid" : "crash";
  return { kind, detail: messageOf(thrown), picture: pictureOf(thrown as Error), cause: thrown };
}
