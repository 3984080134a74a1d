// The sections of a run's page.

import { formatExponent, formatTime } from "../../words/figures.ts";
import { cactusChart, chartCard, scalingChart } from "./charts.ts";
import { commitsSection } from "./commits.ts";
import type { PageData, ProblemData } from "./data.ts";
import { type Child, card, element, name, note, section } from "./dom.ts";
import { duelCard } from "./duel.ts";
import { failureCard } from "./failures.ts";
import { groupCards } from "./groups.ts";
import { looksFor, metricsSection, rankingSection, solverTable, speedupsSection, verdictsSection } from "./overview.ts";
import { type Looks, solverName } from "./palette.ts";
import { resultsTable } from "./results-table.ts";
import { searchSections } from "./search.ts";
import { chartFigures, numberColumn } from "./sortable.ts";
import { sweepCard } from "./sweep.ts";

function timeCards(data: PageData, { problem, curves, curvesNote }: ProblemData, looks: Looks): Child[] {
  if (curves.length === 0) return [];
  const scaling = data.scaling.filter((row) => row.problem === problem);
  const sizes = curves.flatMap(({ solver, sizes: own }) => own.map(({ n, ms }) => ({ solver, count: n, ms })));
  const steps = curves.flatMap(({ solver, cactus }) => cactus.map(({ solved, ms }) => ({ solver, count: solved, ms })));
  const curveCard = (title: string, remark: string, chart: typeof cactusChart, count: string, points: typeof steps) => {
    const figures = chartFigures(points, [
      ["solver", ({ solver }) => solver, ({ solver }) => solverName(solver, looks)],
      [`>${count}`, (point) => point.count],
      numberColumn("time", ({ ms }) => ms, formatTime),
    ]);
    return chartCard(title, remark, curves, looks, (width) => chart(curves, looks, width), figures);
  };
  const medians = "Medians of the solved tasks. Both axes are logarithmic, so a slope is an exponent.";
  const fits = solverTable(data, scaling, [
    ["time grows as (95% interval)", formatExponent],
    ["note", (row) => row.note && name(row.note)],
  ]);
  return [
    note(curvesNote),
    element(
      "div.columns",
      sizes.length > 0 && curveCard("Time against n", medians, scalingChart, "n", sizes),
      curveCard("Solved within a time", "Higher and further left is better.", cactusChart, "solved", steps),
    ),
    scaling.some((row) => row.sizes > 1) && card("", fits),
  ];
}

/** A section for each problem that has something to show. */
function sectionsOf(
  data: PageData,
  id: string,
  title: string,
  cardsOf: (own: ProblemData, looks: Looks) => Child[],
): HTMLElement[] {
  return data.problems.flatMap((own, index) => {
    const cards = cardsOf(own, looksFor(data, own.problem)).filter(Boolean);
    return cards.length === 0
      ? []
      : section(`${id}-${index}`, data.problems.length > 1 ? `${title}: ${own.problem}` : title, ...cards);
  });
}

export function runSections(data: PageData): HTMLElement[] {
  const failures = data.failures.map((failure) => failureCard(failure, data.root));
  const settings = data.settings.flatMap(([key, value]) => [element("dt", key), element("dd", value)]);
  return [
    ...(data.search ? searchSections(data.search) : []),
    commitsSection(data),
    rankingSection(data),
    ...sectionsOf(data, "parameters", "Parameters", ({ sweeps }) => [
      sweeps.length > 0 && element("div.columns", ...sweeps.map((sweep) => sweepCard(sweep, data.ranking?.objective))),
    ]),
    speedupsSection(data),
    !data.search && verdictsSection(data),
    failures.length > 0 && section("failures", "Failures", note(data.failuresNote), element("div.cards", ...failures)),
    ...sectionsOf(data, "duel", "Head to head", ({ duel }, looks) => [duel && duelCard(duel, looks, data.root)]),
    !data.search && metricsSection(data),
    ...sectionsOf(data, "times", "Times", (own, looks) => timeCards(data, own, looks)),
    ...sectionsOf(data, "groups", "Groups", (own, looks) => groupCards(own, data, looks)),
    section("results", "Results", note(data.rowsNote), card("", resultsTable(data))),
    section("settings", "Machine and settings", element("dl.card", ...settings)),
  ].filter((part) => typeof part === "object");
}
