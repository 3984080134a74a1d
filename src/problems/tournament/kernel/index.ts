// The tournament solver in AssemblyScript, compiled to WebAssembly SIMD by the build. O(n²) but for the repair.
// ../README.md shows why it is right.
//
// Hot loops test at their end, and copy globals to locals: V8 otherwise rebuilds every constant vector, and loads
// every global again, in each round.

import { guessFavourites } from "./favourites";
import { guessByGames } from "./games";
import { n } from "./layout";
import { closeDiagonal, findNeeds, readTable, readTotals } from "./read";
import { repair } from "./repair";
import { guessByRows } from "./rows";

export { prepare } from "./layout";
export { isStuck } from "./repair";

export const SOLVED = 0;
export const MALFORMED = 1;
const UNSOLVED = 2;

function guess(games: i32): void {
  if (games > 0 && guessFavourites()) return;
  // Up to a sixth of the games, and up to a quarter.
  if (12 * games <= n * n) guessByGames();
  else guessByRows(8 * games <= n * n);
}

/** Whether the text is clean, with totals that are within reach and add up. */
export function isPlausible(): bool {
  return readTable() && readTotals();
}

export function solve(): i32 {
  if (!readTable()) return MALFORMED;
  if (!readTotals()) return UNSOLVED;
  guess(findNeeds());
  closeDiagonal();
  return repair() ? SOLVED : UNSOLVED;
}
