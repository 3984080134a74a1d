// The fast parser. It makes no pass over the bytes in JavaScript: a native search finds the rooks, and a
// native compare with an empty board that holds just those rooks shows that nothing else is there.
import { asBuffer, DOT, NEWLINE } from "../../core/bytes.ts";
import { gridEnd, gridStart, NOT_CLEAN, requireCleanSize } from "../clean-grid.ts";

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
    // Searching on from the next row misses a second rook in this one, which the compare then catches.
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
