// `--best`: a table with a row for each instance, which holds its name and its best known value.

import { resolve } from "node:path";
import { innerName } from "../../core/archives.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { getOrAdd } from "../../core/lists.ts";
import { readQuantity } from "../../core/numbers.ts";
import { decodeSavedText } from "../../core/saved-encoding.ts";
import { MIB } from "../../core/units.ts";
import { counted, grouped, quotedLine, said } from "../../core/words.ts";
import { readContent } from "../../engine/sources/file.ts";
import type { BestValues } from "../../record/entries.ts";
import { namedRows, valueColumn, type Wanted } from "./columns.ts";
import { BLANK, type Row, type Table, tablesIn } from "./tables.ts";

const LARGEST_LIST = 64 * MIB;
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

interface Entry {
  name: string;
  line: number;
  written: string;
}

/** Where spreadsheets write 784,5 for 784.5, one such value shows that 1,784 is no thousand, and that 1.784 may be. */
function withDecimalPoints(entries: Entry[], { separator }: Table): Entry[] {
  const isSure = ({ written }: Entry): boolean =>
    /^-?\d+,\d+$/.test(written) && !/^-?[1-9]\d{0,2},\d{3}$/.test(written);
  if (!"\t;|,".includes(separator) || !entries.some(isSure)) return entries;
  const swapped = (text: string): string => text.replace(/[.,]/g, (mark) => (mark === "," ? "." : ","));
  return entries.map((entry) => ({ ...entry, written: swapped(entry.written) }));
}

/** The separator is the one by which most rows name an instance. The lines that lack it may have another. */
function entriesIn(text: string, isName: (text: string) => boolean, wanted: Wanted): Entry[] {
  let [tables, entries] = [tablesIn(text, isName), [] as Entry[]];
  for (;;) {
    const [most] = tables
      .map((table) => ({ table, ...namedRows(table, isName) }))
      .sort((a, b) => b.rows.length - a.rows.length);
    if (!most?.rows.length) return entries.sort((a, b) => a.line - b.line);
    const { table, column, rows } = most;
    const { column: values = column + 1, width = Number.POSITIVE_INFINITY } = valueColumn(
      table,
      column,
      rows[0],
      wanted,
    );
    const entryOf = ({ line, cells }: Row): Entry => {
      // More cells than headings: a comma in a number was not quoted.
      const isSplit = cells.slice(width).some((cell) => /^\d/.test(cell));
      return { name: cells[column], line, written: isSplit ? "?" : (cells[values] ?? "") };
    };
    // MIPLIB's lists have bounds too.
    const stating = rows.filter(({ cells }) => !/^=(?!(opt|best)=)\w+=$/.test(cells[0]));
    entries = entries.concat(withDecimalPoints(stating.map(entryOf), table));
    const taken = new Set((table.separator === BLANK ? rows : table.rows).map(({ line }) => line));
    tables = tables.map((own) => ({ ...own, rows: own.rows.filter(({ line }) => !taken.has(line)) }));
  }
}

export function parseBestValues(
  given: string,
  instances: string[],
  cwd: string,
  wanted: Wanted = {},
): { best: BestValues; warnings: string[] } {
  const [named, text] = [instancesByName(instances, cwd), given.replace(/\r\n?/g, "\n")];
  // A folder that the instances are not in is left out.
  const meantBy = (name: string): number[] =>
    named.get(tailsOf(name.replaceAll("\\", "/")).find((tail) => named.has(tail)) ?? "") ?? [];
  const values = new Map<number, BestValues[number]>();
  const [unclear, unread, rounded, repeated]: Entry[][] = [[], [], [], []];
  for (const entry of entriesIn(text, (name) => meantBy(name).length > 0, wanted)) {
    const [[instance, other], quantity] = [meantBy(entry.name), readQuantity(entry.written)];
    if (other !== undefined) unclear.push(entry);
    else if (quantity) {
      const { value, unit, isRounded } = quantity;
      if (isRounded) rounded.push(entry);
      if ((values.get(instance)?.[1] ?? value) !== value) repeated.push(entry);
      values.set(instance, unit ? [instance, value, unit] : [instance, value]);
    } else if (entry.written !== "") unread.push(entry);
  }
  const about = ([first, ...others]: Entry[], remark: string): string | undefined =>
    first &&
    `line ${first.line}, ${quotedLine(text.split("\n", first.line)[first.line - 1])}, ${remark}` +
      (others.length > 0 ? `; ${counted(others.length, "other line is", "other lines are")} alike` : "");
  const warnings = said(
    about(unclear, "has a name that would fit several instances; add the folder"),
    about(unread, "has no plain number as its value, and is left out"),
    about(rounded, "has more digits than a double holds, and is rounded"),
    about(repeated, "gives an instance a second value, which counts"),
  );
  return { best: [...values.values()], warnings };
}

export function readBestValues(
  path: string,
  instances: string[],
  cwd: string,
  wanted: Wanted,
): { best: BestValues; warnings: string[] } {
  const { bytes, size = 0, refusal } = readContent(resolve(cwd, path), LARGEST_LIST);
  try {
    if (!bytes) throw new SolvepoolError(size > LARGEST_LIST ? "a list of best values can have 64 MiB" : refusal);
    const { best, warnings } = parseBestValues(decodeSavedText(bytes), instances, cwd, wanted);
    const known = new Set(best.map(([instance]) => instance));
    const example = instances.find((_, instance) => !known.has(instance));
    const lacking = `${path} has no value for ${grouped(instances.length - known.size)} of ${counted(instances.length, "instance")}, such as ${example}`;
    return { best, warnings: said(...warnings.map((warning) => `${path}: ${warning}`), example && lacking) };
  } catch (error) {
    throw error instanceof SolvepoolError ? new SolvepoolError(`${path}: ${error.message}`) : error;
  }
}
