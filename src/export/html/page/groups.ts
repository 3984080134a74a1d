// Each solver in each group: where the order is reversed, two charts, and all the figures.
import { groupBy } from "../../../core/lists.ts";
import { grouped, listed } from "../../../core/words.ts";
import { formatInterval, formatRatio, formatTime, formatValue, groupNamer, SOLVED_ONLY } from "../../words/figures.ts";
import { distributionChart, speedupChart } from "./charts.ts";
import type { GroupRow, PageData, ProblemData } from "./data.ts";
import { badge, type Child, element, folded, name, note, responsive } from "./dom.ts";
import { type Looks, legend, solverName } from "./palette.ts";
import { type Column, ifAny, sortableTable, textFilter } from "./sortable.ts";

const REVERSALS_LISTED = 8;

export function chartCard(
  title: string,
  remark: string,
  solvers: string[],
  looks: Looks,
  draw: (width: number) => Element,
  ...more: Child[]
): HTMLElement {
  return element(
    "div.card",
    element("h3", title),
    note(remark),
    legend(solvers, looks),
    responsive(title, draw),
    ...more,
  );
}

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
        "For each group, who leads the run's winner there, or else its clearest other case. That goes by what was solved, and then by the objective or PAR-2, with no test of significance.",
      ),
      element("ul", ...items.slice(0, REVERSALS_LISTED)),
      items.length > REVERSALS_LISTED &&
        folded(`${items.length - REVERSALS_LISTED} more`, () => element("ul", ...items.slice(REVERSALS_LISTED))),
    )
  );
}

function figuresTable(
  { groups: { rows }, solvers }: ProblemData,
  objective: string,
  nameOf: (group: number) => string,
  looks: Looks,
): HTMLElement {
  const timeColumn = (heading: string, at: number): Column<GroupRow> => [
    heading,
    ({ ms }) => ms[at] ?? null,
    ({ ms }) => formatTime(ms[at] ?? null),
  ];
  const columns: Column<GroupRow>[] = [
    ["group", ({ group }) => group, ({ group }) => name(nameOf(group))],
    ["solver", ({ solver }) => solver, ({ solver }) => solverName(solvers[solver], looks)],
    [">solved", ({ solved, tasks }) => solved / tasks, ({ solved, tasks }) => `${grouped(solved)}/${grouped(tasks)}`],
    [">PAR-2", ({ par2Ms }) => par2Ms, ({ par2Ms }) => formatTime(par2Ms)],
    ...ifAny<GroupRow>(rows, [`>mean ${objective}`, ({ mean }) => mean, ({ mean }) => formatValue(mean)]),
    ...[timeColumn(">p5", 0), timeColumn(">median", 2), timeColumn(">p95", 4)],
    ...ifAny<GroupRow>(rows, [
      ">speed-up",
      ({ comparison }) => comparison?.speedup ?? null,
      ({ comparison }) => formatRatio(comparison?.speedup ?? null),
    ]),
    ...ifAny<GroupRow>(rows, [
      "95% interval",
      ({ comparison }) => comparison?.ciLow ?? null,
      ({ comparison }) => comparison && formatInterval(comparison),
    ]),
    ...ifAny<GroupRow>(rows, [
      "conclusion",
      ({ comparison }) => comparison?.conclusion ?? null,
      ({ comparison }) => comparison && badge(comparison.conclusion),
    ]),
  ];
  return sortableTable(
    columns,
    rows,
    textFilter("Filter by group or solver", (row: GroupRow) => `${nameOf(row.group)} ${solvers[row.solver]}`),
  );
}

export function groupCards(own: ProblemData, { comparisons, ranking }: PageData, looks: Looks): Child[] {
  const { names, rows, charted } = own.groups;
  const short = groupNamer(names);
  const nameOf = (group: number): string => short(names[group]);
  const lanes = rows
    .filter(({ group }) => charted.includes(group))
    .map((row) => ({ ...row, group: names[row.group], solver: own.solvers[row.solver] }));
  const timed = lanes.filter(({ ms }) => ms.length > 0);
  const compared = lanes.flatMap(({ comparison, ...lane }) => (comparison?.speedup ? { ...lane, ...comparison } : []));
  const baseline = comparisons.find(({ problem }) => problem === own.problem)?.baseline ?? "";
  const solversOf = (some: { solver: string }[]): string[] =>
    own.solvers.filter((solver) => some.some((lane) => lane.solver === solver));
  const boxes = "The median, the middle half, and the 5th to 95th percentile of the solved tasks.";
  const intervals = "Geometric means with 95% intervals. The grey band is the noise margin.";
  return [
    note(own.groups.note),
    reversalsCard(own, nameOf, looks),
    element(
      "div.card",
      element("h3", "The figures"),
      note(rows.some(({ solved, tasks }) => solved < tasks) ? `The columns after PAR-2 ${SOLVED_ONLY}.` : undefined),
      figuresTable(own, ranking?.objective?.name ?? "", nameOf, looks),
    ),
    element(
      "div.columns",
      names.length > 1 &&
        compared.length > 0 &&
        chartCard("Speed-up by group", intervals, solversOf(compared), looks, (width) =>
          speedupChart(compared, baseline, looks, width),
        ),
      timed.length > 0 &&
        chartCard("Time by group", boxes, solversOf(timed), looks, (width) => distributionChart(timed, looks, width)),
    ),
  ];
}
