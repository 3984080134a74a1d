// The ways in which a solver, checker or other part can fail, and the message for each.

import { errorMessage, errorPicture } from "../core/errors.ts";
import type { Limits } from "../core/options.ts";
import { formatDuration, formatSize, GIB, MIB } from "../core/units.ts";
import type { Picture } from "../core/verdict.ts";
import { logExcerpt } from "./logs.ts";

export type LimitKind = "time" | "processor time" | "memory" | "output";

export interface Failure {
  /** The part exceeded a limit, crashed, left no answer, or found the instance invalid or infeasible. */
  kind: LimitKind | "crash" | "no answer" | "invalid" | "infeasible";
  /** The part was stopped before it had had its full time on a core. */
  starved?: boolean;
  detail: string;
  picture?: Picture;
  /** The log of a program that crashed. */
  stderr?: string;
  /** Set for a program that exited by itself. */
  exitCode?: number;
  /** What was thrown, where the part runs in this thread. */
  cause?: unknown;
}

/** How C++, Python, Java, Rust, Go and V8 say that they were refused memory. */
export const OUT_OF_MEMORY =
  /bad_alloc|MemoryError|memory allocation of \d+ bytes failed|(heap|runtime:) out of memory|JavaScript (OOM|invalid (size|array))|invalid table size/;

/** The limit on a solver's log. A log is no answer, so a tight output limit does not apply to it. */
export function logLimit({ outputBytes }: Limits): number {
  return Math.max(outputBytes, 256 * MIB);
}

/** The limits for checkers, interactors, validators and oracles, which a tight limit for solvers must not fail. */
export function limitsForJudging(limits: Limits, minimum: Partial<Limits> = {}): Limits {
  return {
    timeoutMs: Math.max(limits.timeoutMs, minimum.timeoutMs ?? 5000),
    memoryBytes: Math.max(limits.memoryBytes, minimum.memoryBytes ?? 0, 2 * GIB),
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

export function waitedForEachOther(limits: Limits, stderr: string): Failure {
  const hint = "while it and the interactor waited for each other; does it flush its output after each move?";
  return { kind: "time", detail: withStderr(`${limitExceeded("time", limits).detail} ${hint}`, stderr) };
}

export function noAnswerAfterStop(limits: Limits): Failure {
  const limit = limits.cpuLimitMs === undefined ? limitExceeded("time", limits).detail : "met a time limit";
  return { kind: "time", detail: `${limit}, and gave no answer when told to stop` };
}

interface ProcessEnd {
  exitCode: number | null;
  signal: string | null;
  stderr: string;
}

export function crashed({ exitCode, signal, stderr }: ProcessEnd): Failure {
  const detail = withStderr(signal ? `killed by ${signal}` : `exit code ${exitCode}`, stderr);
  return { kind: "crash", detail, exitCode: exitCode ?? undefined };
}

/** Explains a solver's failure with exit code 0, which happens only if the user left 0 out of `--ok-exit`. */
export function withOkExitNote(failure: Failure): Failure {
  if (failure.exitCode !== 0) return failure;
  const stderr = logExcerpt(Buffer.from(failure.stderr ?? ""));
  return { ...failure, detail: withStderr("exit code 0, which --ok-exit does not list", stderr) };
}

export function failureFromError(thrown: unknown): Failure {
  // Errors are told apart by name, since a module may have its own copy of the classes.
  const name = (thrown as Error | null)?.name;
  let kind: Failure["kind"] = "crash";
  if (name === "InfeasibleInstanceError") kind = "infeasible";
  if (name === "InvalidInstanceError") kind = "invalid";
  return { kind, detail: errorMessage(thrown), picture: errorPicture(thrown as Error), cause: thrown };
}
