// The document of `history`, with a section for each set of runs.

import { join, relative } from "node:path";
import type { HistoryRow } from "../../analysis/history.ts";
import { groupBy } from "../../core/lists.ts";
import { compact, counted, listedBriefly, shortened } from "../../core/words.ts";
import {
  type Cell,
  type ColumnSpec,
  type Document,
  type Extent,
  limitRows,
  list,
  section,
  type Table,
  table,
} from "../document/document.ts";
import type { HistoryView } from "../sentences/history.ts";
import type { HistorySet } from "../types.ts";
import { ABOUT_RELATIVE, aboutPar2, problemColumn, SOLVED } from "./columns.ts";

const SETS_SHOWN: Record<Extent, number> = { summary: 6, paper: 6, page: 20 };
/** Outside the page, a set that is set apart shows only its latest rows. */
const ROWS_OF_OTHER_SETS = 5;
/** The best run and the latest ones, as many as fit a screen with the sentences below them. */
const ROWS_IN_SUMMARY = 10;
const SOLVERS_CHARTED = 12;
const FOLDERS_NAMED = 20;

const ABOUT_PAR_2 = aboutPar2({ isRankedByCpu: false });

const startTime = ({ startedAt }: HistoryRow): string => startedAt.slice(0, 16).replace("T", " ");

const shortCommit = ({ commit, dirty }: HistoryRow): string => (commit ? commit.slice(0, 7) + (dirty ? "+" : "") : "");

function marks(row: HistoryRow, best: HistoryRow | undefined): Cell {
  if (row === best) return { text: "best", tone: "good" };
  return compact(row.underWay && "under way", row.starved && "starved").join(", ");
}

/** `pageFolder` is given for the page, which has the latest run first, and links to each run's own page. */
function runsTable(
  set: HistorySet,
  best: HistoryRow | undefined,
  shown: HistoryRow[],
  pageFolder?: string,
): Table | undefined {
  const { objective, rows } = set;
  const hasTimes = !objective || pageFolder !== undefined;
  const hasOneSolver = shown.every(({ solver }) => solver === rows[0].solver);
  const hasFailures = rows.some(({ solved, tasks }) => solved < tasks);
  const runCell = ({ run }: HistoryRow): Cell =>
    pageFolder === undefined ? run : { text: run, link: relative(pageFolder, join(run, "report.html")) };
  // Where room is short, each run has its leading row before any run has a second.
  const byRun = [...groupBy(shown, ({ run }) => run).values()];
  const leaders = new Set(
    byRun.map((some) => some.reduce((a, b) => (Number(a.relative) > Number(b.relative) ? a : b))),
  );
  const kind = set.difference === null ? "" : `Set apart, for ${set.difference}: `;
  return table(
    pageFolder === undefined ? shown : shown.toReversed(),
    [
      [
        "when (UTC)",
        "text",
        (row) => ({ value: Date.parse(row.startedAt), text: startTime(row) }),
        { isOptional: true },
      ],
      ["run", "name", runCell, { isKeptWhole: true }],
      [
        "commit",
        "text",
        shortCommit,
        { note: shown.some(({ dirty }) => dirty) && "A + after a commit says that the tree had changes." },
      ],
      ["note", pageFolder === undefined ? "text" : "detail", ({ note }) => note],
      problemColumn(rows),
      ["solver", "solver", ({ solver }) => solver, { isOptional: hasOneSolver }],
      [SOLVED[0], SOLVED[1], SOLVED[2], { isOptional: !hasFailures }],
      [`mean ${objective?.name}`, "value", ({ mean }) => mean, { isOptional: !hasOneSolver }],
      ["relative", "relative", (row) => row.relative, { note: ABOUT_RELATIVE }],
      hasTimes && ["median", "time", ({ medianMs }) => medianMs],
      hasTimes && ["total", "time", ({ totalMs }) => totalMs, { isOptional: true }],
      hasTimes && hasFailures && ["PAR-2", "time", ({ par2Ms }) => par2Ms, { note: ABOUT_PAR_2 }],
      ["mark", "status", (row) => marks(row, best)],
    ],
    {
      title: `${kind}${counted(set.runs, "run")} on ${counted(set.instances, "instance")}`,
      total: rows.length,
      source: pageFolder === undefined ? "--json" : "history.csv",
      browse: {},
      importance: (row) =>
        row === best ? Number.NEGATIVE_INFINITY : -Date.parse(row.startedAt) / (leaders.has(row) ? 1 : 2),
    },
  );
}

