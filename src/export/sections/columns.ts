// The columns and notes that several tables share, so that a figure has one heading and one form everywhere.

import type { Series } from "../../analysis/series.ts";
import type { Comparison } from "../../analysis/types.ts";
import { parseBreakdown } from "../../core/option-values.ts";
import type { Direction } from "../../core/verdict.ts";
import { formatThousands, shortened } from "../../core/words.ts";
import type { Feature } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import { isBetter } from "../../stats/ranking.ts";
import type { Cell, ColumnSpec, ColumnType, Span } from "../document/document.ts";
import { cellSpans, formatRatio, formatRatios, formatShare, formatValue } from "../document/format.ts";

export const ABOUT_RELATIVE = "Relative is a task's value as a share of the best one known, averaged over all tasks.";
export const ABOUT_GAP = "The gap is how much worse a solved task is than the best known value, on average.";

export const aboutPar2 = ({ isRankedByCpu }: Pick<RunRecord, "isRankedByCpu">): string =>
  isRankedByCpu
    ? "PAR-2 is the mean processor time, with a solver's failure as twice the limit on that. The other times are wall times."
    : "PAR-2 is the mean time, with a solver's failure as twice the time limit.";

export const SOLVER: ColumnSpec<{ solver: string }> = ["solver", "solver", ({ solver }) => solver];

export const SERIES: ColumnSpec<{ solver: string }> = ["solver", "solver", ({ solver }) => solver, { role: "series" }];

export const solvedCell = (solved: number, tasks: number): Span => ({
  value: solved / tasks,
  text: `${formatThousands(solved)}/${formatThousands(tasks)}`,
});

export const SOLVED: ColumnSpec<{ solved: number; tasks: number }> = [
  "solved",
  "count",
  ({ solved, tasks }) => (tasks > 0 ? solvedCell(solved, tasks) : null),
];

/** "generic" alone says nothing, and one built-in problem only that it was recognised. */
export function problemColumn(rows: { problem: string }[]): ColumnSpec<{ problem: string }> | false {
  const isMixed = rows.some(({ problem }) => problem !== rows[0].problem);
  return (
    (isMixed || rows[0]?.problem !== "generic") && ["problem", "text", (row) => row.problem, { isOptional: !isMixed }]
  );
}

const MOST_FEATURE_COLUMNS = 8;

/** A column for each of the first features, where a row is a task. Those of a breakdown come first. */
export function featureColumns<Row>(record: RunRecord, instance: (row: Row) => number): ColumnSpec<Row>[] {
  const used = [record.request.by ?? []].flat().map((text) => parseBreakdown(text).feature);
  const isUsed = ({ name }: Feature): number => Number(used.includes(name));
  return (record.start.features ?? [])
    .toSorted((a, b) => isUsed(b) - isUsed(a))
    .slice(0, MOST_FEATURE_COLUMNS)
    .map((feature) => {
      const { name, values } = feature;
      const isText = values.some((value) => typeof value === "string");
      const cell = (row: Row): Cell => {
        const value = values[instance(row)];
        return isText && value !== null ? `${value}` : value;
      };
      return [shortened(name, 30), isText ? "text" : "value", cell, { isOptional: !isUsed(feature) }];
    });
}

/** A change with its sign: a share, or else a difference. */
export const signedChange = (isShare: boolean, value: number | null): string =>
  `${value && value > 0 ? "+" : ""}${(isShare ? formatShare : formatValue)(value)}`;

/** A change in instructions is often too small for the digits of a ratio, so up to a factor of two it is a share. */
function countRiseText(speedup: number): string {
  const rise = 1 / speedup - 1;
  return speedup > 0.5 && speedup < 2 ? signedChange(true, Math.abs(rise) < 1e-5 ? 0 : rise) : formatRatio(1 + rise);
}

export const countRiseCell = ({ speedup }: Pick<Comparison, "speedup">): Cell =>
  speedup ? { value: 1 / speedup - 1, text: countRiseText(speedup) } : null;

export const countRiseIntervalCell = ({ ciLow, ciHigh }: Pick<Comparison, "ciLow" | "ciHigh">): Cell =>
  ciLow && ciHigh
    ? { low: 1 / ciHigh - 1, high: 1 / ciLow - 1, text: `${countRiseText(ciHigh)} to ${countRiseText(ciLow)}` }
    : null;

/** Scores as cells. Where the usual digits would make two different ones look equal, all get up to fifteen. */
export function distinctValues(values: (number | null)[]): Cell[] {
  if (new Set(values.map((value) => formatValue(value))).size === new Set(values).size) return values;
  const text = (value: number): string =>
    formatThousands(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  return values.map((value) => (value === null ? null : { value, text: text(value) }));
}

type Speedup = Pick<Comparison, "speedup" | "ciLow" | "ciHigh">;

/** A sure loss reads as "1,250× slower" and not as 0.0008×. The figure and its interval turn round together. */
const isSlowdown = ({ speedup, ciHigh }: Speedup): boolean => (ciHigh ?? speedup ?? 1) < 1;

export function speedupCell(row: Speedup | undefined): Cell {
  if (!row?.speedup) return null;
  return isSlowdown(row) ? { value: row.speedup, text: `${formatRatio(1 / row.speedup)} slower` } : row.speedup;
}

export function speedupIntervalCell(row: Speedup | undefined): Cell {
  if (!row?.ciLow || !row.ciHigh) return null;
  const { ciLow: low, ciHigh: high } = row;
  return isSlowdown(row) ? { low, high, text: `${formatRatios(1 / high, 1 / low)} slower` } : { low, high };
}

/**
 * Marks the best of these cells, and any that read the same. Only those that `competes` accepts take part, and one alone
 * has nothing to beat.
 */
export function markBest(
  cells: Cell[],
  type: ColumnType,
  direction: Direction,
  competes: (index: number) => boolean = () => true,
): Cell[] {
  const spans = cells.map((cell, index) => (competes(index) ? cellSpans(type, cell)[0] : undefined));
  let best: Span | undefined;
  for (const span of cells.length > 1 ? spans : [])
    if (span?.value !== undefined && (!best || isBetter(span.value, best.value as number, direction))) best = span;
  return cells.map((cell, index) =>
    best && spans[index]?.text === best.text ? { ...spans[index], isBest: true } : cell,
  );
}

/** The columns of a paper's table with a name for each row, and then a cell for each solver. */
export const sideBySideColumns = (
  heading: string,
  series: Series[],
  type: ColumnType,
): ColumnSpec<{ name: string; cells: Cell[] }>[] => [
  [heading, "name", ({ name }) => name],
  ...series.map(
    ({ solver }, index): ColumnSpec<{ cells: Cell[] }> => [
      solver,
      type,
      ({ cells }) => cells[index],
      { isSolver: true },
    ],
  ),
];
