// The stored form of a run. Later releases must go on reading it: add fields, and change none.
import type { Machine } from "../core/machine.ts";
import type { ResultRow } from "../core/result.ts";
import { isSweep, type Plan } from "../engine/protocol.ts";

export const FORMAT_VERSION = 2;
export const JOURNAL_FILE = "journal.ndjson";
export const RUN_FILE = "run.json";
export const FAILURE_FILE = "failure.in";
export const FAILURE_ANSWER_FILE = "failure.ans";

export interface PassedOver {
  count: number;
  examples: string[];
}

export type BestValues = [instance: number, value: number][];

export interface Reuse {
  reused: number;
  /** How many results were out of date, by reason. */
  redone: Record<string, number>;
  /** Likewise, where the stored output was enough. */
  judgedAgain?: Record<string, number>;
}

export interface RunStart {
  command: "run" | "bench";
  version: string;
  commandLine: string[];
  startedAt: string;
  machine: Machine;
  /** Missing for a run on remote workers. */
  jobs?: number;
  /** The options as they were given, so that a bare `--resume` can repeat them. */
  request: object;
  /** Where batch files or a package add to them: the options that were in force, less the paths and the solvers. */
  settled?: object;
  plan: Plan;
  instances: number;
  /** The run folder's real path at the time, by which a move is noticed. */
  folder?: string;
  answersRoot: string;
  /** Only where the invocation is carried over for the sake of some results: when its last answer was written. */
  answersUntil?: number;
  baseline?: string;
  allowTimeouts?: boolean;
  failFast?: boolean;
  best?: BestValues;
  passedOver: PassedOver;
  resumed?: Reuse;
  warnings: string[];
}

/** Format 2 adds what a reader of format 1 would get wrong. A run that has none of that stays readable by one. */
export function formatOf({ plan, allowTimeouts, failFast }: RunStart): number {
  const { patterns, objective, decompress, checker, oracle, tokens } = plan;
  const measures = patterns || (objective && !objective.ifScored) || checker?.protocol === "score";
  const judges = oracle || tokens || failFast || allowTimeouts;
  return measures || judges || isSweep(plan) || decompress ? FORMAT_VERSION : 1;
}

export interface RunEnd {
  finished: boolean;
  wallMs: number;
  /** Instances of a problem that no solver of the run takes. */
  otherProblems: PassedOver;
  workers: Machine[];
  warnings?: string[];
}

export type SampleRow = [instance: number, solver: number, round: number, solveNs: number];

/** One line of the journal, less its seal. Each `start` opens an invocation, which holds the whole run so far, reused results included. */
export type Entry =
  | { type: "start"; format: number; run: RunStart }
  // The start once more, since nothing can be read without it.
  | { type: "spare"; format: number; run: RunStart }
  | { type: "instances"; first: number; paths: string[] }
  | { type: "results"; rows: ResultRow[] }
  // `yardstickMs` is format 1's name for the time of the speed probe.
  | { type: "epoch"; samples: SampleRow[]; yardstickMs: number }
  // A variant answers an instance that it has seen `gain` times as fast as a new one. Its samples are void.
  | { type: "remembers"; solver: number; gain: number }
  | ({ type: "end" } & RunEnd);
