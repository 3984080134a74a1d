// The two ways to start a program: under the launcher, which measures it exactly, or directly.
import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { performance } from "node:perf_hooks";
import { getSystemErrorName } from "node:util";
import { causeOf, SolvepoolError } from "../../core/errors.ts";
import { descendantBytes, residentBytes } from "./proc.ts";
import { HAS_PROCESS_GROUPS, killGroup, supervise } from "./supervisor.ts";

export interface Exit {
  exitCode: number | null;
  signal: string | null;
  wallMs: number;
  metrics?: { cpu_ms: number; peak_kb: number };
}

export interface Launched {
  /** Settles once the program and its descendants are gone. */
  exit: Promise<Exit>;
  kill(): void;
  memoryBytes(): number;
}

type Options = SpawnOptions & { stdio: (number | "ignore")[] };

function cannotStart(program: string, error: unknown): SolvepoolError {
  return new SolvepoolError(`cannot start ${program}: ${causeOf(error)}`);
}

export function launchDirectly([program, ...operands]: string[], options: Options): Launched {
  const start = performance.now();
  const child = spawn(program, operands, { ...options, detached: HAS_PROCESS_GROUPS });
  supervise(child);
  const exit = once(child, "exit").then(
    ([exitCode, signal]): Exit => {
      const wallMs = performance.now() - start;
      killGroup(child);
      return { exitCode, signal, wallMs };
    },
    (error) => Promise.reject(cannotStart(program, error)),
  );
  const pid = child.pid ?? 0;
  return { exit, kill: () => killGroup(child), memoryBytes: () => residentBytes(pid) + descendantBytes(pid) };
}

function signalName(number: number): string {
  return Object.entries(constants.signals).find(([, value]) => value === number)?.[0] ?? `signal ${number}`;
}

/** The launcher reports on descriptor 3, and kills the program as soon as our end of it closes. */
export function launchMeasured(launcher: string, stackBytes: number, words: string[], options: Options): Launched {
  const start = performance.now();
  const child = spawn(launcher, [String(stackBytes), ...words], {
    ...options,
    stdio: [...options.stdio, "pipe"],
    detached: true,
  });
  const control = child.stdio?.[3] as Socket | undefined;
  let report = "";
  control?.on("data", (data) => (report += data)).on("error", () => {});
  const exit = once(child, "close").then(
    ([ownExitCode, ownSignal]): Exit => {
      if (report === "") return { exitCode: ownExitCode, signal: ownSignal, wallMs: performance.now() - start };
      const [errno, exitCode, signal, wallNs, cpuUs, peakKb] = report.split(" ").map(Number);
      if (errno !== 0) {
        const code = getSystemErrorName(-errno);
        throw cannotStart(words[0], Object.assign(new Error(code), { code }));
      }
      const ending = signal ? { exitCode: null, signal: signalName(signal) } : { exitCode, signal: null };
      return { ...ending, wallMs: wallNs / 1e6, metrics: { cpu_ms: cpuUs / 1000, peak_kb: peakKb } };
    },
    (error) => Promise.reject(cannotStart(launcher, error)),
  );
  return { exit, kill: () => control?.end(), memoryBytes: () => descendantBytes(child.pid ?? 0) };
}
