// The families of generated boards, which differ in how many rooks are given.
import { range } from "../../core/lists.ts";
import type { Family } from "../../core/problem.ts";
import type { Random } from "../../core/random.ts";
import { emptyRows, NO_ROOK, ROOK } from "./parse.ts";

/** Writes an instance. `columnOf` has the column of each row's rook, or NO_ROOK. */
export function formatBoard(columnOf: number[]): Uint8Array {
  const n = columnOf.length;
  const grid = emptyRows(n, n);
  for (const [row, column] of columnOf.entries()) if (column !== NO_ROOK) grid[row * (n + 1) + column] = ROOK;
  return Buffer.concat([Buffer.from(`${n}\n`), grid]);
}

function withRooks(countFor: (n: number, random: Random) => number): Family {
  return (n, random) => {
    // There is always a rook, since a small board of only dots could be taken for a painter's floor.
    const count = Math.max(1, countFor(n, random));
    const columns = random.shuffle(range(n)).fill(NO_ROOK, count);
    return formatBoard(random.shuffle(columns));
  };
}

export const families: Record<string, Family> = {
  random: withRooks((n, random) => random.int(1, n - 1)),
  sparse: withRooks(() => 1),
  dense: withRooks((n) => n - 1),
};
