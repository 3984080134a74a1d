// Standard streams, exit codes and Ctrl-C.
import type { Result } from "../core/result.ts";
import { printableLines } from "../core/words.ts";
import { REFERENCE_MISSING } from "../engine/verdict-rules.ts";

export const EXIT = { fine: 0, found: 1, unable: 2, interrupted: 130 } as const;

export function printError(message: string): void {
  process.stderr.write(`solvepool: ${printableLines(message)}\n`);
}

export function warnOfMissingReference({ extras }: Result): void {
  if (extras?.referenceMissing) printError(`warning: ${REFERENCE_MISSING}`);
}

export function printResult(value: unknown, json: boolean | undefined, text: () => string): void {
  process.stdout.write(json ? `${JSON.stringify(value, null, 2)}\n` : text());
}

/** Fires on the first Ctrl-C. A later one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  const interrupt = (): void => {
    // npm and npx pass the terminal's signal on, so one keypress can arrive twice.
    if (controller.signal.aborted && Date.now() - firstAt > 500) process.exit(EXIT.interrupted);
    firstAt ||= Date.now();
    controller.abort();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return controller.signal;
}

/** Ctrl-C also reaches compilers, whose failure is then no news. */
export async function unlessInterrupted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (signal.aborted) process.exit(EXIT.interrupted);
    throw error;
  }
}

export function shellLine(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
