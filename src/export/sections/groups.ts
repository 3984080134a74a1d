// Each solver of one problem in each group of instances. `series` are in the order of the ranking throughout.

import { MARGIN_OF_SINGLE_TIMES, runObjective } from "../../analysis/measures.ts";
import type { Series, Slice } from "../../analysis/series.ts";
import type { Comparison } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { naturalOrder } from "../../core/natural-order.ts";
import { compact, counted, formatThousands, listedBriefly } from "../../core/words.ts";
import { mean, quantile } from "../../stats/describe.ts";
import { COUNT_MARGIN, NOISE_MARGIN } from "../../stats/intervals.ts";
import { type Cell, type ColumnSpec, type Table, table } from "../document/document.ts";
import { NUMBER_FORMATS } from "../document/format.ts";
import { withoutSharedFolders } from "../document/labels.ts";
import { MOST_PAGE_ROWS } from "../render/html.ts";
import type { RunView } from "../report.ts";
import { solvedCount } from "../sentences/names.ts";
import {
  ABOUT_GAP,
  aboutPar2,
  markBest,
  SERIES,
  SOLVED,
  SOLVER,
  sideBySideColumns,
  solvedCell,
  speedupCell,
  speedupIntervalCell,
} from "./columns.ts";
import { inOrder, inTurns, sampleRows } from "./sample.ts";
import { speedupChart } from "./speedups.ts";

const MOST_LANES = 260;
const MOST_REVERSALS = 8;
const MOST_OUTCOMES = 5;
const GROUP_LIST_CHARACTERS = 120;

/** One solver in one group. */
interface GroupRow {
  group: string;
  solver: string;
  slice: Slice;
  solved: number;
  tasks: number;
  par2Ms: number | null;
  /** The mean of the objective. */
  mean: number | undefined;
  comparison: Comparison | undefined;
}

/** By group, in their natural order. */
function groupRows({ record, report }: RunView, series: Series[]): Map<string, GroupRow[]> {
  const objective = runObjective(record);
  const comparisons = new Map<string, Comparison>();
  for (const row of report.comparisons ?? [])
    if (row.problem === series[0].problem) comparisons.set(`${row.solver}\0${row.group}`, row);
  const rows = series.flatMap(({ solver, slice: whole }) =>
    whole.byGroup().map(([group, slice]): GroupRow => {
      const { verdicts, instances: tasks, par2Ms } = slice.statistics();
      const values = objective ? slice.metricValues(objective.name) : [];
      const comparison = comparisons.get(`${solver}\0${group}`);
      const average = values.length > 0 ? mean(values) : undefined;
      return { group, solver, slice, solved: solvedCount(verdicts), tasks, par2Ms, mean: average, comparison };
    }),
  );
  return new Map([...groupBy(rows, ({ group }) => group)].sort(([a], [b]) => naturalOrder(a, b)));
}

/** How far a solver leads another in a group, in what they are ranked by, or 0. Solving more outweighs the rest. */
function leadOver({ record, benchmark }: RunView, row: GroupRow, rival: GroupRow): number {
  const moreSolved = row.solved / row.tasks - rival.solved / rival.tasks;
  if (moreSolved !== 0) return moreSolved > 0 ? 1000 + moreSolved : 0;
  const objective = runObjective(record);
  if (objective) {
    const [value = Number.NaN, rivalValue = Number.NaN] = [row.mean, rival.mean];
    const gain =
      (objective.direction === "max" ? value - rivalValue : rivalValue - value) /
      (Math.abs(value) + Math.abs(rivalValue));
    return Math.max(record.hasGaps ? ((rival.slice.meanGap ?? 0) - (row.slice.meanGap ?? 0)) / 100 : gain, 0) || 0;
  }
  const isBySpeedup = benchmark && !record.isRankedByCpu;
  const cost = ({ comparison, par2Ms }: GroupRow): number =>
    isBySpeedup ? 1 / (comparison?.speedup ?? Number.NaN) : (par2Ms ?? Number.NaN);
  const lead = Math.log(cost(rival) / cost(row));
  const margin = record.plan.counter ? COUNT_MARGIN : NOISE_MARGIN;
  return lead > Math.log1p(isBySpeedup ? margin : MARGIN_OF_SINGLE_TIMES) ? lead : 0;
}

