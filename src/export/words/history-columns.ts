// The table of a history, which the terminal and the page both show.
import type { HistoryRow } from "../../analysis/history.ts";
import type { HistorySet } from "../types.ts";
import { formatTime, formatValue } from "./figures.ts";
import { type Column, outOf, PAR_2, problemColumn, SOLVER } from "./tables.ts";

export const whenOf = ({ startedAt }: HistoryRow): string => startedAt.slice(0, 16).replace("T", " ");

export const commitOf = ({ commit, dirty }: HistoryRow): string =>
  commit ? commit.slice(0, 7) + (dirty ? "+" : "") : "";

export const ABOUT_HISTORY = "Times of day are in UTC. A + after a commit says that the tree had changes.";

export function historyColumns({ objective, rows }: HistorySet): Column<HistoryRow>[] {
  const hasFailures = rows.some(({ solved, tasks }) => solved < tasks);
  return [
    ["when", whenOf],
    ["run", ({ run, underWay, starved }) => `${run}${underWay ? " (under way)" : ""}${starved ? " (starved)" : ""}`],
    ["commit", commitOf],
    problemColumn(rows),
    SOLVER,
    [">solved", ({ solved, tasks }) => outOf(solved, tasks)],
    [">median", ({ medianMs }) => formatTime(medianMs)],
    [">total", ({ totalMs }) => formatTime(totalMs)],
    ...(hasFailures ? [PAR_2] : []),
    [`>mean ${objective?.name}`, ({ mean }) => formatValue(mean)],
    [">relative", ({ relative }) => relative?.toFixed(4) ?? ""],
  ];
}
