// Painter: find an order of black and white strokes, each over a whole row or column, that gives the floor shown.
import { defineProblem, type Problem } from "../../core/problem.ts";
import { cleanSize, makeValidator } from "../clean-grid.ts";
import { checkPainter } from "./check.ts";
import { families } from "./generate.ts";
import { BLACK, LARGEST_FLOOR, parseFloor, tidyPainter, WHITE } from "./parse.ts";
import { shrinkPainter } from "./shrink.ts";
import { solveFewest } from "./solvers/fewest.ts";
import { solvePeel } from "./solvers/peel.ts";

function hasPaint(input: Uint8Array): boolean {
  for (let at = 0; at < input.length; at++) if (input[at] === BLACK || input[at] === WHITE) return true;
  return false;
}

export const painter: Problem = defineProblem({
  id: "painter",
  data: "bytes",
  validate: makeValidator(parseFloor, tidyPainter),
  size: cleanSize,
  inBounds: hasPaint,
  check: checkPainter,
  solvers: { peel: solvePeel, fewest: solveFewest },
  families,
  sizes: { min: 1, max: LARGEST_FLOOR },
  shrink: shrinkPainter,
});
