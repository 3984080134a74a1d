// What the page is drawn from. It is embedded in the page as JSON. A `note` says what was left out of its part.

import type { InstanceCell } from "../../../analysis/by-instance.ts";
import type { Effect } from "../../../analysis/tuning/effects.ts";
import type { Trial } from "../../../analysis/tuning/tuning.ts";
import type { Comparison, RankedBy, SolverSummary, TaskResult } from "../../../analysis/types.ts";
import type { Direction, Picture, Verdict } from "../../../core/verdict.ts";
import type { CommitRow, HistorySet, Ranking, Scaling, TuneFindings } from "../../types.ts";
import type { List, Table } from "../../words/tables.ts";

export type PageRow = Pick<
  TaskResult,
  "instance" | "problem" | "solver" | "verdict" | "n" | "solveMs" | "detail" | "seed" | "result" | "metrics"
> & {
  /** Paths in the run folder. */
  files?: Partial<Record<"answer" | "stderr" | "stdout", string>>;
};

/** `others` are the solvers that failed on the instance in the same words. */
export type FailureCard = PageRow & { picture?: Picture; others: string[]; otherCount: number; command: string };

export interface Curves {
  solver: string;
  /** The median time and the mean gap at each size. Only the points of one `line` are joined. */
  sizes: { n: number; ms: number; gap?: number; line: number }[];
  /** How many instances took at most each time. */
  cactus: { ms: number; solved: number }[];
  /** On what share of the instances it is within each ratio of the best solver. Empty where it has no rival. */
  profile: { ratio: number; share: number }[];
}

export interface GroupRow {
  /** Indexes into the problem's groups and solvers. */
  group: number;
  solver: number;
  solved: number;
  tasks: number;
  par2Ms: number | null;
  /** The objective's mean. */
  mean: number | null;
  /** The mean gap to the best known values. */
  gap?: number;
  /** The 5th, 25th, 50th, 75th and 95th percentile, where any task was solved. */
  ms: number[];
  comparison?: Pick<Comparison, "speedup" | "ciLow" | "ciHigh" | "conclusion">;
}

export interface Groups {
  names: string[];
  rows: GroupRow[];
  /** Those that the charts have room for. */
  charted: number[];
  /** Where a solver leads one that is ahead of it overall. */
  reversals: { group: number; ahead: number; behind: number }[];
  note?: string;
}

export interface Measure {
  name: string;
  /** Missing where nobody has said which way is better. */
  direction?: Direction;
  /** By solver, and then by instance. */
  cells: InstanceCell[][];
  /** For two solvers, on how many of all the instances the first has the lower value. */
  lower: number[][];
}

export interface Duel {
  solvers: string[];
  instances: string[];
  measures: Measure[];
  /** For two solvers, how many of all the instances the first solved and the second failed. */
  onlySolved: number[][];
  total: number;
  note?: string;
}

export interface SweepPoint {
  /** With the values of its other parameters. Each has a line. */
  solver: string;
  value: string;
  figure: number | null;
  /** The ends of its bar. */
  spread?: number[];
  isWinner?: boolean;
  gap?: number | null;
  solved: number;
  tasks: number;
}

export interface Sweep {
  parameter: string;
  /** What the ranking goes by. */
  measure: "relative" | "speed-up" | "PAR-2";
  /** In the order in which they were given. */
  values: string[];
  points: SweepPoint[];
  note?: string;
}

export interface ProblemData {
  problem: string;
  solvers: string[];
  /** The same, by rank. */
  ranked: string[];
  curves: Curves[];
  curvesNote?: string;
  groups: Groups;
  duel?: Duel;
  sweeps: Sweep[];
}

export interface SearchData {
  /** Null for time. */
  objective: RankedBy;
  /** The parameters, and the final test. */
  tables: Table[];
  lists: List[];
  /** Each change of the best setting, and the last that was known. */
  course: { tasks: number; estimate: number; setting: string }[];
  /** The start's estimate. */
  start: number | null;
  /** From the largest effect. `best` is the value in the best setting. */
  parameters: (TuneFindings["parameters"][0] & {
    scale: "log" | "linear" | "point";
    best?: string;
    curve: Effect["curve"];
  })[];
  parametersNote?: string;
  trials: (Omit<Trial, "variant"> & { setting: string; status: string })[];
  trialsNote?: string;
}

export interface PageData {
  search?: SearchData;
  warnings: string[];
  solvers: SolverSummary[];
  solversNote?: string;
  /** See `Report`. */
  solverFiles: Record<string, string>;
  verdicts: Record<Verdict, number>;
  ranking?: Ranking;
  isRankedByCpu?: true;
  /** Whether the heading has its sentence. */
  isRankingSaid: boolean;
  /** A long folder that all instances are in, with its final slash. Their names are shown without it. */
  root: string;
  /** From the page to the folder that their paths start from. */
  home: string;
  metrics: string[];
  /** Over all groups. */
  comparisons: Comparison[];
  leads: Comparison[];
  commits: CommitRow[];
  scaling: Scaling[];
  problems: ProblemData[];
  failures: FailureCard[];
  failuresNote?: string;
  rows: PageRow[];
  rowsNote?: string;
  settings: [name: string, value: string][];
}

export interface HistoryData {
  /** Of the `best.csv` beside the page. */
  bestChecksum: number;
  warnings: string[];
  sets: (HistorySet & { title: string; note?: string })[];
}