/** For each group in which the winner is beaten, the row that beats it most. The clearest come first. */
function findReversals(run: RunView, groups: Map<string, GroupRow[]>, winner: string): GroupRow[] {
  const leads = [...groups.values()].flatMap(([first, ...others]) => {
    const rivals = first.solver === winner ? others.map((row) => ({ row, lead: leadOver(run, row, first) })) : [];
    return rivals.sort((a, b) => b.lead - a.lead).slice(0, 1);
  });
  return leads
    .filter(({ lead }) => lead > 0)
    .sort((a, b) => b.lead - a.lead)
    .map(({ row }) => row);
}

const percentile = ({ slice: { times } }: GroupRow, share: number): number | undefined =>
  times.length > 0 ? quantile(times, share) : undefined;

function percentiles(row: GroupRow, from: number, to: number): Cell {
  const [low, high] = [percentile(row, from), percentile(row, to)];
  return low === undefined || high === undefined ? null : { low, high };
}

/** For the page: where the order is reversed, all the figures, and charts. */
export function groupBlocks(run: RunView, series: Series[]): (Table | string | undefined)[] {
  const { record } = run;
  if (series.every(({ slice }) => slice.byGroup().length < 2)) return [];
  const groups = groupRows(run, series);
  const names = [...groups.keys()];
  const groupName = withoutSharedFolders(names);
  const winner = series[0].solver;
  const reversals = run.commits ? [] : findReversals(run, groups, winner);
  const failing = groupBy(
    [...groups.values()].flat().filter((row) => row.solved < row.tasks),
    ({ solver }) => solver,
  );
  const notable = [reversals, ...failing.values()].map((rows) => rows.map(({ group }) => group));
  const sample = sampleRows(names, [notable[0], inTurns(notable.slice(1))], Math.floor(MOST_PAGE_ROWS / series.length));
  const rowsIn = (some: string[]): GroupRow[] =>
    some.toSorted(naturalOrder).flatMap((group) => groups.get(group) ?? []);
  const { importance } = inOrder(sample, naturalOrder);
  const charted = sample.slice(0, Math.max(Math.floor(MOST_LANES / Math.max(series.length, 6)), 3));
  const lanes = rowsIn(charted);
  const chartNote =
    charted.length < names.length &&
    `Of ${formatThousands(names.length)} groups, the charts show ${charted.length}. Those with a reversal or a failure come first.`;
  // Along commits, the table of commits has the one speed-up of each.
  const rival = ({ comparison }: GroupRow): Comparison | undefined =>
    run.commits || comparison?.solver === comparison?.baseline ? undefined : comparison;
  const group: ColumnSpec<GroupRow> = ["group", "name", (row) => groupName(row.group), { role: "group" }];
  const gap: ColumnSpec<GroupRow> = ["mean gap", "gap", ({ slice }) => slice.meanGap, { role: "x", note: ABOUT_GAP }];
  const name = run.nameSolver;
  const sentences = [...groupBy(reversals, ({ solver }) => solver)].map(
    ([solver, rows]) =>
      `${name(solver)} leads ${name(winner)} in ${listedBriefly(
        rows.map((row) => groupName(row.group)),
        MOST_REVERSALS,
      )}.`,
  );
  return [
    ...sentences.slice(0, MOST_REVERSALS),
    table(
      rowsIn(sample),
      [
        group,
        SOLVER,
        SOLVED,
        ["PAR-2", "time", ({ par2Ms }) => par2Ms, { note: aboutPar2(record) }],
        [`mean ${runObjective(record)?.name}`, "value", (row) => row.mean],
        [gap[0], gap[1], gap[2]],
        ["p5", "time", (row) => percentile(row, 0.05)],
        ["median", "time", (row) => percentile(row, 0.5)],
        ["p95", "time", (row) => percentile(row, 0.95)],
        ["speed-up", "ratio", (row) => speedupCell(rival(row))],
        ["95% interval", "ratio", (row) => speedupIntervalCell(rival(row))],
        ["conclusion", "status", (row) => rival(row)?.conclusion],
      ],
      {
        total: [...groups.values()].flat().length,
        source: "by-group.csv",
        browse: {},
        importance: (row) => importance(row.group),
        notes: [
          failing.size > 0 && "The columns after PAR-2 cover only the tasks that each solver solved.",
          reversals.length > 0 &&
            "A lead in a group goes by what was solved, and then by what the solvers are ranked by. It is not a test of significance.",
          chartNote,
        ],
      },
    ),
    speedupChart(
      lanes.flatMap((row) => rival(row) ?? []),
      "Speed-up by group",
      groupName,
    ),
    table(lanes, [group, SERIES, gap], {
      title: "Gap by group",
      plot: { shape: "lanes", scales: { x: "linear" }, includes: [0] },
    }),
    table(
      lanes,
      [
        group,
        SERIES,
        ["median time", "time", (row) => percentile(row, 0.5), { role: "x" }],
        ["middle half", "time", (row) => percentiles(row, 0.25, 0.75), { role: "middle" }],
        ["p5 to p95", "time", (row) => percentiles(row, 0.05, 0.95), { role: "range" }],
      ],
      {
        title: "Time by group",
        plot: { shape: "lanes", scales: { x: "log" } },
        notes: ["The median, the middle half, and the 5th to 95th percentile of the solved tasks."],
      },
    ),
  ];
}

