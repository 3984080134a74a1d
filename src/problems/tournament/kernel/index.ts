// The tournament solver in AssemblyScript, which the build compiles to WebAssembly SIMD. It reads the table, guesses
// every open game in one of three ways, and repairs the guess. All but the repair takes O(n²). ../README.md shows why
// the method is right, and defines need, leeway, hunger and level.
//
// Hot loops test their condition at the end, and copy globals to locals. Otherwise V8 rebuilds every constant vector
// and reloads every global in each iteration.

import { guessByGames } from "./guess-by-games";
import { guessByRows } from "./guess-by-rows";
import { guessFavourites } from "./guess-favourites";
import { n } from "./layout";
import { closeDiagonal, findNeeds, readTable, readTotals } from "./read";
import { repair } from "./repair";

export { prepare } from "./layout";
export { isStuck } from "./repair";

export const SOLVED = 0;
export const MALFORMED = 1;
const UNSOLVED = 2;

function guess(games: i32): void {
  if (games > 0 && guessFavourites()) return;
  // There are about n² / 2 games, so these tests ask whether at most a sixth, or a quarter, of them are open.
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
