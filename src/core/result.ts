// The result that a task ends in, its notes, and the names of its columns in results.csv.
import { type Finding, isSuccess, type Metrics, type Verdict } from "./verdict.ts";

/** The variant of an INVALID instance's only result. */
export const NO_VARIANT = -1;

/** The problem of a file that could not be read or recognised. */
export const UNKNOWN_PROBLEM = "unknown";

/** The columns that results.csv always has. */
export const FIXED_COLUMNS = [
  ...["instance", "group", "problem", "n", "bytes", "in_bounds", "solver", "verdict"],
  ...["solve_ms", "check_ms", "cpu_ms", "peak_kb", "host", "answer", "reference", "detail"],
];

export const SEED_COLUMN = "seed";
export const RESULT_COLUMN = "result";

/** The column of a result's gap to the best known value, in percent. */
export const GAP = "gap_pct";

/** The column of the solving time, and the name of time as a measure. No metric can have this name. */
export const TIME = "solve_ms";

/** The metric of a run under `--measure instructions`. In any other run, a user's metric may have this name. */
export const INSTRUCTIONS = "instructions";

export interface Task {
  /** `instance` and `variant` are indexes into the run's instances and variants. */
  instance: number;
  variant: number;
  seed?: number;
}

export type SeededVariant = Omit<Task, "instance">;

export const taskId = ({ instance, variant, seed }: Task): string => `${instance} ${variant} ${seed}`;

/** What was read from the solver's output. */
interface OutputNotes {
  /** The score is what the solver reported, and no checker gave it. */
  ownScore?: true;
  /** The metrics that a module returned, whether the run has columns for them or not. */
  returned?: Metrics;
  /** The text that `--result` captured. */
  result?: string;
  /** The exit code that made the task a failure. */
  exitCode?: number;
  /** The checksum of an answer that nothing checked. */
  answerDigest?: number;
}

/** Which files the verdict rests on. */
interface InputNotes {
  /** The size of the archive that the instance is in. */
  packedBytes?: number;
  /** Checksums of the instance and of its reference answer, where the task took long enough to pay for them. */
  digest?: number;
  referenceDigest?: number;
  /** The checksum of the files that the solver found beside the instance. */
  companionDigest?: number;
  /** Whether the checker accepted the reference answer itself, if that was checked. */
  reference?: "ok" | "bad";
  /** The stamp of the reference answer's file, by which a change to the file is noticed. */
  referenceStamp?: string;
  /** How long the oracle took, if it gave the reference answer. It is 0 if the oracle had answered before. */
  oracleMs?: number;
}

/** The parts of a task that have read sets. */
export const READERS = ["solver", "checker", "interactor", "oracle", "problem"] as const;

export type Reader = (typeof READERS)[number];

/** What the coordinator knows of how the task was run and kept. */
export interface RunNotes {
  host?: string;
  /** True where the run folder has logs of the task, and false where whatever it printed was thrown away. */
  logged?: boolean;
  /** Whether the run folder has the oracle's answer. */
  oracleKept?: true;
  /** The files that each part read for this task, besides what it was loaded from, as ranges of the run's files. */
  read?: Partial<Record<Reader, string>>;
  /** The verdict that the task had before a proven optimum made it `WA`. */
  overruled?: Verdict;
  /** The task's repeats gave different verdicts, and the result has the worse one. */
  varies?: true;
  /** The task does not do the same work each time: its counts of instructions were far apart, or followed the clock. */
  countVaries?: true;
}

/** The parts of a result that most results of a bulk run lack. */
export interface Notes extends Partial<Omit<Finding, "verdict">>, OutputNotes, InputNotes, RunNotes {
  /** Waits for a core took the task past the time limit. */
  starved?: true;
  /** How many cores the solver would have kept busy, if that is several and the lack of them may have cost it time. */
  cores?: number;
  /** SIGTERM ended the solver at the time limit, and it wrote nothing in reply. */
  cutOff?: true;
  /** The solver is a module, and no other task had run in its process. */
  freshProcess?: true;
  /** This task's first verdict, set if the module gave any task different results in a used and a fresh process. */
  keepsState?: Verdict;
  /** A search stopped the task at this time, before the limit, since its setting could no longer win. */
  capMs?: number;
  /** The time spent suspended or waiting for a core, which `solveMs` leaves out. Only a repeat notes a short wait. */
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

/** A metric's value as it was printed, in whatever unit. Returns null if the result has no such metric. */
export function printedMetric({ notes }: Pick<Result, "notes">, name: string): number | null {
  return notes?.metrics && Object.hasOwn(notes.metrics, name) ? notes.metrics[name] : null;
}

/** Whether a task failed. A task that a search stopped early has not. */
export const isFailure = ({ verdict, notes }: Result): boolean => !isSuccess(verdict) && notes?.capMs === undefined;
