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

// Kept beside the errors so that pictures stay out of their public types.
const pictures = new WeakMap<object, Picture | undefined>();

export function withPicture<E extends Error>(error: E, picture: Picture | undefined): E {
  pictures.set(error, picture);
  return error;
}

export function pictureOf(error: Error): Picture | undefined {
  return pictures.get(error);
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function codeOf(thrown: unknown): string | undefined {
  return (thrown as { code?: string } | null)?.code;
}

const SYSTEM_CAUSES: Record<string, string> = {
  EACCES: "permission denied",
  EDQUOT: "the disk quota is used up",
  EEXIST: "a file is in the way",
  EFBIG: "the file has reached the size limit",
  EISDIR: "it is a folder",
  ELOOP: "its links form a loop",
  ENOENT: "no such file or folder",
  ENOSPC: "the disk is full",
  ENOTDIR: "part of the path is not a folder",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
};

/** Why a system call failed, without its name and arguments. */
export function causeOf(thrown: unknown): string {
  return SYSTEM_CAUSES[codeOf(thrown) ?? ""] ?? messageOf(thrown);
}

/** Runs a file operation, and reports its failure as "cannot <action>: <cause>". */
export function tryTo<T>(action: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if (error instanceof SolvepoolError) throw error;
    throw new SolvepoolError(`cannot ${action}: ${causeOf(error)}`, { cause: error });
  }
}
