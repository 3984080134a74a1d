// What a thread and a module host say to each other.
import type { Variant } from "../../core/problem.ts";
import type { Direction, Judgement, Metrics } from "../../core/verdict.ts";
import type { Failure } from "../failures.ts";
import type { Recipe } from "../items.ts";
import type { ModuleSource } from "../protocol.ts";
import type { Parcel } from "./frames.ts";

/** The file behind the host's stdout and stderr. */
export const LOG_FD = 5;

export const LONG_TASK_MS = 1000;

/** The garbage collector's name in a counting host. Under the usual one, a module would find `gc` only when counted. */
export const COLLECTOR_NAME = "solvepoolCollect";

export type ModuleRole = "solver" | "problem";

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
  /** Whether to measure `cpu_ms` and `peak_kb` however short the call is. */
  needsUsage?: boolean;
  /** The label under which the call is profiled. */
  profileAs?: string;
  /** For a counting host: the variables to set before the call. */
  env?: Record<string, string>;
}

/**
 * Whether to end the host after this task, since a fresh process then costs next to nothing. A host that is being
 * profiled stays, since its profile is not stored yet.
 */
export const isLongTask = (request: Partial<SolveRequest>, ms: number): boolean =>
  ms >= LONG_TASK_MS && !request.isRepeat && request.profileAs === undefined;

/** Each operation's request and reply. Instances and answers travel beside them, as blobs. */
export interface Operations {
  load: [{ source: ModuleSource; role: ModuleRole }, { outline?: ProblemOutline }];
  solve: [SolveRequest, { tooLong?: boolean; metrics?: Metrics; usage?: Metrics }];
  /** Stores what the profiler has seen since the last time. */
  flush: [Nothing, Nothing];
  /** Replies with the instance's clean form as a blob, if that differs from the input. */
  validate: [Nothing, { n?: number; inBounds?: boolean }];
  check: [Nothing, Judgement];
  generate: [Recipe, Nothing];
  /** Replies with the next smaller instance, if one is left. A request with a blob starts again from that instance. */
  shrink: [Nothing, Nothing];
}

export type Operation = keyof Operations;

/** The first of a request frame's times is its deadline for starting, on the clock that all processes share. */
export interface RequestHead {
  operation: Operation;
  request: object;
  memoryBytes: number;
  parcel?: Parcel;
}

/** With neither `reply` nor `failure`, the request came too late. The frame has the call's time and its wait. */
export interface ReplyHead {
  reply?: unknown;
  failure?: Failure;
  /** The error that was thrown, with the stack frames of the user's code. It goes to the log. */
  trace?: string;
  /** How many bytes the module logged. The log, or its head and its tail, is then the last blob. */
  logged?: number;
  parcel?: Parcel;
}

/** Each host appends its profile to a file with this prefix and its process id, beside the module's translations. */
export const PROFILE_PREFIX = "profile-";

export interface StackFrame {
  functionName: string;
  url: string;
  /** Lines and columns count from 0. */
  lineNumber: number;
  columnNumber: number;
}

/** One line of a profile file. A node comes after its parent, and a root has the parent -1. */
export interface ProfileSamples {
  label: string;
  nodes: { parent: number; frame: StackFrame }[];
  samples: [node: number, microseconds: number][];
}
