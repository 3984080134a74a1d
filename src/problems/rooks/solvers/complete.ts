// What the solvers share once they have read a board: placing the missing rooks, and writing the answer. O(n).

import { DOT, ReusedBuffer } from "../../../core/bytes.ts";
import { type Board, clearRows, LARGEST_BOARD, ROOK } from "../parse.ts";

const free = new Int32Array(LARGEST_BOARD + 1);

/**
 * Gives each empty row in turn the rightmost free column, which makes the board lexicographically smallest. Fills in
 * `columnOf` and returns it. The loops have no branch, which would be mispredicted on half the rows: NO_ROOK has every
 * bit set, so it serves as a mask.
 */
export function completeSmallest({ n, columnOf, taken }: Board): Int32Array {
  for (let column = n - 1, count = 0; column >= 0; column--) {
    free[count] = column;
    count += 1 - taken[column];
  }
  for (let row = 0, next = 0; row < n; row++) {
    const isEmpty = columnOf[row] >> 31;
    columnOf[row] &= free[next] | ~isEmpty;
    next -= isEmpty;
  }
  return columnOf;
}

/** A board that is reused for every answer. Only the rooks move, so an answer costs O(n) writes. */
export class Canvas {
  private readonly memory = new ReusedBuffer({ forKernels: true });
  private text: Uint8Array = new Uint8Array(0);
  /** The offsets of the last answer's rooks. */
  private squares = new Int32Array(0);

  /** Returns the answer's text, which is valid until the next call. */
  draw(columnOf: Int32Array): Uint8Array {
    const n = columnOf.length;
    if (n !== this.squares.length) {
      this.text = clearRows(this.memory.take(n * (n + 1)), n);
      this.squares = Int32Array.from(columnOf, (_, row) => row * (n + 1));
    }
    const { text, squares } = this;
    for (let row = 0; row < n; row++) {
      const square = row * (n + 1) + columnOf[row];
      text[squares[row]] = DOT;
      text[square] = ROOK;
      squares[row] = square;
    }
    return text;
  }
}
