// The tolerant reader takes an instance as people save it: in any encoding, with a title, blank lines, or separators
// between its cells. It gives the clean form, or an error that names a line and a column. Each problem's parse.ts adds
// that problem's own rules.

import { asBuffer, CARRIAGE_RETURN, lineNumberAt, NEWLINE } from "../core/bytes.ts";
import { InvalidInstanceError } from "../core/errors.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { MIB } from "../core/units.ts";
import { counted, formatThousands, listed, quoted, shortened } from "../core/words.ts";
import { gridEnd, gridRows, gridStart } from "./clean-grid.ts";

export interface Line {
  number: number;
  text: string;
}

export interface GridFormat {
  problem: string;
  /** The valid symbols, in the letter case of the clean form. */
  symbols: string;
  /** Whether lower-case letters are read as upper-case ones. */
  foldsCase: boolean;
  largest: number;
  /** Why n cannot exceed `largest`, if the limit is not an arbitrary one. */
  limitReason?: string;
}

/** These limits are far beyond any real instance, yet low enough that another kind of file is refused at once. */
const MAX_LINE_BYTES = 4 * MIB;
const MAX_LINES = 1_000_000;
/** A JavaScript string cannot hold much more than this. */
const MAX_BYTES = 500 * MIB;

const SEPARATOR = "\\s,;";
const SEPARATORS = new RegExp(`[${SEPARATOR}]+`, "g");
const TOKENS = new RegExp(`[^${SEPARATOR}]+`, "g");
const CONTENT = new RegExp(`[^${SEPARATOR}]`);
const LONE_INTEGER = new RegExp(`^[${SEPARATOR}]*([+-]?\\d+)[${SEPARATOR}]*$`);

export function lineTokens(line: Line): Iterable<RegExpExecArray> {
  return line.text.matchAll(TOKENS);
}

/** The line's text without its separators. */
export function lineCells(line: Line): string {
  return line.text.replace(SEPARATORS, "");
}

/** Yields the lines that hold more than separators, one by one, since a file may have millions. */
export function* nonBlankLines(text: string): Generator<Line, undefined> {
  const lineEnd = /\r\n?|\n/g;
  for (let start = 0, number = 1; start < text.length; number++) {
    if (number > MAX_LINES)
      throw new InvalidInstanceError(`the file has more than ${formatThousands(MAX_LINES)} lines`);
    const end = lineEnd.exec(text);
    const line = text.slice(start, end?.index);
    if (CONTENT.test(line)) yield { number, text: line };
    start = end ? lineEnd.lastIndex : text.length;
  }
}

/** Checks the limits on size. Call this before decoding the text, which takes as much memory again. */
function requireWithinLimits(input: Buffer): void {
  if (input.length > MAX_BYTES) throw new InvalidInstanceError(`the file has more than ${MAX_BYTES / MIB} MiB`);
  for (let start = 0; start + MAX_LINE_BYTES < input.length; ) {
    const part = input.subarray(start, start + MAX_LINE_BYTES + 1);
    const end = Math.max(part.lastIndexOf(NEWLINE), part.lastIndexOf(CARRIAGE_RETURN));
    if (end < 0)
      throw new InvalidInstanceError(`line ${lineNumberAt(input, start)} is longer than ${MAX_LINE_BYTES / MIB} MiB`);
    start += end + 1;
  }
}

/** Reads an instance from the top: first `n`, then the grid, then whatever the problem has after it. */
export class TolerantReader {
  readonly sizeLine: Line;
  private readonly lines: Generator<Line, undefined>;

  constructor(input: Uint8Array) {
    requireWithinLimits(asBuffer(input));
    this.lines = nonBlankLines(decodeSavedText(input));
    const first = this.nextLine();
    if (!first) throw new InvalidInstanceError("the file is empty");
    let line: Line | undefined = first;
    while (line && !LONE_INTEGER.test(line.text)) line = this.nextLine();
    if (!line) {
      throw new InvalidInstanceError(`no line holds n alone; line ${first.number} reads ${quoted(first.text)}`);
    }
    this.sizeLine = line;
  }

  nextLine(): Line | undefined {
    return this.lines.next().value;
  }

  /**
   * Reads the grid. Returns the clean form up to the grid's end, the rows, and the line that each row came from. The
   * rows are collected in a buffer, outside the JavaScript heap.
   */
  readGrid(format: GridFormat): { clean: Uint8Array; rows: string[]; lines: Line[] } {
    const n = this.readSize(format);
    const stray = new RegExp(`[^${format.symbols}${SEPARATOR}]`, format.foldsCase ? "i" : "");
    const clean = Buffer.allocUnsafeSlow(gridEnd(n));
    clean.write(`${n}\n`, "latin1");
    const lines: Line[] = [];
    while (lines.length < n) {
      const line = this.nextLine();
      if (!line) throw new InvalidInstanceError(`the grid has ${counted(lines.length, "row")}, not ${n}`);
      const column = line.text.search(stray);
      if (column >= 0) {
        const symbol = quoted(String.fromCodePoint(line.text.codePointAt(column) ?? 0));
        const expected = listed([...format.symbols].map(quoted), "or");
        throw errorAt(
          line,
          column,
          `${symbol} is not a ${format.problem} symbol; row ${lines.length + 1} takes ${expected}`,
        );
      }
      const cells = lineCells(line);
      if (cells.length !== n) {
        throw new InvalidInstanceError(`line ${line.number} has ${counted(cells.length, "cell")}, not ${n}`);
      }
      clean.write(
        `${format.foldsCase ? cells.toUpperCase() : cells}\n`,
        gridStart(n) + lines.length * (n + 1),
        "latin1",
      );
      lines.push(line);
    }
    return { clean, rows: gridRows(clean), lines };
  }

  expectEnd(): void {
    const line = this.nextLine();
    if (line) throw new InvalidInstanceError(`text after the instance, at line ${line.number}: ${quoted(line.text)}`);
  }

  private readSize({ problem, largest, limitReason }: GridFormat): number {
    const digits = lineCells(this.sizeLine);
    const n = Number(digits);
    if (n >= 1 && n <= largest) return n;
    const cause = n < 1 ? "must be at least 1" : `is over the limit of ${formatThousands(largest)} for ${problem}`;
    const reason = n > largest && limitReason ? `: ${limitReason}` : "";
    throw new InvalidInstanceError(`line ${this.sizeLine.number}: n = ${shortened(digits, 24)} ${cause}${reason}`);
  }
}

export function errorAt(line: Line, column: number, cause: string): InvalidInstanceError {
  return new InvalidInstanceError(`line ${line.number}, column ${column + 1}: ${cause}`);
}

/** The column of a cell in its line, with the separators counted. */
export function columnOfCell(line: Line, cell: number): number {
  let passed = 0;
  for (const token of lineTokens(line)) {
    if (cell < passed + token[0].length) return token.index + cell - passed;
    passed += token[0].length;
  }
  return line.text.length;
}
