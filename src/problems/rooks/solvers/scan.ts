// Native search and compare to read the board, then O(n) writes to answer.
import { parseBoard } from "../parse.ts";
import { Canvas } from "./canvas.ts";
import { completeSmallest } from "./complete.ts";

const canvas = new Canvas();

export function solveScan(input: Uint8Array): Uint8Array {
  return canvas.draw(completeSmallest(parseBoard(input)));
}
