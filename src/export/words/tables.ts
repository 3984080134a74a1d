// The columns of the tables that the terminal and the page both show.

import type { Comparison, RankedBy, RankingRow, SolverSummary } from "../../analysis/types.ts";
import { grouped, shortened } from "../../core/words.ts";
import type { CommitRow } from "../types.ts";
import { formatGap, formatInterval, formatSpeedup, formatTime, formatValue, shortLabel, solvedIn } from "./figures.ts";

/** A heading that starts with ">" makes its column right-aligned. A column without any cell is left out. */
export type Column<Row, Cell = string> = [heading: string, cellOf: (row: Row) => Cell];

export interface List {
  heading: string;
  items: string[];
  /** To be pasted, so it is never shortened. */
  command?: string;
}

/** As text, for any format. */
export interface Table {
  caption?: string;
  headings: string[];
  rows: string[][];
  /** For a paper: which cells are the best, and how many columns name a row. */
  best?: boolean[][];
  keys?: number;
  notes?: string[];
}

export function tableOf<Row>(rows: Row[], all: Column<Row>[]): Table {
  const columns = all.filter(([, cellOf]) => rows.some((row) => cellOf(row) !== ""));
  return {
    headings: columns.map(([heading]) => heading),
    rows: rows.map((row) => columns.map(([, cellOf]) => shortened(cellOf(row), 100))),
  };
}

export const outOf = (solved: number, tasks: number): string => `${grouped(solved)}/${grouped(tasks)}`;

export const SOLVER: Column<{ solver: string }> = ["solver", ({ solver }) => shortLabel(solver)];

/** It is worth a column only where there are several. */
export function problemColumn(rows: { problem: string }[]): Column<{ problem: string }> {
  const isMixed = rows.some(({ problem }) => problem !== rows[0].problem);
  return ["problem", ({ problem }) => (isMixed ? problem : "")];
}

export const RANK: Column<{ rank?: number | null }> = [">rank", ({ rank }) => `${rank ?? ""}`];

export const rankingColumns = (objective: RankedBy): Column<RankingRow>[] => [
  [">solved", ({ solved, tasks }) => outOf(solved, tasks)],
  [">only it", ({ onlySolver }) => `${onlySolver ?? ""}`],
  PAR_2,
  [`>mean ${objective?.name}`, ({ mean }) => formatValue(mean)],
  [">gap", ({ gapPct }) => formatGap(gapPct)],
  [">relative", ({ relative }) => relative?.toFixed(4) ?? ""],
  [">best on", ({ bestOn }) => `${bestOn ?? ""}`],
];

/** `best` is only rank 1, and reads like more. */
export function shownConclusion({ conclusion, reason }: RankingRow): string {
  if (reason === "undecided") return reason;
  return reason === "wrong answers" ? "wrong" : (conclusion ?? "");
}

export const REASON: Column<RankingRow> = [
  "reason",
  (row) => (["undecided", "wrong"].includes(shownConclusion(row)) ? "" : (row.reason ?? "")),
];

export const SOLVED: Column<SolverSummary> = [
  ">solved",
  ({ verdicts, instances }) => outOf(solvedIn(verdicts), instances),
];
export const PAR_2: Column<{ par2Ms: number | null }> = [">PAR-2", ({ par2Ms }) => formatTime(par2Ms)];

export const TIME_COLUMNS = (["median", "p95", "max", "total"] as const).map(
  (name): Column<SolverSummary> => [`>${name}`, (row) => formatTime(row[`${name}Ms`])],
);

export const SOLVED_ONLY = "cover only the tasks that each solver solved";
export const aboutPar2 = ({ isRankedByCpu }: { isRankedByCpu?: boolean }): string =>
  isRankedByCpu
    ? "PAR-2 is the mean processor time, with a failure as twice the limit on that."
    : "PAR-2 is the mean time, with a failure as twice the time limit.";
export const ABOUT_RELATIVE = "Relative is a task's value as a share of the best one known, averaged over all tasks.";
export const ABOUT_GAP = "The gap is how much worse a solved task is than the listed best value, on average.";
export const MEANS_DIFFER = "The means are over different tasks, so only relative compares the solvers fairly.";

export const SPEEDUP_COLUMNS: Column<Comparison>[] = [
  [">speed-up", ({ speedup }) => formatSpeedup(speedup)],
  ["95% interval", formatInterval],
];

/** `objective` is its name. */
export const commitColumns = (objective: string | undefined): Column<CommitRow>[] => [
  ["commit", ({ shortHash }) => shortHash],
  ["subject", ({ subject }) => shortened(subject, 50)],
  [">solved", ({ solved, tasks }) => (tasks > 0 ? outOf(solved, tasks) : "")],
  [">median", ({ medianMs }) => formatTime(medianMs)],
  [">speed-up", ({ speedup }) => formatSpeedup(speedup)],
  [`>mean ${objective ?? "score"}`, ({ mean }) => formatValue(mean)],
  ["change", ({ remark }) => remark],
];
