// Cell by cell: one pass in JavaScript validates the board and copies it to the answer. O(n²).
import { DOT, NEWLINE, ReusedBuffer } from "../../../core/bytes.ts";
import { gridStart, NOT_CLEAN } from "../../clean-grid.ts";
import { emptyBoardFor, placeGivenRook, ROOK } from "../parse.ts";
import { completeSmallest } from "./complete.ts";

const answers = new ReusedBuffer();

export function solveNaive(input: Uint8Array): Uint8Array {
  const board = emptyBoardFor(input);
  const { n } = board;
  const output = answers.take(n * (n + 1));
  for (let row = 0, from = gridStart(n), to = 0; row < n; row++) {
    for (let column = 0; column < n; column++) {
      const symbol = input[from++];
      if (symbol === ROOK) placeGivenRook(board, row, column);
      else if (symbol !== DOT) throw NOT_CLEAN;
      output[to++] = symbol;
    }
    if (input[from++] !== NEWLINE) throw NOT_CLEAN;
    output[to++] = NEWLINE;
  }
  const columnOf = completeSmallest(board);
  for (let row = 0; row < n; row++) output[row * (n + 1) + columnOf[row]] = ROOK;
  return output;
}
