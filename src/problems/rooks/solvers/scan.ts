// Native search and compare to read the board, then O(n) writes to a reused empty board to answer.
import { DOT } from "../../../core/bytes.ts";
import { emptyRows, parseBoard, ROOK } from "../parse.ts";
import { completeSmallest } from "./complete.ts";

let canvas = emptyRows(0, 0);
let drawn: Int32Array = new Int32Array(0);

function draw(columnOf: Int32Array, symbol: number): void {
  const n = columnOf.length;
  for (let row = 0; row < n; row++) canvas[row * (n + 1) + columnOf[row]] = symbol;
}

export function solveScan(input: Uint8Array): Uint8Array {
  const columnOf = completeSmallest(parseBoard(input));
  if (drawn.length === columnOf.length) draw(drawn, DOT);
  else canvas = emptyRows(columnOf.length, columnOf.length);
  draw(columnOf, ROOK);
  drawn = columnOf;
  return canvas;
}
