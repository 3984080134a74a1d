import { objectiveOf } from "../../analysis/measures.ts";
import { shiftOf } from "../../analysis/totals.ts";
import type { RankingRow } from "../../analysis/types.ts";
import type { Direction } from "../../core/verdict.ts";
import { grouped, said } from "../../core/words.ts";
import type { RunView } from "../report.ts";
import { formatGap, formatTime, formatValue } from "../words/figures.ts";
import type { Table } from "../words/tables.ts";
import * as words from "../words/tables.ts";
import { bestOf, type Cell, MOST_ROWS, namesOf } from "./cells.ts";

const formatChance = (chance: number | null): string =>
  chance === null ? "" : chance < 0.001 ? "<0.001" : chance.toFixed(3);

export function rankingTable(run: RunView, all: RankingRow[], where: string): Table {
  const { record, report } = run;
  const [objective, rows] = [objectiveOf(record), [...all.slice(0, -1).slice(0, MOST_ROWS), ...all.slice(-1)]];
  const names = namesOf(run, rows);
  const figure =
    (field: keyof RankingRow, format: (value: number | null) => string) =>
    (row: RankingRow): Cell => {
      const value = (row[field] ?? null) as number | null;
      return [format(value), value];
    };
  const wanted: [string, (row: RankingRow, at: number) => Cell, Direction?][] = [
    [">rank", ({ rank }) => [`${rank ?? ""}`]],
    ["solver", (_, at) => [names[at]]],
    [">solved", ({ solved, tasks }) => [words.outOf(solved, tasks), solved / tasks], "max"],
    [
      `>mean ${objective?.name}`,
      figure("mean", formatValue),
      report.ranking?.meansDiffer ? undefined : objective?.direction,
    ],
    [">gap", figure("gapPct", formatGap), report.ranking?.meansDiffer ? undefined : "min"],
    [">relative", figure("relative", (value) => value?.toFixed(4) ?? ""), "max"],
    [">PAR-2", figure("par2Ms", formatTime), "min"],
    [">SGM", figure("sgmMs", formatTime), "min"],
    [">best on", figure("bestOn", formatValue), "max"],
    [">p", figure("pValue", formatChance)],
    ["remark", (row) => [words.shownConclusion(row) === "wrong" ? "wrong answers" : ""]],
  ];
  const columns = wanted
    .map(([heading, cellOf, direction]) => {
      const cells = rows.map(cellOf);
      // Neither the virtual best nor a solver that gave wrong answers takes the mark from the others.
      const rivals = cells
        .slice(0, -1)
        .map((cell, at): Cell => (rows[at].reason === "wrong answers" ? [cell[0]] : cell));
      return { heading, cells, best: bestOf(rivals, direction) };
    })
    .filter(({ cells }) => cells.some(([text]) => text !== ""));
  return {
    caption: `The ranking${where}.`,
    headings: columns.map(({ heading }) => heading),
    rows: rows.map((_, at) => columns.map(({ cells }) => cells[at][0])),
    best: rows.map((_, at) => columns.map(({ best }) => best[at])),
    keys: 2,
    notes: said(
      rows.length < all.length && `Only the first ${grouped(MOST_ROWS)} solvers are shown.`,
      record.hasGaps && words.ABOUT_GAP,
      objective !== null && words.ABOUT_RELATIVE,
      report.ranking?.meansDiffer && words.MEANS_DIFFER,
      words.aboutPar2(record),
      `SGM is the geometric mean of those times, shifted by ${formatTime(shiftOf(record))}.`,
      rows.length > 2 &&
        "The value p is that of a two-sided paired t-test against the first, on the tasks that both solved, not corrected for several tests.",
    ),
  };
}
