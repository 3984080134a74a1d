// The replaceable parts of a task: source → validator → solver → checker, and perhaps an interactor. A part reports what happened, and
// verdict-rules.ts says what that means.

import type { ReusedBuffer } from "../core/bytes.ts";
import type { Limits, TokenOptions } from "../core/options.ts";
import type { Awaitable } from "../core/promises.ts";
import type { Judgement, Metrics, Picture } from "../core/verdict.ts";
import type { Failure } from "./failures.ts";
import type { Content, EarlierTask, Item, Recipe } from "./items.ts";
import type { Logs } from "./logs.ts";
import type { Reads } from "./observing/reads.ts";
import type { DialogueEnd, Recording, Seat } from "./processes/runner.ts";
import type { Patterns, Scoring, SolverPatterns } from "./protocol.ts";
import type { StateCheck } from "./state-check.ts";

export interface Instance {
  problem: string;
  /** The instance's bytes, in the clean form that the validator gives. */
  input: Uint8Array;
  n: number | undefined;
  inBounds: boolean | undefined;
}

export type Validation = Instance | { problem: string; failure: Failure };

export type Validator = (bytes: Uint8Array, limits: Limits) => Awaitable<Validation>;

export interface SolverOutput {
  /** The calls' answers, or none after a failure. They may be views that the solver's next call overwrites. */
  answers: Uint8Array[];
  failure?: Failure;
  solveMs?: number;
  /** How much of `solveMs` the solver spent waiting for a core. */
  waitedMs?: number;
  /** See `cores` and `cutOff` in `Notes`. */
  cores?: number;
  isCutOff?: boolean;
  /** Whether another task had already run in the module's process. */
  isUsedProcess?: boolean;
  /** `metrics` are measured by solvepool, and `reported` are those that the solver returned. */
  metrics?: Metrics;
  reported?: Metrics;
  logs?: Logs;
  /** Returns all that the solver printed, in the order in which the streams are searched. Default: its answer. */
  printed?: () => Uint8Array[];
  reads?: Reads;
  /** Set if the output is that of an earlier invocation. */
  earlier?: EarlierTask;
  /** How a dialogue ended, as the solver's launcher saw it, and as the interactor judged it. */
  dialogue?: DialogueEnd;
  ruling?: Ruling;
}

export interface Ruling {
  judged: CheckerOutput;
  /** The interactor had run out of moves to judge, so a failure of the solver came before its judgement. */
  followsFailure: boolean;
  /** No checker is to judge the answer. */
  isFinal: boolean;
  isRecorded: boolean;
}

export interface SolveContext {
  limits: Limits;
  /** How many calls to time together, once. If unset there is one call, which a built-in may time again. */
  calls?: number;
  seed?: number;
  /** The path of the instance's file. Solvers use only the file's name. */
  path?: string;
  /** The files that are put beside the instance. */
  companions?: { name: string; content: Uint8Array }[];
  /** `testGroup` and `process` are as in `Item`. */
  testGroup?: string;
  process?: Item["process"];
  /** The item's position in its chunk. */
  position?: number;
  /** A buffer that the solver may put its answer in. */
  answerBuffer?: ReusedBuffer;
  /** A deadline on `performance.now()`. A request that would start later throws `TOO_LATE`. */
  startBy?: number;
  /** Whether the task gets another try, alone, if it is starved of a core. */
  hasSecondTry?: boolean;
  /** Other items are in flight in this thread, and may call the solver before this answer is checked. */
  hasConcurrentItems?: boolean;
  /** As in `ChunkSettings`. */
  timesOnce?: boolean;
  /** With an interactor: whether to record the dialogue, and the seat in which a program talks to it. */
  recording?: Recording;
  seat?: Seat;
}

export interface Solver {
  /** The only problem that the solver takes. Default: any. */
  problem?: string;
  /** Whether the solver is believed when it says that an instance has no solution. */
  proves?: boolean;
  /** How many queued requests keep the solver's process busy. Unset for a solver that runs in this thread. */
  queueDepth?: number;
  /** How long the solver may run past the time limit. */
  graceMs?: number;
  getsCompanions?: boolean;
  /** Only a module has a state check. */
  stateCheck?: StateCheck;
  solve(instance: Instance, context: SolveContext): Awaitable<SolverOutput>;
  /** Stores a module's profile. It is called after each chunk, since the process may then be ended at any time. */
  flush?(limits: Limits): Promise<void>;
  close?(): void;
}

export interface CheckContext {
  reference: Uint8Array | undefined;
  testGroup: string | undefined;
  limits: Limits;
}

/** A checker with a queue gives `checkMs` itself, since the time spent in the queue must not count. */
export type CheckerOutput = ((Judgement & { checkMs?: number }) | { failure: Failure }) & { reads?: Reads };

export interface Checker {
  /** Whether the checker needs a reference answer. A user's checker is `optional`, since it may do without one. */
  reference: "required" | "optional" | "unused";
  queueDepth?: number;
  check(instance: Instance, answer: Uint8Array, context: CheckContext): Awaitable<CheckerOutput>;
  close?(): void;
}

export interface Interactor {
  /** Runs the solver in a dialogue. The output has a `ruling`, and its answer is what the interactor wrote, if anything. */
  run(solver: Solver, instance: Instance, context: SolveContext, given: CheckContext): Promise<SolverOutput>;
  close(): void;
}

export interface Generator {
  generate(recipe: Recipe, startBy?: number): Awaitable<Content>;
  close?(): void;
}

export interface Oracle {
  solver: Solver;
  limits: Limits;
  /** If true, the oracle's failure is no error, and only leaves the instance without a reference answer. */
  mayFail: boolean;
}

/** A problem as the engine sees it, wherever its code runs. */
export interface ProblemParts {
  validator: Validator;
  checker: Checker;
  interactor?: Interactor;
  /** This solver is asked whether an instance has a solution, so that no other is blamed for an infeasible one. */
  defaultSolver?: Solver;
  /** Whether to ask the default solver before a user's solver runs, and not only after that solver fails. */
  provesFirst?(instance: Instance): boolean;
  generator?: Generator;
  shrinker?(input: Uint8Array): Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  draw?(input: Uint8Array): Picture | undefined;
  /** What a problem's module has read so far. */
  reads?(): Reads | undefined;
  close?(): void;
}

export interface Pipeline extends ProblemParts {
  /** The solvers, by variant index. */
  solvers: Map<number, Solver>;
  /** The oracle's answer stands in for a missing reference answer. */
  oracle?: Oracle;
  tokens?: TokenOptions;
  scoring?: Scoring;
  patterns?: Patterns;
  /** The patterns of the variants that override the run's, by variant index. */
  patternsByVariant?: Map<number, SolverPatterns | undefined>;
  limits: Limits;
}
