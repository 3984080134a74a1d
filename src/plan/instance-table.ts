// Reads a table that has a row for each instance, for `--best` and `--features`. Such tables come in any layout, so each
// delimiter is tried, and the one that finds the most instance names wins.

import { dirname, resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { withoutArchiveSuffix } from "../core/archives.ts";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { belongsToNumber, isDecimal } from "../core/numbers.ts";
import { quotedLine } from "../core/words.ts";

/** The cells of each line. A line that holds no CSV record leaves a hole. */
export type Rows = string[][];

export interface InstanceTable {
  /** Undefined for a table that is split at blanks. */
  delimiter: string | undefined;
  rows: Rows;
  /** The line that has a heading such as "instance", if there is one. */
  heading?: number;
  nameColumn: number;
  /** The lines that name an instance. */
  lines: number[];
  /** The instances that a line names. Throws if they are in several folders. */
  instancesAt(line: number): number[];
  /** The error for a line. `cause` follows the line's text. */
  refusal(line: number, cause: string): SolvepoolError;
}

/** The comma is tried last, since it may also stand inside a number. */
const DELIMITERS = ["\t", ";", ","];

/** Matches a heading after `normaliseHeading`. */
const NAME_HEADING = /^((instance|problem|file|test|case|input)(name|id)?|name|id)s?$/;

export const normaliseHeading = (heading = ""): string => heading.toLowerCase().replace(/\(.*\)|[^\p{L}\d]/gu, "");

export const isComment = (cells: string[]): boolean => /^(#|\/\/)/.test(cells.find(Boolean) ?? "");

/** Returns `a/b/c`, `b/c` and `c` for `a/b/c`. */
function pathSuffixes(path: string): string[] {
  const steps = path.split("/");
  return steps.map((_, first) => steps.slice(first).join("/")).filter(Boolean);
}

/**
 * An instance goes by any suffix of its path, with or without its extension and that of its archive. `0042.in` also
 * goes by 42, which is its seed, and what a spreadsheet makes of its name.
 */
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
  for (const [name, named] of [...byName])
    if (/^0\d+$/.test(name)) getOrAdd(byName, name.replace(/^0+\B/, ""), () => named);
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
  // A number on the left may only count the rows, so a name that is no number is preferred.
  const byWord = first?.findIndex((cell) => isName(cell) && !isDecimal(cell)) ?? 0;
  const nameColumn = first && byWord < 0 ? first.findIndex(isFirstName(first)) : byWord;
  return { nameColumn, lines: linesBy(nameColumn) };
}

/** Whether a value such as 784,5 proves a decimal comma. In that table 1,784 is a fraction, and 1.784 a thousand. */
export const hasDecimalComma = (written = ""): boolean =>
  /^-?\d+,\d+$/.test(written) && !/^-?[1-9]\d{0,2},\d{3}$/.test(written);

export const withMarksSwapped = (cell: string): string => cell.replace(/[.,]/g, (mark) => (mark === "," ? "." : ","));

/** `prepare` rewrites each line before it is split. Errors quote the line as the user wrote it. */
export function parseInstanceTable(
  textLines: string[],
  instances: string[],
  cwd: string,
  prepare = (line: string): string => line,
): InstanceTable {
  const byName = instancesByName(instances, cwd);
  // A name's leading folders are dropped until it fits an instance.
  const instancesNamed = (name: string): number[] =>
    byName.get(pathSuffixes(name.replaceAll("\\", "/")).find((tail) => byName.has(tail)) ?? "") ?? [];
  const isName = (name: string): boolean => instancesNamed(name).length > 0;
  const prepared = textLines.map(prepare);
  const text = prepared.join("\n");
  const tables = [...DELIMITERS.filter((delimiter) => text.includes(delimiter)), undefined].map((delimiter) => {
    const rows = delimiter ? csvRows(text, delimiter) : prepared.map((line) => splitAtBlanks(line, isName));
    return { delimiter, rows, ...findNameColumn(rows, isName) };
  });
  const [table] = tables.toSorted((a, b) => b.lines.length - a.lines.length);
  const { rows, lines, nameColumn } = table;
  const refusal = (line: number, cause: string): SolvepoolError =>
    new SolvepoolError(`line ${line + 1}, ${quotedLine(textLines[line])}, ${cause}`);
  const stray = tables.flatMap((other) => other.lines).find((line) => line > lines[0] && rows[line]?.length < 2);
  if (stray) throw refusal(stray, "has a different layout from the other lines");
  const instancesAt = (line: number): number[] => {
    const meant = instancesNamed(rows[line][nameColumn]);
    if (new Set(meant.map((instance) => dirname(instances[instance]))).size === 1) return meant;
    throw refusal(line, "has a name that fits instances in several folders; add the folder");
  };
  return { ...table, instancesAt, refusal };
}
