// `--best`: a table with a row for each instance, which holds its name and its best known value.

import { dirname, resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { innerName } from "../../core/archives.ts";
import { at, attempt, SolvepoolError } from "../../core/errors.ts";
import { readSavedFile } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { belongsToNumber, isDecimal, readQuantity } from "../../core/numbers.ts";
import { counted, grouped, quotedLine, said } from "../../core/words.ts";
import type { BestValues } from "../../record/entries.ts";
import { namedRows, type Row, valueColumn, type Wanted } from "./columns.ts";

/** The comma comes last, since it may also stand inside a number. */
const DELIMITERS = ["\t", ";", ","];

/** MIPLIB's, at the start of a line. */
const MARK = /^\s*=[a-z ]+=/;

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

function csvRows(text: string, delimiter: string): Row[] {
  const asRow = (cells: string[], { lines }: { lines: number }): Row => ({
    line: lines,
    cells: cells.map((cell) => cell.trim()),
  });
  const options = {
    delimiter,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: delimiter !== "\t",
    on_record: asRow as never,
  };
  return attempt(() => parse(text, options) as unknown as Row[]) ?? [];
}

/** A name and a value, with blanks, a colon, `=` or a bar between them. A name, or a number with its unit, may take several words. */
function wordRow(text: string, index: number, isName: (text: string) => boolean): Row {
  const words = text
    .replace(/\s[(#].*/, "")
    .split(/[\s|=]+|:(?![\\/])/)
    .filter(Boolean)
    .map((word) => word.replace(/^["']|["']$/g, ""));
  const last = words
    .slice(0, -1)
    .slice(0, 10)
    .findLastIndex((_, end) => isName(words.slice(0, end + 1).join(" ")));
  const cells = last > 0 ? [words.splice(0, last + 1).join(" ")] : [];
  for (const word of words)
    cells.push(belongsToNumber(word) && isDecimal(cells.at(-1) ?? "") ? `${cells.pop()} ${word}` : word);
  return { line: index + 1, cells };
}

/** Where spreadsheets write 784,5 for 784.5, one such value shows that 1,784 is no thousand, and that 1.784 may be. */
const hasDecimalComma = (written: string): boolean =>
  /^-?\d+,\d+$/.test(written) && !/^-?[1-9]\d{0,2},\d{3}$/.test(written);

export function parseBestValues(text: string, instances: string[], cwd: string, wanted: Wanted = {}): BestValues {
  const [named, lines] = [instancesByName(instances, cwd), text.split(/\r\n?|\n/)];
  // A folder that the instances are not in is left out.
  const meantBy = (name: string): number[] =>
    named.get(tailsOf(name.replaceAll("\\", "/")).find((tail) => named.has(tail)) ?? "") ?? [];
  const isName = (name: string): boolean => meantBy(name).length > 0;
  // MIPLIB's other marks give a bound, or no value.
  const stating = lines.map((line) =>
    MARK.test(line) && !/=(opt|best)=/.test(line) ? "" : line.replace(MARK, "").trim(),
  );
  const tables = [
    ...DELIMITERS.filter((delimiter) => text.includes(delimiter)).map((delimiter) => ({
      delimiter,
      all: csvRows(lines.map((line, index) => (MARK.test(line) ? stating[index] : line)).join("\n"), delimiter),
    })),
    { delimiter: undefined, all: stating.map((line, index) => wordRow(line, index, isName)) },
  ].map((table) => ({ ...table, ...namedRows(table.all, isName) }));
  const [{ delimiter, all, column, rows }] = tables.toSorted((a, b) => b.rows.length - a.rows.length);
  if (rows.length === 0) return [];

  const refusal = ({ line }: Row, cause: string): SolvepoolError =>
    new SolvepoolError(`line ${line}, ${quotedLine(lines[line - 1])}, ${cause}`);
  const unsplit = new Set(all.filter(({ cells }) => cells.length < 2).map(({ line }) => line));
  const stray = tables.flatMap((table) => table.rows).find(({ line }) => line > rows[0].line && unsplit.has(line));
  if (stray) throw refusal(stray, "is laid out otherwise than the other lines");
  const { values = column + 1, width, isProven } = valueColumn(all, delimiter, column, rows[0], wanted);
  const swapsMarks = delimiter !== undefined && rows.some(({ cells }) => hasDecimalComma(cells[values] ?? ""));
  const best = new Map<number, BestValues[number]>();
  for (const row of rows) {
    const { [column]: name, [values]: written = "" } = row.cells;
    if (!/\d/.test(written)) continue;
    const quantity = readQuantity(
      swapsMarks ? written.replace(/[.,]/g, (mark) => (mark === "," ? "." : ",")) : written,
    );
    // With more cells than headings, a comma in a number was not quoted.
    if (!quantity || (delimiter === "," && row.cells.slice(width).some((cell) => /^\d/.test(cell))))
      throw refusal(row, "has no plain number as its value; write one such as 1784.5, or leave it empty");
    const meant = meantBy(name);
    if (new Set(meant.map((instance) => dirname(instances[instance]))).size > 1)
      throw refusal(row, "has a name that fits instances in several folders; add the folder");
    const { value, unit } = quantity;
    for (const instance of meant) {
      const [, earlier = value, , wasProven] = best.get(instance) ?? [];
      if (earlier !== value) throw refusal(row, `gives a second value to an instance that has ${earlier}; keep one`);
      const isOptimum = isProven || wasProven || /^\s*=opt=/.test(lines[row.line - 1]);
      best.set(
        instance,
        isOptimum ? [instance, value, unit, true] : unit ? [instance, value, unit] : [instance, value],
      );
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
