// A column for each solver, and a row for each group or instance.

import { cellOf, columnsOf, instancesIn } from "../../analysis/by-instance.ts";
import { objectiveOf, rankedMeasureOf } from "../../analysis/measures.ts";
import type { Series, Slice } from "../../analysis/series.ts";
import { GAP } from "../../core/column-names.ts";
import { groupBy } from "../../core/lists.ts";
import { naturalOrder } from "../../core/natural-order.ts";
import type { Direction } from "../../core/verdict.ts";
import { grouped, said } from "../../core/words.ts";
import { mean } from "../../stats/describe.ts";
import type { RunView } from "../report.ts";
import { formatGap, formatTime, formatValue, groupNamer, solvedIn } from "../words/figures.ts";
import type { Table } from "../words/tables.ts";
import * as words from "../words/tables.ts";
import { bestOf, type Cell, LONGEST_NAME, MOST_ROWS, namesOf } from "./cells.ts";
import { asPrinted } from "./escape.ts";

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

export function groupTable(run: RunView, series: Series[], where: string): Table[] {
  const { record } = run;
  const objective = objectiveOf(record);
  const parts = series.map(({ slice }) => new Map(slice.byGroup()));
  const groups = [...new Set(parts.flatMap((own) => [...own.keys()]))].sort(naturalOrder);
  const measure = record.hasGaps ? GAP : objective?.name;
  const format = record.hasGaps ? formatGap : objective ? formatValue : formatTime;
  const cellFor = (slice: Slice | undefined): Cell => {
    if (!slice) return [""];
    const { verdicts, instances, par2Ms } = slice.statistics();
    const [solved, values] = [solvedIn(verdicts), measure === undefined ? [] : slice.valuesOf(measure)];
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

export function instanceTable(run: RunView, series: Series[], where: string): Table {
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
