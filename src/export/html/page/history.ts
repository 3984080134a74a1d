// The sections of a history's page: one for each set of runs.
import type { HistoryRow } from "../../../analysis/history.ts";
import { groupBy } from "../../../core/lists.ts";
import { said } from "../../../core/words.ts";
import { formatTime } from "../../words/figures.ts";
import { ABOUT_HISTORY, commitOf, historyColumns, whenOf } from "../../words/history-columns.ts";
import { ABOUT_RELATIVE, aboutPar2 } from "../../words/tables.ts";
import type { HistoryData } from "./data.ts";
import { type Child, card, name, note, section } from "./dom.ts";
import { looksOf } from "./palette.ts";
import { type Column, sortableTable, textFilter } from "./sortable.ts";
import { type Trend, trendCard } from "./trend.ts";

const SOLVERS_CHARTED = 12;

type RunSet = HistoryData["sets"][number];

function chartsOf({ rows, objective }: RunSet): Child[] {
  const runs = [...groupBy(rows, ({ run }) => run)];
  const places = new Map(runs.map(([run], at) => [run, at]));
  const hasProblems = rows.some(({ problem }) => problem !== rows[0].problem);
  const lineOf = ({ solver, problem }: HistoryRow): string => (hasProblems ? `${solver} on ${problem}` : solver);
  const lines = [...groupBy(rows.toReversed(), lineOf)].sort(([, a], [, b]) => b.length - a.length);
  const charted = lines.slice(0, SOLVERS_CHARTED).map(([solver]) => solver);
  const chart = (
    title: string,
    remark: string,
    label: string,
    format: Trend["format"],
    valueIn: (row: HistoryRow) => number | null,
  ): Child => {
    const points = rows
      .filter((row) => charted.includes(lineOf(row)))
      .map((row) => {
        const value = valueIn(row);
        const lines = said(lineOf(row), row.run, `${whenOf(row)} ${commitOf(row)}`, value !== null && format(value));
        return { solver: lineOf(row), at: places.get(row.run) ?? 0, value, title: lines.join("\n") };
      });
    const ticks = runs.map(([, [row]]) => whenOf(row).slice(5));
    return trendCard(
      { title, remark, labels: ["runs, oldest first", label], places: ticks, points, format },
      looksOf(charted),
    );
  };
  const drift = "A machine's speed drifts from run to run; bench --against compares times fairly.";
  return [
    chart(
      `The ${objective?.name}, relative to the best`,
      ABOUT_RELATIVE,
      "relative",
      (value) => `${Number(value.toPrecision(5))}`,
      (row) => row.relative,
    ),
    chart("Time", `${aboutPar2({})} ${drift}`, "PAR-2", formatTime, (row) => row.par2Ms),
    note(lines.length > charted.length && `The charts show the ${SOLVERS_CHARTED} solvers with most runs.`),
  ];
}

/** What each column of numbers is sorted by. */
const FIGURES: Record<string, (row: HistoryRow) => number | null> = {
  ">solved": ({ solved, tasks }) => solved / tasks,
  ">median": ({ medianMs }) => medianMs,
  ">total": ({ totalMs }) => totalMs,
  ">PAR-2": ({ par2Ms }) => par2Ms,
  ">relative": ({ relative }) => relative,
};

function tableOf(set: RunSet, key: string): HTMLElement {
  const columns = historyColumns(set).map(([heading, textOf]): Column<HistoryRow> => {
    if (heading.startsWith(">")) return [heading, FIGURES[heading] ?? (({ mean }) => mean), textOf];
    return [heading, textOf, (row) => (["run", "solver"].includes(heading) ? name(textOf(row)) : textOf(row))];
  });
  const filter = textFilter(
    "Filter by run, commit or solver",
    (row: HistoryRow) => `${row.run} ${row.commit} ${row.solver}`,
    key,
  );
  return sortableTable(set.rows.toReversed(), columns, filter);
}

export function historySections({ sets }: HistoryData): HTMLElement[] {
  return sets.map((set, at) =>
    section(
      `set-${at + 1}`,
      set.title,
      note(set.note),
      ...(set.runs > 1 ? chartsOf(set) : []),
      card("", tableOf(set, `set-${at + 1}`), note(`The latest run comes first. ${ABOUT_HISTORY}`)),
    ),
  );
}
