// What a thread and a module host say to each other.
import type { Variant } from "../../core/problem.ts";
import type { Direction, Judgement, Metrics } from "../../core/verdict.ts";
import type { Failure } from "../failures.ts";
import type { Recipe } from "../items.ts";
import type { ModuleSource } from "../protocol.ts";
import type { Parcel } from "./parcels.ts";

/** The file behind the host's stdout and stderr. */
export const LOG_FD = 5;

export const LONG_TASK_MS = 1000;

export type Role = "solver" | "problem";

export interface ProblemOutline {
  id: string;
  hasChecker: boolean;
  needsReference: boolean;
  objective?: Direction;
  shrinks: boolean;
  solvers: string[];
  families: string[];
  sizes: { min: number; max: number };
}

type Nothing = Record<string, never>;

export interface SolveRequest {
  member?: string;
  calls: number;
  outputBytes: number;
  variant?: Variant;
  wholeLog?: boolean;
  isRepeat?: boolean;
  /** `cpu_ms` and `peak_kb` are measured however short the call is. */
  needsUsage?: boolean;
  /** The label under which the call is profiled. */
  profileAs?: string;
}

/** After so long a task, a fresh process costs next to nothing, so the next task gets one. A profile has to be stored first. */
export const isLongTask = (request: Partial<SolveRequest>, ms: number): boolean =>
  ms >= LONG_TASK_MS && !request.isRepeat && request.profileAs === undefined;

/** Each operation's request and reply. Instances and answers travel beside them, as blobs. */
export interface Operations {
  load: [{ source: ModuleSource; role: Role }, { outline?: ProblemOutline }];
  solve: [SolveRequest, { tooLong?: boolean; metrics?: Metrics; usage?: Metrics }];
  /** Stores what the profiler has seen since the last time. */
  flush: [Nothing, Nothing];
  /** Replies with the clean form as a blob, where that differs. */
  validate: [Nothing, { n?: number; inBounds?: boolean }];
  check: [Nothing, Judgement];
  generate: [Recipe, Nothing];
  /** With a blob, starts on that instance's neighbours. Replies with the next one, while there is one. */
  shrink: [Nothing, Nothing];
}

export type Operation = keyof Operations;

/** The frame's first time is that by which it must start, on the clock that all processes share. */
export interface RequestHead {
  operation: Operation;
  request: object;
  memoryBytes: number;
  parcel?: Parcel;
}

/** With neither `reply` nor `failure`, the request came too late. The frame's times are the call's and its waits. */
export interface ReplyHead {
  reply?: unknown;
  failure?: Failure;
  /** What was thrown, with the frames of the user's own code. It goes to the log. */
  trace?: string;
  /** How much it logged. That, or its head and its tail, is then the last blob. */
  logged?: number;
  parcel?: Parcel;
}

/** Each host adds a line at a time to a file of this name and its id, beside the module's translations. */
export const PROFILE_PREFIX = "profile-";

export interface StackFrame {
  functionName: string;
  url: string;
  /** From 0. */
  lineNumber: number;
  columnNumber: number;
}

/** Such a line. A node comes after its parent, and one without a parent has -1. */
export interface Sampled {
  label: string;
  nodes: { parent: number; frame: StackFrame }[];
  samples: [node: number, microseconds: number][];
}
