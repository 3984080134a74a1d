// The tolerant reader: an instance as people save it, with a line and a column for every complaint.

import { asBuffer, CARRIAGE_RETURN, lineNumberAt, NEWLINE } from "../core/bytes.ts";
import { InvalidInstanceError } from "../core/errors.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { MIB } from "../core/units.ts";
import { counted, grouped, listed, quoted, shortened } from "../core/words.ts";
import { gridEnd, gridRows, gridStart } from "./clean-grid.ts";

export interface Line {
  number: number;
  text: string;
}

export interface GridFormat {
  problem: string;
  /** In the case that the clean form uses. */
  symbols: string;
  foldsCase: boolean;
  largest: number;
  /** Why `largest` is the limit, where that is more than a choice. */
  limitReason?: string;
}

/** Far beyond any board, and low enough that a file which is none is refused at once. */
const LONGEST_LINE = 4 * MIB;
const MOST_LINES = 1_000_000;
/** A string can hold no more. */
const MOST_BYTES = 500 * MIB;

const SEPARATOR = "\\s,;";
const SEPARATORS = new RegExp(`[${SEPARATOR}]+`, "g");
const TOKENS = new RegExp(`[^${SEPARATOR}]+`, "g");
const CONTENT = new RegExp(`[^${SEPARATOR}]`);
const LONE_INTEGER = new RegExp(`^[${SEPARATOR}]*([+-]?\\d+)[${SEPARATOR}]*$`);

export function tokensOf(line: Line): Iterable<RegExpExecArray> {
  return line.text.matchAll(TOKENS);
}

export function cellsOf(line: Line): string {
  return line.text.replace(SEPARATORS, "");
}

/** The lines that hold more than separators. Lazy, since a file may hold millions. */
export function* filledLines(text: string): Generator<Line, undefined> {
  const lineEnd = /\r\n?|\n/g;
  for (let start = 0, number = 1; start < text.length; number++) {
    if (number > MOST_LINES) throw new InvalidInstanceError(`the file has more than ${grouped(MOST_LINES)} lines`);
    const end = lineEnd.exec(text);
    const line = text.slice(start, end?.index);
    if (CONTENT.test(line)) yield { number, text: line };
    start = end ? lineEnd.lastIndex : text.length;
  }
}

/** Before the text is decoded, which takes as much memory again. */
function requireModest(input: Buffer): void {
  if (input.length > MOST_BYTES) throw new InvalidInstanceError(`the file has more than ${MOST_BYTES / MIB} MiB`);
  for (let start = 0; start + LONGEST_LINE < input.length; ) {
    const part = input.subarray(start, start + LONGEST_LINE + 1);
    const end = Math.max(part.lastIndexOf(NEWLINE), part.lastIndexOf(CARRIAGE_RETURN));
    if (end < 0)
      throw new InvalidInstanceError(`line ${lineNumberAt(input, start)} is longer than ${LONGEST_LINE / MIB} MiB`);
    start += end + 1;
  }
}

/** Reads an instance from the top: first `n`, then the grid, then whatever the problem has after it. */
export class SavedText {
  readonly sizeLine: Line;
  private readonly lines: Generator<Line, undefined>;

  constructor(input: Uint8Array) {
    requireModest(asBuffer(input));
    this.lines = filledLines(decodeSavedText(input));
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

  /** The clean form up to the grid's end, its rows, and the line that each came from. No row stays on the heap. */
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
        throw complaint(
          line,
          column,
          `${symbol} is no ${format.problem} symbol; row ${lines.length + 1} takes ${expected}`,
        );
      }
      const cells = cellsOf(line);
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
    const digits = cellsOf(this.sizeLine);
    const n = Number(digits);
    if (n >= 1 && n <= largest) return n;
    const cause = n < 1 ? "must be at least 1" : `is over the limit of ${grouped(largest)} for ${problem}`;
    const reason = n > largest && limitReason ? `: ${limitReason}` : "";
    throw new InvalidInstanceError(`line ${this.sizeLine.number}: n = ${shortened(digits, 24)} ${cause}${reason}`);
  }
}

export function complaint(line: Line, column: number, cause: string): InvalidInstanceError {
  return new InvalidInstanceError(`line ${line.number}, column ${column + 1}: ${cause}`);
}

/** Where a cell stands in its line, separators counted. */
export function columnOfCell(line: Line, cell: number): number {
  let passed = 0;
  for (const token of tokensOf(line)) {
    if (cell < passed + token[0].length) return token.index + cell - passed;
    passed += token[0].length;
  }
  return line.text.length;
}
