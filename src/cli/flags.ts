// Flags that several commands share.
import type { Command } from "commander";
import { messageOf, SolvepoolError } from "../core/errors.ts";
import { parseDuration, parseSize } from "../core/units.ts";
import { quoted } from "../core/words.ts";
import type { PlanOptions, SolverChoice } from "../plan/options.ts";

export const REDIS_VARIABLE = "SOLVEPOOL_REDIS_URL";

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  solvepool ${line}`).join("\n")}`;
}

/** A parser whose complaints name the flag. */
export function parserFor<T>(flag: string, parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new SolvepoolError(`${flag}: ${messageOf(error)}`);
    }
  };
}

export function parseInteger(text: string): number {
  if (/^\s*-?\d{1,15}\s*$/.test(text)) return Number(text);
  throw new SolvepoolError(`${quoted(text)} is not an integer`);
}

export function parseCount(text: string): number {
  if (parseInteger(text) >= 1) return Number(text);
  throw new SolvepoolError(`${quoted(text)} is less than 1`);
}

export function repeated(value: string, before: string[] = []): string[] {
  return [...before, value];
}

export function commaList(value: string, before: string[] = []): string[] {
  return [...before, ...value.split(",").map((item) => item.trim())];
}

export interface PlanFlags {
  problem?: string;
  checker?: string;
  timeout?: number;
  memory?: number;
  outputLimit?: number;
}

export function addProblemFlags(command: Command): Command {
  return command
    .option("--problem <problem>", "a built-in id, a module, a Kattis package or generic (default: recognised)")
    .option("--checker <protocol:words>", "an outside checker, kattis:… or testlib:…");
}

export function addLimitFlags(command: Command): Command {
  return command
    .option("--timeout <time>", "wall time per task (default: 10s)", parserFor("--timeout", parseDuration))
    .option("--memory <size>", "memory per task of your solvers (default: 2GB)", parserFor("--memory", parseSize))
    .option(
      "--output-limit <size>",
      "output per task of your solvers (default: 256MB)",
      parserFor("--output-limit", parseSize),
    );
}

export function addJobsFlag(command: Command, fallback = "the cores"): Command {
  return command.option(
    "--jobs <count>",
    `instances in progress at once (default: ${fallback})`,
    parserFor("--jobs", parseCount),
  );
}

export function addOutputFlags(command: Command): Command {
  return command.option("--json", "print the result as JSON").option("--quiet", "show no progress");
}

/** Adds the problem and solver flags, and returns what reads them. Their order matters, so they are collected here. */
export function addPlanFlags(command: Command): (flags: PlanFlags) => PlanOptions {
  const solvers: SolverChoice[] = [];
  let label: string | undefined;
  const requireNoLabel = (): void => {
    if (label !== undefined) throw new SolvepoolError(`--label ${label} must come before a --solver or --cmd`);
  };
  const choose = (choice: { solver: string } | { cmd: string }): void => {
    solvers.push({ ...choice, label });
    label = undefined;
  };
  addProblemFlags(command)
    .option("--solver <solver>", "repeatable: a built-in's name, default, all, a JS or TS module, or a source file")
    .option("--cmd <words>", "repeatable: a program; the instance comes on stdin, or as a path where {} stands")
    .option("--label <name>", "names the --solver or --cmd that follows")
    .on("option:solver", (solver) => choose({ solver }))
    .on("option:cmd", (cmd) => choose({ cmd }))
    .on("option:label", (name) => {
      requireNoLabel();
      label = name;
    });
  return ({ problem, checker, timeout, memory, outputLimit }) => {
    requireNoLabel();
    return { problem, checker, solvers, timeoutMs: timeout, memoryBytes: memory, outputBytes: outputLimit };
  };
}

/** The flags that would give these options again. */
export function planWords({
  problem,
  checker,
  solvers = [],
  timeoutMs,
  memoryBytes,
  outputBytes,
}: PlanOptions): string[] {
  const flag = (name: string, value: string | number | undefined, unit = ""): string[] =>
    value === undefined ? [] : [name, value + unit];
  const solverWords = solvers.flatMap((choice) =>
    typeof choice === "string"
      ? ["--solver", choice]
      : [...flag("--label", choice.label), ...("cmd" in choice ? ["--cmd", choice.cmd] : ["--solver", choice.solver])],
  );
  const limits = [
    flag("--timeout", timeoutMs, "ms"),
    flag("--memory", memoryBytes, "B"),
    flag("--output-limit", outputBytes, "B"),
  ];
  return [...flag("--problem", problem), ...solverWords, ...flag("--checker", checker), ...limits.flat()];
}

/** The URL of `--redis`, which without a value comes from the environment. */
export function redisUrlOf(flag: string | true): string {
  const url = flag === true ? process.env[REDIS_VARIABLE] : flag;
  // Solvers inherit the environment, and what they print can end up in a report.
  delete process.env[REDIS_VARIABLE];
  if (!url) throw new SolvepoolError(`give --redis a URL, or set ${REDIS_VARIABLE}`);
  return url;
}
