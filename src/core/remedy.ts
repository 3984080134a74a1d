// How a command line would have to differ for an error not to happen. Only the command itself has that line.
import { SolvepoolError } from "./errors.ts";
import { shellLine } from "./words.ts";

/** Instances, a problem or a solver that the line then lacks are added in any case. */
export interface Remedy {
  /** Words that stand in a row, and what takes their place. Without `drop`, they go at the end. */
  drop?: string[];
  put?: string[];
  /** What is to be looked for, in the place of `drop` and after `put`. */
  find?: "instances" | "solver" | "run";
  command?: string;
  /** A line of shell that must run first. */
  before?: string;
  /** The solvers must first be committed. */
  commit?: true;
}

// Kept beside the errors, so that it stays out of their public types.
const remedies = new WeakMap<object, Remedy | undefined>();

export function withRemedy<E extends Error>(error: E, remedy: Remedy | undefined): E {
  remedies.set(error, remedy);
  return error;
}

export const mendable = (message: string, remedy: Remedy | undefined): SolvepoolError =>
  withRemedy(new SolvepoolError(message), remedy);

export const remedyOf = (error: unknown): Remedy | undefined =>
  error instanceof Error ? (remedies.get(error) ?? remedyOf(error.cause)) : undefined;

/** To be pasted. Whoever has started solvepool through npm need not have it on the PATH. */
export function ownCommand(words: string[]): string {
  const isThroughNpm = /^["']?solvepool\b/.test(process.env.npm_lifecycle_script ?? "");
  return shellLine([...(isThroughNpm ? ["npx"] : []), "solvepool", ...words]);
}
