// Reads the board with Node's native search and comparison, in O(n²), and answers with O(n) writes.
import { parseBoard } from "../parse.ts";
import { Canvas, completeSmallest } from "./complete.ts";

const canvas = new Canvas();

export function solveScan(input: Uint8Array): Uint8Array {
  return canvas.draw(completeSmallest(parseBoard(input)));
}
