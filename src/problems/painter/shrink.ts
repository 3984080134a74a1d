// The smaller neighbours of a floor, for `stress`: without one row and one column, or without one stroke.
import { range } from "../../core/lists.ts";
import { formatGrid, gridRows } from "../clean-grid.ts";
import { paintFloor } from "./generate.ts";
import { fewestStrokes } from "./solvers/fewest.ts";

export function* shrinkPainter(input: Uint8Array): Generator<Uint8Array> {
  const rows = gridRows(input);
  const n = rows.length;
  // Any part of a floor can be painted by the same strokes.
  for (const row of n > 1 ? range(n) : []) {
    const kept = rows.toSpliced(row, 1);
    for (const column of range(n))
      yield formatGrid(kept.map((cells) => cells.slice(0, column) + cells.slice(column + 1)));
  }
  const strokes = fewestStrokes(input);
  for (const index of strokes.keys()) yield paintFloor(n, strokes.toSpliced(index, 1));
}
