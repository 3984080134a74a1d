// The tables of a run that a paper needs: the ranking, and the solvers side by side in each group and on each instance.

import { cellOf, columnsOf, instancesIn } from "../../analysis/by-instance.ts";
import { objectiveOf, rankedMeasureOf, shiftOf } from "../../analysis/ranking.ts";
import { byProblem, type Series, type Slice } from "../../analysis/series.ts";
import type { RankingRow } from "../../analysis/types.ts";
import { GAP } from "../../core/column-names.ts";
import { groupBy } from "../../core/lists.ts";
import { naturalOrder } from "../../core/natural-order.ts";
import type { Direction } from "../../core/verdict.ts";
import { grouped, said } from "../../core/words.ts";
import { mean } from "../../stats/describe.ts";
import { isBetter } from "../../stats/ranking.ts";
import { distinctLabels } from "../html/page/labels.ts";
import type { RunView } from "../report.ts";
import { formatGap, formatTime, formatValue, groupNamer, labelWithFile } from "../words/figures.ts";
import { commitTables, solverTable, speedupTable } from "../words/run-tables.ts";
import type { Table } from "../words/tables.ts";
import * as words from "../words/tables.ts";
import { asPrinted } from "./escape.ts";

const [MOST_ROWS, MOST_SOLVERS, LONGEST_NAME] = [5000, 24, 48];

/** A text, and the figure by which it may be the best. */
type Cell = [text: string, figure?: number | null];

/** Those with the best figure, and any that read the same. One alone has nothing to beat. */
function bestOf(cells: Cell[], direction: Direction | undefined): boolean[] {
  let top: Cell | undefined;
  for (const cell of direction && cells.length > 1 ? cells : [])
    if (typeof cell[1] === "number" && (!top || isBetter(cell[1], top[1] as number, direction as Direction)))
      top = cell;
  return cells.map(([text, figure]) => typeof figure === "number" && text === top?.[0]);
}

const formatChance = (chance: number | null): string =>
  chance === null ? "" : chance < 0.001 ? "<0.001" : chance.toFixed(3);

const namesOf = ({ report }: RunView, rows: { solver: string }[]): string[] =>
  distinctLabels(
    rows.map(({ solver }) => asPrinted(labelWithFile(solver, report.solverFiles))),
    LONGEST_NAME,
  );

function rankingTable(run: RunView, all: RankingRow[], where: string): Table {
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
        "The value p is that of a two-sided signed-rank test against the first, not corrected for several tests.",
    ),
  };
}

interface SideBySide {
  kind: "group" | "instance";
  caption: string;
  direction: Direction;
  rows: [name: string, cells: Cell[]][];
  total: number;
}

function sideBySide(run: RunView, series: Series[], { kind, caption, direction, rows, total }: SideBySide): Table {
  const shortName = groupNamer(rows.map(([name]) => name));
  const whole = rows.map(([name]) => asPrinted(shortName(name)));
  const ends = whole.map((name) => (name.length > LONGEST_NAME ? `…${name.slice(1 - LONGEST_NAME)}` : name));
  const alike = groupBy(ends, (end) => end);
  const names = ends.map((end, at) => (alike.get(end)?.length === 1 ? end : whole[at]));
  return {
    caption,
    headings: [kind, ...namesOf(run, series).map((name) => `>${name}`)],
    rows: rows.map(([, cells], at) => [names[at], ...cells.map(([text]) => text)]),
    best: rows.map(([, cells]) => [false, ...bestOf(cells, direction)]),
    notes: said(
      rows.length < total && `Only the first ${grouped(rows.length)} of ${grouped(total)} ${kind}s are shown.`,
    ),
  };
}

