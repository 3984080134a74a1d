// What a task ends in.
import { type Finding, isSuccess, type Metrics, type Verdict } from "./verdict.ts";

/** The variant of an INVALID instance's only result. */
export const NO_VARIANT = -1;

/** The problem of a file that could not be read or recognised. */
export const UNKNOWN_PROBLEM = "unknown";

export interface Task {
  /** Indexes into the run's instances and variants. */
  instance: number;
  variant: number;
  seed?: number;
}

export type SeededVariant = Omit<Task, "instance">;

export const keyOfTask = ({ instance, variant, seed }: Task): string => `${instance} ${variant} ${seed}`;

/** What was read from the solver's output. */
export interface OutputNotes {
  /** The score is the solver's own word. */
  ownScore?: true;
  /** The metrics that a module returned, whether the run has columns for them or not. */
  returned?: Metrics;
  /** What `--result` found. */
  result?: string;
  /** The exit code that made it a failure. */
  exitCode?: number;
  /** Of an answer that nothing checked. */
  answerDigest?: number;
}

/** Which files the verdict rests on. */
export interface InputNotes {
  /** The size of the archive that the instance is in. */
  packedBytes?: number;
  /** Checksums of the instance and of its reference answer, where the task took long enough to pay for them. */
  digest?: number;
  referenceDigest?: number;
  /** Of the files that the solver found beside the instance. */
  companionDigest?: number;
  reference?: "ok" | "bad";
  referenceStamp?: string;
  /** Where the oracle gave the reference answer: how long it took, or 0 where it had answered before. */
  oracleMs?: number;
}

export const READERS = ["solver", "checker", "oracle", "problem"] as const;

export type Reader = (typeof READERS)[number];

/** What the coordinator knows of how the task was run and kept. */
export interface RunNotes {
  host?: string;
  /** True where the run folder has logs of the task, and false where whatever it printed was thrown away. */
  logged?: boolean;
  /** Whether the run folder has the oracle's answer. */
  oracleKept?: true;
  /** What each part read for this task, beside what it was loaded from, as ranges of the run's files. */
  read?: Partial<Record<Reader, string>>;
  /** The verdict that it had, before a proven optimum made it `WA`. */
  overruled?: Verdict;
  /** Its repeats gave different verdicts, and this is the worse one. */
  varies?: true;
}

/** The parts of a result that most results of a bulk run lack. */
export interface Notes extends Partial<Omit<Finding, "verdict">>, OutputNotes, InputNotes, RunNotes {
  /** Its waits for a core took it past the time limit. */
  starved?: true;
  /** How many cores it would have kept busy, where that is several and may have cost it time. */
  cores?: number;
  /** SIGTERM ended it at the time limit, and it wrote nothing in reply. */
  cutOff?: true;
  /** Of a module: no other task had run in its process. */
  freshProcess?: true;
  /** The module has given some task another result in a used process than in a fresh one. It is this task's first verdict. */
  keepsState?: Verdict;
  /** It was stopped at this time, before the limit, since it could no longer win. */
  capMs?: number;
  /** How long it waited for a core or was suspended, which is no part of its time. Only a repeat notes a short wait. */
  waitedMs?: number;
}

export interface Result extends Task {
  problem: string;
  n: number | undefined;
  bytes: number | undefined;
  modified: number | undefined;
  inBounds: boolean | undefined;
  verdict: Verdict;
  solveMs: number | undefined;
  checkMs: number | undefined;
  answered: boolean;
  notes: Notes | undefined;
}

/** As it was printed, in whatever unit. */
export function metricOf({ notes }: Pick<Result, "notes">, name: string): number | null {
  return notes?.metrics && Object.hasOwn(notes.metrics, name) ? notes.metrics[name] : null;
}

/** A task that was stopped early has not failed. */
export const isFailure = ({ verdict, notes }: Result): boolean => !isSuccess(verdict) && notes?.capMs === undefined;
