// `--best`: a table with a row for each instance, which holds its name and its best known value.

import { dirname, resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { innerName } from "../core/archives.ts";
import { at, attempt, SolvepoolError } from "../core/errors.ts";
import { readSavedFile } from "../core/files.ts";
import { getOrAdd, range } from "../core/lists.ts";
import { belongsToNumber, isDecimal, readQuantity } from "../core/numbers.ts";
import { counted, grouped, named, quoted, quotedLine, said } from "../core/words.ts";
import type { BestValues } from "../record/entries.ts";

interface Wanted {
  /** `--best-column`. */
  column?: string;
  objective?: string;
}

/** For each line, its cells. */
type Rows = string[][];

/** The comma comes last, since it may also stand inside a number. */
const DELIMITERS = ["\t", ";", ","];
const MOST_COLUMNS = 200;

// Headings, in lower case and without punctuation.
const NAME = /^((instance|problem|file|test|case|input)(name|id)?|name|id)s?$/;
const KIND = "(value|solution|score|cost|objective|obj|result)";
const OTHER = /^(n|m|size|dim|dimension|nodes|vertices|cities|customers|variables|index|no|year|(run)?time|seconds)$/;

const plain = (heading = ""): string => heading.toLowerCase().replace(/\(.*\)|[^\p{L}\d]/gu, "");
const isComment = (cells: string[]): boolean => /^(#|\/\/)/.test(cells.find(Boolean) ?? "");

/** The path and each of its tails, the longest first. */
function tailsOf(path: string): string[] {
  const steps = path.split("/");
  return steps.map((_, first) => steps.slice(first).join("/")).filter(Boolean);
}

function instancesByName(instances: string[], cwd: string): Map<string, number[]> {
  const named = new Map<string, number[]>();
  for (const [instance, path] of instances.entries()) {
    const whole = resolve(cwd, path).replaceAll("\\", "/");
    const forms = new Set([whole, innerName(whole), innerName(whole).replace(/(?<=[^/])\.[^./]*$/, "")]);
    for (const name of [...forms].flatMap(tailsOf)) getOrAdd(named, name, () => []).push(instance);
  }
  return named;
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

/** Blanks, a colon, `=` or a bar part the cells. A name, or a number with its unit, may take several words. */
function wordsOfLine(line: string, isName: (text: string) => boolean): string[] {
  const withoutRemark = line.replace(/(?<=\S)\s+[(#].*/, "").replace(/^\s*#\s+/, "#");
  const words = withoutRemark.split(/["']?(?:[\s|=]+|:(?![\\/])|^|$)["']?/).filter(Boolean);
  const last = words.slice(1, 10).findLastIndex((_, end) => isName(words.slice(0, end + 1).join(" ")));
  const cells = last > 0 ? [words.splice(0, last + 1).join(" ")] : [];
  for (const word of words)
    cells.push(belongsToNumber(word) && isDecimal(cells.at(-1) ?? "") ? `${cells.pop()} ${word}` : word);
  return cells;
}

/** The names are in the column that is headed so, or else in the first. Gives the lines on which one is an instance's. */
function namesIn(rows: Rows, isName: (text: string) => boolean): { heading?: number; names: number; lines: number[] } {
  const heading = rows.findIndex((cells) => cells?.length > 1 && cells.some((cell) => NAME.test(plain(cell))));
  const linesBy = (names: number): number[] =>
    rows.flatMap((cells, line) => (cells.length > 1 && !isComment(cells) && isName(cells[names] ?? "") ? line : []));
  const headed = rows[heading]?.findIndex((cell) => NAME.test(plain(cell))) ?? -1;
  if (linesBy(headed).length > 0) return { heading, names: headed, lines: linesBy(headed) };
  // A number further right may only happen to be the name of a numbered instance.
  const isFirstName = (cells: string[]) => (cell: string, column: number) =>
    isName(cell) && (!isDecimal(cell) || !cells.slice(0, column).some(Boolean));
  const first = rows.find((cells) => cells?.length > 1 && cells.some(isFirstName(cells)));
  const names = first?.findIndex(isFirstName(first)) ?? 0;
  return { names, lines: linesBy(names) };
}

/** The column that `--best-column` names, or that is headed like best values, or else the only one of numbers. */
function valueColumn(headings: string[], body: Rows, names: number, { column, objective }: Wanted): number {
  const width = body.reduce((most, { length }) => Math.min(Math.max(most, length), MOST_COLUMNS), headings.length);
  const others = range(width).filter((other) => other !== names);
  if (column !== undefined) {
    const isNumber = /^[1-9]\d*$/.test(column) && Number(column) <= width;
    const chosen = isNumber
      ? Number(column) - 1
      : headings.findIndex((cell) => cell.toLowerCase() === column.trim().toLowerCase());
    if (chosen >= 0) return chosen;
    throw new SolvepoolError(`--best-column ${column} is no heading, and no number from 1 to ${width}`);
  }
  const numeric = others.filter((other) => body.some((cells) => /^[^\p{L}\d]*\d/u.test(cells[other] ?? "")));
  const best = `(best|bestknown|opt|optimum|optimal)(${KIND}|${plain(objective)})?|bk[sv]`;
  const headed = [best, `${KIND}|${plain(objective) || KIND}`].map((words) =>
    others.filter((other) => new RegExp(`^(${words})$`).test(plain(headings[other]))),
  );
  const fitting = headed.find(({ length }) => length > 0);
  const [only = names + 1, ...rivals] = fitting ?? numeric;
  if (rivals.length === 0 && (fitting || !OTHER.test(plain(headings[only])))) return only;
  const choices = [only, ...rivals].map(
    (other) => `${other + 1}${headings[other] ? ` (${quoted(headings[other])})` : ""}`,
  );
  throw new SolvepoolError(`the best values may be in ${named("column", choices)}; say which with --best-column`);
}

/** Where spreadsheets write 784,5 for 784.5, one such value shows that 1,784 is no thousand, and that 1.784 may be. */
const hasDecimalComma = (written = ""): boolean =>
  /^-?\d+,\d+$/.test(written) && !/^-?[1-9]\d{0,2},\d{3}$/.test(written);

export function parseBestValues(text: string, instances: string[], cwd: string, wanted: Wanted = {}): BestValues {
  const [byName, written] = [instancesByName(instances, cwd), text.split(/\r\n?|\n/)];
  // A folder that the instances are not in is left out.
  const meantBy = (name: string): number[] =>
    byName.get(tailsOf(name.replaceAll("\\", "/")).find((tail) => byName.has(tail)) ?? "") ?? [];
  const isName = (name: string): boolean => meantBy(name).length > 0;
  // MIPLIB's lines start with a mark. Any but these two gives a bound, or no value.
  const stating = written.map((line) => line.replace(/^\s*=(?:(?:opt|best)=\s*|[a-z ]+=.*)/, ""));
  const tables = [...DELIMITERS.filter((delimiter) => text.includes(delimiter)), undefined].map((delimiter) => {
    const rows = delimiter ? csvRows(stating.join("\n"), delimiter) : stating.map((line) => wordsOfLine(line, isName));
    return { delimiter, rows, ...namesIn(rows, isName) };
  });
  const [{ delimiter, rows, heading, names, lines }] = tables.toSorted((a, b) => b.lines.length - a.lines.length);
  if (lines.length === 0) return [];
  const refusal = (line: number, cause: string): SolvepoolError =>
    new SolvepoolError(`line ${line + 1}, ${quotedLine(written[line])}, ${cause}`);
  const stray = tables.flatMap((table) => table.lines).find((line) => line > lines[0] && rows[line]?.length < 2);
  if (stray) throw refusal(stray, "is laid out otherwise than the other lines");

  // Between blanks, a title has as many cells as words, and a heading of several words shifts those after it.
  const isText = (cells: string[]): boolean =>
    cells?.filter(Boolean).length > 1 && !cells.some((cell) => isDecimal(cell));
  const above = rows[heading ?? -1] ?? (delimiter ? rows.slice(0, lines[0]).findLast(isText) : undefined) ?? [];
  const headings = delimiter || above.length === rows[lines[0]].length ? above : [];
  const body = lines.map((line) => rows[line]);
  const values = valueColumn(headings, body, names, wanted);
  const swapsMarks = delimiter !== undefined && body.some((cells) => hasDecimalComma(cells[values]));
  const best = new Map<number, BestValues[number]>();
  for (const line of lines) {
    const [cell = "", meant] = [rows[line][values], meantBy(rows[line][names])];
    if (!/\p{N}/u.test(cell)) continue;
    const quantity = readQuantity(swapsMarks ? cell.replace(/[.,]/g, (mark) => (mark === "," ? "." : ",")) : cell);
    // With more cells than headings, a comma in a number was not quoted.
    const isSplit = delimiter === "," && heading !== undefined && /^\d/.test(rows[line][headings.length] ?? "");
    if (!quantity || isSplit)
      throw refusal(line, "has no plain number as its value; write one such as 1784.5, or leave it empty");
    if (new Set(meant.map((instance) => dirname(instances[instance]))).size > 1)
      throw refusal(line, "has a name that fits instances in several folders; add the folder");
    const isOptimum = /^\s*=opt=/.test(written[line]) || plain(headings[values]).startsWith("opt");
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
  wanted: Wanted,
): { best: BestValues; warnings: string[] } {
  const text = readSavedFile(path, cwd, "list of best values");
  const best = at(path, () => parseBestValues(text, instances, cwd, wanted));
  const known = new Set(best.map(([instance]) => instance));
  const example = instances.find((_, instance) => !known.has(instance));
  const lacking = `${path} has no value for ${grouped(instances.length - known.size)} of ${counted(instances.length, "instance")}, such as ${example}`;
  return { best, warnings: said(example && lacking) };
}
