// Prints the rounds of `run --watch`. Under `--json`, only each round's summary goes to stdout.
import { relative } from "node:path";
import type { TaskResult } from "../analysis/types.ts";
import type { BatchOptions } from "../commands/batch.ts";
import { watchBatch } from "../commands/watch/watch.ts";
import { isSuccess } from "../core/verdict.ts";
import { compact, counted, printable, shortened } from "../core/words.ts";
import { formatTime } from "../export/document/format.ts";
import { terminalText } from "../export/render/terminal.ts";
import { runDocument } from "../export/sections/run.ts";
import { taskLabel } from "../export/sentences/names.ts";
import { EXIT, printError, printResult } from "./console.ts";
import type { ProgressDisplay } from "./progress.ts";

/** A round's first result is printed as it arrives, and so are this many of its failures. */
const FAILURES_SHOWN = 3;

export async function watchAndPrint(
  options: BatchOptions & { signal: AbortSignal; json?: boolean },
  display: ProgressDisplay,
): Promise<void> {
  const printLine = (text: string): void => {
    display.clear();
    (options.json ? process.stderr : process.stdout).write(`${text}\n`);
  };
  let results = 0;
  let failures = 0;
  const onResult = (task: TaskResult): void => {
    const { verdict, solveMs, detail } = task;
    const isFailureShown = !isSuccess(verdict) && ++failures <= FAILURES_SHOWN;
    if (++results > 1 && !isFailureShown) return;
    printLine(
      printable(compact(`${verdict} ${taskLabel(task)}`, shortened(detail, 200) || formatTime(solveMs)).join(": ")),
    );
  };
  await watchBatch({
    ...options,
    onResult,
    onRound(outcome, files) {
      if (results > 0) printLine("");
      display.clear();
      if (outcome instanceof Error) printError(outcome.message);
      else printResult(outcome.report, options.json, (screen) => terminalText(runDocument(outcome, "summary"), screen));
      if (!options.signal.aborted) printLine(`\nWatching ${counted(files, "file")}. Ctrl-C ends it.`);
    },
    onChange(path) {
      results = 0;
      failures = 0;
      printLine(`\n${printable(relative(".", path) || ".")} changed.`);
    },
  });
  process.exitCode = EXIT.interrupted;
}
