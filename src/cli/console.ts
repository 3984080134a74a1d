// Standard streams, exit codes and Ctrl-C.

import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import { describeCause, errorCode } from "../core/errors.ts";
import { jsonText, printableLines } from "../core/words.ts";
import type { Screen } from "../export/render/terminal.ts";

/** `faultFound` means that the command found a failure or a regression, and `error` that it could not do its job. */
export const EXIT = { success: 0, faultFound: 1, error: 2, interrupted: 130 } as const;

export function printError(message: string): void {
  process.stderr.write(`solvepool: ${printableLines(message)}\n`);
}

/** Keeps the work going when a reader such as `head` closes the pipe, or the terminal hangs up. */
export function handleStreamErrors(): void {
  // At exit, Node aborts if it cannot restore the settings of a terminal that has hung up. It skips a closed stream.
  const terminals = [0, 1, 2].filter((stream) => isatty(stream));
  process.on("exit", () => {
    for (const stream of terminals) if (!isatty(stream)) closeSync(stream);
  });
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    if (errorCode(error) === "EPIPE" || errorCode(error) === "EIO") return;
    printError(`cannot write to stdout: ${describeCause(error)}`);
    process.exit(EXIT.error);
  });
}

export function printWarnings(warnings: string[]): void {
  for (const warning of warnings) printError(`warning: ${warning}`);
}

const NARROWEST_SCREEN = 60;
const WIDEST_SCREEN = 100;

/** Only a terminal gets colour, and not where `NO_COLOR` is set or its `TERM` has none. */
function stdoutScreen(): Screen {
  const { isTTY, columns } = process.stdout;
  return {
    width: Math.max(Math.min(columns || WIDEST_SCREEN, WIDEST_SCREEN), NARROWEST_SCREEN),
    hasColour: isTTY && !process.env.NO_COLOR && process.stdout.hasColors(),
  };
}

/** Prints `value` under `--json`, and otherwise the text. */
export function printResult(value: unknown, json: boolean | undefined, text: (screen: Screen) => string): void {
  process.stdout.write(json ? jsonText(value) : text(stdoutScreen()));
}

/**
 * Returns a signal that fires on the first Ctrl-C, so that the command can still report. A second Ctrl-C ends the
 * process at once. So does the first until `onPlanned` is called, since there is nothing to report yet. The signal's
 * reason is the name of the system's signal, such as SIGINT.
 */
export function handleInterrupts(): { signal: AbortSignal; onPlanned(): void } {
  const controller = new AbortController();
  let firstAt = 0;
  let planned = false;
  const interrupt = (name: string): void => {
    // npm and npx pass the terminal's signal on, so one keypress can arrive twice.
    if (!planned || (controller.signal.aborted && Date.now() - firstAt > 500)) process.exit(EXIT.interrupted);
    firstAt ||= Date.now();
    controller.abort(name);
  };
  for (const name of ["SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2"]) process.on(name, interrupt);
  // Node resets SIGHUP, which nohup had set to be ignored. nohup also redirects the output, so without a terminal a
  // hang-up is ignored here.
  const hasTerminal = isatty(1) || isatty(2);
  // A hang-up comes from the terminal and again from the shell, so the second must not end the process at once.
  process.on("SIGHUP", () => hasTerminal && !controller.signal.aborted && interrupt("SIGHUP"));
  const onPlanned = (): void => {
    planned = true;
  };
  return { signal: controller.signal, onPlanned };
}

/** Awaits the work. If it fails after Ctrl-C, the interruption is the likely cause, so the process exits silently. */
export async function exitIfFailsAfterInterrupt<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (signal.aborted) process.exit(EXIT.interrupted);
    throw error;
  }
}
