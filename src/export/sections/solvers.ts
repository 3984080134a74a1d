// The tables with a row for each solver: the ranking or the summary, and the metrics. Also their profiles.

import { join } from "node:path";
import { isScored, runObjective } from "../../analysis/measures.ts";
import { summarisedMetrics } from "../../analysis/series.ts";
import { sgmShiftMs } from "../../analysis/totals.ts";
import type { MetricStatistics, RankingRow, SolverSummary } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { naturalOrder } from "../../core/natural-order.ts";
import { GAP } from "../../core/result.ts";
import { type Direction, SCORE, type Verdict } from "../../core/verdict.ts";
import { compact, counted } from "../../core/words.ts";
import { type Cell, type ColumnSpec, type Extent, type Table, table } from "../document/document.ts";
import { formatTime, statusTone } from "../document/format.ts";
import type { RunView } from "../report.ts";
import { failureCounts, solvedCount } from "../sentences/names.ts";
import {
  ABOUT_GAP,
  ABOUT_RELATIVE,
  aboutPar2,
  distinctValues,
  markBest,
  problemColumn,
  SOLVER,
  solvedCell,
} from "./columns.ts";

const LEADERS_KEPT = 5;
const PROFILES_SHOWN = 5;

/** These verdicts are no solver's fault, so PAR-2 leaves them out. */
const BLAMELESS: [Verdict, string][] = [
  ["INVALID", "INVALID is a file that breaks the problem's format"],
  ["INFEASIBLE", "INFEASIBLE is a well-formed instance that has no answer"],
  ["JE", "JE is a failure of the checker, the interactor or another helper"],
];

/** A solver's row of the summary, of the ranking, or of both. */
interface Row {
  problem: string;
  solver: string;
  summary?: SolverSummary;
  standing?: RankingRow;
}

function joinRows(summaries: SolverSummary[], standings: RankingRow[]): Row[] {
  const key = ({ problem, solver }: Row): string => `${problem}\0${solver}`;
  const rows = new Map<string, Row>();
  for (const standing of standings)
    rows.set(key(standing), { problem: standing.problem, solver: standing.solver, standing });
  for (const summary of summaries)
    rows.set(key(summary), { problem: summary.problem, solver: summary.solver, ...rows.get(key(summary)), summary });
  return [...rows.values()].sort((a, b) => naturalOrder(a.problem, b.problem));
}

const isPartial = ({ medianMs, instances, verdicts }: SolverSummary): boolean =>
  medianMs !== null && solvedCount(verdicts) < instances;

const SOLVED_ONLY = "Times and means cover only the tasks that each solver solved.";

function solvedTasks({ summary, standing }: Row): Cell {
  if (standing) return solvedCell(standing.solved, standing.tasks);
  return summary ? solvedCell(solvedCount(summary.verdicts), summary.instances) : null;
}

function sizeRange({ summary }: Row): Cell {
  if (!summary || summary.nMin === null) return null;
  const { nMin, nMax } = summary;
  return { value: nMin, text: nMin === nMax ? `${nMin}` : `${nMin}–${nMax}` };
}

const TIME_COLUMNS: ColumnSpec<Row>[] = [
  ["n", "integer", sizeRange, { isOptional: true }],
  ["median", "time", ({ summary }) => summary?.medianMs],
  ["p95", "time", ({ summary }) => summary?.p95Ms, { isOptional: true }],
  ["max", "time", ({ summary }) => summary?.maxMs],
  ["total", "time", ({ summary }) => summary?.totalMs, { isOptional: true }],
];

/** `best` would read like more than rank 1, so a first place that is not sure is shown as undecided. */
function shownConclusion({ conclusion, reason }: RankingRow): string | null {
  if (reason === "undecided") return reason;
  return reason === "wrong answers" ? "wrong" : conclusion;
}

const shownReason = ({ reason }: RankingRow): Cell | undefined =>
  reason === "undecided" || reason === "wrong answers" ? null : reason;

const pValueCell = (value: number | null = null): Cell =>
  value === null ? null : { value, text: value < 0.001 ? "<0.001" : value.toFixed(3) };

/** The rows of the ranking, for the problems on which a solver has a rival. A summary has them only if it speaks of them. */
export function shownRanking({ standings, commits, conclusion }: RunView, extent: Extent): RankingRow[] {
  if (commits || (extent === "summary" && conclusion.ranking.length === 0)) return [];
  // One solver has two rows, with the virtual best.
  return standings?.rankings.flatMap(({ rows }) => (rows.length > 2 ? rows : [])) ?? [];
}

const metricFigures = ({ summary }: Row, name: string): MetricStatistics | undefined => summary?.metrics?.[name];

