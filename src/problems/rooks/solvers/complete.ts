import { type Board, LARGEST_BOARD } from "../parse.ts";

const free = new Int32Array(LARGEST_BOARD + 1);

/**
 * The smallest board has its first rook as late as possible: each empty row takes the rightmost free column.
 * The loops have no branch, which would be mispredicted on half the rows. NO_ROOK has every bit set.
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
