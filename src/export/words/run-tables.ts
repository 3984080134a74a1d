// A run's tables and first failures, for the terminal and for a summary.

import { join } from "node:path";
import { ALL_GROUPS, type Comparison, type RankingRow, type SolverSummary } from "../../analysis/types.ts";
import { GAP } from "../../core/column-names.ts";
import { groupBy, sum } from "../../core/lists.ts";
import { naturalOrder } from "../../core/natural-order.ts";
import { isGivenUp, isSuccess, VERDICTS } from "../../core/verdict.ts";
import { counted, grouped, listed, said, shortened } from "../../core/words.ts";
import type { RunView } from "../report.ts";
import type { Report } from "../types.ts";
import {
  formatTime,
  formatValue,
  groupNamer,
  labelWithFile,
  leadingRows,
  notAccepted,
  shortLabel,
  solvedIn,
  taskLabel,
} from "./figures.ts";
import { scalingTable } from "./scaling.ts";
import * as columns from "./tables.ts";
import { type Table, tableOf } from "./tables.ts";

const FAILURES_SHOWN = 5;
export const SOLVERS_SHOWN = 20;
const MOST_COMPARISON_ROWS = 24;

const PROBLEM: columns.Column<{ problem: string }> = ["problem", ({ problem }) => problem];
const CONCLUSION: columns.Column<{ conclusion: string | null }> = ["conclusion", ({ conclusion }) => conclusion ?? ""];

/** A solver's row of the summary, of the ranking, or of both. */
interface Row {
  problem: string;
  solver: string;
  summary?: SolverSummary;
  standing?: RankingRow;
}

function rowsOf(solvers: SolverSummary[], standings: RankingRow[]): Row[] {
  const keyOf = ({ problem, solver }: Row): string => `${problem}\0${solver}`;
  const rows = new Map<string, Row>(standings.map((standing) => [keyOf(standing), { ...standing, standing }]));
  for (const summary of solvers) rows.set(keyOf(summary), { ...summary, ...rows.get(keyOf(summary)), summary });
  return [...groupBy(rows.values(), ({ problem }) => problem)]
    .sort(([a], [b]) => naturalOrder(a, b))
    .flatMap(([, own]) => own);
}

/** The times come first, and then what the solvers are ranked by. */
export function solverTable({ solvers, ranking, solverFiles, isRankedByCpu }: Report): Table {
  const ofSummary = ([heading, cellOf]: columns.Column<SolverSummary>): columns.Column<Row> => [
    heading,
    ({ summary }) => (summary ? cellOf(summary) : ""),
  ];
  const ofStanding = ([heading, cellOf]: columns.Column<RankingRow>): columns.Column<Row> => [
    heading,
    ({ standing }) => (standing ? cellOf(standing) : ""),
  ];
  const objective = ranking?.objective ?? null;
  const [solved, onlyIt, par2, ...byObjective] = columns.rankingColumns(objective);
  const either = (own: columns.Column<SolverSummary>, ranked: columns.Column<RankingRow>): columns.Column<Row> => [
    own[0],
    (row) => ofStanding(ranked)[1](row) || ofSummary(own)[1](row),
  ];
  const hasGaps = ranking?.rows[0]?.gapPct !== undefined;
  const means = Object.keys(solvers[0]?.metrics ?? {}).flatMap((name): columns.Column<SolverSummary>[] =>
    name === objective?.name || (name === GAP && hasGaps)
      ? []
      : [[`>mean ${name}`, ({ metrics }) => formatValue(metrics?.[name].mean)]],
  );
  const isPartial = solvers.some(
    ({ medianMs, instances, verdicts }) => medianMs !== null && solvedIn(verdicts) < instances,
  );
  const hasPar2 =
    ranking !== undefined || solvers.some(({ par2Ms, meanMs }) => par2Ms !== null && (isPartial || meanMs === null));
  const table = tableOf(rowsOf(solvers, ranking?.rows ?? []), [
    PROBLEM,
    ofStanding(columns.RANK),
    ["solver", ({ solver }) => solverCell(solver, solverFiles)],
    either(columns.SOLVED, solved),
    ofSummary([">n", ({ nMin, nMax }) => (nMin === null ? "" : nMin === nMax ? `${nMin}` : `${nMin}–${nMax}`)]),
    ...columns.TIME_COLUMNS.map(ofSummary),
    ...(hasPar2 ? [either(columns.PAR_2, par2)] : []),
    ...means.map(ofSummary),
    ...[...byObjective, ...(ranking?.rows.some(({ onlySolver }) => onlySolver) ? [onlyIt] : [])].map(ofStanding),
    ofSummary(["other than AC", ({ verdicts }) => notAccepted(verdicts).join(", ")]),
    ofStanding(["conclusion", columns.shownConclusion]),
    ofStanding(columns.REASON),
  ]);
  return {
    ...table,
    notes: said(
      isPartial && `Median, p95, max, total and any mean ${columns.SOLVED_ONLY}.`,
      hasPar2 && columns.aboutPar2({ isRankedByCpu }),
      objective !== null && columns.ABOUT_RELATIVE,
      hasGaps && columns.ABOUT_GAP,
      ranking?.meansDiffer && columns.MEANS_DIFFER,
    ),
  };
}

