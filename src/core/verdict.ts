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

/** In the words that people look for. */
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
  /** The reason for a rejection, or a remark on an accepted answer; else empty. */
  detail: string;
  /** Where the checker gives one. */
  score?: number;
}

export type Cell = [row: number, column: number];

/** A few rows of symbols, with the cells that a reason speaks of. */
export interface Picture {
  caption: string;
  rows: string[];
  marks: Cell[];
}

/** Named numbers. A name is that of its column. */
export type Metrics = Record<string, number>;

/** What there is to know of a printed value, besides its number. */
export interface ValueNote {
  unit?: string;
  /** Its line, where it could not be read. */
  quote?: string;
}

export type ValueNotes = Record<string, ValueNote>;

/** The metric that a checker can give. */
export const SCORE = "score";

/** The metrics that every run has a column for. */
export const STANDING_METRICS = ["cpu_ms", "peak_kb"];

export type Direction = "min" | "max";

export interface Finding extends Omit<CheckResult, "score"> {
  picture?: Picture;
  metrics?: Metrics;
  values?: ValueNotes;
  /** The helper that failed, where that is no validator or checker. `search` is a user's regular expression. */
  blame?: "generator" | "oracle" | "search";
  /** What an accepted answer has that the contest's own judge would reject. */
  objection?: string;
}

/** What a problem's checker can find. */
export interface Judgement extends Finding {
  verdict: "AC" | "WA";
}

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

/** Whether the solver only did not get there. */
export function isGivenUp(verdict: Verdict): boolean {
  return verdict === "TLE" || verdict === "MLE" || verdict === "UNSOLVED";
}
