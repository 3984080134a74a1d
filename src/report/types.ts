import type { Direction, Verdict } from "../core/verdict.ts";
import type { Standing } from "../stats/ranking.ts";
import type { Conclusion } from "../stats/speedup.ts";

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

export const VIRTUAL_BEST = "(virtual best)";

/** A row of ranking.csv. */
export interface RankingRow extends Standing {
  problem: string;
  solver: string;
}

export interface Ranking {
  /** Null where solvers are ranked by what they solved, and how fast. */
  objective: { name: string; direction: Direction } | null;
  rows: RankingRow[];
  /** Who won, by how much, and whether the instances are enough to tell: a sentence for each problem. */
  conclusion: string;
}

export interface Disagreement {
  instance: string;
  results: { solver: string; result: string }[];
}

/** A row of summary.csv. */
export interface SolverSummary extends Statistics {
  problem: string;
  solver: string;
}

export interface RunSummary {
  /** The run folder. */
  out: string;
  /** False after an interruption. */
  finished: boolean;
  /** Whether the run finished, with every verdict AC or UNCHECKED and no disagreement. */
  ok: boolean;
  results: number;
  verdicts: Record<Verdict, number>;
  wallMs: number | null;
  solvers: SolverSummary[];
  /** The first ten. */
  failures: TaskResult[];
  /** Files that are no instances, or that belong to a problem outside the run. */
  passedOver: { count: number; examples: string[] };
  /** After `resume`: how many results were kept, and how many were out of date, by reason. */
  resumed: { reused: number; redone: Record<string, number>; judgedAgain?: Record<string, number> } | null;
  /** In a run with an objective or with several solvers. */
  ranking?: Ranking;
  /** With `result`: the instances without a reference answer on which results differ, and the first ten. */
  disagreements?: { count: number; examples: Disagreement[] };
  warnings: string[];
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
  conclusion: Conclusion;
}

/** A row of scaling.csv. */
export interface Scaling {
  problem: string;
  solver: string;
  sizes: number;
  exponent: number | null;
  ciLow: number | null;
  ciHigh: number | null;
  note: string;
}

export interface BenchFindings {
  epochs: number;
  repeats: number;
  comparisons: Comparison[];
  /** For each problem, the fastest solver with the runner-up as its baseline. */
  leads: Comparison[];
  scaling: Scaling[];
}

/** A group is undecided where no task is the solver's fault, but some were not run, not checked or not judged. */
export interface GroupOutcomes {
  problem: string;
  solver: string;
  passed: string[];
  failed: string[];
  undecided: string[];
}

/** What a command knows of its run when the reports are written. */
export interface Report extends RunSummary, Partial<BenchFindings> {
  conclusion: string;
  /** In a run with failures and several groups. */
  groups?: GroupOutcomes[];
}