/** A solver with rivals gets the figures that rank it, and one alone the spread of its values. */
function objectiveColumns(
  { record, standings }: RunView,
  name: string,
  rows: Row[],
  extent: Extent,
): ColumnSpec<Row>[] {
  const isRanked = rows.some(({ standing }) => standing);
  const means = distinctValues(rows.map((row) => row.standing?.mean ?? metricFigures(row, name)?.mean ?? null));
  const spread = (["min", "median", "max"] as const).map(
    (figure): ColumnSpec<Row> => [figure, "value", (row) => metricFigures(row, name)?.[figure]],
  );
  const relative = ({ problem, solver }: Row): number | null | undefined =>
    standings?.rankings.find((ranking) => ranking.problem === problem)?.rows.find((row) => row.solver === solver)
      ?.relative;
  // Without a rival or a known best value, every task is its own best.
  const hasYardstick = isRanked || record.knownValues !== undefined;
  // Where the best values are only those of a project's runs, the gap says what the ratio does.
  const showsGap = record.hasGaps && (extent !== "summary" || record.start.best !== undefined);
  return [
    [`mean ${name}`, "value", (_, index) => means[index]],
    ...(isRanked ? [] : spread),
    [
      "gap",
      "gap",
      (row) => (showsGap ? (row.standing?.gapPct ?? metricFigures(row, GAP)?.mean) : null),
      { note: ABOUT_GAP },
    ],
    [
      "relative",
      "relative",
      (row) => (hasYardstick ? (row.standing?.relative ?? relative(row)) : null),
      { note: ABOUT_RELATIVE },
    ],
  ];
}

const par2Column = ({ record }: RunView): ColumnSpec<Row> => [
  "PAR-2",
  "time",
  ({ standing, summary }) => (standing ?? summary)?.par2Ms,
  { note: aboutPar2(record) },
];

function paperColumns({ record }: RunView, hasPar2: boolean): (ColumnSpec<Row> | false)[] {
  const aboutSgm = `SGM is the geometric mean of those times, shifted by ${formatTime(sgmShiftMs(record))}.`;
  const aboutP =
    "The value p is that of a two-sided paired t-test against the first, on the tasks that both solved, not corrected for several tests.";
  return [
    hasPar2 && ["SGM", "time", ({ standing }) => standing?.sgmMs, { note: aboutSgm }],
    ["p", "value", ({ standing }) => pValueCell(standing?.pValue), { note: aboutP }],
  ];
}

function failureBadges({ summary }: Row): Cell {
  const counts = summary ? failureCounts(summary.verdicts) : [];
  return counts.length > 0 ? counts.map(({ verdict, text }) => ({ text, tone: statusTone(verdict) })) : null;
}

function solverNotes(run: RunView, extent: Extent, isRanked: boolean, hasPar2: boolean): string[] {
  const { report, verdicts, solvers, standings } = run;
  const blameless = BLAMELESS.filter(([verdict]) => verdicts[verdict] > 0).map(([, meaning]) => meaning);
  return compact(
    solvers.some(isPartial) && SOLVED_ONLY,
    isRanked &&
      report.ranking?.meansDiffer &&
      "The means are over different tasks, so only relative compares the solvers fairly.",
    blameless.length > 0 &&
      `${blameless.join("; ")}. No solver is to blame there${hasPar2 ? ", so PAR-2 leaves such tasks out" : ""}.`,
    extent !== "summary" &&
      isRanked &&
      standings?.isBySpeedup &&
      "Solvers that solved as many are ranked by their speed-ups, in which all instances weigh the same. In PAR-2, the slowest weigh most.",
  );
}

/** Marks each problem's best in each figure. Neither the virtual best nor a solver with wrong answers competes. */
function markBestFigures({ report: { ranking } }: RunView, { columns }: Table, rows: Row[]): void {
  const directions = new Map<string, Direction>([
    ...["solved", "relative", "best on"].map((heading) => [heading, "max"] as const),
    ...["PAR-2", "SGM"].map((heading) => [heading, "min"] as const),
  ]);
  if (ranking?.objective && !ranking.meansDiffer)
    directions.set(`mean ${ranking.objective.name}`, ranking.objective.direction).set("gap", "min");
  const competes = ({ summary, standing }: Row): boolean =>
    Boolean(summary && standing?.rank && standing.reason !== "wrong answers");
  for (const column of columns) {
    const direction = directions.get(column.heading);
    if (!direction) continue;
    column.cells = [...groupBy(rows.keys(), (row) => rows[row].problem).values()].flatMap((rivals) =>
      markBest(
        rivals.map((row) => column.cells[row]),
        column.type,
        direction,
        (index) => competes(rows[rivals[index]]),
      ),
    );
  }
}

/** A table that lacks room keeps the first few of the ranking, then the solvers that failed, and then the others. */
function importance({ standing, summary }: Row): number {
  const rank = standing?.rank ?? 0;
  const hasFailed = summary !== undefined && solvedCount(summary.verdicts) < summary.instances;
  return hasFailed && rank > LEADERS_KEPT ? LEADERS_KEPT + 1 - 1 / rank : rank;
}

