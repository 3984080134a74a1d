// The sections that have a row for each solver.

import { type SolverSummary, VIRTUAL_BEST } from "../../../analysis/types.ts";
import { groupBy } from "../../../core/lists.ts";
import { VERDICTS } from "../../../core/verdict.ts";
import { grouped, said } from "../../../core/words.ts";
import { against, formatValue } from "../../words/figures.ts";
import * as columns from "../../words/tables.ts";
import { cardOf } from "./charts.ts";
import type { PageData } from "./data.ts";
import { badge, type Child, card, element, name, note, section, table } from "./dom.ts";
import { speedupChart } from "./lane-charts.ts";
import { type Looks, looksOf, solverName } from "./palette.ts";
import { verdictBadge } from "./results-table.ts";

export function looksFor({ problems }: PageData, problem: string): Looks {
  return looksOf(problems.find((own) => own.problem === problem)?.solvers ?? []);
}

/** Its rows start with their problem and their solver, whose `rank` may come between. */
export function solverTable<Row extends { problem: string; solver: string; rank?: number | null }>(
  data: PageData,
  rows: Row[],
  figures: columns.Column<Row, Child>[],
): HTMLElement {
  const nameOf = ({ problem, solver }: Row): Child =>
    solver === VIRTUAL_BEST ? element("span.solver", solver) : solver && solverName(solver, looksFor(data, problem));
  const fileOf = ({ solver }: Row): Child =>
    Object.hasOwn(data.solverFiles, solver) ? name(data.solverFiles[solver]) : "";
  return table(rows, [
    columns.problemColumn(data.solvers),
    columns.RANK,
    ["solver", nameOf],
    ["file", fileOf],
    ...figures,
  ]);
}

function verdictCounts({ verdicts }: SolverSummary): HTMLElement {
  const present = VERDICTS.filter((verdict) => verdicts[verdict] > 0);
  const badges = present.map((verdict) => verdictBadge(verdict, `${grouped(verdicts[verdict])} ${verdict}`));
  return element("span.counts", ...badges);
}

const CONCLUSION: columns.Column<{ conclusion: string | null }, Child> = [
  "conclusion",
  ({ conclusion }) => badge(conclusion),
];

export function verdictsSection(data: PageData): HTMLElement {
  const { SOLVED, TIME_COLUMNS, PAR_2, SOLVED_ONLY, aboutPar2 } = columns;
  const figures = solverTable(data, data.solvers, [SOLVED, ["verdicts", verdictCounts], ...TIME_COLUMNS, PAR_2]);
  const remarks = [note(`Median, p95, max and total ${SOLVED_ONLY}. ${aboutPar2(data)}`), note(data.solversNote)];
  return section("verdicts", "Verdicts", card("", figures, ...remarks));
}

export function rankingSection(data: PageData): HTMLElement | undefined {
  if (!data.ranking) return undefined;
  const { objective, rows, conclusion, meansDiffer } = data.ranking;
  const ranks = solverTable(data, rows, [
    ...columns.rankingColumns(objective),
    ["conclusion", (row) => badge(columns.shownConclusion(row))],
    columns.REASON,
  ]);
  const bySpeedup =
    "Solvers that solved as many are ranked by their speed-ups, in which all instances weigh the same. In PAR-2, the slowest weigh most.";
  const remarks = said(
    objective ? columns.ABOUT_RELATIVE : data.comparisons.length > 0 && !data.isRankedByCpu && bySpeedup,
    rows[0].gapPct !== undefined && columns.ABOUT_GAP,
    meansDiffer && columns.MEANS_DIFFER,
    columns.aboutPar2(data),
  );
  const figures = card("", ranks, note(remarks.join(" ")), note(data.solversNote));
  return section("ranking", "Ranking", !data.isRankingSaid && element("p", conclusion), figures);
}

export function metricsSection(data: PageData): HTMLElement | undefined {
  const cards = data.metrics.map((metric) => {
    const rows = data.solvers.flatMap((row) => (row.metrics?.[metric].count ? { ...row, ...row.metrics[metric] } : []));
    const figures = (["count", "mean", "min", "median", "max"] as const).map(
      (key): columns.Column<(typeof rows)[0]> =>
        key === "count" ? [">tasks", ({ count }) => grouped(count)] : [`>${key}`, (row) => formatValue(row[key])],
    );
    return card(metric, rows.length > 0 ? solverTable(data, rows, figures) : note("No solved task has it."));
  });
  const remarks = [note(`The figures ${columns.SOLVED_ONLY}.`), note(data.solversNote)];
  return cards.length > 0 ? section("metrics", "Metrics", ...remarks, ...cards) : undefined;
}

export function speedupsSection(data: PageData): HTMLElement | undefined {
  const rivals = data.comparisons.filter(({ solver, baseline }) => solver !== baseline);
  if (rivals.length === 0) return undefined;
  const summary = solverTable(data, rivals, [
    ...columns.SPEEDUP_COLUMNS,
    CONCLUSION,
    [">instances", ({ instances }) => grouped(instances)],
    ["baseline", ({ baseline }) => name(baseline)],
  ]);
  const timed = rivals.filter(({ speedup }) => speedup !== null);
  const charts = [...groupBy(timed, ({ problem }) => problem)].map(([problem, own]) => {
    const chart = speedupChart(problem, own, own[0].baseline);
    return chart && cardOf(chart, looksFor(data, problem));
  });
  const leads = data.leads.map((lead) => element("p", `The fastest against the runner-up: ${against(lead)}.`));
  return section("speedups", "Speed-ups", ...leads, card("", summary, note(data.solversNote)), ...charts);
}
