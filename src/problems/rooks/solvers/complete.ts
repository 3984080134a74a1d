import { type Board, NO_ROOK } from "../parse.ts";

/** The smallest board has its first rook as late as possible: each empty row takes the rightmost free column. */
export function completeSmallest({ n, columnOf, taken }: Board): Int32Array {
  for (let row = 0, column = n - 1; row < n; row++) {
    if (columnOf[row] !== NO_ROOK) continue;
    while (taken[column] !== 0) column--;
    columnOf[row] = column--;
  }
  return columnOf;
}
