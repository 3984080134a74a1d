// `run`, `bench` and `tune`.

import { resolve } from "node:path";
import { withoutPassword } from "../backends/redis/url.ts";
import type { BatchOptions } from "../commands/batch.ts";
import { SolvepoolError } from "../core/errors.ts";
import { REDIS_VARIABLE } from "../core/option-table.ts";
import { ownCommand } from "../core/remedy.ts";
import { EXIT, interruption, printError, printResult, printWarnings, unlessInterrupted } from "./console.ts";
import { type CommandDefinition, type Flags, redisUrlOf } from "./flags.ts";

type BatchCommand = "run" | "bench" | "tune";

function resumeHint(command: BatchCommand, folder: string, redis: string | undefined): string {
  const secret = redis !== undefined && withoutPassword(redis) !== redis;
  const remote = redis === undefined ? [] : redis === "" || secret ? ["--redis"] : ["--redis", redis];
  const line = ownCommand([command, "--resume", "--out", resolve(folder), ...remote]);
  return `to go on${secret ? `, with the URL in ${REDIS_VARIABLE}` : ""}, run:\n${line}`;
}

function unquotedScriptWarnings(paths: string[]): string[] {
  const scripts = process.argv.filter(
    (word, at) => process.argv[at - 2] === "--cmd" && paths.includes(word) && /\.(py|[cm]?[jt]s|sh|rb|jar)$/.test(word),
  );
  return scripts.map(
    (word) => `${word} is taken for an instance; if it belongs to the --cmd before it, put both in one pair of quotes`,
  );
}

async function executeAndPrint(command: BatchCommand, flags: Flags<BatchCommand>, paths: string[]): Promise<void> {
  printWarnings(unquotedScriptWarnings(paths));
  const redis = flags.redis === undefined ? undefined : redisUrlOf(flags.redis);
  const { signal, onPlanned } = interruption();
  const [{ executeBatch, BrokenOff }, { SCHEDULES }, { runText }, { ProgressDisplay }] = await Promise.all([
    import("../commands/batch.ts"),
    import("../schedule/index.ts"),
    import("../export/terminal/run.ts"),
    import("./progress.ts"),
  ]);
  const display = new ProgressDisplay(flags.quiet);
  const options: BatchOptions & { signal: AbortSignal } = {
    ...{ ...flags, paths, redis, signal, onPlanned },
    commandLine: ["solvepool", ...process.argv.slice(2)],
    onProgress: (progress) => display.count(progress),
    onNotice: (message) => display.notice(message),
  };
  if (flags.watch) return (await import("./watch.ts")).watchAndPrint(options, display);
  try {
    const running = executeBatch(SCHEDULES[command], options);
    const view = await unlessInterrupted(
      signal,
      running.finally(() => display.clear()),
    );
    const { report } = view;
    printResult(report, flags.json, () => runText(view));
    if (!report.finished) printError(`interrupted; ${resumeHint(command, report.out, flags.redis)}`);
    else if (report.undecided) throw new SolvepoolError(report.undecided);
    process.exitCode = report.ok ? EXIT.fine : report.finished ? EXIT.found : EXIT.interrupted;
  } catch (error) {
    if (error instanceof BrokenOff)
      error.message += `\nWhat was finished is kept; ${resumeHint(command, error.folder, flags.redis)}`;
    throw error;
  }
}

const PATHS: [string, string] = ["[path...]", "files, folders, globs or batch files"];

export const run: CommandDefinition<"run"> = {
  name: "run",
  description: "solve, check and report on every instance",
  operands: [PATHS],
  examples: [
    "run tests --problem generic --solver solve.ts",
    "run tests --problem generic --cmd 'python3 solve.py' --timeout 2s",
    "run tests --problem generic --solver solve.ts --watch",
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
    "bench tests --problem generic --solver solve.ts --against HEAD",
    "bench tests --problem generic --solver old.ts --solver new.cpp",
    "bench data --solver all",
    "bench tests --problem generic --build make --cmd ./solver --against main --fail-slower 10%",
    "bench tests --problem generic --solver sol.cpp --commits v1.0..HEAD",
    "bench batches/flow-n100.json",
  ],
  act: (flags, paths) => executeAndPrint("bench", flags, paths),
};

export const tune: CommandDefinition<"tune"> = {
  name: "tune",
  description: "find a solver's best parameters, and test them on unseen instances",
  operands: [PATHS],
  examples: [
    "tune tests --problem generic --solver beam.ts --param width=1..500:log --param order=near,far --budget 10min",
    "tune train --problem generic --cmd 'anneal.cpp {seed} {params}' --space anneal.txt --metric cost --minimize cost --test test",
    "tune --resume --out reports/today --budget 3000",
  ],
  act: (flags, paths) => executeAndPrint("tune", flags, paths),
};
