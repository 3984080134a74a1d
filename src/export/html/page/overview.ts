// The sections that have a row for each solver.

import type { SolverSummary } from "../../../analysis/types.ts";
import { groupBy } from "../../../core/lists.ts";
import { VERDICTS } from "../../../core/verdict.ts";
import { grouped } from "../../../core/words.ts";
import {
  against,
  formatInterval,
  formatRatio,
  formatTime,
  formatValue,
  rankingFigures,
  rankingHeadings,
  SOLVED_ONLY,
  solvedOf,
} from "../../words/figures.ts";
import { speedupChart } from "./charts.ts";
import type { PageData } from "./data.ts";
import { badge, type Child, element, name, note, section, table } from "./dom.ts";
import { chartCard } from "./groups.ts";
import { type Looks, looksOf, solverName } from "./palette.ts";
import { verdictBadge } from "./results-table.ts";

export function looksFor({ problems }: PageData, problem: string): Looks {
  return looksOf(problems.find((own) => own.problem === problem)?.solvers ?? []);
}

const nameIn = (data: PageData, { problem, solver }: { problem: string; solver: string }): Child =>
  solver && solverName(solver, looksFor(data, problem));

/** Each row starts with its problem, which is worth a column only when there are several. */
function problemTable({ solvers }: PageData, headings: string[], rows: Child[][]): HTMLElement {
  if (solvers.some(({ problem }) => problem !== solvers[0].problem)) return table(["problem", ...headings], rows);
  return table(
    headings,
    rows.map((row) => row.slice(1)),
  );
}

function verdictCounts({ verdicts }: SolverSummary): HTMLElement {
  const present = VERDICTS.filter((verdict) => verdicts[verdict] > 0);
  return element(
    "span.counts",
    ...present.map((verdict) => verdictBadge(verdict, `${grouped(verdicts[verdict])} ${verdict}`)),
  );
}

export function verdictsSection(data: PageData): HTMLElement {
  const rows = data.solvers.map((row) => {
    const times = [row.medianMs, row.p95Ms, row.maxMs, row.totalMs].map(formatTime);
    return [row.problem, nameIn(data, row), solvedOf(row), formatTime(row.par2Ms), verdictCounts(row), ...times];
  });
  const headings = ["solver", ">solved", ">PAR-2", "verdicts", ">median", ">p95", ">max", ">total"];
  const remarks = [note(`Median, p95, max and total ${SOLVED_ONLY}.`), note(data.solversNote)];
  return section("verdicts", "Verdicts", element("div.card", problemTable(data, headings, rows), ...remarks));
}

export function rankingSection(data: PageData): HTMLElement | undefined {
  if (!data.ranking) return undefined;
  const { objective, rows, conclusion } = data.ranking;
  const cells = rows.map((row) => [
    row.problem,
    `${row.rank ?? ""}`,
    row.rank === null ? element("span.solver", row.solver) : nameIn(data, row),
    ...rankingFigures(row, objective),
    row.conclusion ? badge(row.conclusion) : "",
  ]);
  const ranks = problemTable(data, [">rank", "solver", ...rankingHeadings(objective), "conclusion"], cells);
  const byPar2 =
    data.comparisons.length > 0 && !objective
      ? "By PAR-2, in which the slowest instances weigh most. In a speed-up, all weigh the same."
      : undefined;
  return section(
    "ranking",
    "Ranking",
    !data.isRankingSaid && element("p", conclusion),
    element("div.card", ranks, note(byPar2), note(data.solversNote)),
  );
}

export function metricsSection(data: PageData): HTMLElement | undefined {
  const cards = data.metrics.map((metric) => {
    const rows = data.solvers.flatMap((row) => {
      const { count = 0, mean = null, min = null, median = null, max = null } = row.metrics?.[metric] ?? {};
      return count === 0
        ? []
        : [[row.problem, nameIn(data, row), grouped(count), ...[mean, min, median, max].map(formatValue)]];
    });
    const figures =
      rows.length > 0
        ? problemTable(data, ["solver", ">tasks", ">mean", ">min", ">median", ">max"], rows)
        : note("No solved task has it.");
    return element("div.card", element("h3", metric), figures);
  });
  return cards.length > 0 ? section("metrics", "Metrics", note(data.solversNote), ...cards) : undefined;
}

export function speedupsSection(data: PageData): HTMLElement | undefined {
  const rivals = data.comparisons.filter(({ solver, baseline }) => solver !== baseline);
  if (rivals.length === 0) return undefined;
  const rows = rivals.map((row) => [
    row.problem,
    nameIn(data, row),
    formatRatio(row.speedup),
    badge(row.conclusion),
    formatInterval(row),
    grouped(row.instances),
    name(row.baseline),
  ]);
  const timed = groupBy(
    rivals.filter(({ speedup }) => speedup !== null),
    ({ problem }) => problem,
  );
  const charts = [...timed].map(([problem, own]) => {
    const [remark, looks] = [
      "Geometric means with 95% intervals. The grey band is the noise margin.",
      looksFor(data, problem),
    ];
    return chartCard(
      problem,
      remark,
      own.map(({ solver }) => solver),
      looks,
      (width) => speedupChart(own, own[0].baseline, looks, width),
    );
  });
  const leads = data.leads.map((lead) => element("p", `The fastest against the runner-up: ${against(lead)}.`));
  const summary = problemTable(
    data,
    ["solver", ">speed-up", "conclusion", "95% interval", ">instances", "baseline"],
    rows,
  );
  return section("speedups", "Speed-ups", ...leads, element("div.card", summary, note(data.solversNote)), ...charts);
}
