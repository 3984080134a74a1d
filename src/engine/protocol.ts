// What passes between a coordinator and the places where chunks run. All of it is plain data.

import type { Machine } from "../core/machine.ts";
import type { Limits } from "../core/options.ts";
import type { BuiltinId } from "../problems/recognise.ts";

export interface Command {
  words: string[];
  env: Record<string, string>;
  cwd: string;
}

/** The word of a command that stands for the instance's path. */
export const INPUT_PLACEHOLDER = "{}";

export interface Fingerprinted {
  /** Of the source, so it is equal on every machine. */
  fingerprint: string;
  /** Of what this machine adds to the source, such as the program found on its PATH. */
  localStamp?: string;
}

export type ProblemSpec = Fingerprinted &
  (
    | { kind: "builtin"; id?: BuiltinId }
    | { kind: "module"; id: string; path: string; hasChecker: boolean; needsReference: boolean }
    | { kind: "generic"; id: string; kattisFlags?: Record<string, string[]> }
  );

export interface CheckerSpec extends Fingerprinted {
  protocol: "kattis" | "testlib";
  command: Command;
}

export type SolverSpec = Fingerprinted & { label: string } & (
    | { kind: "builtin"; problem: BuiltinId; name: string }
    | { kind: "module"; path: string /** One of a problem module's solvers. */; member?: string }
    | { kind: "program"; command: Command }
  );

export interface Plan {
  /** What relative paths start from. */
  cwd: string;
  problem: ProblemSpec;
  checker?: CheckerSpec;
  solvers: SolverSpec[];
  limits: Limits;
  /** The compiled launcher, where there is one. */
  launcher?: string;
}

export interface Recipe {
  family: string;
  n: number;
  seed: number;
}

/** A file's bytes, or the reason why it has none. `modified` is in microseconds. */
export type Content = { size?: number; modified?: number } & ({ bytes: Uint8Array } | { refusal: string });

/** The tasks of one instance. */
export interface Item {
  instance: number;
  source: string | Content | Recipe;
  reference?: string | Content;
  /** Selects the flags of a Kattis package. */
  testGroup?: string;
  /** Indexes into the plan's solvers. Default: all that take the instance's problem. */
  solvers?: number[];
  /** How many calls to time together, for a solver that is too quick for the clock. */
  calls?: number;
  /** Solvers that had to be stopped on this instance, and are not to run again. */
  overruns?: number[];
}

export interface AnswerFolder {
  runFolder: string;
  /** The folder whose tree the answers mirror. */
  root: string;
}

export interface ChunkSettings {
  plan: Plan;
  /** Where answers go. Default: nowhere. */
  answers?: AnswerFolder | "returned";
  skipReferenceCheck?: boolean;
  /** Where the checker needs a reference answer and a job has none, take the default solver's. */
  deriveReferences?: boolean;
  /** Finish every job in one place, however long that takes, rather than hand the rest back. */
  indivisible?: boolean;
  /** A new value asks for fresh threads and processes. */
  generation?: string;
  timeYardstick?: boolean;
  /** The remote worker to prefer. */
  worker?: string;
}

export interface Chunk extends ChunkSettings {
  jobs: Item[];
}

export interface ChunkOutcome {
  /** See `encodeResults`. */
  results: string;
  /** One for each result, when they were asked to be returned. */
  answers: (Uint8Array | undefined)[];
  /** Instances that belong to a problem outside the plan. */
  passedOver: number[];
  /** What was left when the chunk had run for long enough. */
  rest: Item[];
  busyMs: number;
  yardstickMs?: number;
  worker?: string;
}

export interface Backend {
  /** How many chunks to keep in flight. */
  readonly capacity: number;
  /** How long a chunk should take for the round trip to vanish. */
  readonly chunkMs: number;
  /** The other machines that have run chunks. */
  readonly workers?: Machine[];
  run(chunk: Chunk): Promise<ChunkOutcome>;
  /** Says which run folder the chunks are for, so that what a killed sitting left behind can be cleared. */
  claim?(folder: string): Promise<void>;
  /** Stops whatever is still running. May be called again, to wait for that. */
  close(): Promise<void>;
}

export function takesProblem(solver: SolverSpec, problem: string): boolean {
  return solver.kind !== "builtin" || solver.problem === problem;
}
