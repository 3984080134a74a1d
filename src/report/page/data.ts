// What the page is drawn from. It is embedded in the page as JSON.
import type { Picture } from "../../core/verdict.ts";
import type { Comparison, Ranking, Scaling, SolverSummary, TaskResult } from "../types.ts";

export type PageRow = Pick<
  TaskResult,
  "instance" | "problem" | "solver" | "verdict" | "n" | "solveMs" | "detail" | "seed" | "result" | "metrics"
>;

export interface Curves {
  problem: string;
  solver: string;
  /** The median time at each size. */
  sizes: { n: number; ms: number }[];
  /** The 5th, 25th, 50th, 75th and 95th percentile of each group. */
  groups: { group: string; ms: number[] }[];
  /** How many instances took at most each time. */
  cactus: { ms: number; solved: number }[];
}

export interface PageData {
  warnings: string[];
  /** What was left out to keep the page small. */
  aggregated: string[];
  solvers: SolverSummary[];
  ranking?: Ranking;
  metrics: string[];
  comparisons: Comparison[];
  scaling: Scaling[];
  curves: Curves[];
  failures: (PageRow & { picture?: Picture })[];
  failureCount: number;
  rows: PageRow[];
  settings: [name: string, value: string][];
}
