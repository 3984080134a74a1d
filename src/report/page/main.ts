// The page's script: lays out the sections below the conclusion.
import { groupBy } from "../../core/lists.ts";
import { VERDICTS } from "../../core/verdict.ts";
import { grouped } from "../../core/words.ts";
import {
  formatExponent,
  formatInterval,
  formatRatio,
  formatTime,
  formatValue,
  rankingFigures,
  rankingHeadings,
} from "../sentences.ts";
import { ALL_GROUPS, type SolverSummary } from "../types.ts";
import { type Colouring, cactusChart, colouringOf, distributionChart, scalingChart, speedupChart } from "./charts.ts";
import type { Curves, PageData } from "./data.ts";
import { badge, element, responsive, section, table } from "./dom.ts";
import { failureCard } from "./failures.ts";
import { resultsTable } from "./results-table.ts";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");

function coloursFor(problem: string): Colouring {
  return colouringOf(data.solvers.filter((row) => row.problem === problem).map(({ solver }) => solver));
}

function solverName({ problem, solver }: { problem: string; solver: string }): HTMLElement {
  const swatch = element("span.swatch");
  swatch.style.background = coloursFor(problem)(solver);
  return element("span.solver", solver && swatch, solver);
}

function verdictCounts({ verdicts }: SolverSummary): HTMLElement {
  const present = VERDICTS.filter((verdict) => verdicts[verdict] > 0);
  return element(
    "span.counts",
    ...present.map((verdict) =>
      element(`span.badge.${verdict.toLowerCase()}`, `${grouped(verdicts[verdict])} ${verdict}`),
    ),
  );
}

/** Each row starts with its problem, which is worth a column only when there are several. */
function problemTable(headings: string[], rows: (Node | string)[][]): HTMLElement {
  if (data.solvers.some(({ problem }) => problem !== data.solvers[0].problem))
    return table(["problem", ...headings], rows);
  return table(
    headings,
    rows.map((row) => row.slice(1)),
  );
}

function verdictsSection(): HTMLElement {
  const rows = data.solvers.map((row) => {
    const times = [row.medianMs, row.p95Ms, row.maxMs, row.totalMs].map(formatTime);
    return [row.problem, solverName(row), verdictCounts(row), ...times];
  });
  return section(
    "verdicts",
    "Verdicts",
    element("div.card", problemTable(["solver", "verdicts", ">median", ">p95", ">max", ">total"], rows)),
  );
}

function rankingSection(): HTMLElement | undefined {
  if (!data.ranking) return undefined;
  const { objective, rows, conclusion } = data.ranking;
  const cells = rows.map((row) => {
    const name = row.rank === null ? row.solver : solverName(row);
    return [
      row.problem,
      `${row.rank ?? ""}`,
      name,
      ...rankingFigures(row, objective),
      row.conclusion ? badge(row.conclusion) : "",
    ];
  });
  const ranks = problemTable([">rank", "solver", ...rankingHeadings(objective), "conclusion"], cells);
  const isSaid = document.querySelector("h1")?.textContent?.includes(conclusion);
  return section("ranking", "Ranking", !isSaid && element("p", conclusion), element("div.card", ranks));
}

function metricsSection(): HTMLElement | undefined {
  const cards = data.metrics.map((name) => {
    const rows = data.solvers.flatMap((row) => {
      const { count = 0, mean = null, min = null, median = null, max = null } = row.metrics?.[name] ?? {};
      return count === 0
        ? []
        : [[row.problem, solverName(row), grouped(count), ...[mean, min, median, max].map(formatValue)]];
    });
    const figures =
      rows.length > 0
        ? problemTable(["solver", ">tasks", ">mean", ">min", ">median", ">max"], rows)
        : element("p.muted", "No solved task has it.");
    return element("div.card", element("h3", name), figures);
  });
  return cards.length > 0 ? section("metrics", "Metrics of the solved tasks", ...cards) : undefined;
}

