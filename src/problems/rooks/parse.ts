// Reads a board: `parseBoard` takes clean bytes, and `tidyRooks` brings other forms to the clean one.
import { asBuffer, DOT, NEWLINE } from "../../core/bytes.ts";
import { withPicture } from "../../core/errors.ts";
import type { Cell } from "../../core/verdict.ts";
import { drawGrid, gridEnd, gridStart, NOT_CLEAN, requireCleanSize } from "../clean-grid.ts";
import { columnOfCell, errorAt, type GridFormat, TolerantReader } from "../tolerant-reader.ts";

export const LARGEST_BOARD = 10_000;
export const ROOK = 0x57;
export const NO_ROOK = -1;

export interface Board {
  n: number;
  /** For each row, the column of its rook or NO_ROOK. */
  columnOf: Int32Array;
  /** For each column, 1 if it holds a rook. */
  taken: Uint8Array;
}

export function cleanBoardSize(input: Uint8Array): number {
  const n = requireCleanSize(input, LARGEST_BOARD);
  if (input.length !== gridEnd(n)) throw NOT_CLEAN;
  return n;
}

export function emptyBoardFor(input: Uint8Array): Board {
  const n = cleanBoardSize(input);
  return { n, columnOf: new Int32Array(n).fill(NO_ROOK), taken: new Uint8Array(n) };
}

export function placeGivenRook({ columnOf, taken }: Board, row: number, column: number): void {
  if (columnOf[row] !== NO_ROOK || taken[column] !== 0) throw NOT_CLEAN;
  columnOf[row] = column;
  taken[column] = 1;
}

export function clearRows(text: Buffer, n: number): Buffer {
  text.fill(DOT);
  for (let end = n; end < text.length; end += n + 1) text[end] = NEWLINE;
  return text;
}

export function emptyRows(n: number, rows: number): Buffer {
  return clearRows(Buffer.allocUnsafe(rows * (n + 1)), n);
}

/** A board is read in strips that stay in the processor's cache. */
export const STRIP_BYTES = 64 * 1024;

let strip = { n: 0, text: emptyRows(0, 0) };

/**
 * Makes no pass over the bytes in JavaScript. A native search finds the rooks, and a native comparison with an empty
 * board that holds just those rooks shows that nothing else is there.
 */
export function parseBoard(input: Uint8Array): Board {
  const board = emptyBoardFor(input);
  const { n, columnOf } = board;
  const width = n + 1;
  const height = Math.min(n, Math.ceil(STRIP_BYTES / width));
  if (strip.n !== n) strip = { n, text: emptyRows(n, height) };
  const expected = strip.text;
  for (let top = 0; top < n; top += height) {
    const bottom = Math.min(top + height, n);
    const actual = asBuffer(input).subarray(gridStart(n) + top * width, gridStart(n) + bottom * width);
    // The search resumes at the next row, so it misses a second rook in this row. The comparison catches that rook.
    for (let at = actual.indexOf(ROOK); at >= 0; at = actual.indexOf(ROOK, at - (at % width) + width)) {
      placeGivenRook(board, top + Math.floor(at / width), at % width);
    }
    const stamp = (symbol: number): void => {
      for (let row = top; row < bottom; row++) {
        if (columnOf[row] !== NO_ROOK) expected[(row - top) * width + columnOf[row]] = symbol;
      }
    };
    stamp(ROOK);
    const differs = actual.compare(expected, 0, actual.length) !== 0;
    stamp(DOT);
    if (differs) throw NOT_CLEAN;
  }
  return board;
}

const FORMAT: GridFormat = { problem: "rooks", symbols: ".W", foldsCase: true, largest: LARGEST_BOARD };

/** Returns the clean form of a board as people save it, or throws the reason why it is invalid. */
export function tidyRooks(input: Uint8Array): Uint8Array {
  const reader = new TolerantReader(input);
  const { clean, rows, lines } = reader.readGrid(FORMAT);
  reader.expectEnd();
  const refuse = (rooks: string, first: Cell, second: Cell): never => {
    const line = lines[second[0]];
    const error = errorAt(line, columnOfCell(line, second[1]), `the rooks in ${rooks}`);
    throw withPicture(error, drawGrid("instance", rows, [first, second]));
  };
  const rowOfColumn = new Map<number, number>();
  for (const [row, cells] of rows.entries()) {
    const column = cells.indexOf("W");
    if (column < 0) continue;
    const beside = cells.indexOf("W", column + 1);
    if (beside >= 0)
      refuse(`columns ${column + 1} and ${beside + 1} share row ${row + 1}`, [row, column], [row, beside]);
    const above = rowOfColumn.get(column);
    if (above !== undefined) {
      refuse(`rows ${above + 1} and ${row + 1} share column ${column + 1}`, [above, column], [row, column]);
    }
    rowOfColumn.set(column, row);
  }
  return clean;
}
