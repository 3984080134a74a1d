// Each solver in each group: where the order is reversed, two charts, and all the figures.

import { groupBy } from "../../../core/lists.ts";
import { listed } from "../../../core/words.ts";
import { formatInterval, formatSpeedup, formatTime, formatValue, groupNamer } from "../../words/figures.ts";
import { aboutPar2, SOLVED_ONLY } from "../../words/tables.ts";
import { cardOf, GAP_FIGURE } from "./charts.ts";
import type { GroupRow, PageData, ProblemData } from "./data.ts";
import { badge, type Child, card, element, folded, name, note } from "./dom.ts";
import { gapChart, speedupChart, timeChart } from "./lane-charts.ts";
import { type Looks, solverName } from "./palette.ts";
import { type Column, numberColumn, SOLVED, sortableTable, textFilter } from "./sortable.ts";

const REVERSALS_LISTED = 8;

function reversalsCard({ groups, solvers }: ProblemData, nameOf: (group: number) => string, looks: Looks): Child {
  const items = [...groupBy(groups.reversals, ({ ahead, behind }) => `${ahead} ${behind}`).values()].map((own) => {
    const [ahead, behind] = [own[0].ahead, own[0].behind].map((solver) => solverName(solvers[solver], looks));
    return element("li", ahead, " leads ", behind, ` in ${listed(own.map(({ group }) => nameOf(group)))}`);
  });
  return (
    items.length > 0 &&
    element(
      "div.card.reversals",
      element("h3", "Where the overall order is reversed"),
      note(
        "For each group, who leads the run's winner there, or else its clearest other case. That goes by what was solved, and then by what the solvers are ranked by, with no test of significance.",
      ),
      element("ul", ...items.slice(0, REVERSALS_LISTED)),
      items.length > REVERSALS_LISTED &&
        folded(`${items.length - REVERSALS_LISTED} more`, () => element("ul", ...items.slice(REVERSALS_LISTED))),
    )
  );
}

export function groupCards(own: ProblemData, data: PageData, looks: Looks, key: string): Child[] {
  const { comparisons, ranking } = data;
  const { names, rows, charted } = own.groups;
  const short = groupNamer(names);
  const nameOf = (group: number): string => short(names[group]);
  const columns: Column<GroupRow>[] = [
    ["group", ({ group }) => group, ({ group }) => name(nameOf(group))],
    ["solver", ({ solver }) => solver, ({ solver }) => solverName(own.solvers[solver], looks)],
    SOLVED,
    numberColumn("PAR-2", ({ par2Ms }) => par2Ms, formatTime),
    numberColumn(`mean ${ranking?.objective?.name}`, ({ mean }) => mean, formatValue),
    numberColumn(GAP_FIGURE.label, ({ gap }) => gap, GAP_FIGURE.text),
    numberColumn("p5", ({ ms }) => ms[0], formatTime),
    numberColumn("median", ({ ms }) => ms[2], formatTime),
    numberColumn("p95", ({ ms }) => ms[4], formatTime),
    numberColumn("speed-up", ({ comparison }) => comparison?.speedup, formatSpeedup),
    ["95% interval", (row) => row.comparison?.ciLow, ({ comparison }) => comparison && formatInterval(comparison)],
    ["conclusion", (row) => row.comparison?.conclusion, ({ comparison }) => comparison && badge(comparison.conclusion)],
  ];
  const textOf = (row: GroupRow): string => `${nameOf(row.group)} ${own.solvers[row.solver]}`;
  const lanes = rows
    .filter(({ group }) => charted.includes(group))
    .map((row) => ({ ...row, group: names[row.group], solver: own.solvers[row.solver] }));
  const compared = lanes.flatMap(({ comparison, ...lane }) => (comparison?.speedup ? { ...lane, ...comparison } : []));
  const baseline = comparisons.find(({ problem }) => problem === own.problem)?.baseline ?? "";
  const charts = [
    speedupChart("Speed-up by group", names.length > 1 ? compared : [], baseline),
    gapChart(lanes),
    timeChart(lanes),
  ];
  return [
    note(own.groups.note),
    reversalsCard(own, nameOf, looks),
    card(
      "The figures",
      note(
        rows.some(({ solved, tasks }) => solved < tasks) &&
          `The columns after PAR-2 ${SOLVED_ONLY}. ${aboutPar2(data)}`,
      ),
      sortableTable(rows, columns, textFilter("Filter by group or solver", textOf, key)),
    ),
    element("div.columns", ...charts.map((chart) => chart && cardOf(chart, looks))),
  ];
}
