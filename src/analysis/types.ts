import type { Direction, Verdict } from "../core/verdict.ts";

/** A row of results.csv. What was not measured is null. */
export interface TaskResult {
  instance: string;
  group: string;
  problem: string;
  n: number | null;
  bytes: number | null;
  inBounds: boolean | null;
  /** Empty for an invalid instance. */
  solver: string;
  verdict: Verdict;
  solveMs: number | null;
  checkMs: number | null;
  cpuMs: number | null;
  peakKb: number | null;
  host: string;
  /** Relative to the run folder; empty when no answer was kept. */
  answer: string;
  reference: "ok" | "bad" | "";
  detail: string;
  /** The rest is there only in runs that have it. */
  params?: Record<string, string>;
  seed?: number;
  result?: string;
  phase?: "search" | "test";
  /** The score and the metrics, by name. */
  metrics?: Record<string, number>;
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

/** Null where solvers are ranked by what they solved, and how fast. */
export type RankedBy = { name: string; direction: Direction } | null;

export const VIRTUAL_BEST = "(virtual best)";

export interface Totals extends Record<"onlySolver" | "bestOn" | "par2Ms" | "mean" | "relative", number | null> {
  tasks: number;
  solved: number;
  /** The shifted geometric mean of the times that PAR-2 counts. */
  sgmMs: number | null;
  /** With best known values: the mean gap of the solved tasks. */
  gapPct?: number | null;
}

/** A row of ranking.csv. */
export interface RankingRow extends Totals {
  rank: number | null;
  problem: string;
  solver: string;
  conclusion: "best" | "worse" | "inconclusive" | null;
  /** What the conclusion alone does not say. The first is `undecided` while any other is `inconclusive` or equal. */
  reason?: Doubt | NoWinner | "measures disagree" | "too many rivals" | "undecided" | "wrong answers";
  /** Of the contrast with the first: two-sided, with no margin, and not corrected for the other solvers. */
  pValue: number | null;
}

/** Why a contrast proves nothing, whatever its interval. */
export type Flaw = "answers differ" | "checkers differ" | "starved" | "remembers";

/** Why a contrast shows neither side to be better. */
export type Doubt =
  Flaw | "nothing in common" | "too few instances" | "noisy timings" | "mixed results" | "within the margin";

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
}

/** A group is undecided where no task is the solver's fault, but some were not run, not checked or not judged. */
export interface GroupOutcomes {
  problem: string;
  solver: string;
  passed: string[];
  failed: string[];
  undecided: string[];
}
