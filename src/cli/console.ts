// Standard streams, exit codes and Ctrl-C.

import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import { describeCause, errorCode } from "../core/errors.ts";
import { jsonText, printableLines } from "../core/words.ts";
import type { Screen } from "../export/render/terminal.ts";

export const EXIT = { fine: 0, found: 1, unable: 2, interrupted: 130 } as const;

export function printError(message: string): void {
  process.stderr.write(`solvepool: ${printableLines(message)}\n`);
}

/** A reader that has seen enough, such as `head`, and a terminal that has hung up, do not stop the work. */
export function guardStreams(): void {
  // Node aborts when it cannot restore the settings of a terminal, but leaves a closed one alone.
  const terminals = [0, 1, 2].filter((stream) => isatty(stream));
  process.on("exit", () => {
    for (const stream of terminals) if (!isatty(stream)) closeSync(stream);
  });
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    if (errorCode(error) === "EPIPE" || errorCode(error) === "EIO") return;
    printError(`cannot write to stdout: ${describeCause(error)}`);
    process.exit(EXIT.unable);
  });
}

export function printWarnings(warnings: string[]): void {
  for (const warning of warnings) printError(`warning: ${warning}`);
}

const [NARROWEST_SCREEN, WIDEST_SCREEN] = [60, 100];

/** Only a terminal gets colour, and not where `NO_COLOR` is set or its `TERM` has none. */
function stdoutScreen(): Screen {
  const { isTTY, columns } = process.stdout;
  return {
    width: Math.max(Math.min(columns || WIDEST_SCREEN, WIDEST_SCREEN), NARROWEST_SCREEN),
    hasColour: isTTY && !process.env.NO_COLOR && process.stdout.hasColors(),
  };
}

export function printResult(value: unknown, json: boolean | undefined, text: (screen: Screen) => string): void {
  process.stdout.write(json ? jsonText(value) : text(stdoutScreen()));
}

/** The signal fires on the first Ctrl-C. A later one ends the process at once, and so does one before `onPlanned`. */
export function interruption(): { signal: AbortSignal; onPlanned(): void } {
  const controller = new AbortController();
  let firstAt = 0;
  let planned = false;
  const interrupt = (): void => {
    // npm and npx pass the terminal's signal on, so one keypress can arrive twice.
    if (!planned || (controller.signal.aborted && Date.now() - firstAt > 500)) process.exit(EXIT.interrupted);
    firstAt ||= Date.now();
    controller.abort();
  };
  for (const name of ["SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2"]) process.on(name, interrupt);
  // Node undoes what nohup asks for. But nohup also takes the output off the terminal, and then no hang-up concerns us.
  const hasTerminal = isatty(1) || isatty(2);
  // A hang-up comes from the terminal and again from the shell, and asks for no haste.
  process.on("SIGHUP", () => hasTerminal && !controller.signal.aborted && interrupt());
  const onPlanned = (): void => {
    planned = true;
  };
  return { signal: controller.signal, onPlanned };
}

/** After Ctrl-C, a failure is no news. */
export async function unlessInterrupted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (signal.aborted) process.exit(EXIT.interrupted);
    throw error;
  }
}
