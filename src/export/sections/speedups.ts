import { ALL_GROUPS, type Comparison } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { isGivenUp, VERDICTS } from "../../core/verdict.ts";
import { counted, listed, shortened } from "../../core/words.ts";
import { COUNT_MARGIN, NOISE_MARGIN } from "../../stats/intervals.ts";
import { type ColumnSpec, type Table, table } from "../document/document.ts";
import { withoutSharedFolders } from "../document/labels.ts";
import type { RunView } from "../report.ts";
import {
  countRiseCell,
  countRiseIntervalCell,
  problemColumn,
  SERIES,
  SOLVER,
  speedupCell,
  speedupIntervalCell,
} from "./columns.ts";

/** A table has a row for each group only while that makes no more than these. */
const MOST_ROWS_BY_GROUP = 12;

const COUNT_COLUMNS: ColumnSpec<Comparison>[] = [
  ["instructions", "share", countRiseCell],
  ["95% interval", "share", countRiseIntervalCell],
];

const TIME_COLUMNS: ColumnSpec<Comparison>[] = [
  ["speed-up", "ratio", speedupCell],
  ["95% interval", "ratio", speedupIntervalCell],
];

/** The rows of comparison.csv over all groups, and those of each group too where they are few. */
export function comparisonTable(comparisons: Comparison[], title: string, hasCounts = false): Table | undefined {
  const overall = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const isByGroup = comparisons.length <= MOST_ROWS_BY_GROUP && comparisons.length > 2 * overall.length;
  const groupName = withoutSharedFolders(comparisons.flatMap(({ group }) => (group === ALL_GROUPS ? [] : group)));
  return table(
    isByGroup ? comparisons : overall,
    [
      problemColumn(comparisons),
      SOLVER,
      isByGroup && ["group", "name", ({ group }) => groupName(group)],
      hasCounts && ["instances", "count", ({ instances }) => instances],
      ...(comparisons.some(({ measure }) => measure) ? COUNT_COLUMNS : TIME_COLUMNS),
      ["conclusion", "status", ({ conclusion }) => conclusion],
    ],
    { title, source: "comparison.csv", importance: ({ speedup }) => -(speedup ?? 0) },
  );
}

/** Along commits the table of commits has the speed-ups, so that each commit has one figure. */
const rivalComparisons = ({ report: { comparisons = [] }, commits }: RunView): Comparison[] =>
  commits ? [] : comparisons.filter(({ solver, baseline }) => solver !== baseline);

export function speedupTable(run: RunView): Table | undefined {
  const { repeats = 0, epochs = 0, verdicts } = run.report;
  const rivals = rivalComparisons(run);
  if (rivals.length === 0 || (run.record.plan.counter && run.record.counts.epochs === 0)) return undefined;
  const baselines = listed([...new Set(rivals.map(({ baseline }) => baseline))].map(run.nameSolver));
  const evidence = rivals[0].measure
    ? `${counted(run.record.counts.epochs, "count")} of each task`
    : `${counted(repeats, "repeat")} in ${counted(epochs, "epoch")}`;
  const title = `Against ${baselines}, from ${evidence}`;
  return comparisonTable(
    rivals,
    title,
    VERDICTS.some((verdict) => isGivenUp(verdict) && verdicts[verdict] > 0),
  );
}

/** `rows` have one baseline. Each of their groups gets a band. */
export function speedupChart(
  rows: Comparison[],
  title: string,
  groupName: (group: string) => string,
): Table | undefined {
  const margin = rows[0]?.measure ? COUNT_MARGIN : NOISE_MARGIN;
  return table(
    rows.filter(({ speedup }) => speedup !== null),
    [
      ["group", "name", ({ group }) => groupName(group), { role: "group" }],
      SERIES,
      [`speed-up over ${shortened(rows[0]?.baseline ?? "", 30)}`, "ratio", speedupCell, { role: "x" }],
      ["95% interval", "ratio", speedupIntervalCell, { role: "range" }],
      ["conclusion", "status", ({ conclusion }) => conclusion],
    ],
    {
      title,
      plot: { shape: "lanes", scales: { x: "log" }, includes: [1], reference: { value: 1, margin } },
      notes: ["Geometric means with 95% intervals. The grey band is the noise margin."],
    },
  );
}

export function speedupCharts(run: RunView, solvers: string[]): (Table | undefined)[] {
  const overall = rivalComparisons(run).filter(({ group, solver }) => group === ALL_GROUPS && solvers.includes(solver));
  return [...groupBy(overall, ({ problem }) => problem)].map(([problem, rows]) =>
    speedupChart(rows, `Speed-ups on ${problem}`, () => "all groups"),
  );
}
