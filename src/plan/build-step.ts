// Runs a compiler or a build script, which ends with solvepool however that ends, and so do its temporary files.

import { once } from "node:events";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { digest } from "../core/digest.ts";
import { BuildError, causeOf, SolvepoolError } from "../core/errors.ts";
import { addressesHint } from "../core/process-limits.ts";
import { said, shellLine, shortened } from "../core/words.ts";
import { ObservedProcess } from "../engine/observing/observed.ts";
import type { Reads } from "../engine/observing/reads.ts";
import { killGroup, scratchPath, signalAll, startSupervised } from "../engine/processes/supervisor.ts";
import type { Fingerprinted, Observer } from "../engine/protocol.ts";

export interface Tracer {
  observer: Observer | undefined;
  /** After the step. False where it has to run again. */
  add(reads: Reads | undefined, observed?: ObservedProcess): boolean;
}

/** How a step runs. With a trace, it is observed where that can be done. */
export interface Step {
  cwd: string;
  env?: object;
  trace?: Tracer;
  abort?: AbortSignal;
}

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

/** How long a step's output is awaited after its end. A daemon that it has left may hold the pipes for ever. */
const DRAIN_MS = 200;

export async function tryBuildStep(words: string[], step: Step): Promise<BuildOutput> {
  const { cwd, env, trace, abort } = step;
  if (abort?.aborted) return { ok: false, stdout: "", stderr: "interrupted" };
  const stdio = ["ignore" as const, "pipe" as const, "pipe" as const];
  const options = { cwd, env: { ...process.env, TMPDIR: scratchPath(""), ...env }, stdio };
  const observed = trace?.observer && new ObservedProcess(trace.observer, words, options);
  const child = observed?.child ?? startSupervised(words, options);
  // So that make can remove what it has half made.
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
    const silence = `${words[0]} ended with ${signal ?? `exit code ${exitCode}`}`;
    return exitCode === 0 ? { ok: true, ...output } : { ok: false, ...output, stderr: output.stderr.trim() || silence };
  } catch (error) {
    return { ok: false, stdout: "", stderr: `cannot start ${words[0]}: ${causeOf(error)}` };
  } finally {
    abort?.removeEventListener("abort", stop);
    killGroup(child);
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
    observed?.close();
  }
}

export function doesNotCompile(subject: string, message: string): BuildError {
  return new BuildError(`${subject} does not compile:\n${shortened(message.trim(), 4000)}${addressesHint()}`);
}

export async function runBuildStep(words: string[], step: Step, subject: string): Promise<void> {
  const { ok, stderr } = await tryBuildStep(words, step);
  if (!ok) throw doesNotCompile(subject, stderr);
}

/** `--build`. Build tools print the cause first, and compilers may go on for pages. */
export async function runBuildLine(line: string, step: Step): Promise<void> {
  const { ok, stdout, stderr } = await tryBuildStep(["/bin/sh", "-c", `exec 2>&1; ${line}`], step);
  if (ok) return;
  if (step.abort?.aborted) throw new SolvepoolError("interrupted during --build");
  const output = stdout.trim().length > 4000 ? `${stdout.slice(0, 2000)}\n…\n${stdout.slice(-2000)}` : stdout;
  throw new BuildError(
    said(`--build ${shellLine([line])} ${stderr.replace("/bin/sh ", "")}`, output.trim()).join(":\n"),
  );
}

export type Version = Pick<Fingerprinted, "toolVersion" | "toolName">;

/** What a tool says when it is asked for its version. */
export async function versionOf(words: string[], cwd: string, env: object): Promise<Version> {
  const { ok, stdout, stderr } = await tryBuildStep(words, { cwd, env: { ...env, LC_ALL: "C" } });
  const said = stdout || stderr;
  return ok ? { toolVersion: digest(said), toolName: said.trim().split("\n")[0].slice(0, 200) } : {};
}
