import { ALL_GROUPS, type Comparison } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { isGivenUp, VERDICTS } from "../../core/verdict.ts";
import { counted, listed, shortened } from "../../core/words.ts";
import { NOISE_MARGIN } from "../../stats/intervals.ts";
import { type Table, table } from "../document/document.ts";
import { withoutSharedFolders } from "../document/labels.ts";
import type { RunView } from "../report.ts";
import { problemColumn, SERIES, SOLVER, speedupCell, speedupIntervalCell } from "./columns.ts";

/** A table has a row for each group only while that makes no more than these. */
const MOST_ROWS_BY_GROUP = 12;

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
      ["speed-up", "ratio", speedupCell],
      ["95% interval", "ratio", speedupIntervalCell],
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
  if (rivals.length === 0) return undefined;
  const baselines = listed([...new Set(rivals.map(({ baseline }) => baseline))].map(run.nameSolver));
  const title = `Against ${baselines}, from ${counted(repeats, "repeat")} in ${counted(epochs, "epoch")}`;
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
      plot: { shape: "lanes", scales: { x: "log" }, includes: [1], reference: { value: 1, margin: NOISE_MARGIN } },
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
