// Runs a program to its end, or to a limit. Its streams are files, so it never waits for this thread, and its
// time holds none of ours.
import { closeSync, fstatSync, openSync, readFileSync, readSync, statfsSync } from "node:fs";
import { SolvepoolError, tryTo } from "../../core/errors.ts";
import type { Limits } from "../../core/options.ts";
import { MIB } from "../../core/units.ts";
import { type Ending, type LimitKind, logLimit, STDERR_TAIL_BYTES } from "../failures.ts";
import type { Command, Plan } from "../protocol.ts";
import { type Exit, type Launched, launchDirectly, launchMeasured } from "./launch.ts";
import { WATCH_INTERVAL_MS } from "./proc.ts";
import { scratchFile, scratchPath } from "./supervisor.ts";

export interface Execution extends Exit, Ending {
  exceeded?: LimitKind;
  readStdout(): Uint8Array;
}

/** The launcher's own start-up must not count against the program. */
const START_ALLOWANCE_MS = 25;
const LARGEST_STACK = 256 * MIB;

function tailOf(file: number): string {
  const tail = Buffer.alloc(STDERR_TAIL_BYTES);
  const start = Math.max(fstatSync(file).size - tail.length, 0);
  return tail.toString("utf8", 0, readSync(file, tail, 0, tail.length, start));
}

/** Output cut short by a full disk is no fault of the program. */
function requireScratchSpace(): void {
  const folder = scratchPath("");
  const { bavail, blocks } = statfsSync(folder);
  if (blocks > 0 && bavail === 0)
    throw new SolvepoolError(`cannot keep a program's output in ${folder}: the disk is full`);
}

async function watch(
  program: Launched,
  limits: Limits,
  tooMuchOutput: () => boolean,
): Promise<Exit & { exceeded?: LimitKind }> {
  const start = performance.now();
  let exceeded: LimitKind | undefined;
  const timer = setInterval(() => {
    if (exceeded) return;
    if (tooMuchOutput()) exceeded = "output";
    else if (program.memoryBytes() > limits.memoryBytes) exceeded = "memory";
    else if (performance.now() - start > limits.timeoutMs + START_ALLOWANCE_MS) exceeded = "time";
    if (exceeded) program.kill();
  }, WATCH_INTERVAL_MS);
  const exit = await program.exit.finally(() => clearInterval(timer));
  // On a busy machine this thread may wake late, and find that the program had ended in time.
  if (exceeded === "time" && exit.signal === null) exceeded = undefined;
  if (tooMuchOutput()) exceeded ??= "output";
  if ((exit.metrics?.peak_kb ?? 0) * 1024 > limits.memoryBytes) exceeded ??= "memory";
  if (exit.wallMs > limits.timeoutMs) exceeded ??= "time";
  return { ...exit, exceeded };
}

export async function execute(
  { words, env, cwd }: Command,
  stdinPath: string | undefined,
  limits: Limits,
  { launcher }: Plan,
): Promise<Execution> {
  const [stdoutPath, stderrPath] = ["stdout", "stderr"].map((name) => scratchFile(name, new Uint8Array(0)));
  const [stdout, stderr] = [openSync(stdoutPath, "r+"), openSync(stderrPath, "r+")];
  const stdin: number | "ignore" = stdinPath === undefined ? "ignore" : openSync(stdinPath, "r");
  try {
    const options = { cwd, env: { ...process.env, ...env }, stdio: [stdin, stdout, stderr] };
    // Below the memory limit, so that endless recursion is still a crash.
    const stackBytes = Math.min(Math.floor(limits.memoryBytes / 2), LARGEST_STACK);
    const program = launcher ? launchMeasured(launcher, stackBytes, words, options) : launchDirectly(words, options);
    const tooMuchOutput = (): boolean =>
      fstatSync(stdout).size > limits.outputBytes || fstatSync(stderr).size > logLimit(limits);
    const exit = await watch(program, limits, tooMuchOutput);
    if (!exit.exceeded) requireScratchSpace();
    const readStdout = (): Uint8Array => tryTo(`read ${stdoutPath}`, () => readFileSync(stdoutPath));
    return { ...exit, stderr: tailOf(stderr), readStdout };
  } finally {
    for (const file of [stdin, stdout, stderr]) if (file !== "ignore") closeSync(file);
  }
}
