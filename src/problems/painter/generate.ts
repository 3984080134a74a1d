// The families of generated floors. Each paints real strokes, so its instances are solvable.
import { range } from "../../core/lists.ts";
import type { Family } from "../../core/problem.ts";
import type { Random } from "../../core/random.ts";
import { formatGrid } from "../clean-grid.ts";
import { BLACK, type Stroke, WHITE } from "./parse.ts";

/** Returns the instance that results from painting these strokes on an empty floor. */
export function paintFloor(n: number, strokes: Stroke[]): Uint8Array {
  const squares = range(n).map(() => new Array<string>(n).fill("."));
  for (const { line, colour } of strokes) {
    const paint = String.fromCharCode(colour);
    if (line < n) squares[line].fill(paint);
    else for (const row of squares) row[line - n] = paint;
  }
  return formatGrid(squares.map((row) => row.join("")));
}

function inRandomColours(lines: number[], random: Random): Stroke[] {
  return lines.map((line) => ({ line, colour: random.next() < 0.5 ? BLACK : WHITE }));
}

export const families: Record<string, Family> = {
  random: (n, random) => {
    const lines = random.shuffle(range(2 * n)).slice(0, random.int(1, 2 * n));
    return paintFloor(n, inRandomColours(lines, random));
  },
  full: (n, random) => paintFloor(n, inRandomColours(random.shuffle(range(2 * n)), random)),
  // Rows and columns take turns in opposite colours, so that only one stroke at a time can be peeled.
  stripes: (n, random) => {
    const [rows, columns] = [random.shuffle(range(n)), random.shuffle(range(n))];
    const [rowColour, columnColour] = random.shuffle([BLACK, WHITE]);
    const strokes = rows.flatMap((row, turn) => [
      { line: row, colour: rowColour },
      { line: n + columns[turn], colour: columnColour },
    ]);
    return paintFloor(n, strokes.slice(random.int(0, 1)));
  },
};
