import type { Picture } from "./verdict.ts";

/** The request cannot be carried out. The message is complete, so no stack trace is shown. */
export class SolvepoolError extends Error {
  override name = "SolvepoolError";
}

/** The instance is malformed or too large. */
export class InvalidInstanceError extends SolvepoolError {
  override name = "InvalidInstanceError";
}

/** The instance is well formed and has no solution. The message is the proof. */
export class InfeasibleInstanceError extends SolvepoolError {
  override name = "InfeasibleInstanceError";
}

/** A user's code does not compile or load. An edit may fix that. */
export class BuildError extends SolvepoolError {
  /** The files that the failed step had read or looked for, each with its state. */
  files: [path: string, state: string][] = [];
}

/** An error stopped the run after its journal was begun, so `folder` has the finished tasks and can be resumed. */
export class PartialRunError extends SolvepoolError {
  readonly folder: string;

  constructor(cause: SolvepoolError, folder: string) {
    super(cause.message, { cause });
    this.folder = folder;
  }
}

/** Resuming the run as it is would only fail in the same way. */
export class UnresumableError extends SolvepoolError {}

/** A side of a comparison cannot be shown to run the code of its revision. */
export class WrongSideError extends UnresumableError {}

/** The jobs that an earlier command had submitted have ended. The run starts again, to see if their results still hold. */
export class EarlierJobsEnded extends SolvepoolError {}

/** A new run has stopped before any task could run, so its folder keeps no journal. */
export class NothingRanError extends SolvepoolError {}

// Pictures are kept outside the errors, so that they stay out of the errors' public types.
const pictures = new WeakMap<object, Picture | undefined>();

export function withPicture<E extends Error>(error: E, picture: Picture | undefined): E {
  pictures.set(error, picture);
  return error;
}

export function errorPicture(error: Error): Picture | undefined {
  return pictures.get(error);
}

export function errorMessage(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function errorCode(thrown: unknown): string | undefined {
  return (thrown as { code?: string } | null)?.code;
}

/** These error codes mean that the machine ran out of something. They say nothing about the file or program at hand. */
const SHORTAGES: Record<string, string> = {
  EAGAIN: "the system allows no more processes or threads; raise ulimit -u, or lower --jobs",
  EMFILE: "too many files are open; raise ulimit -n, or lower --jobs",
  ENFILE: "the system has too many files open",
  ENOMEM: "there is not enough memory; see ulimit -v, or lower --jobs",
};

/** Says what the machine ran out of, if that is the cause. Node and libraries often give the code only as text. */
export function describeShortage(thrown: unknown): string | undefined {
  const text = `${errorCode(thrown)} ${errorMessage(thrown)}`;
  if (errorCode(thrown) === "ERR_WORKER_OUT_OF_MEMORY") return "Node's heap is full; raise --max-old-space-size";
  if (/allocation failed|MEMORY_ALLOCATION_FAILED/.test(text)) return SHORTAGES.ENOMEM;
  return SHORTAGES[/(?<=^| )E(AGAIN|MFILE|NFILE|NOMEM)(?=$|[ :])/.exec(text)?.[0] ?? ""];
}

/** Throws if the machine ran out of memory or open files. Call this before blaming a file for an error. */
export function requireNoShortage(action: string, thrown: unknown): void {
  const shortage = SHORTAGES[errorCode(thrown) ?? ""];
  if (shortage && errorCode(thrown) !== "EAGAIN") throw new SolvepoolError(`cannot ${action}: ${shortage}`);
}

/** Explains a missing path. Node decodes names as UTF-8, and so cannot open a file whose name has another encoding. */
export function whyNotFound(path: unknown): string {
  return `${path}`.includes("\ufffd")
    ? "a name in its path is not valid UTF-8; rename it, as convmv does"
    : "no such file or folder";
}

const SYSTEM_CAUSES: Record<string, string> = {
  EACCES: "permission denied",
  EDQUOT: "the disk quota is used up",
  EEXIST: "a file is in the way",
  EFBIG: "the file has reached the size limit",
  EISDIR: "it is a folder",
  ELOOP: "its links form a loop",
  ENAMETOOLONG: "its name is too long",
  ENOSPC: "the disk is full",
  ENOTDIR: "part of the path is not a folder",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
};

/** Says why a system call failed, without the call's name and arguments. */
export function describeCause(thrown: unknown): string {
  if (errorCode(thrown) === "ENOENT") return whyNotFound((thrown as { path?: string }).path);
  return SYSTEM_CAUSES[errorCode(thrown) ?? ""] ?? describeShortage(thrown) ?? errorMessage(thrown);
}

/** Runs an operation, and returns undefined if it throws. It is for callers to whom the cause makes no difference. */
export function attempt<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

/** Runs a file operation, and reports its failure as "cannot <action>: <cause>". */
export function tryTo<T>(action: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if (error instanceof SolvepoolError) throw error;
    throw new SolvepoolError(`cannot ${action}: ${describeCause(error)}`, { cause: error });
  }
}

/** Prefixes a step's error with the place of its cause, such as a flag or a key of a batch file. */
export function withErrorPlaceAsync<T>(place: string | undefined, step: Promise<T>): Promise<T> {
  return step.catch((error) => {
    if (!place || !(error instanceof SolvepoolError)) throw error;
    throw new (error instanceof BuildError ? BuildError : SolvepoolError)(`${place}: ${error.message}`, {
      cause: error,
    });
  });
}

/** Prefixes a synchronous step's error with the place of its cause. */
export function withErrorPlace<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof SolvepoolError ? new SolvepoolError(`${place}: ${error.message}`) : error;
  }
}
