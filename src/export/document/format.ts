// Figures as text. Sentences and the cells of every format share these, so a figure reads the same wherever it stands.

import { formatDuration, threeDigits } from "../../core/units.ts";
import { compact, formatThousands, shortened } from "../../core/words.ts";
import type { Cell, Column, ColumnType, Item, NumberType, Span, Tone } from "./document.ts";
import { shortLabels } from "./labels.ts";

export function formatTime(ms: number | null = null): string {
  return ms === null ? "" : formatDuration(ms);
}

export function formatRatio(ratio: number | null = null): string {
  return ratio === null
    ? ""
    : `${ratio >= 1 && ratio < 10 ? ratio.toFixed(2) : formatThousands(Number(threeDigits(ratio)))}×`;
}

export const formatRatios = (low: number, high: number): string => `${formatRatio(low)} to ${formatRatio(high)}`;

/** A score or a metric keeps six digits, or all of those before the point. */
export function formatValue(value: number | null = null): string {
  if (value === null) return "";
  return Math.abs(value) >= 1e6 && Math.abs(value) < 1e21
    ? formatThousands(Math.round(value))
    : `${Number(value.toPrecision(6))}`;
}

const LARGEST_SHARE = 10_000;

/** Writes a share as a percentage. */
export function formatShare(share: number | null = null): string {
  if (share === null) return "";
  if (Math.abs(share) > LARGEST_SHARE)
    return `${share > 0 ? "over" : "under"} ${formatShare(Math.sign(share) * LARGEST_SHARE)}`;
  return `${formatThousands(Number((100 * share).toPrecision(Math.abs(share) < 0.01 ? 2 : 3)))}%`;
}

/** A gap is in percent already. */
export const formatGap = (gap: number): string =>
  Math.abs(gap) >= 0.1 && Math.abs(gap) < 100 ? `${gap.toFixed(2)}%` : formatShare(gap / 100);

export const NUMBER_FORMATS: Record<NumberType, (value: number) => string> = {
  count: formatThousands,
  integer: String,
  value: formatValue,
  time: formatTime,
  share: formatShare,
  gap: formatGap,
  relative: (value) => value.toFixed(4),
  ratio: formatRatio,
};

export const isNumeric = (type: ColumnType): type is NumberType => type in NUMBER_FORMATS;

const STATUSES: Record<Tone, string> = {
  good: "AC best faster better",
  bad: "WA TLE MLE OLE RTE UNSOLVED wrong worse slower disqualified",
  wary: "INVALID JE",
  notice: "INFEASIBLE",
};

/** Undefined for a status that is neither good nor bad, such as a tie. */
export const statusTone = (status: string): Tone | undefined =>
  (Object.keys(STATUSES) as Tone[]).find((tone) => STATUSES[tone].split(" ").includes(status));

/** Any cell as the pieces of text that it shows. */
export function cellSpans(type: ColumnType, cell: Cell): (Span & { text: string })[] {
  const format = isNumeric(type) ? NUMBER_FORMATS[type] : formatValue;
  if (cell === null || cell === "") return [];
  if (typeof cell === "number") return [{ value: cell, text: format(cell) }];
  if (typeof cell === "string")
    return [{ text: cell, tone: type === "status" || isNumeric(type) ? statusTone(cell) : undefined }];
  if ("low" in cell) return [{ value: cell.low, text: cell.text ?? `${format(cell.low)} to ${format(cell.high)}` }];
  return [cell].flat().map((span) => ({ ...span, text: span.text ?? format(span.value ?? 0) }));
}

export const cellText = (type: ColumnType, cell: Cell): string =>
  cellSpans(type, cell)
    .map(({ text }) => text)
    .join(", ");

export const isName = (type: ColumnType): boolean => type === "name" || type === "solver" || type === "instance";

/** The texts of a column, with names and plain text fitted to `width`. `clean` makes a text fit for its format. */
export function columnTexts({ type, cells }: Column, width: number, clean: (text: string) => string): string[] {
  const texts = cells.map((cell) => clean(cellText(type, cell)));
  if (isName(type)) return shortLabels(texts, width);
  return type === "text" ? texts.map((text) => shortened(text, width)) : texts;
}

/** The headings of a table, with those that are solvers' labels fitted to `width`. */
export function headingTexts(columns: Column[], width: number, clean: (text: string) => string): string[] {
  const labels = shortLabels(
    columns.map(({ heading, isSolver }) => (isSolver ? clean(heading) : "")),
    width,
  );
  return columns.map(({ heading }, index) => labels[index] || clean(heading));
}

const LONGEST_ITEM_TEXT = 300;

/** An item in one line, less its status: "1.in (mine): the reason". */
export function itemText({ instance, title, by, text = "" }: Item): string {
  const name = compact(instance, title, by && `(${by})`).join(" ");
  return compact(name, shortened(text, LONGEST_ITEM_TEXT)).join(": ");
}
