// Finds the fewest strokes, in O(n³).
//
// If some square is unpainted, there is no choice: a line is painted exactly when it holds no such square. On a full
// floor, either every row or every column is painted. If every row is, the unpainted columns all show the rows' colours
// and so are equal, and any column equal to them can go unpainted too. So it is enough to bar each class of equal lines
// in turn, and peel. A shortest answer has no stroke that changes nothing.
import { cleanSize } from "../../clean-grid.ts";
import { crossingLines, type Floor, parseFloor, type Stroke } from "../parse.ts";
import { proveNoLastStroke } from "../proof.ts";
import { formatStrokes, peel } from "./peel.ts";

/** On a full floor, the set of lines that are parallel to `line` and have the same colours. */
function linesEqualTo({ n, black }: Floor, line: number): number {
  let equal = line < n ? 0 : crossingLines(n, 0);
  for (let row = 0; row < n; row++) {
    if (line >= n) equal &= (black[row] >> line) & 1 ? black[row] : ~black[row];
    else if (black[row] === black[line]) equal |= 1 << row;
  }
  return equal;
}

export function fewestStrokes(input: Uint8Array): Stroke[] {
  const floor = parseFloor(input);
  const { n, black, white } = floor;
  let { strokes, stuck } = peel(floor, 0);
  if (stuck !== 0) throw proveNoLastStroke(input, stuck);
  for (let row = 0; row < n; row++) if ((black[row] | white[row]) !== crossingLines(n, row)) return strokes;

  for (let line = 0, tried = 0; line < 2 * n; line++) {
    if ((tried >> line) & 1) continue;
    const barred = linesEqualTo(floor, line);
    tried |= barred;
    const peeled = peel(floor, barred);
    if (peeled.stuck === 0 && peeled.strokes.length < strokes.length) strokes = peeled.strokes;
  }
  return strokes;
}

export function solveFewest(input: Uint8Array): Uint8Array {
  return formatStrokes(cleanSize(input), fewestStrokes(input));
}
