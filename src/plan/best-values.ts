// `--best`: reads each instance's best known value from a table.

import { SolvepoolError, withErrorPlace } from "../core/errors.ts";
import { readSavedFile } from "../core/files.ts";
import { range } from "../core/lists.ts";
import { isDecimal, readQuantity } from "../core/numbers.ts";
import { compact, counted, formatThousands, nounWithNames, quoted } from "../core/words.ts";
import type { BestValues } from "../record/entries.ts";
import {
  hasDecimalComma,
  normaliseHeading,
  parseInstanceTable,
  type Rows,
  withMarksSwapped,
} from "./instance-table.ts";

interface ColumnHints {
  /** The value of `--best-column`. */
  column?: string;
  objective?: string;
}

const MOST_COLUMNS = 200;

// These match headings after `normaliseHeading`.
const VALUE_HEADING = "(value|solution|score|cost|objective|obj|result)";
const UNRELATED_HEADING =
  /^(n|m|size|dim|dimension|nodes|vertices|cities|customers|variables|index|no|year|(run)?time|seconds)$/;

/** Picks the column that `--best-column` names, or one with a heading like "best", or else the only numeric one. */
function findValueColumn(
  headings: string[],
  body: Rows,
  nameColumn: number,
  { column, objective }: ColumnHints,
): number {
  const width = body.reduce((most, { length }) => Math.min(Math.max(most, length), MOST_COLUMNS), headings.length);
  const otherColumns = range(width).filter((index) => index !== nameColumn);
  if (column !== undefined) {
    const isNumber = /^[1-9]\d*$/.test(column) && Number(column) <= width;
    const chosen = isNumber
      ? Number(column) - 1
      : headings.findIndex((cell) => cell.toLowerCase() === column.trim().toLowerCase());
    if (chosen >= 0) return chosen;
    throw new SolvepoolError(`--best-column ${column} is neither a heading nor a number from 1 to ${width}`);
  }
  const numeric = otherColumns.filter((index) => body.some((cells) => /^[^\p{L}\d]*\d/u.test(cells[index] ?? "")));
  const best = `(best|bestknown|opt|optimum|optimal)(${VALUE_HEADING}|${normaliseHeading(objective)})?|bk[sv]`;
  const headed = [best, `${VALUE_HEADING}|${normaliseHeading(objective) || VALUE_HEADING}`].map((words) =>
    otherColumns.filter((index) => new RegExp(`^(${words})$`).test(normaliseHeading(headings[index]))),
  );
  const fitting = headed.find(({ length }) => length > 0);
  const [only = nameColumn + 1, ...rivals] = fitting ?? numeric;
  if (rivals.length === 0 && (fitting || !UNRELATED_HEADING.test(normaliseHeading(headings[only])))) return only;
  const choices = [only, ...rivals].map(
    (index) => `${index + 1}${headings[index] ? ` (${quoted(headings[index])})` : ""}`,
  );
  throw new SolvepoolError(
    `the best values may be in ${nounWithNames("column", choices)}; say which with --best-column`,
  );
}

/** MIPLIB's lines start with a mark. Only `=opt=` and `=best=` give a best value, so other marked lines are emptied. */
const withoutMark = (line: string): string => line.replace(/^\s*=(?:(?:opt|best)=\s*|[a-z ]+=.*)/, "");

export function parseBestValues(text: string, instances: string[], cwd: string, hints: ColumnHints = {}): BestValues {
  const textLines = text.split(/\r\n?|\n/);
  const table = parseInstanceTable(textLines, instances, cwd, withoutMark);
  const { delimiter, rows, heading, nameColumn, lines, refusal } = table;
  if (lines.length === 0) return [];

  // In a table that is split at blanks, a title has a cell for each word, and a heading of several words shifts those
  // after it. So there a row counts as headings only if it names the name column and is as wide as the body.
  const isText = (cells: string[]): boolean =>
    cells?.filter(Boolean).length > 1 && !cells.some((cell) => isDecimal(cell));
  const above = rows[heading ?? -1] ?? (delimiter ? rows.slice(0, lines[0]).findLast(isText) : undefined) ?? [];
  const headings = delimiter || above.length === rows[lines[0]].length ? above : [];
  const body = lines.map((line) => rows[line]);
  const valueColumn = findValueColumn(headings, body, nameColumn, hints);
  const swapsMarks = delimiter !== undefined && body.some((cells) => hasDecimalComma(cells[valueColumn]));
  const best = new Map<number, BestValues[number]>();
  for (const line of lines) {
    const cell = rows[line][valueColumn] ?? "";
    if (!/\p{N}/u.test(cell)) continue;
    const quantity = readQuantity(swapsMarks ? withMarksSwapped(cell) : cell);
    // With more cells than headings, a comma in a number was not quoted.
    const isSplit = delimiter === "," && heading !== undefined && /^\d/.test(rows[line][headings.length] ?? "");
    if (!quantity || isSplit)
      throw refusal(line, "has no plain number as its value; write one such as 1784.5, or leave it empty");
    const isOptimum = /^\s*=opt=/.test(textLines[line]) || normaliseHeading(headings[valueColumn]).startsWith("opt");
    for (const instance of table.instancesAt(line)) {
      const [, earlier = quantity.value, , wasOptimum] = best.get(instance) ?? [];
      if (earlier !== quantity.value)
        throw refusal(line, `gives a second value to an instance that has ${earlier}; keep one`);
      best.set(instance, [instance, quantity.value, quantity.unit, wasOptimum || isOptimum]);
    }
  }
  return [...best.values()];
}

export function readBestValues(
  path: string,
  instances: string[],
  cwd: string,
  hints: ColumnHints,
): { best: BestValues; warnings: string[] } {
  const text = readSavedFile(path, cwd, "list of best values");
  const best = withErrorPlace(path, () => parseBestValues(text, instances, cwd, hints));
  const known = new Set(best.map(([instance]) => instance));
  const example = instances.find((_, instance) => !known.has(instance));
  const lacking = `${path} has no value for ${formatThousands(instances.length - known.size)} of ${counted(instances.length, "instance")}, such as ${example}`;
  return { best, warnings: compact(example && lacking) };
}