function groupTable(run: RunView, series: Series[], where: string): Table[] {
  const { record } = run;
  const objective = objectiveOf(record);
  const parts = series.map(({ slice }) => new Map(slice.byGroup()));
  const groups = [...new Set(parts.flatMap((own) => [...own.keys()]))].sort(naturalOrder);
  const measure = record.hasGaps ? GAP : objective?.name;
  const format = record.hasGaps ? formatGap : objective ? formatValue : formatTime;
  const cellFor = (slice: Slice | undefined): Cell => {
    if (!slice) return [""];
    const { verdicts, instances, par2Ms } = slice.statistics();
    const [solved, values] = [verdicts.AC + verdicts.UNCHECKED, measure === undefined ? [] : slice.valuesOf(measure)];
    const figure = measure === undefined ? par2Ms : values.length > 0 ? mean(values) : null;
    const text = said(format(figure), solved < instances && `(${words.outOf(solved, instances)})`).join(" ");
    // A mean over fewer tasks is no match for the others.
    return [text, verdicts.WA > 0 || solved === 0 || (objective && solved < instances) ? null : figure];
  };
  const rows = groups
    .slice(0, MOST_ROWS)
    .map((group): SideBySide["rows"][0] => [group, parts.map((own) => cellFor(own.get(group)))]);
  const what = record.hasGaps ? "The mean gap" : objective ? `The mean ${objective.name}` : "PAR-2";
  const isPartial = rows.some(([, cells]) => cells.some(([text]) => text.endsWith(")")));
  const caption = `${what} in each group${where}.${isPartial ? " The tasks solved are in brackets, where those are not all." : ""}`;
  const direction = record.hasGaps || !objective ? "min" : objective.direction;
  return groups.length < 2
    ? []
    : [sideBySide(run, series, { kind: "group", caption, direction, rows, total: groups.length })];
}

function instanceTable(run: RunView, series: Series[], where: string): Table {
  const { record } = run;
  const [objective, { name, direction }] = [objectiveOf(record), rankedMeasureOf(record)];
  const columns = columnsOf(record, series, record.hasGaps ? [name, GAP] : [name]);
  const instances = instancesIn(columns);
  const rows = instances.slice(0, MOST_ROWS).map((instance): SideBySide["rows"][0] => [
    record.instances[instance],
    columns.map((column): Cell => {
      const [cell, gap] = [cellOf(column, instance), record.hasGaps ? cellOf(column, instance, 1) : null];
      if (typeof cell !== "number") return [cell ?? ""];
      return [
        said((objective ? formatValue : formatTime)(cell), typeof gap === "number" && `(${formatGap(gap)})`).join(" "),
        cell,
      ];
    }),
  ]);
  const what = objective?.name ?? (record.isRankedByCpu ? "processor time" : "time");
  const caption = said(
    `The ${what} on each instance${where}${record.hasGaps ? ", and its gap" : ""}.`,
    record.seeds.length > 1 &&
      `Each is the mean over ${record.seeds.length} seeds, or the verdict of the first that failed.`,
  ).join(" ");
  return sideBySide(run, series, { kind: "instance", caption, direction, rows, total: instances.length });
}

export function paperTables(run: RunView): Table[] {
  const { record, report, search } = run;
  if (search) return search.tables;
  const problems = byProblem(run.series);
  const own = [...problems].map(([problem, all]) => {
    const where = problems.size > 1 ? ` of ${problem}` : "";
    const ranking = report.ranking?.rows.filter((row) => row.problem === problem) ?? [];
    const places = new Map(ranking.map(({ solver }, place) => [solver, place]));
    const series = all
      .toSorted((a, b) => (places.get(a.solver) ?? 0) - (places.get(b.solver) ?? 0))
      .slice(0, MOST_SOLVERS);
    const details = [...groupTable(run, series, where), instanceTable(run, series, where)];
    if (series.length < all.length)
      for (const { notes } of details) notes?.push(`Only the first ${MOST_SOLVERS} solvers of the ranking are shown.`);
    return { ranking: ranking.length > 0 ? [rankingTable(run, ranking, where)] : [], details };
  });
  const isAllRanked = own.every(({ ranking }) => ranking.length > 0);
  const tables = [
    ...own.flatMap(({ ranking }) => ranking),
    ...(isAllRanked ? [] : [{ caption: "The solvers.", ...solverTable(report) }]),
    speedupTable(report),
    ...commitTables(report),
    ...own.flatMap(({ details }) => details),
  ];
  const caveat = said(!record.finished && "The run is not finished.");
  return tables.map((table) => ({ ...table, notes: [...(table.notes ?? []), ...caveat] }));
}
