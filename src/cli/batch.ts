// What `run` and `bench` have in common.
import { resolve } from "node:path";
import type { Command } from "commander";
import { withoutPassword } from "../backends/redis/url.ts";
import type { ConductOptions } from "../commands/batch.ts";
import { EXIT, interruption, printError, printResult, shellLine, unlessInterrupted } from "./console.ts";
import {
  addJobsFlag,
  addLimitFlags,
  addOutputFlags,
  addPlanFlags,
  type PlanFlags,
  REDIS_VARIABLE,
  redisUrlOf,
  repeated,
} from "./flags.ts";

export interface BatchFlags extends PlanFlags {
  include?: string[];
  exclude?: string[];
  out?: string;
  resume?: boolean;
  jobs?: number;
  redis?: string | true;
  json?: boolean;
  quiet?: boolean;
}

type BatchCommand = "run" | "bench";

function resumeHint(command: BatchCommand, folder: string, { redis }: BatchFlags): string {
  const secret = typeof redis === "string" && withoutPassword(redis) !== redis;
  const remote = redis === undefined ? [] : redis === true || secret ? ["--redis"] : ["--redis", redis];
  const line = shellLine(["solvepool", command, "--resume", "--out", resolve(folder), ...remote]);
  return `to go on${secret ? `, with the URL in ${REDIS_VARIABLE}` : ""}, run:\n${line}`;
}

async function conductAndPrint(command: BatchCommand, options: ConductOptions, flags: BatchFlags): Promise<void> {
  const signal = interruption();
  const [{ conduct, BrokenOff }, { formatReport }, { ProgressDisplay }] = await Promise.all([
    import("../commands/batch.ts"),
    import("../report/terminal.ts"),
    import("./progress.ts"),
  ]);
  const display = new ProgressDisplay(flags.quiet);
  try {
    const running = conduct(command, {
      ...options,
      signal,
      commandLine: ["solvepool", ...process.argv.slice(2)],
      onProgress: (progress) => display.count(progress),
      onNotice: (message) => display.notice(message),
    });
    const report = await unlessInterrupted(
      signal,
      running.finally(() => display.clear()),
    );
    printResult(report, flags.json, () => formatReport(report));
    if (!report.finished) printError(`interrupted; ${resumeHint(command, report.out, flags)}`);
    process.exitCode = report.ok ? EXIT.fine : report.finished ? EXIT.found : EXIT.interrupted;
  } catch (error) {
    if (error instanceof BrokenOff)
      error.message += `\nWhat was finished is kept; ${resumeHint(command, error.folder, flags)}`;
    throw error;
  }
}

/** `ownOptions` reads the flags that the caller adds to the command. */
export function addBatchCommand<Flags>(
  program: Command,
  name: BatchCommand,
  ownOptions: (flags: Flags) => ConductOptions,
): Command {
  const command = program.command(name).argument("[path...]", "files, folders, globs or batch files");
  const planOf = addPlanFlags(command);
  command
    .option("--include <glob>", "repeatable: only files that match count", repeated)
    .option("--exclude <glob>", "repeatable: files that match do not count", repeated)
    .option("--out <folder>", "the run folder (default: reports/<time>)")
    .option("--resume", "reuse the results in --out that are still true; with no path, repeat its last command")
    .option("--redis [url]", `run on the workers of that Redis (with no URL: $${REDIS_VARIABLE})`);
  addOutputFlags(addLimitFlags(addJobsFlag(command, name === "bench" ? "1" : undefined)));
  return command.action((paths: string[], flags: BatchFlags & Flags) => {
    const { include, exclude, out, resume, jobs } = flags;
    const redis = flags.redis === undefined ? undefined : redisUrlOf(flags.redis);
    return conductAndPrint(
      name,
      { paths, include, exclude, out, resume, jobs, redis, ...planOf(flags), ...ownOptions(flags) },
      flags,
    );
  });
}
