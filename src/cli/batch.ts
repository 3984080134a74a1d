// The commands `run`, `bench` and `tune`, which differ only in their flags and their schedule.

import { resolve } from "node:path";
import { maskPassword } from "../backends/redis/url.ts";
import type { BatchOptions } from "../commands/batch.ts";
import { PartialRunError, SolvepoolError, UnresumableError } from "../core/errors.ts";
import { REDIS_VARIABLE } from "../core/option-table.ts";
import { compact, solvepoolCommand } from "../core/words.ts";
import { EXIT, exitIfFailsAfterInterrupt, handleInterrupts, printError, printResult } from "./console.ts";
import { type CommandDefinition, type Flags, takeRedisUrl } from "./flags.ts";

type BatchCommand = "run" | "bench" | "tune";

/** Says how to resume the run. A Redis URL that has a password is not printed. */
function resumeHint(command: BatchCommand, folder: string, redis: string | undefined): string {
  const hasPassword = redis !== undefined && maskPassword(redis) !== redis;
  const remote = redis === undefined ? [] : compact("--redis", !hasPassword && redis);
  const line = solvepoolCommand([command, "--resume", "--out", resolve(folder), ...remote]);
  return `to go on${hasPassword ? `, with the URL in ${REDIS_VARIABLE}` : ""}, run:\n${line}`;
}

/** Catches `--cmd python3 solve.py` without quotes, in which the script would be taken for an instance. */
export function requireQuotedCommand(paths: string[]): void {
  const script = process.argv.find(
    (word, at) => process.argv[at - 2] === "--cmd" && paths.includes(word) && /\.(py|[cm]?[jt]s|sh|rb|jar)$/.test(word),
  );
  if (script)
    throw new SolvepoolError(
      `${script} would be an instance; if it belongs to the --cmd before it, put both in one pair of quotes, and else name it before that flag`,
    );
}

/** For a command that has named some of a project's instances, and so has lost the project's solver. */
async function mentionProject(): Promise<void> {
  const project = (await import("../plan/project-file.ts")).findProjectFile();
  if (project) printError(`a command that names a path does not read ${project}; to run a part of it, use --include`);
}

async function executeAndPrint(command: BatchCommand, flags: Flags<BatchCommand>, paths: string[]): Promise<void> {
  requireQuotedCommand(paths);
  const redis = flags.redis === undefined ? undefined : takeRedisUrl(flags.redis);
  const { signal, onPlanned } = handleInterrupts();
  const [{ executeBatch }, { SCHEDULES }, { runDocument }, { terminalText }, { ProgressDisplay }] = await Promise.all([
    import("../commands/batch.ts"),
    import("../schedule/index.ts"),
    import("../export/sections/run.ts"),
    import("../export/render/terminal.ts"),
    import("./progress.ts"),
  ]);
  const display = new ProgressDisplay(flags.quiet);
  const options: BatchOptions & { signal: AbortSignal } = {
    ...flags,
    paths,
    redis,
    signal,
    onPlanned,
    commandLine: ["solvepool", ...process.argv.slice(2)],
    onProgress: (progress) => display.count(progress),
    onNotice: (message) => display.notice(message),
  };
  if (flags.watch) return (await import("./watch.ts")).watchAndPrint(options, display);
  try {
    const running = executeBatch(SCHEDULES[command], options);
    const view = await exitIfFailsAfterInterrupt(
      signal,
      running.finally(() => display.clear()),
    );
    const { report } = view;
    printResult(report, flags.json, (screen) => terminalText(runDocument(view, "summary"), screen));
    if (paths.length > 0 && report.failures[0]?.verdict === "INVALID" && !view.record.request.solvers?.length)
      await mentionProject();
    if (!report.finished) printError(`interrupted; ${resumeHint(command, report.out, flags.redis)}`);
    else if (report.undecided) throw new SolvepoolError(report.undecided);
    if (report.ok) process.exitCode = EXIT.success;
    else process.exitCode = report.finished ? EXIT.faultFound : EXIT.interrupted;
  } catch (error) {
    if (error instanceof PartialRunError && !(error.cause instanceof UnresumableError))
      error.message += `\nWhat was finished is kept; ${resumeHint(command, error.folder, flags.redis)}`;
    throw error;
  }
}

const PATHS: [string, string] = ["[path...]", "instances or batch files (default: solvepool.json)"];

export const run: CommandDefinition<"run"> = {
  name: "run",
  description: "solve, check and report on every instance",
  operands: [PATHS],
  examples: [
    "run tests --solver solve.ts",
    "run -m 'try a heap'",
    "run tests --cmd 'python3 solve.py' --timeout 2s",
    "run tests --solver solve.ts --watch",
    "run data --problem rooks --solver mine.cpp --out reports/today",
    "run 'data/**/big-*.in' --solver all",
    "run --resume --out reports/today",
  ],
  act: (flags, paths) => executeAndPrint("run", flags, paths),
};

export const bench: CommandDefinition<"bench"> = {
  name: "bench",
  description: "time solvers against each other, with every answer checked",
  operands: [PATHS],
  examples: [
    "bench tests --solver solve.ts --against HEAD",
    "bench tests --solver old.ts --solver new.cpp",
    "bench data --solver all",
    "bench tests --build make --cmd ./solver --against main --fail-slower 10%",
    "bench tests --solver sol.cpp --commits v1.0..HEAD",
    "bench batches/flow-n100.json",
  ],
  act: (flags, paths) => executeAndPrint("bench", flags, paths),
};

export const tune: CommandDefinition<"tune"> = {
  name: "tune",
  description: "find a solver's best parameters, and test them on unseen instances",
  operands: [PATHS],
  examples: [
    "tune tests --solver beam.ts --param width=1..500:log --param order=near,far --budget 10min",
    "tune train --cmd 'anneal.cpp {seed} {params}' --space anneal.txt --metric cost --minimize cost --test test",
    "tune --save",
    "tune --resume --out reports/today --budget 3000",
  ],
  act: (flags, paths) => executeAndPrint("tune", flags, paths),
};
