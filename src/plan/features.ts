// Reads the instances' features: from their own text for `--feature`, and from a table for `--features`. No solver and
// no worker takes part, so a run can get its features afterwards too.

import { archiveSuffix } from "../core/archives.ts";
import { didYouMean } from "../core/did-you-mean.ts";
import { SolvepoolError, withErrorPlace } from "../core/errors.ts";
import { readSavedFile } from "../core/files.ts";
import { firstNumbers } from "../core/instance-size.ts";
import { range } from "../core/lists.ts";
import { isDecimal, parseDecimal } from "../core/numbers.ts";
import { type FeatureSpec, parseBreakdown, parseFeatures } from "../core/option-values.ts";
import type { FeatureOptions, Request } from "../core/options.ts";
import { listedBriefly, quoted } from "../core/words.ts";
import { search } from "../engine/search.ts";
import { joinToCwd, readHead } from "../engine/sources/file.ts";
import { readSource, withDecompression } from "../engine/sources/read.ts";
import type { Feature } from "../record/entries.ts";
import {
  hasDecimalComma,
  type InstanceTable,
  isComment,
  parseInstanceTable,
  withMarksSwapped,
} from "./instance-table.ts";

type Value = Feature["values"][0];

type FeatureRequest = FeatureOptions & Pick<Request, "cwd" | "inputBytes">;

const MOST_FEATURES = 500;
const LONGEST_VALUE = 200;

/** What spreadsheets, R and pandas write in place of a value that is missing. */
const MISSING = /^(|-+|[–—?]|#?n\/?a|nan|null)$/i;

const toValue = (text: string): Value => (text === "" ? null : (parseDecimal(text) ?? text.slice(0, LONGEST_VALUE)));

/** The instance's value of each feature. The whole file is read only where its start is not enough. */
function readFromInstance(path: string, specs: FeatureSpec[], request: FeatureRequest): Value[] {
  let whole: Uint8Array | undefined;
  const readWhole = (): Uint8Array => {
    whole ??= readSource(path, undefined, withDecompression(request)).bytes ?? new Uint8Array(0);
    return whole;
  };
  const count = specs.filter(({ pattern }) => pattern === undefined).length;
  // The head may end within a number, so it must hold one more than is needed.
  let numbers =
    count === 0 || archiveSuffix(path) ? [] : firstNumbers(readHead(joinToCwd(request.cwd, path)), count + 1);
  if (count > 0 && numbers.length <= count) numbers = firstNumbers(readWhole(), count);
  return specs.map(({ name, pattern }) => {
    if (pattern === undefined) return numbers.shift() ?? null;
    const match = withErrorPlace(`${path}: --feature ${name}`, () => search(readWhole(), { source: pattern }, "first"));
    return toValue(match?.text.trim() ?? "");
  });
}

function readFromInstances(
  request: FeatureRequest,
  instances: string[],
  isReadable: (instance: number) => boolean,
): Feature[] {
  const specs = [request.feature ?? []].flat().flatMap(parseFeatures);
  if (specs.length === 0) return [];
  const rows = Array.from(instances, (path, at) => (isReadable(at) ? readFromInstance(path, specs, request) : []));
  return specs.map(({ name, pattern }, column) => {
    const values = rows.map((row) => row[column] ?? null);
    if (values.some((value) => value !== null)) return { name, values };
    const cause =
      pattern === undefined ? "no instance starts with so many numbers" : "it captures nothing in any instance";
    throw new SolvepoolError(`--feature ${name}: ${cause}, such as ${instances[0]}`);
  });
}

/** The headings are the row that names the column of instances, or else the first full row of text above the values. */
function findHeadings({ rows, heading, lines, nameColumn }: InstanceTable): string[] {
  const width = rows[lines[0]].findLastIndex(Boolean) + 1;
  const isFull = (cells: string[] | undefined): boolean =>
    cells !== undefined &&
    (!isComment(cells) || cells.length === rows[lines[0]].length) &&
    range(width).every((column) => column <= nameColumn || (cells[column] && !isDecimal(cells[column])));
  const headings = rows[heading ?? -1] ?? rows.slice(0, lines[0]).find(isFull);
  if (headings) return headings;
  throw new SolvepoolError("it has no row of headings, such as instance,size,family");
}

const withoutPercent = (cell: string): string => cell.replace(/\s?%$/, "");

/** The decimal mark that some cell proves, as 0,25 does and 1,250 does not. */
function findDecimalMark(written: string[]): "," | "." | undefined {
  const cells = written.map(withoutPercent);
  if (cells.some(hasDecimalComma)) return ",";
  return cells.some((cell) => hasDecimalComma(withMarksSwapped(cell))) ? "." : undefined;
}

const IN_THOUSANDS = /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d+)?$/;

