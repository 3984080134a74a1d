import { describeCause, describeShortage, errorMessage, SolvepoolError } from "../core/errors.ts";
import { openFilesLimit, openFilesUlimit } from "../core/machine.ts";

const FEW_FILES = 64;

/** Only an error that neither the user nor the machine accounts for gets a stack trace. */
export function explain(error: unknown): string {
  const shortage = error instanceof SolvepoolError ? undefined : describeShortage(error);
  const { path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  const message = shortage ?? (syscall && path ? `cannot use ${path}: ${describeCause(error)}` : errorMessage(error));
  // Under a tight limit, things fail in disguise: Node takes a module that it cannot open for one that is missing.
  if (openFilesLimit() < FEW_FILES) return `${message}\nThe cause may be ${openFilesUlimit()}.`;
  const isKnown = shortage || error instanceof SolvepoolError || syscall;
  return isKnown ? message : `internal error: ${(error as Error | null)?.stack ?? error}`;
}
