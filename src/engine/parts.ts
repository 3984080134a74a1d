// The replaceable parts of a task: source → validator → solver → checker. A part reports what happened, and
// verdict-rules.ts says what that means.

import type { ReusedBuffer } from "../core/bytes.ts";
import type { Limits, TokenOptions } from "../core/options.ts";
import type { Awaitable } from "../core/promises.ts";
import type { Judgement, Metrics, Picture } from "../core/verdict.ts";
import type { Failure } from "./failures.ts";
import type { Content, Earlier, Item, Recipe } from "./items.ts";
import type { Logs } from "./logs.ts";
import type { Reads } from "./observing/reads.ts";
import type { Patterns, Scoring, SolverPatterns } from "./protocol.ts";
import type { StateCheck } from "./state-check.ts";

export interface Instance {
  problem: string;
  /** In clean form. */
  input: Uint8Array;
  n: number | undefined;
  inBounds: boolean | undefined;
}

export type Validation = Instance | { problem: string; failure: Failure };

export type Validator = (bytes: Uint8Array, limits: Limits) => Awaitable<Validation>;

export interface SolverOutput {
  /** One for each call, and none after a failure. They may be views that the solver's next call overwrites. */
  answers: Uint8Array[];
  failure?: Failure;
  solveMs?: number;
  /** How much of its time it waited for a core. */
  waitedMs?: number;
  /** See `cores` and `cutOff` in `Notes`. */
  cores?: number;
  isCutOff?: boolean;
  /** Of a module: whether another task had run in its process. */
  isUsedProcess?: boolean;
  /** What was measured, and what the solver says of itself. */
  metrics?: Metrics;
  reported?: Metrics;
  logs?: Logs;
  /** All that it printed, in the order in which that is searched. Default: its answer. */
  printed?: () => Uint8Array[];
  reads?: Reads;
  /** Where it did not run now. */
  earlier?: Earlier;
}

export interface SolveContext {
  limits: Limits;
  /** How many calls to time together, just once. Without it there is one call, and a built-in may be timed again. */
  calls?: number;
  seed?: number;
  /** Of the instance's file. Only its name counts. */
  path?: string;
  /** The files that go beside it. */
  companions?: { name: string; content: Uint8Array }[];
  /** See `Item`. */
  testGroup?: string;
  process?: Item["process"];
  /** Of the item in its chunk. */
  position?: number;
  /** Where the answer may go. */
  memory?: ReusedBuffer;
  /** By `performance.now()`. A request whose turn comes later throws `TOO_LATE`. */
  startBy?: number;
  /** Whether the task gets another try, alone, if it is starved of a core. */
  hasSecondTry?: boolean;
  /** Other items are under way in this thread, and may come to the solver before this answer is checked. */
  isOneOfSeveral?: boolean;
  /** See `Chunk`. */
  timesOnce?: boolean;
}

export interface Solver {
  /** The only problem that it takes. Default: any. */
  problem?: string;
  /** Whether it is believed when it says that an instance has no solution. */
  proves?: boolean;
  /** How many requests keep its process busy. Missing where it runs in this thread. */
  queueDepth?: number;
  /** How long it may take past the time limit. */
  graceMs?: number;
  getsCompanions?: boolean;
  /** Of a module. */
  stateCheck?: StateCheck;
  solve(instance: Instance, context: SolveContext): Awaitable<SolverOutput>;
  /** After each chunk, for what it has gathered. Its process may be ended at any time after that. */
  flush?(limits: Limits): Promise<void>;
  close?(): void;
}

export interface CheckContext {
  reference: Uint8Array | undefined;
  testGroup: string | undefined;
  limits: Limits;
}

/** A checker with a queue gives `checkMs` itself, since the wait for its turn is no part of that. */
export type CheckerOutput = ((Judgement & { checkMs?: number }) | { failure: Failure }) & { reads?: Reads };

export interface Checker {
  /** `optional` is a user's checker, which may do without the reference answer. */
  reference: "required" | "optional" | "unused";
  queueDepth?: number;
  check(instance: Instance, answer: Uint8Array, context: CheckContext): Awaitable<CheckerOutput>;
  close?(): void;
}

export interface Generator {
  generate(recipe: Recipe, startBy?: number): Awaitable<Content>;
  close?(): void;
}

export interface Oracle {
  solver: Solver;
  limits: Limits;
  /** Whether its failure only leaves the instance without a reference answer. */
  mayFail: boolean;
}

/** A problem as the engine sees it, wherever its code runs. */
export interface ProblemParts {
  validator: Validator;
  checker: Checker;
  /** Asked whether an instance has a solution at all, so that no other solver is blamed for one without. */
  defaultSolver?: Solver;
  /** Whether to ask that before a user's solver runs, and not only after its failure. */
  provesFirst?(instance: Instance): boolean;
  generator?: Generator;
  shrinker?(input: Uint8Array): Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  draw?(input: Uint8Array): Picture | undefined;
  /** What a problem's module has read so far. */
  reads?(): Reads | undefined;
  close?(): void;
}

export interface Pipeline extends ProblemParts {
  /** By the index of each one's variant. */
  solvers: Map<number, Solver>;
  /** Its answer stands in for a missing reference answer. */
  oracle?: Oracle;
  tokens?: TokenOptions;
  scoring?: Scoring;
  patterns?: Patterns;
  /** Of the variants that have others, by index. */
  ownPatterns?: Map<number, SolverPatterns | undefined>;
  limits: Limits;
}