const solverCell = (label: string, files: Report["solverFiles"]): string =>
  shortLabel(label) + labelWithFile(label, files).slice(label.length);

export function comparisonTable(comparisons: Comparison[], partial = false, files?: Report["solverFiles"]): Table {
  const overall = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const nameOf = groupNamer(comparisons.map(({ group }) => group));
  const byGroup = comparisons.length <= MOST_COMPARISON_ROWS && comparisons.length > 2 * overall.length;
  return tableOf(byGroup ? comparisons : overall, [
    PROBLEM,
    ["solver", ({ solver }) => solverCell(solver, files)],
    ["group", ({ group }) => (byGroup ? nameOf(group) : "")],
    [">instances", ({ instances }) => (partial ? grouped(instances) : "")],
    ...columns.SPEEDUP_COLUMNS,
    CONCLUSION,
  ]);
}

export function speedupTable({ comparisons = [], repeats = 0, epochs = 0, verdicts, solverFiles }: Report): Table {
  const rivals = comparisons.filter(({ solver, baseline }) => solver !== baseline);
  const baselines = listed([...new Set(rivals.map(({ baseline }) => labelWithFile(baseline, solverFiles)))]);
  const caption = `Against ${baselines}, from ${counted(repeats, "repeat")} in ${counted(epochs, "epoch")}:`;
  const isPartial = VERDICTS.some((verdict) => isGivenUp(verdict) && verdicts[verdict] > 0);
  return { caption, ...comparisonTable(rivals, isPartial, solverFiles) };
}

export const failureLine = (task: Report["failures"][0]): string =>
  `${task.verdict} ${taskLabel({ ...task, solver: shortLabel(task.solver) })}: ${shortened(task.detail, 300)}`;

export function failureLines({ failures, verdicts }: Report): string[] {
  const total = sum(VERDICTS.map((verdict) => (isSuccess(verdict) ? 0 : verdicts[verdict])));
  const lines = failures.slice(0, FAILURES_SHOWN).map(failureLine);
  return total > lines.length ? [...lines, `… and ${grouped(total - lines.length)} more in results.csv`] : lines;
}

export function commitTables({ commits = [], ranking }: Report): Table[] {
  return [...groupBy(commits, ({ solver }) => solver)].map(([solver, rows]) => ({
    caption: `${solver} at each commit:`,
    ...tableOf(rows, columns.commitColumns(ranking?.objective?.name)),
    notes: rows
      .filter(({ buildError }) => buildError !== null)
      .slice(0, FAILURES_SHOWN)
      .map(({ shortHash, buildError }) => `${shortHash}: ${shortened(`${buildError}`.replace(/\s+/g, " "), 300)}`),
  }));
}

function profileTables({ profiles = [], out }: Report): Table[] {
  return profiles.slice(0, FAILURES_SHOWN).map(({ solver, file, sampledMs, functions }, at) => {
    const share = (ms: number): string => `${((100 * ms) / sampledMs).toFixed(1)}%`;
    const more = profiles.length - FAILURES_SHOWN;
    return {
      caption: `Where ${solver} spent ${formatTime(sampledMs)}; ${join(out, file)} has all of it:`,
      ...tableOf(functions, [
        [">itself", ({ selfMs }) => share(selfMs)],
        [">with calls", ({ totalMs }) => share(totalMs)],
        ["function", ({ name }) => name],
        ["source", ({ place }) => place],
      ]),
      notes: said(at === FAILURES_SHOWN - 1 && more > 0 && `… and ${counted(more, "more profile")} beside that file`),
    };
  });
}

export const runTables = (run: RunView): Table[] => [...resultTables(run), ...profileTables(run.report)];

function resultTables({ report, conclusion, record, growth }: RunView): Table[] {
  const leading = leadingRows(report, SOLVERS_SHOWN);
  if (report.commits) {
    const builtins = record.variants.flatMap(({ revision, label }) => (revision ? [] : label));
    const solvers = report.solvers.filter(({ solver }) => solver === "" || builtins.includes(solver));
    return [...commitTables(report), solverTable({ ...report, solvers, ranking: undefined })];
  }
  const solvers = leading(report.solvers);
  const hidden = report.solvers.length - solvers.length;
  const ranking =
    report.ranking && conclusion.ranking.length > 0
      ? { ...report.ranking, rows: leading(report.ranking.rows) }
      : undefined;
  const main = solverTable({ ...report, solvers, ranking });
  if (hidden > 0) main.notes?.push(`… and ${grouped(hidden)} more in ${ranking ? "ranking" : "summary"}.csv`);
  // A sweep is about its parameters, and leaves its growth to scaling.csv and the page.
  const growing = groupBy(
    leading(record.plan.params && !report.comparisons ? [] : growth).filter(({ sizes }) => sizes.length > 1),
    ({ problem }) => problem,
  );
  return [
    main,
    speedupTable({ ...report, comparisons: leading(report.comparisons) }),
    ...[...growing.values()].map(scalingTable),
  ];
}