function chartCard(
  title: string,
  note: string,
  series: { problem: string; solver: string }[],
  draw: (width: number) => Element,
): HTMLElement {
  const legend = [...groupBy(series, ({ solver }) => solver).values()].map(([first]) => solverName(first));
  return element(
    "div.card",
    element("h3", title),
    element("p.muted", note),
    element("p.legend", ...legend),
    responsive(draw),
  );
}

function speedupsSection(): HTMLElement | undefined {
  const rivals = data.comparisons.filter(({ solver, baseline }) => solver !== baseline);
  if (rivals.length === 0) return undefined;
  const overall = rivals.filter(({ group }) => group === ALL_GROUPS);
  const rows = overall.map((row) => [
    row.problem,
    solverName(row),
    formatRatio(row.speedup),
    badge(row.conclusion),
    formatInterval(row),
    row.baseline,
  ]);
  const charts = [
    ...groupBy(
      rivals.filter(({ speedup }) => speedup !== null),
      ({ problem }) => problem,
    ),
  ].map(([problem, own]) => {
    const shown =
      new Set(own.map(({ group }) => group)).size > 2 ? own : own.filter(({ group }) => group === ALL_GROUPS);
    const note = "Geometric means with 95% intervals. The grey band is the noise margin.";
    return chartCard(problem, note, shown, (width) => speedupChart(shown, coloursFor(problem), width));
  });
  const summary = problemTable(["solver", ">speed-up", "conclusion", "95% interval", "baseline"], rows);
  return section("speedups", "Speed-ups", element("div.card", summary), ...charts);
}

function timesSection(problem: string, curves: Curves[], index: number): HTMLElement {
  const colour = coloursFor(problem);
  const scaling = data.scaling.filter((row) => row.problem === problem);
  const fits = table(
    ["solver", "time grows as (95% interval)", "note"],
    scaling.map((row) => [solverName(row), formatExponent(row), row.note]),
  );
  const boxes = "The median, the middle half, and the 5th to 95th percentile.";
  return section(
    `times-${index}`,
    `Times: ${problem}`,
    element(
      "div.columns",
      curves.some(({ sizes }) => sizes.length > 0) &&
        chartCard("Time against n", "Both axes are logarithmic, so a slope is an exponent.", curves, (width) =>
          scalingChart(curves, colour, width),
        ),
      chartCard("Solved within a time", "Higher and further left is better.", curves, (width) =>
        cactusChart(curves, colour, width),
      ),
    ),
    scaling.some(({ sizes }) => sizes > 1) && element("div.card", fits),
    chartCard("Time by group", boxes, curves, (width) => distributionChart(curves, colour, width)),
  );
}

function failuresSection(): HTMLElement | undefined {
  const { failures, failureCount } = data;
  if (failures.length === 0) return undefined;
  const title =
    failureCount > failures.length ? `The first ${failures.length} of ${grouped(failureCount)} failures` : "Failures";
  return section("failures", title, element("div.cards", ...failures.map(failureCard)));
}

function settingsSection(): HTMLElement {
  const entries = data.settings.flatMap(([name, value]) => [element("dt", name), element("dd", value)]);
  return section("settings", "Machine and settings", element("dl.card", ...entries));
}

const sections = [
  ...data.warnings.map((warning) => element("p.warning", element("strong", "Warning: "), warning)),
  rankingSection(),
  verdictsSection(),
  speedupsSection(),
  metricsSection(),
  ...[...groupBy(data.curves, ({ problem }) => problem)].map(([problem, curves], index) =>
    timesSection(problem, curves, index),
  ),
  failuresSection(),
  section(
    "results",
    "Results",
    data.aggregated.length > 0 && element("p.muted", `This page aggregates. ${data.aggregated.join(" ")}`),
    element("div.card", resultsTable(data.rows, data.metrics)),
  ),
  settingsSection(),
];
document.querySelector("main")?.append(...sections.filter((part) => part !== undefined));
