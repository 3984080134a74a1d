// Which column of a table holds the instances' names, and which their values.
import { SolvepoolError } from "../../core/errors.ts";
import { range } from "../../core/lists.ts";
import { isDecimal } from "../../core/numbers.ts";
import { listed, quoted } from "../../core/words.ts";

export interface Row {
  /** From 1. */
  line: number;
  cells: string[];
}

export interface Wanted {
  /** `--best-column`. */
  column?: string;
  objective?: string;
}

const MOST_COLUMNS = 200;
const NAME = /^(instance|problem|file|test|case|input|)(name|id|)s?$/;
const KIND = "(value|solution|score|cost|objective|obj|result)";
const BEST = new RegExp(`^((best|bestknown|opt|optimum|optimal)${KIND}?|bk[sv])$`);
const VALUE = new RegExp(`^${KIND}$`);
const SIZE = /^(n|m|size|dim|dimension|nodes|vertices|cities|customers|variables|index|no|year)$/;

const plain = (heading = ""): string => heading.toLowerCase().replace(/\(.*\)|[^\p{L}\d]/gu, "");
const isComment = ({ cells }: Row): boolean => /^(#|\/\/)/.test(cells.find(Boolean) ?? "");
const widthOf = (rows: Row[]): number =>
  rows.reduce((most, { cells }) => Math.min(Math.max(most, cells.length), MOST_COLUMNS), 0);

/** The column that names most instances, and the rows in which it does. */
export function namedRows(rows: Row[], isName: (text: string) => boolean): { column: number; rows: Row[] } {
  let most = { column: 0, rows: [] as Row[] };
  for (const column of range(widthOf(rows))) {
    const isHeaded = rows.slice(0, 100).some(({ cells }) => plain(cells[column]) && NAME.test(plain(cells[column])));
    // A value may happen to be the name of a numbered instance.
    const mayName = (cells: string[]): boolean =>
      isHeaded || !isDecimal(cells[column]) || !cells.slice(0, column).some(Boolean);
    const own = rows.filter(
      (row) => row.cells.length > 1 && !isComment(row) && isName(row.cells[column] ?? "") && mayName(row.cells),
    );
    if (own.length > most.rows.length || (isHeaded && own.length > 0)) most = { column, rows: own };
    if (isHeaded && own.length > 0) break;
  }
  return most;
}

/** Without a delimiter, blanks part the cells. `first` is the first row that names an instance. `width` is the heading's. */
export function valueColumn(
  rows: Row[],
  delimiter: string | undefined,
  nameColumn: number,
  first: Row,
  wanted: Wanted,
): { values?: number; width: number; isProven?: boolean } {
  const above = rows
    .filter(({ line }) => line < first.line)
    .map((row) => (/^(#+|\/\/)$/.test(row.cells[0]) && !delimiter ? { ...row, cells: row.cells.slice(1) } : row));
  const headed = (values: number | undefined, heading: Row | undefined): ReturnType<typeof valueColumn> => ({
    values,
    width: heading?.cells.length ?? Number.POSITIVE_INFINITY,
    isProven: /^opt/.test(plain(heading?.cells[values ?? -1])),
  });
  if (wanted.column !== undefined) return headed(...chosenColumn(above, first, wanted.column));
  const objective = plain(wanted.objective);
  const tiers = [
    (name: string) => BEST.test(name) || name === `best${objective}`,
    (name: string) => VALUE.test(name) || (name !== "" && name === objective),
  ];
  // Between blanks, a title has as many cells as words.
  const heading = above.findLast(
    ({ cells }) =>
      (plain(cells[nameColumn]) !== "" && NAME.test(plain(cells[nameColumn]))) ||
      (delimiter !== undefined && cells.some((cell) => tiers.some((fits) => fits(plain(cell))))),
  );
  const body = rows.filter((row) => row.line > (heading?.line ?? first.line - 1) && !isComment(row));
  const numeric = range(widthOf(body)).filter(
    (column) => column !== nameColumn && body.some(({ cells }) => /^[~<>≤≥=[(+\-−.\s]*\d/.test(cells[column] ?? "")),
  );
  // A heading of several words shifts those after it.
  const isAligned = delimiter !== undefined || heading?.cells.length === first.cells.length;
  const headingOf = (column: number): string => (isAligned ? plain(heading?.cells[column]) : "");
  const [hasNumbers, all] = [(own: number): boolean => numeric.includes(own), range(widthOf(heading ? [heading] : []))];
  // A column of best values that holds no number must not pass its place on.
  const byHeading = tiers.flatMap((fits) => {
    const own = all.filter((column) => column !== nameColumn && fits(headingOf(column)));
    return [own.filter(hasNumbers), own.slice(0, 1)];
  });
  const [column, other] = byHeading.find(({ length }) => length > 0) ?? numeric;
  if (other === undefined && !SIZE.test(headingOf(column))) return headed(column, isAligned ? heading : undefined);
  const choices = numeric.map((own) => `${own + 1}${headingOf(own) && ` (${quoted(`${heading?.cells[own]}`)})`}`);
  throw new SolvepoolError(
    `it leaves open which column holds the best values: from line ${first.line} on there are numbers in ` +
      `${choices.length > 1 ? "columns" : "column"} ${listed(choices)}; say which with --best-column`,
  );
}

function chosenColumn(above: Row[], first: Row, name: string): [column: number, heading: Row | undefined] {
  const isIt = (cell: string): boolean => cell.toLowerCase() === name.trim().toLowerCase();
  const isNumber = /^[1-9]\d*$/.test(name);
  if (isNumber && Number(name) <= first.cells.length) return [Number(name) - 1, undefined];
  const heading = above.findLast(({ cells }) => cells.some(isIt));
  if (heading) return [heading.cells.findIndex(isIt), heading];
  throw new SolvepoolError(
    `--best-column ${name} is no heading above line ${first.line}, and no number from 1 to ${first.cells.length}`,
  );
}