/** Reads a number as a spreadsheet shows it. Without a known decimal mark, 1,250 may be either of two, and is not read. */
function readNumber(cell: string, mark: "," | "." | undefined): number | undefined {
  const text = withoutPercent(mark === "," ? withMarksSwapped(cell) : cell).replace("−", "-");
  const isGrouped = IN_THOUSANDS.test(text) && (mark !== undefined || !/^[^,]*,\d{3}$/.test(text));
  return parseDecimal(isGrouped ? text.replace(/[,'’\s]/g, "") : text);
}

export function parseFeatureTable(text: string, instances: string[], cwd: string): Feature[] {
  const table = parseInstanceTable(text.split(/\r\n?|\n/), instances, cwd);
  const { rows, lines, nameColumn, delimiter, refusal } = table;
  if (lines.length === 0) throw new SolvepoolError(`no row names an instance of the run, such as ${instances[0]}`);
  const headings = findHeadings(table);
  if (headings.length > MOST_FEATURES) throw new SolvepoolError(`it has over ${MOST_FEATURES} columns`);
  const lineOfInstance = new Map<number, number>();
  for (const line of lines) {
    if (rows[line].slice(headings.length).some(Boolean))
      throw refusal(line, "has more cells than there are headings; put a cell with a comma or a blank in quotes");
    for (const instance of table.instancesAt(line)) {
      const earlier = lineOfInstance.get(instance);
      if (earlier !== undefined)
        throw refusal(line, `lists ${instances[instance]} again, after line ${earlier + 1}; keep one`);
      lineOfInstance.set(instance, line);
    }
  }
  // A spreadsheet that has a decimal comma seldom sets cells apart by commas too.
  const tableMark =
    findDecimalMark(lines.flatMap((line) => rows[line].toSpliced(nameColumn, 1))) ??
    (delimiter === "," ? "." : undefined);
  return headings.flatMap((name, column) => {
    if (column === nameColumn || name === "") return [];
    const cells = Array.from(instances, (_, instance) => rows[lineOfInstance.get(instance) ?? -1]?.[column] ?? "");
    const mark = findDecimalMark(cells) ?? tableMark;
    return {
      name,
      values: cells.map((cell) => (MISSING.test(cell) ? null : (readNumber(cell, mark) ?? toValue(cell)))),
    };
  });
}

function readFromTable({ features: path, cwd }: FeatureRequest, instances: string[], tableCwd: string): Feature[] {
  if (path === undefined) return [];
  const text = readSavedFile(path, tableCwd, "table of features");
  return withErrorPlace(path, () => parseFeatureTable(text, instances, cwd));
}

function requireBreakdowns({ by = [] }: FeatureOptions, features: Feature[], instances: string[]): void {
  const names = [...new Set([...features.map(({ name }) => name), "n"])];
  for (const text of [by].flat()) {
    const { feature, ranges } = parseBreakdown(text);
    if (!names.includes(feature)) {
      const known =
        features.length > 0 ? `there are ${listedBriefly(names, 12)}` : "name it with --feature or --features";
      throw new SolvepoolError(`--by: there is no feature ${quoted(feature)}; ${known}${didYouMean(feature, names)}`);
    }
    const values = features.find(({ name }) => name === feature)?.values ?? [];
    const word = ranges === undefined ? -1 : values.findIndex((value) => typeof value === "string");
    if (word >= 0)
      throw new SolvepoolError(
        `--by ${text}: ranges need numbers, and ${instances[word]} has ${quoted(`${values[word]}`)}`,
      );
  }
}

/** For a run that has ended: the features that it has, and which of its instances are still as it had them. */
interface Afterwards {
  stored?: Feature[];
  isUnchanged?(instance: number): boolean;
  /** Where the path of the table starts from. */
  tableCwd?: string;
}

/** Reads the features that the request names, and throws unless each `--by` can use one. */
export function readFeatures(
  request: FeatureRequest,
  instances: string[],
  { stored = [], isUnchanged = () => true, tableCwd = request.cwd }: Afterwards = {},
): Feature[] {
  const read = [...readFromInstances(request, instances, isUnchanged), ...readFromTable(request, instances, tableCwd)];
  const names = read.map(({ name }) => name);
  const repeated = names.find((name, at) => names.indexOf(name) < at);
  if (repeated !== undefined) throw new SolvepoolError(`two features have the name ${quoted(repeated)}; rename one`);
  const features = [...stored.filter(({ name }) => !names.includes(name)), ...read];
  requireBreakdowns(request, features, instances);
  return features;
}
