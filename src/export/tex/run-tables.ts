// The tables of a run that a paper needs: the ranking, and the solvers side by side in each group and on each instance.

import { byProblem } from "../../analysis/series.ts";
import { said } from "../../core/words.ts";
import type { RunView } from "../report.ts";
import { byRank } from "../words/figures.ts";
import { commitTables, solverTable, speedupTable } from "../words/run-tables.ts";
import type { Table } from "../words/tables.ts";
import { rankingTable } from "./ranking.ts";
import { groupTable, instanceTable } from "./side-by-side.ts";

const MOST_SOLVERS = 24;

export function paperTables(run: RunView): Table[] {
  const { record, report, search } = run;
  if (search) return search.tables;
  const problems = byProblem(run.series);
  const own = [...problems].map(([problem, all]) => {
    const where = problems.size > 1 ? ` of ${problem}` : "";
    const ranking = report.ranking?.rows.filter((row) => row.problem === problem) ?? [];
    const series = byRank(all, ranking).slice(0, MOST_SOLVERS);
    const details = [...groupTable(run, series, where), instanceTable(run, series, where)];
    if (series.length < all.length)
      for (const { notes } of details) notes?.push(`Only the first ${MOST_SOLVERS} solvers of the ranking are shown.`);
    return { ranking: ranking.length > 0 ? [rankingTable(run, ranking, where)] : [], details };
  });
  const isAllRanked = own.every(({ ranking }) => ranking.length > 0);
  const tables = [
    ...own.flatMap(({ ranking }) => ranking),
    ...(isAllRanked ? [] : [{ caption: "The solvers.", ...solverTable(report) }]),
    speedupTable(report),
    ...commitTables(report),
    ...own.flatMap(({ details }) => details),
  ];
  const caveat = said(!record.finished && "The run is not finished.");
  return tables.map((table) => ({ ...table, notes: [...(table.notes ?? []), ...caveat] }));
}
