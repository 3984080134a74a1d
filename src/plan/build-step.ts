// Runs a compiler or a build script. Its processes and temporary files go when solvepool ends, however that happens.

import { once } from "node:events";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { digest } from "../core/digest.ts";
import { BuildError, describeCause, SolvepoolError } from "../core/errors.ts";
import { addressSpaceHint } from "../core/machine.ts";
import { compact, shellLine, shortened } from "../core/words.ts";
import { ObservedProcess } from "../engine/observing/observed.ts";
import type { Reads } from "../engine/observing/reads.ts";
import { killGroup, scratchPath, signalAll, startSupervised } from "../engine/processes/supervisor.ts";
import type { Fingerprinted, Observer } from "../engine/protocol.ts";

export interface Tracer {
  observer: Observer | undefined;
  /** Takes what a finished step has read. Returns false if the step has to run again. */
  add(reads: Reads | undefined, observed?: ObservedProcess): boolean;
}

/** How a step runs. With a `trace`, it is observed where the system allows that. */
export interface Step {
  cwd: string;
  env?: object;
  trace?: Tracer;
  abort?: AbortSignal;
}

/** A request to compile sources into a target. */
export interface Build extends Step {
  /** The compiler, with the user's own flags and then the language's. */
  tool: string[];
  /** The language's variables, as the command or the environment has them. */
  env: Record<string, string>;
  sources: string[];
  /** The file or folder to make. */
  target: string;
}

export interface BuildOutput {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** How long to wait for a step's output after its exit. A daemon that it left may hold the pipes for ever. */
const DRAIN_MS = 200;

export async function tryBuildStep(words: string[], step: Step): Promise<BuildOutput> {
  const { cwd, env, trace, abort } = step;
  if (abort?.aborted) return { ok: false, stdout: "", stderr: "interrupted" };
  const stdio = ["ignore" as const, "pipe" as const, "pipe" as const];
  const options = { cwd, env: { ...process.env, TMPDIR: scratchPath(""), ...env }, stdio };
  const observed = trace?.observer && new ObservedProcess(trace.observer, words, options);
  const child = observed?.child ?? startSupervised(words, options);
  // SIGTERM lets make remove what it has half made.
  const stop = (): void => signalAll(child.pid ? [-child.pid] : [], "SIGTERM");
  abort?.addEventListener("abort", stop);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text) => {
      if (output[name].length < 2 ** 28) output[name] += text;
    });
  }
  try {
    const closed = new Promise((resolve) => child.on("close", resolve));
    const [exitCode, signal] = await once(child, "exit");
    killGroup(child);
    await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
    if (trace?.add(observed?.reads, observed) === false) return await tryBuildStep(words, step);
    const exitNote = `${words[0]} ended with ${signal ?? `exit code ${exitCode}`}`;
    return exitCode === 0
      ? { ok: true, ...output }
      : { ok: false, ...output, stderr: output.stderr.trim() || exitNote };
  } catch (error) {
    return { ok: false, stdout: "", stderr: `cannot start ${words[0]}: ${describeCause(error)}` };
  } finally {
    abort?.removeEventListener("abort", stop);
    killGroup(child);
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
    observed?.close();
  }
}

export function doesNotCompile(subject: string, message: string): BuildError {
  return new BuildError(`${subject} does not compile:\n${shortened(message.trim(), 4000)}${addressSpaceHint()}`);
}

export async function runBuildStep(words: string[], step: Step, subject: string): Promise<void> {
  const { ok, stderr } = await tryBuildStep(words, step);
  if (!ok) throw doesNotCompile(subject, stderr);
}

/** Runs `--build`. A long output keeps both ends: build tools print the cause first, and compilers go on for pages. */
export async function runBuildLine(line: string, step: Step): Promise<void> {
  const { ok, stdout, stderr } = await tryBuildStep(["/bin/sh", "-c", `exec 2>&1; ${line}`], step);
  if (ok) return;
  if (step.abort?.aborted) throw new SolvepoolError("interrupted during --build");
  const output = stdout.trim().length > 4000 ? `${stdout.slice(0, 2000)}\n…\n${stdout.slice(-2000)}` : stdout;
  throw new BuildError(
    compact(`--build ${shellLine([line])} ${stderr.replace("/bin/sh ", "")}`, output.trim()).join(":\n"),
  );
}

export type Version = Pick<Fingerprinted, "toolVersion" | "toolName">;

/** Runs a command such as `gcc --version`. Returns its output's digest and first line, or nothing if it fails. */
export async function askVersion(words: string[], cwd: string, env: object): Promise<Version> {
  const { ok, stdout, stderr } = await tryBuildStep(words, { cwd, env: { ...env, LC_ALL: "C" } });
  const output = stdout || stderr;
  return ok ? { toolVersion: digest(output), toolName: output.trim().split("\n")[0].slice(0, 200) } : {};
}
