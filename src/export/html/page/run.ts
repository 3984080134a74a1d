// The sections of a run's page.

import { formatExponent, formatShare, formatTime, formatValue } from "../../words/figures.ts";
import { type Chart, cardOf, GAP_FIGURE } from "./charts.ts";
import { commitsSection } from "./commits.ts";
import { cactusChart, profileChart, sizeChart, timeLabel } from "./curve-charts.ts";
import type { Curves, PageData, ProblemData } from "./data.ts";
import { type Child, card, element, name, note, section } from "./dom.ts";
import { duelCard } from "./duel.ts";
import { failureCard } from "./failures.ts";
import { groupCards } from "./groups.ts";
import { looksFor, metricsSection, rankingSection, solverTable, speedupsSection, verdictsSection } from "./overview.ts";
import { type Looks, solverName } from "./palette.ts";
import { resultsTable } from "./results-table.ts";
import { searchSections } from "./search.ts";
import { type Column, chartFigures, numberColumn } from "./sortable.ts";
import { sweepCards } from "./sweep.ts";

function timeCards(data: PageData, { problem, curves, curvesNote }: ProblemData, looks: Looks): Child[] {
  if (curves.length === 0) return [];
  const scaling = data.scaling.filter((row) => row.problem === problem);
  const curveCard = <Point>(
    chart: Chart | undefined,
    pointsOf: (own: Curves) => Point[],
    ...columns: Column<Point>[]
  ): Child => {
    const points = curves.flatMap((own) => pointsOf(own).map((point) => ({ ...point, solver: own.solver })));
    const solver: Column<{ solver: string }> = ["solver", (row) => row.solver, (row) => solverName(row.solver, looks)];
    return chart && cardOf(chart, looks, chartFigures(points, [solver, ...columns]));
  };
  const fits = solverTable(data, scaling, [
    ["time grows as (95% interval)", formatExponent],
    ["note", (row) => row.note && name(row.note)],
  ]);
  return [
    note(curvesNote),
    element(
      "div.columns",
      curveCard<Curves["sizes"][0]>(
        sizeChart(curves, "ms"),
        ({ sizes }) => sizes,
        [">n", ({ n }) => n],
        numberColumn("time", ({ ms }) => ms, formatTime),
      ),
      curveCard<Curves["sizes"][0]>(
        sizeChart(curves, "gap"),
        ({ sizes }) => sizes,
        [">n", ({ n }) => n],
        numberColumn(GAP_FIGURE.label, ({ gap }) => gap, GAP_FIGURE.text),
      ),
      curveCard<Curves["cactus"][0]>(
        cactusChart(curves, data),
        ({ cactus }) => cactus,
        [">solved", ({ solved }) => solved],
        numberColumn(timeLabel(data), ({ ms }) => ms, formatTime),
      ),
      curveCard<Curves["profile"][0]>(
        profileChart(curves, data),
        ({ profile }) => profile,
        numberColumn("factor", ({ ratio }) => ratio, formatValue),
        numberColumn("share", ({ share }) => share, formatShare),
      ),
    ),
    scaling.some((row) => row.sizes > 1) && card("", fits),
  ];
}

/** A section for each problem that has something to show. */
function sectionsOf(
  data: PageData,
  id: string,
  title: string,
  cardsOf: (own: ProblemData, looks: Looks, key: string) => Child[],
): HTMLElement[] {
  return data.problems.flatMap((own, index) => {
    const cards = cardsOf(own, looksFor(data, own.problem), `${id}-${index}`).filter(Boolean);
    return cards.length === 0
      ? []
      : section(`${id}-${index}`, data.problems.length > 1 ? `${title}: ${own.problem}` : title, ...cards);
  });
}

export function runSections(data: PageData): HTMLElement[] {
  const failures = data.failures.map((failure) => failureCard(failure, data));
  const settings = data.settings.flatMap(([key, value]) => [element("dt", key), element("dd", value)]);
  return [
    ...(data.search ? searchSections(data.search) : []),
    commitsSection(data),
    rankingSection(data),
    ...sectionsOf(data, "parameters", "Parameters", ({ sweeps }) => [
      sweeps.length > 0 && element("div.columns", ...sweeps.flatMap(sweepCards)),
    ]),
    speedupsSection(data),
    !data.search && verdictsSection(data),
    failures.length > 0 && section("failures", "Failures", note(data.failuresNote), element("div.cards", ...failures)),
    ...sectionsOf(data, "duel", "Head to head", ({ duel }, looks, key) => [duel && duelCard(duel, looks, data, key)]),
    !data.search && metricsSection(data),
    ...sectionsOf(data, "times", "Times", (own, looks) => timeCards(data, own, looks)),
    ...sectionsOf(data, "groups", "Groups", (own, looks, key) => groupCards(own, data, looks, key)),
    section("results", "Results", note(data.rowsNote), card("", resultsTable(data))),
    section("settings", "Machine and settings", element("dl.card", ...settings)),
  ].filter((part) => typeof part === "object");
}
