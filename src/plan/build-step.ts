// Runs a compiler or a build script, which ends with solvepool however that ends, and so do its temporary files.

import { once } from "node:events";
import { BuildError, causeOf, SolvepoolError } from "../core/errors.ts";
import { addressesHint } from "../core/process-limits.ts";
import { said, shellLine, shortened } from "../core/words.ts";
import { killGroup, scratchPath, signalAll, startSupervised } from "../engine/processes/supervisor.ts";
import type { Fingerprinted } from "../engine/protocol.ts";
import { digest } from "./fingerprint.ts";

export interface Build {
  /** The compiler, with the user's own flags and then the language's. */
  tool: string[];
  /** The language's variables, as the command or the environment has them. */
  env: Record<string, string>;
  sources: string[];
  /** The file or folder to make. */
  target: string;
  cwd: string;
}

export interface BuildOutput {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export async function tryBuildStep(
  words: string[],
  cwd: string,
  env?: object,
  abort?: AbortSignal,
): Promise<BuildOutput> {
  if (abort?.aborted) return { ok: false, stdout: "", stderr: "interrupted" };
  const child = startSupervised(words, {
    cwd,
    env: { ...process.env, TMPDIR: scratchPath(""), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  // So that make can remove what it has half made.
  const stop = (): void => signalAll(child.pid ? [-child.pid] : [], "SIGTERM");
  abort?.addEventListener("abort", stop);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text) => {
      if (output[name].length < 2 ** 24) output[name] += text;
    });
  }
  try {
    const [exitCode, signal] = await once(child, "close");
    const silence = `${words[0]} ended with ${signal ?? `exit code ${exitCode}`}`;
    return exitCode === 0 ? { ok: true, ...output } : { ok: false, ...output, stderr: output.stderr.trim() || silence };
  } catch (error) {
    return { ok: false, stdout: "", stderr: `cannot start ${words[0]}: ${causeOf(error)}` };
  } finally {
    abort?.removeEventListener("abort", stop);
    killGroup(child);
  }
}

export function doesNotCompile(subject: string, message: string): BuildError {
  return new BuildError(`${subject} does not compile:\n${shortened(message.trim(), 4000)}${addressesHint()}`);
}

/** Returns its stdout. */
export async function runBuildStep(words: string[], cwd: string, subject: string, env?: object): Promise<string> {
  const { ok, stdout, stderr } = await tryBuildStep(words, cwd, env);
  if (ok) return stdout;
  throw doesNotCompile(subject, stderr);
}

/** `--build`. Build tools print the cause first, and compilers may go on for pages. */
export async function runBuildLine(line: string, cwd: string, env: object, abort?: AbortSignal): Promise<void> {
  const { ok, stdout, stderr } = await tryBuildStep(["/bin/sh", "-c", `exec 2>&1; ${line}`], cwd, env, abort);
  if (ok) return;
  if (abort?.aborted) throw new SolvepoolError("interrupted during --build");
  const output = stdout.trim().length > 4000 ? `${stdout.slice(0, 2000)}\n…\n${stdout.slice(-2000)}` : stdout;
  throw new BuildError(
    said(`--build ${shellLine([line])} ${stderr.replace("/bin/sh ", "")}`, output.trim()).join(":\n"),
  );
}

export type Version = Pick<Fingerprinted, "toolVersion" | "toolName">;

/** What a tool says when it is asked for its version. */
export async function versionOf(words: string[], cwd: string, env: object): Promise<Version> {
  const { ok, stdout, stderr } = await tryBuildStep(words, cwd, { ...env, LC_ALL: "C" });
  const said = stdout || stderr;
  return ok ? { toolVersion: digest(said), toolName: said.trim().split("\n")[0].slice(0, 200) } : {};
}
