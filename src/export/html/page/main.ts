// The page's script: lays out the sections below the conclusion.
import { formatExponent, formatTime } from "../../words/figures.ts";
import { cactusChart, scalingChart } from "./charts.ts";
import type { PageData, ProblemData } from "./data.ts";
import { type Child, element, folded, name, note, section, table } from "./dom.ts";
import { duelCard } from "./duel.ts";
import { failureCard } from "./failures.ts";
import { chartCard, groupCards } from "./groups.ts";
import { looksFor, metricsSection, rankingSection, speedupsSection, verdictsSection } from "./overview.ts";
import { type Looks, solverName } from "./palette.ts";
import { resultsTable } from "./results-table.ts";
import { type Column, sortableTable, textFilter } from "./sortable.ts";
import { sweepCard } from "./sweep.ts";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** A chart's points, for those who cannot point at them. */
function figuresOf(
  points: { solver: string; count: number; ms: number }[],
  heading: string,
  looks: Looks,
): HTMLElement {
  type Point = (typeof points)[number];
  const columns: Column<Point>[] = [
    ["solver", ({ solver }) => solver, ({ solver }) => solverName(solver, looks)],
    [`>${heading}`, ({ count }) => count],
    [">time", ({ ms }) => ms, ({ ms }) => formatTime(ms)],
  ];
  return folded("The figures", () =>
    sortableTable(
      columns,
      points,
      textFilter("Filter by solver", ({ solver }: Point) => solver),
    ),
  );
}

function timeCards({ problem, curves, curvesNote }: ProblemData, looks: Looks): Child[] {
  if (curves.length === 0) return [];
  const solvers = curves.map(({ solver }) => solver);
  const scaling = data.scaling.filter((row) => row.problem === problem);
  const fits = scaling.map((row) => [solverName(row.solver, looks), formatExponent(row), row.note && name(row.note)]);
  const sizes = curves.flatMap(({ solver, sizes: own }) => own.map(({ n, ms }) => ({ solver, count: n, ms })));
  const steps = curves.flatMap(({ solver, cactus }) => cactus.map(({ solved, ms }) => ({ solver, count: solved, ms })));
  const medians = "Medians of the solved tasks. Both axes are logarithmic, so a slope is an exponent.";
  return [
    note(curvesNote),
    element(
      "div.columns",
      sizes.length > 0 &&
        chartCard(
          "Time against n",
          medians,
          solvers,
          looks,
          (width) => scalingChart(curves, looks, width),
          figuresOf(sizes, "n", looks),
        ),
      chartCard(
        "Solved within a time",
        "Higher and further left is better.",
        solvers,
        looks,
        (width) => cactusChart(curves, looks, width),
        figuresOf(steps, "solved", looks),
      ),
    ),
    scaling.some((row) => row.sizes > 1) &&
      element("div.card", table(["solver", "time grows as (95% interval)", "note"], fits)),
  ];
}

/** A section for each problem that has something to show. */
function sectionsOf(id: string, title: string, cardsOf: (own: ProblemData, looks: Looks) => Child[]): HTMLElement[] {
  return data.problems.flatMap((own, index) => {
    const cards = cardsOf(own, looksFor(data, own.problem)).filter(Boolean);
    return cards.length === 0
      ? []
      : section(`${id}-${index}`, data.problems.length > 1 ? `${title}: ${own.problem}` : title, ...cards);
  });
}

const sections = [
  rankingSection(data),
  ...sectionsOf("parameters", "Parameters", ({ sweeps }) =>
    sweeps.length > 0
      ? [element("div.columns", ...sweeps.map((sweep) => sweepCard(sweep, data.ranking?.objective)))]
      : [],
  ),
  speedupsSection(data),
  verdictsSection(data),
  data.failures.length > 0 &&
    section(
      "failures",
      "Failures",
      note(data.failuresNote),
      element("div.cards", ...data.failures.map((card) => failureCard(card, data.root))),
    ),
  ...sectionsOf("duel", "Head to head", ({ duel }, looks) => [duel && duelCard(duel, looks, data.root)]),
  metricsSection(data),
  ...sectionsOf("times", "Times", timeCards),
  ...sectionsOf("groups", "Groups", (own, looks) => groupCards(own, data, looks)),
  section("results", "Results", note(data.rowsNote), element("div.card", resultsTable(data))),
  section(
    "settings",
    "Machine and settings",
    element("dl.card", ...data.settings.flatMap(([key, value]) => [element("dt", key), element("dd", value)])),
  ),
].filter((part) => typeof part === "object");

const links = sections.map(({ id, firstChild }) =>
  Object.assign(element("a", firstChild?.textContent ?? ""), { href: `#${id}` }),
);
const warnings = data.warnings.map((warning) => element("p.warning", element("strong", "Warning: "), warning));
document
  .querySelector("main")
  ?.append(
    Object.assign(element("nav", ...links), { ariaLabel: "Sections" }),
    element("div", note(data.root && `The instances are in ${data.root}`)),
    ...warnings,
    ...sections,
  );
