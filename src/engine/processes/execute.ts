// What solvers and checkers that are programs share: choosing a runner, reading the output, and naming the failure.

import { type ReusedBuffer, toText } from "../../core/bytes.ts";
import { tryTo } from "../../core/errors.ts";
import { withFile } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import type { Limits } from "../../core/options.ts";
import { formatSize, GIB, MIB } from "../../core/units.ts";
import { crashed, type Failure, limitExceeded, withStderr } from "../failures.ts";
import { logExcerpt, readLog, truncateLog } from "../logs.ts";
import type { Reads } from "../observing/reads.ts";
import type { Command, Observer, Plan } from "../protocol.ts";
import { readWhole } from "../sources/file.ts";
import { DirectRunner } from "./direct.ts";
import { Launcher } from "./launcher.ts";
import { type Exit, type Runner, type Stream, stackBytesFor } from "./runner.ts";

export const PROGRAM_QUEUE_DEPTH = 16;

const runners = new Map<string, Runner>();

/** Thrown for a side of a dialogue that cannot be observed, since it cannot run again without the other side. */
export const UNOBSERVABLE = new Error("the program cannot be observed");

/** Runs programs under the observer until one cannot be observed. All then run without it, and their reads say so. */
function observingRunner(launcher: string, observer: Observer): Runner {
  const observed = new Launcher(launcher, observer);
  const plain = new Launcher(launcher);
  let hidden: Reads | undefined;
  return {
    async run(launch) {
      const first = hidden ? undefined : await observed.run(launch);
      if (first && !first.reads?.isUnobservable) return first;
      hidden ??= first?.reads;
      if (first && launch.seat) throw UNOBSERVABLE;
      return { ...(await plain.run(launch)), reads: hidden };
    },
    close() {
      for (const runner of [observed, plain]) runner.close();
    },
  };
}

/** All of a thread's programs share one runner, and so run one after the other. Only an interactor has another. */
export function runnerFor({ launcher, observer }: Plan, role?: "interactor"): Runner {
  return getOrAdd(runners, `${launcher} ${observer?.claims} ${role}`, () => {
    if (launcher === undefined) return new DirectRunner();
    return observer ? observingRunner(launcher, observer) : new Launcher(launcher);
  });
}

/** The memory that a language's runtime takes besides the program's heap. */
const RUNTIME_BYTES = 48 * MIB;

/** Tells a runtime that manages memory how much there is, so that it collects its garbage in time. */
export function withRuntimeLimits({ words, env, cwd, runtime }: Command, { memoryBytes }: Limits): Command {
  if (!runtime) return { words, env, cwd };
  const heap = Math.max(memoryBytes - RUNTIME_BYTES, memoryBytes / 4, 8 * MIB);
  const sizes: Record<string, number> = { heap, young: Math.min(heap / 8, 128 * MIB), stack: Math.min(heap, GIB) };
  const fillIn = (text: string): string => text.replace(/\{(\w+)}/g, (_, name) => `${Math.floor(sizes[name] / 1024)}`);
  const variables = Object.entries(runtime.env ?? {}).map(([name, value]) => [name, fillIn(value)]);
  return {
    words: [words[0], ...(runtime.words ?? []).map(fillIn), ...words.slice(1)],
    env: { ...Object.fromEntries(variables), ...env },
    cwd,
  };
}

function fromSpill<T>(spill: string, read: (file: number) => T): T {
  return tryTo(`read ${spill}`, () => withFile(spill, "r", read));
}

export function readStream(stream: Stream, memory?: ReusedBuffer): Uint8Array {
  return "spill" in stream ? fromSpill(stream.spill, (file) => readWhole(file, stream.size, memory)) : stream;
}

export function stdoutAsLog({ stdout }: Exit): Uint8Array {
  return "spill" in stdout ? fromSpill(stdout.spill, (file) => readLog(file, stdout.size)) : truncateLog(stdout);
}

/** Whether that signal ended the program. A shell reports a signal as the exit code 128 plus its number. */
export function endedBy({ signal, exitCode }: Exit, name: "SIGSEGV" | "SIGTERM"): boolean {
  return signal === name || exitCode === { SIGSEGV: 139, SIGTERM: 143 }[name];
}

/** How Java, Go and Rust report a stack overflow. It may be far from the end of the log. */
const STACK_OVERFLOW = /StackOverflowError|goroutine stack exceeds|has overflowed its stack/;

/** The stack may take all of the memory, so endless recursion meets both limits at about the same moment. */
function overflowedStack(exit: Exit, limits: Limits): boolean {
  const limit = stackBytesFor(limits);
  if (STACK_OVERFLOW.test(toText(exit.stderr))) return true;
  return endedBy(exit, "SIGSEGV") && Math.max(exit.stackBytes, exit.peakBytes - exit.heapBytes) >= limit / 2;
}

/** How a program failed, if it did. `endedWell` says whether its exit code or signal counts as a normal end. */
export function failureFromExit(exit: Exit, limits: Limits, endedWell: boolean, command: Command): Failure | undefined {
  const { stoppedFor, stackBytes, exitCode, signal } = exit;
  const overMemory = stoppedFor === "memory" || exit.peakBytes > limits.memoryBytes;
  if (!stoppedFor && !overMemory && endedWell) return undefined;
  const stderr = logExcerpt(exit.stderr);
  if (stoppedFor && stoppedFor !== "memory") return limitExceeded(stoppedFor, limits, stderr);
  if (!stoppedFor && !endedWell && overflowedStack(exit, limits)) {
    const ending = crashed({ exitCode, signal, stderr: "" });
    const detail = `the stack overflowed, under a memory limit of ${formatSize(limits.memoryBytes)}`;
    return { kind: "crash", detail: withStderr(`${detail}: ${ending.detail}`, stderr) };
  }
  if (!overMemory) return { ...crashed({ exitCode, signal, stderr }), stderr: toText(exit.stderr) };
  const onStack = stackBytes > limits.memoryBytes / 8 ? `, with ${formatSize(stackBytes)} on the stack` : "";
  const { detail } = limitExceeded("memory", limits);
  return {
    kind: "memory",
    detail: withStderr(detail + (command.runtime ? ", heap and stack together" : onStack), stderr),
  };
}
