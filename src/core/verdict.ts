// Verdicts, and what a checker reports along with one.

/** Journals hold a verdict as its index here, so a new one goes last. */
export const VERDICTS = [
  "AC",
  "WA",
  "TLE",
  "MLE",
  "OLE",
  "RTE",
  "INVALID",
  "INFEASIBLE",
  "UNCHECKED",
  "JE",
  "UNSOLVED",
] as const;

export type Verdict = (typeof VERDICTS)[number];

/** Each verdict's long name, with the words that people search for. */
export const VERDICT_NAMES: Record<Verdict, string> = {
  AC: "accepted",
  WA: "wrong answer",
  TLE: "time limit exceeded (timeout)",
  MLE: "memory limit exceeded",
  OLE: "output limit exceeded",
  RTE: "run-time error (crash)",
  INVALID: "invalid instance",
  INFEASIBLE: "infeasible instance",
  UNCHECKED: "answer not checked",
  JE: "judge error",
  UNSOLVED: "no result",
};

export interface CheckResult {
  verdict: Verdict;
  /** The reason for a rejection, or a remark on an accepted answer. It is empty if there is nothing to say. */
  detail: string;
  /** The answer's score, if the checker gives one. */
  score?: number;
}

export type Cell = [row: number, column: number];

/** A small grid of symbols that illustrates a verdict. `marks` are the cells that the verdict's detail refers to. */
export interface Picture {
  caption: string;
  rows: string[];
  marks: Cell[];
}

/** Numbers by name. A metric's column in results.csv has the metric's name. */
export type Metrics = Record<string, number>;

/** What is known about a value that a program printed, besides its number. */
export interface ValueNote {
  unit?: string;
  /** The line that has the value, if the value could not be read. */
  quote?: string;
}

export type ValueNotes = Record<string, ValueNote>;

/** The metric that a checker can give. */
export const SCORE = "score";

/** The metrics that every run has a column for. */
export const RESOURCE_METRICS = ["cpu_ms", "peak_kb"];

export type Direction = "min" | "max";

/** A verdict with everything that explains it. */
export interface Finding extends Omit<CheckResult, "score"> {
  picture?: Picture;
  metrics?: Metrics;
  values?: ValueNotes;
  /** Which helper failed, if it was no validator or checker. `search` stands for a user's regular expression. */
  blame?: "generator" | "oracle" | "search";
  /** Why the contest's own judge would reject this accepted answer. */
  objection?: string;
}

/** What a problem's checker can find. */
export interface Judgement extends Finding {
  verdict: "AC" | "WA";
}

/** The most rows and columns that a picture may have. */
export const LARGEST_PICTURE = 24;

export const ACCEPTED: Judgement = Object.freeze({ verdict: "AC", detail: "" });

export function acceptedWith(detail: string): Judgement {
  return { verdict: "AC", detail };
}

export function withScore(judgement: Judgement, score: number | undefined): Judgement {
  return score === undefined ? judgement : { ...judgement, metrics: { [SCORE]: score } };
}

export function wrongAnswer(detail: string, picture?: Picture): Judgement {
  return { verdict: "WA", detail, picture };
}

export function isSuccess(verdict: Verdict): boolean {
  return verdict === "AC" || verdict === "UNCHECKED";
}

/** Whether the solver is to blame, rather than the instance or the checker. */
export function isSolverFault(verdict: Verdict): boolean {
  return isGivenUp(verdict) || verdict === "WA" || verdict === "OLE" || verdict === "RTE";
}

/** Whether the solver ran out of time or memory or found no result, as opposed to doing something wrong. */
export function isGivenUp(verdict: Verdict): boolean {
  return verdict === "TLE" || verdict === "MLE" || verdict === "UNSOLVED";
}
