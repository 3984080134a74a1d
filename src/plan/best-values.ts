// `--best`: reads a table with a row for each instance, which holds its name and its best known value. Such tables come
// in any layout, so each delimiter is tried, and the one that finds the most instance names wins.

import { dirname, resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { withoutArchiveSuffix } from "../core/archives.ts";
import { attempt, SolvepoolError, withErrorPlace } from "../core/errors.ts";
import { readSavedFile } from "../core/files.ts";
import { getOrAdd, range } from "../core/lists.ts";
import { belongsToNumber, isDecimal, readQuantity } from "../core/numbers.ts";
import { compact, counted, formatThousands, nounWithNames, quoted, quotedLine } from "../core/words.ts";
import type { BestValues } from "../record/entries.ts";

interface ColumnHints {
  /** The value of `--best-column`. */
  column?: string;
  objective?: string;
}

/** The cells of each line. A line that holds no CSV record leaves a hole. */
type Rows = string[][];

/** The comma is tried last, since it may also stand inside a number. */
const DELIMITERS = ["\t", ";", ","];
const MOST_COLUMNS = 200;

// These match headings after `normaliseHeading`.
const NAME_HEADING = /^((instance|problem|file|test|case|input)(name|id)?|name|id)s?$/;
const VALUE_HEADING = "(value|solution|score|cost|objective|obj|result)";
const UNRELATED_HEADING =
  /^(n|m|size|dim|dimension|nodes|vertices|cities|customers|variables|index|no|year|(run)?time|seconds)$/;

const normaliseHeading = (heading = ""): string => heading.toLowerCase().replace(/\(.*\)|[^\p{L}\d]/gu, "");
const isComment = (cells: string[]): boolean => /^(#|\/\/)/.test(cells.find(Boolean) ?? "");

/** Returns `a/b/c`, `b/c` and `c` for `a/b/c`. */
function pathSuffixes(path: string): string[] {
  const steps = path.split("/");
  return steps.map((_, first) => steps.slice(first).join("/")).filter(Boolean);
}

/** An instance goes by any suffix of its path, with or without its extension and that of its archive. */
function instancesByName(instances: string[], cwd: string): Map<string, number[]> {
  const byName = new Map<string, number[]>();
  for (const [instance, path] of instances.entries()) {
    const whole = resolve(cwd, path).replaceAll("\\", "/");
    const forms = new Set([
      whole,
      withoutArchiveSuffix(whole),
      withoutArchiveSuffix(whole).replace(/(?<=[^/])\.[^./]*$/, ""),
    ]);
    for (const name of [...forms].flatMap(pathSuffixes)) getOrAdd(byName, name, () => []).push(instance);
  }
  return byName;
}

function csvRows(text: string, delimiter: string): Rows {
  const rows: Rows = [];
  const keep = (cells: string[], { lines }: { lines: number }): null => {
    rows[lines - 1] = cells.map((cell) => cell.trim());
    return null;
  };
  const leniently = { relax_column_count: true, relax_quotes: true, ltrim: delimiter !== "\t" };
  return attempt(() => parse(text, { ...leniently, delimiter, on_record: keep })) ? rows : [];
}

/** Splits a line at blanks, colons, `=` and bars. A name, or a number with its unit, may span several words. */
function splitAtBlanks(line: string, isName: (text: string) => boolean): string[] {
  const withoutRemark = line.replace(/(?<=\S)\s+[(#].*/, "").replace(/^\s*#\s+/, "#");
  const words = withoutRemark.split(/["']?(?:[\s|=]+|:(?![\\/])|^|$)["']?/).filter(Boolean);
  const last = words.slice(1, 10).findLastIndex((_, end) => isName(words.slice(0, end + 1).join(" ")));
  const cells = last > 0 ? [words.splice(0, last + 1).join(" ")] : [];
  for (const word of words)
    cells.push(belongsToNumber(word) && isDecimal(cells.at(-1) ?? "") ? `${cells.pop()} ${word}` : word);
  return cells;
}

/**
 * Finds the column of instance names: the one with such a heading, or else the first that holds a name. `heading` is
 * the line of the headings, and `lines` are those whose cell in the column names an instance.
 */
function findNameColumn(
  rows: Rows,
  isName: (text: string) => boolean,
): { heading?: number; nameColumn: number; lines: number[] } {
  const heading = rows.findIndex(
    (cells) => cells?.length > 1 && cells.some((cell) => NAME_HEADING.test(normaliseHeading(cell))),
  );
  const linesBy = (nameColumn: number): number[] =>
    rows.flatMap((cells, line) =>
      cells.length > 1 && !isComment(cells) && isName(cells[nameColumn] ?? "") ? line : [],
    );
  const headed = rows[heading]?.findIndex((cell) => NAME_HEADING.test(normaliseHeading(cell))) ?? -1;
  if (linesBy(headed).length > 0) return { heading, nameColumn: headed, lines: linesBy(headed) };
  // A number further right may only happen to be the name of a numbered instance.
  const isFirstName = (cells: string[]) => (cell: string, column: number) =>
    isName(cell) && (!isDecimal(cell) || !cells.slice(0, column).some(Boolean));
  const first = rows.find((cells) => cells?.length > 1 && cells.some(isFirstName(cells)));
  const nameColumn = first?.findIndex(isFirstName(first)) ?? 0;
  return { nameColumn, lines: linesBy(nameColumn) };
}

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

/** Whether a value such as 784,5 proves a decimal comma. In that table 1,784 is a fraction, and 1.784 a thousand. */
const hasDecimalComma = (written = ""): boolean =>
  /^-?\d+,\d+$/.test(written) && !/^-?[1-9]\d{0,2},\d{3}$/.test(written);

export function parseBestValues(text: string, instances: string[], cwd: string, hints: ColumnHints = {}): BestValues {
  const byName = instancesByName(instances, cwd);
  const textLines = text.split(/\r\n?|\n/);
  // A name's leading folders are dropped until it fits an instance.
  const instancesNamed = (name: string): number[] =>
    byName.get(pathSuffixes(name.replaceAll("\\", "/")).find((tail) => byName.has(tail)) ?? "") ?? [];
  const isName = (name: string): boolean => instancesNamed(name).length > 0;
  // MIPLIB's lines start with a mark. Only `=opt=` and `=best=` give a best value, so other marked lines are emptied.
  const unmarked = textLines.map((line) => line.replace(/^\s*=(?:(?:opt|best)=\s*|[a-z ]+=.*)/, ""));
  const tables = [...DELIMITERS.filter((delimiter) => text.includes(delimiter)), undefined].map((delimiter) => {
    const rows = delimiter
      ? csvRows(unmarked.join("\n"), delimiter)
      : unmarked.map((line) => splitAtBlanks(line, isName));
    return { delimiter, rows, ...findNameColumn(rows, isName) };
  });
  const [{ delimiter, rows, heading, nameColumn, lines }] = tables.toSorted((a, b) => b.lines.length - a.lines.length);
  if (lines.length === 0) return [];
  const refusal = (line: number, cause: string): SolvepoolError =>
    new SolvepoolError(`line ${line + 1}, ${quotedLine(textLines[line])}, ${cause}`);
  const stray = tables.flatMap((table) => table.lines).find((line) => line > lines[0] && rows[line]?.length < 2);
  if (stray) throw refusal(stray, "has a different layout from the other lines");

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
    const meant = instancesNamed(rows[line][nameColumn]);
    if (!/\p{N}/u.test(cell)) continue;
    const quantity = readQuantity(swapsMarks ? cell.replace(/[.,]/g, (mark) => (mark === "," ? "." : ",")) : cell);
    // With more cells than headings, a comma in a number was not quoted.
    const isSplit = delimiter === "," && heading !== undefined && /^\d/.test(rows[line][headings.length] ?? "");
    if (!quantity || isSplit)
      throw refusal(line, "has no plain number as its value; write one such as 1784.5, or leave it empty");
    if (new Set(meant.map((instance) => dirname(instances[instance]))).size > 1)
      throw refusal(line, "has a name that fits instances in several folders; add the folder");
    const isOptimum = /^\s*=opt=/.test(textLines[line]) || normaliseHeading(headings[valueColumn]).startsWith("opt");
    for (const instance of meant) {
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