function pointMark(row: HistoryRow, best: HistoryRow | undefined): Cell {
  if (row === best) return { text: "the best run", tone: "good" };
  return row.solved < row.tasks ? { text: "did not solve every task", tone: "bad" } : null;
}

/** A line for each of the solvers with most runs, with the runs from the oldest. */
function trendCharts({ rows, objective }: HistorySet, best: HistoryRow | undefined): (Table | undefined)[] {
  const places = new Map([...new Set(rows.map(({ run }) => run))].map((run, place) => [run, place]));
  const isMixed = rows.some(({ problem }) => problem !== rows[0].problem);
  const lineName = ({ solver, problem }: HistoryRow): string => (isMixed ? `${solver} on ${problem}` : solver);
  const lines = [...groupBy(rows.toReversed(), lineName).values()].sort((a, b) => b.length - a.length);
  const charted = new Set(lines.slice(0, SOLVERS_CHARTED).flat());
  const chart = (title: string, figure: ColumnSpec<HistoryRow>, marked?: HistoryRow): Table | undefined =>
    table(
      rows.filter((row) => charted.has(row) || row === best),
      [
        [
          "runs, oldest first",
          "text",
          (row) => ({
            value: places.get(row.run),
            text: shortened(row.note ?? "", 16) || shortCommit(row) || startTime(row).slice(5),
          }),
          { role: "x" },
        ],
        ["run", "name", ({ run }) => run],
        ["note", "text", ({ note }) => note],
        ["solver", "solver", ({ solver }) => solver, { role: "series" }],
        isMixed && ["line", "name", lineName, { role: "line" }],
        figure,
        ["mark", "status", (row) => pointMark(row, marked), { role: "mark" }],
      ],
      {
        title,
        source: "history.csv",
        importance: (row) => -Date.parse(row.startedAt),
        plot: { shape: "lines" },
        notes: [lines.length > SOLVERS_CHARTED && `The chart shows the ${SOLVERS_CHARTED} solvers with most runs.`],
      },
    );
  const drift = "A machine's speed drifts from run to run; bench --against compares times fairly.";
  return [
    chart(
      `The ${objective?.name}, relative to the best`,
      ["relative", "relative", (row) => row.relative, { role: "y", note: ABOUT_RELATIVE }],
      best,
    ),
    chart("Time", ["PAR-2", "time", ({ par2Ms }) => par2Ms, { role: "y", note: `${ABOUT_PAR_2} ${drift}` }]),
  ];
}

/** `folder` is where the files of the history are written, if anywhere. */
export function historyDocument(
  { sets, report, answer, context }: HistoryView,
  extent: Extent,
  folder?: string,
): Document {
  const isPage = extent === "page";
  const shownSets = report.sets.slice(0, SETS_SHOWN[extent]);
  const sections = shownSets.flatMap((set, index) => {
    const best = sets[index].top?.row;
    const rows = isPage || index === 0 ? set.rows : set.rows.slice(-ROWS_OF_OTHER_SETS);
    const charts = isPage && set.runs > 1 && trendCharts(set, best);
    const title = set.difference === null ? "The runs" : `Set ${index + 1}`;
    const runs = runsTable(set, best, rows, isPage ? folder : undefined);
    return section(
      `set-${index + 1}`,
      title,
      charts,
      extent === "summary" && runs ? limitRows(runs, ROWS_IN_SUMMARY) : runs,
    );
  });
  const hidden = report.sets.length - shownSets.length;
  const leftOut = [...groupBy(report.leftOut, ({ reason }) => reason)].map(([text, alike]) => ({
    title: listedBriefly(
      alike.map((run) => run.folder),
      isPage ? FOLDERS_NAMED : 2,
    ),
    text,
  }));
  return {
    title: "solvepool history",
    answer,
    context,
    warnings: report.warnings,
    sections: [
      ...sections,
      ...section(
        "left-out",
        "Left out",
        hidden > 0 && `… and ${counted(hidden, "more set")} in ${isPage ? "history.csv" : "--json"}`,
        list(leftOut.slice(0, FOLDERS_NAMED), {
          title: isPage ? undefined : "Left out",
          total: leftOut.length,
          source: "--json",
        }),
      ),
    ],
    files: compact(
      folder && `Open ${join(folder, "history.html")} for the charts; history.csv and best.csv are beside it.`,
    ),
    solvers: isPage ? [...new Set(shownSets.flatMap(({ rows }) => rows.map(({ solver }) => solver)))] : undefined,
  };
}
