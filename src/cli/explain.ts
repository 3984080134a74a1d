import { causeOf, messageOf, SolvepoolError, shortageOf } from "../core/errors.ts";
import { filesUlimit, mostOpenFiles } from "../core/machine.ts";

const FEW_FILES = 64;

/** Only an error that neither the user nor the machine accounts for gets a stack trace. */
export function explain(error: unknown): string {
  const shortage = error instanceof SolvepoolError ? undefined : shortageOf(error);
  const { path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  const message = shortage ?? (syscall && path ? `cannot use ${path}: ${causeOf(error)}` : messageOf(error));
  // Under a tight limit, things fail in disguise: Node takes a module that it cannot open for one that is missing.
  if (mostOpenFiles() < FEW_FILES) return `${message}\nThe cause may be ${filesUlimit()}.`;
  const isKnown = shortage || error instanceof SolvepoolError || syscall;
  return isKnown ? message : `internal error: ${(error as Error | null)?.stack ?? error}`;
}
