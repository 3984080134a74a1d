// The plain data that an analysis shares with the library's results, the CSV files and the report's page.
import type { Direction, Verdict } from "../core/verdict.ts";

/** A row of results.csv. A value that was not measured is null. */
export interface TaskResult {
  instance: string;
  group: string;
  problem: string;
  n: number | null;
  bytes: number | null;
  inBounds: boolean | null;
  /** The variant's label, or empty for an invalid instance. */
  solver: string;
  verdict: Verdict;
  solveMs: number | null;
  checkMs: number | null;
  cpuMs: number | null;
  peakKb: number | null;
  host: string;
  /** The answer's path from the run folder, or empty when no answer was kept. */
  answer: string;
  reference: "ok" | "bad" | "";
  detail: string;
  /** This field and the following ones are present only in runs that use them. */
  params?: Record<string, string>;
  seed?: number;
  result?: string;
  phase?: "search" | "test";
  /** The score and the metrics, by name. */
  metrics?: Record<string, number>;
  /** The instance's features, by name. One that it lacks is null. */
  features?: Record<string, number | string | null>;
}

export type MetricStatistics = Record<
  "total" | "mean" | "stddev" | "min" | "median" | "p95" | "p99" | "max",
  number | null
> & {
  count: number;
};

/** Times and metrics cover AC and UNCHECKED results only. */
export interface Statistics {
  instances: number;
  verdicts: Record<Verdict, number>;
  nMin: number | null;
  nMedian: number | null;
  nMax: number | null;
  totalMs: number | null;
  meanMs: number | null;
  stddevMs: number | null;
  minMs: number | null;
  medianMs: number | null;
  p95Ms: number | null;
  p99Ms: number | null;
  maxMs: number | null;
  par2Ms: number | null;
  metrics?: Record<string, MetricStatistics>;
}

/** The objective of a ranking. It is null where solvers are ranked by how much they solved, and how fast. */
export type RankedBy = { name: string; direction: Direction } | null;

/** The label of an imaginary solver that has the best solver's results on each instance. */
export const VIRTUAL_BEST = "(virtual best)";

/** A solver's figures in a ranking. */
export interface Totals {
  tasks: number;
  solved: number;
  /** The number of instances that no other solver solved. It is null for the virtual best, as is `bestOn`. */
  onlySolver: number | null;
  /** The number of instances on which no other solver did better. */
  bestOn: number | null;
  /** The mean time, with each failure that is the solver's fault counted as twice the time limit. */
  par2Ms: number | null;
  /** The mean of the objective, over the tasks that have a value. */
  mean: number | null;
  /** The mean ratio of the objective to each instance's best value. A task without a value counts as 0. */
  relative: number | null;
  /** The shifted geometric mean of the times that PAR-2 counts. */
  sgmMs: number | null;
  /** The mean gap of the solved tasks to the best known values, in a run that has such values. */
  gapPct?: number | null;
}

/** A row of ranking.csv. */
export interface RankingRow extends Totals {
  rank: number | null;
  problem: string;
  solver: string;
  conclusion: "best" | "worse" | "inconclusive" | null;
  /** Qualifies the conclusion. The best solver is `undecided` while any other is `inconclusive` or equal to it. */
  reason?: Doubt | NoWinner | "measures disagree" | "too many rivals" | "undecided" | "wrong answers";
  /** The p-value against the first solver: two-sided, with no margin, and not corrected for the other solvers. */
  pValue: number | null;
}

/** Why a contrast proves nothing, whatever its interval. */
export type Flaw = "answers differ" | "checkers differ" | "starved" | "remembers" | "counts vary" | "work uncounted";

/** Why a contrast shows neither side to be better. */
export type Doubt =
  | Flaw
  | "nothing in common"
  | "too few instances"
  | "noisy timings"
  | "mixed results"
  | "within the margin"
  | "times disagree";

/** Why a ranking names no winner. */
export type NoWinner =
  | "results disagree"
  | "answers differ"
  | "starved"
  | "nothing solved"
  | "units differ"
  | "no values"
  | "no right solver";

/** A row of summary.csv. */
export interface SolverSummary extends Statistics {
  problem: string;
  solver: string;
}

/** The value under which a breakdown has the instances that lack its feature. */
export const NO_VALUE = "(none)";

export const ALL_GROUPS = "(all)";

/** A row of comparison.csv. */
export interface Comparison {
  problem: string;
  group: string;
  solver: string;
  baseline: string;
  instances: number;
  speedup: number | null;
  ciLow: number | null;
  ciHigh: number | null;
  conclusion: "faster" | "slower" | "tie" | "inconclusive" | "disqualified";
  /** Present where the speed-up is a ratio of instructions, and not of times. */
  measure?: "instructions";
}

/** A group is undecided where no task is the solver's fault, but some were not run, not checked or not judged. */
export interface GroupOutcomes {
  problem: string;
  solver: string;
  passed: string[];
  failed: string[];
  undecided: string[];
}
