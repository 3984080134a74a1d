import { causeOf, messageOf, SolvepoolError, shortageOf } from "../core/errors.ts";
import { addressesUlimit, addressSpace, filesUlimit, mostOpenFiles } from "../core/process-limits.ts";

const FEW_FILES = 64;

/** Under a tight limit, things fail in disguise: Node takes a module that it cannot open for one that is missing. */
function suspectedLimit(message: string): string | undefined {
  if (message.includes("ulimit")) return undefined;
  if (mostOpenFiles() < FEW_FILES) return filesUlimit();
  return Number.isFinite(addressSpace()) && /SIG[A-Z]|memory/.test(message) ? addressesUlimit() : undefined;
}

/** Only an error that neither the user nor the machine accounts for gets a stack trace. */
export function explain(error: unknown): string {
  const shortage = error instanceof SolvepoolError ? undefined : shortageOf(error);
  const { path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  const message = shortage ?? (syscall && path ? `cannot use ${path}: ${causeOf(error)}` : messageOf(error));
  const limit = suspectedLimit(message);
  if (limit) return `${message}\nThe cause may be ${limit}.`;
  const isKnown = shortage || error instanceof SolvepoolError || syscall;
  return isKnown ? message : `internal error: ${(error as Error | null)?.stack ?? error}`;
}
