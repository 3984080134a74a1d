import { type Options, stringify } from "csv-stringify/sync";
import { isDecimal } from "../../core/numbers.ts";

/** A number that keeps all its digits, or the user's own way of writing one. */
class Exact {
  readonly text: string;

  constructor(value: number | string) {
    this.text = `${value}`;
  }
}

export const exact = (value: number | null | undefined): Exact | null =>
  Number.isFinite(value) ? new Exact(value as number) : null;

/** A computed figure, such as a mean. Rounding to fifteen digits hides the error of its sum. */
export const computed = (value: number | null | undefined): Exact | null =>
  exact(value && !Number.isInteger(value) ? Number(value.toPrecision(15)) : value);

/** A ratio has four decimals, or more where a small ratio needs them for four digits. */
export const ratio = (value: number | null): CsvCell =>
  value && value < 0.1 ? new Exact(value.toFixed(Math.min(3 - Math.floor(Math.log10(value)), 100))) : value;

export type CsvCell = string | number | boolean | Exact | null | undefined;

/** Writes a user's decimal as a number, so that a spreadsheet does not take -5 for a formula. */
export const numberOrText = (text: unknown): CsvCell =>
  typeof text !== "string" ? null : isDecimal(text) ? new Exact(text) : text;

/** Users' names for columns, with `_` after each that is taken. By default the case is ignored, as spreadsheets do. */
export function freeNames(
  names: string[],
  standing: readonly string[],
  toKey = (name: string): string => name.toLowerCase(),
): string[] {
  const taken = new Set(standing.map(toKey));
  return names.map((name) => {
    let free = name;
    while (taken.has(toKey(free))) free += "_";
    taken.add(toKey(free));
    return free;
  });
}

/** A cache of the texts of small numbers, by their ticks of 0.0001. The times of a bulk run are mostly among them. */
const SMALL: string[] = new Array(2000).fill(undefined);

function fromTicks(ticks: number): string {
  const fraction = ticks % 10_000;
  return `${(ticks - fraction) / 10_000}.${`${fraction}`.padStart(4, "0")}`;
}

/** A number with at most four decimals, and never an exponent. It is made from integers, which print much faster. */
export function csvNumber(value: number): string {
  if (!Number.isFinite(value)) return "";
  if (Number.isInteger(value)) return `${value}`;
  const ticks = Math.round(Math.abs(value) * 10_000);
  if (value < 0 && ticks > 0) return `-${fromTicks(ticks)}`;
  if (ticks >= SMALL.length) return fromTicks(ticks);
  SMALL[ticks] ??= fromTicks(ticks);
  return SMALL[ticks];
}

const OPTIONS: Options = {
  escape_formulas: true,
  // A lone carriage return would end the row for most readers.
  quoted_match: /\r/,
  cast: { number: csvNumber, boolean: String, object: ({ text }) => ({ value: `${text}`, escape_formulas: false }) },
};

export function csvLines(rows: CsvCell[][]): string {
  return stringify(rows, OPTIONS);
}

const MAY_NEED_ESCAPES = /^[^\w./]|[",\n\r]/;

/** Text that plainly needs no quoting skips the library, which would take a third of a bulk run. */
export function csvCell(cell: CsvCell): string {
  if (typeof cell === "string") return MAY_NEED_ESCAPES.test(cell) ? csvLines([[cell]]).slice(0, -1) : cell;
  return typeof cell === "number" ? csvNumber(cell) : cell instanceof Exact ? cell.text : `${cell ?? ""}`;
}