/** For a paper: a row for each group, and a column for each solver. */
export function groupsSideBySide(run: RunView, series: Series[], where: string): Table | undefined {
  const { record } = run;
  const objective = runObjective(record);
  const groups = groupRows(run, series);
  if (groups.size < 2) return undefined;
  const type = record.hasGaps ? "gap" : objective ? "value" : "time";
  const direction = record.hasGaps || !objective ? "min" : objective.direction;
  const cell = (row: GroupRow | undefined): Cell => {
    if (!row) return null;
    const value = { gap: row.slice.meanGap, value: row.mean, time: row.par2Ms ?? undefined }[type];
    const solved = row.solved < row.tasks && `(${solvedCell(row.solved, row.tasks).text})`;
    return { value, text: compact(value !== undefined && NUMBER_FORMATS[type](value), solved).join(" ") };
  };
  // A mean over fewer tasks is no match for the others, while PAR-2 counts the failures.
  const competes = (row: GroupRow | undefined): boolean =>
    row !== undefined && row.slice.verdicts.WA === 0 && row.solved >= (objective ? row.tasks : 1);
  const groupName = withoutSharedFolders([...groups.keys()]);
  const rows = [...groups].map(([group, present]) => {
    const bySolver = series.map(({ solver }) => present.find((row) => row.solver === solver));
    return {
      name: groupName(group),
      cells: markBest(bySolver.map(cell), type, direction, (index) => competes(bySolver[index])),
    };
  });
  const figure = { gap: "The mean gap", value: `The mean ${objective?.name}`, time: "PAR-2" }[type];
  const isPartial = [...groups.values()].flat().some(({ solved, tasks }) => solved < tasks);
  return table(rows, sideBySideColumns("group", series, type), {
    title: `${figure} in each group${where}`,
    source: "by-group.csv",
    notes: [isPartial && "The tasks solved are in brackets, where those are not all."],
  });
}

/** Which groups a solver passed, as a contest with subtasks would say it. One that passed all, or was not judged, has no line. */
export function groupOutcomeTexts({ nameSolver: name, groups = [] }: RunView): string[] {
  const mixed = groups.filter(
    ({ passed, failed, undecided }) => failed.length > 0 || (passed.length > 0 && undecided.length > 0),
  );
  const outcomes = mixed.slice(0, MOST_OUTCOMES);
  const groupName = withoutSharedFolders(
    outcomes.flatMap(({ passed, failed, undecided }) => [passed, failed, undecided].flat()),
  );
  const listGroups = (some: string[]): string => {
    const names = some.map(groupName);
    return listedBriefly(
      names,
      Math.max(Math.floor((GROUP_LIST_CHARACTERS * names.length) / names.join(", ").length), 3),
    );
  };
  const hasProblems = groups.some(({ problem }) => problem !== groups[0].problem);
  const texts = outcomes.map(({ problem, solver, passed, failed, undecided }) => {
    const others = failed.length + undecided.length;
    // A long list of passed groups says less than the short one of the others.
    const isLong = passed.length > others && passed.map(groupName).join(", ").length > GROUP_LIST_CHARACTERS;
    const which = passed.length > 0 && !isLong ? `: ${listGroups(passed)}` : "";
    return compact(
      `${name(solver)}${hasProblems ? `, on ${problem},` : ""} passed ${formatThousands(passed.length)} of ${counted(passed.length + others, "group")}${which}`,
      failed.length > 0 && `failed: ${listGroups(failed)}`,
      undecided.length > 0 && `not fully judged: ${listGroups(undecided)}`,
    ).join("; ");
  });
  const more = mixed.length - outcomes.length;
  return compact(...texts, more > 0 && `… and ${counted(more, "more solver")} in by-group.csv`);
}