/** The solvers in what the run was asked about: in the objective if it has one, and else in time. */
export function solverTable(run: RunView, extent: Extent): Table | undefined {
  const { record, solvers } = run;
  const { solverFiles = {} } = run.report;
  const objective = runObjective(record);
  // The table of commits has the solvers that have revisions.
  const revised = new Set(run.commits ? record.variants.flatMap(({ revision, label }) => (revision ? label : [])) : []);
  const ranking = shownRanking(run, extent);
  const rows = joinRows(
    solvers.filter(({ solver }) => !revised.has(solver)),
    ranking,
  );
  const isRanked = ranking.length > 0;
  const isPaper = extent === "paper";
  // Scores without a direction rank nobody, and still are what a plain run is about.
  const measure = objective?.name ?? (isScored(record) && !isRanked && !run.benchmark ? SCORE : undefined);
  const hasPar2 = !measure && (isPaper || (isRanked && !record.plan.counter) || solvers.some(isPartial));
  const metrics = summarisedMetrics(record).filter((name) => name !== measure && !(name === GAP && record.hasGaps));
  const hasLoneSolves = ranking.some(({ onlySolver }) => onlySolver);
  const figures = table(
    rows,
    [
      problemColumn(rows),
      ["rank", "integer", ({ standing }) => standing?.rank],
      SOLVER,
      ["file", "name", ({ solver }) => (Object.hasOwn(solverFiles, solver) ? solverFiles[solver] : null)],
      ["solved", "count", solvedTasks],
      ...(measure ? objectiveColumns(run, measure, rows, extent) : []),
      ...(measure || (isPaper && isRanked) ? [] : TIME_COLUMNS),
      hasPar2 && par2Column(run),
      ...(isPaper ? paperColumns(run, hasPar2) : []),
      ...metrics.map((name): ColumnSpec<Row> => [`mean ${name}`, "value", (row) => metricFigures(row, name)?.mean]),
      (objective || !record.plan.counter) && [
        "best on",
        "count",
        ({ standing }) => standing?.bestOn,
        { isOptional: true },
      ],
      hasLoneSolves && ["only it", "count", ({ standing }) => standing?.onlySolver, { isOptional: true }],
      ["failures", "status", failureBadges],
      !isPaper && ["conclusion", "status", ({ standing }) => standing && shownConclusion(standing)],
      !isPaper && ["reason", "text", ({ standing }) => standing && shownReason(standing), { isOptional: true }],
    ],
    {
      source: isRanked ? "ranking.csv" : "summary.csv",
      importance,
      notes: solverNotes(run, extent, isRanked, hasPar2),
    },
  );
  if (figures && isPaper) markBestFigures(run, figures, rows);
  return figures;
}

/** The times of a run whose main table is about its objective. */
export function timeTable(run: RunView, problem: string): Table | undefined {
  const solvers = run.solvers.filter((row) => row.problem === problem && row.solver !== "");
  return table(runObjective(run.record) ? joinRows(solvers, []) : [], [SOLVER, ...TIME_COLUMNS, par2Column(run)], {
    source: "summary.csv",
    notes: [solvers.some(isPartial) && SOLVED_ONLY],
  });
}

export function metricTables({ record, solvers }: RunView): (Table | undefined)[] {
  return summarisedMetrics(record).map((name) => {
    const rows = solvers.flatMap((row) => (row.metrics?.[name].count ? { ...row, ...row.metrics[name] } : []));
    const figures = (["mean", "min", "median", "max"] as const).map(
      (figure): ColumnSpec<(typeof rows)[0]> => [figure, "value", (row) => row[figure]],
    );
    return table(rows, [problemColumn(rows), SOLVER, ["tasks", "count", ({ count }) => count], ...figures], {
      title: name,
      source: "summary.csv",
      notes: [solvers.some(isPartial) && "The figures cover only the tasks that each solver solved."],
    });
  });
}

export function profileTables({ report: { profiles = [], out } }: RunView): (Table | undefined)[] {
  const more = profiles.length - PROFILES_SHOWN;
  return profiles.slice(0, PROFILES_SHOWN).map(({ solver, file, sampledMs, functions }, index) => {
    const share = (ms: number): Cell => ({ value: ms, text: `${((100 * ms) / sampledMs).toFixed(1)}%` });
    return table(
      functions,
      [
        ["itself", "share", ({ selfMs }) => share(selfMs)],
        ["with calls", "share", ({ totalMs }) => share(totalMs)],
        ["function", "name", ({ name }) => name],
        ["source", "detail", ({ place }) => place],
      ],
      {
        title: `Where ${solver} spent ${formatTime(sampledMs)}; ${join(out, file)} has all of it`,
        notes: compact(
          index === PROFILES_SHOWN - 1 && more > 0 && `… and ${counted(more, "more profile")} beside that file`,
        ),
      },
    );
  });
}
