// The cheapest guess: in each open game, the team that is listed first wins. It is close where the teams stand in the
// order of their strength, and its error is known before anything is written.
import { clearBit, MAX_ROW_BYTES, setAllTeams } from "./bit-rows";
import { cellAt, getNeed, n, opponents, rowBytes, SPARE, scratch } from "./layout";
import { areOpen, LOSS, WIN } from "./symbols";
import { firstLanes, laneNumbers } from "./vectors";

/** A bit row of the teams that are listed after the current one. */
const LATER = memory.data(MAX_ROW_BYTES, 16);

/** Whether the guess misses the totals by at most `points` in all. If so, `scratch` holds each team's excess. */
function missesByAtMost(points: i32): bool {
  setAllTeams(LATER);
  let missed = 0;
  for (let team = 0; team < n; team++) {
    clearBit(LATER, team);
    const row = opponents + team * rowBytes;
    let wins = 0;
    for (let word = 0; word < rowBytes; word += 8) wins += <i32>popcnt(load<u64>(row + word) & load<u64>(word, LATER));
    const excess = 3 * wins - getNeed(team);
    store<i16>(scratch + 2 * team, excess);
    missed += abs(excess);
    if (missed > points) return false;
  }
  return true;
}

/**
 * Writes the guess into the 16 columns from `side`, for the rows from `top` up to `bottom`. A lane of `ahead` is
 * positive where the row's team is listed before the column's, and falls by `step` in each row.
 */
function writeResults(side: i32, top: i32, bottom: i32, ahead: v128, step: v128): void {
  const width = n + 1;
  const inTable = firstLanes(n - side);
  const losses = v128.and(inTable, i8x16.splat(LOSS));
  const wins = v128.and(inTable, i8x16.splat(WIN));
  let lead = ahead;
  for (let cells = cellAt(top, side), end = cellAt(bottom, side); cells < end; cells += width) {
    const results = v128.bitselect(wins, losses, i8x16.gt_s(lead, i8x16.splat(0)));
    v128.store(cells, i8x16.max_u(v128.load(cells), v128.and(results, areOpen(v128.load(cells)))));
    lead = i8x16.sub_sat_s(lead, step);
  }
}

/** Returns whether the guess is close, and only then writes it. It overwrites the diagonal too. */
export function guessFavourites(): bool {
  if (!missesByAtMost(n / 3)) return false;
  memory.copy(SPARE, scratch, 2 * n);
  for (let side = 0; side < n; side += 16) {
    writeResults(side, 0, side, i8x16.splat(1), i8x16.splat(0));
    writeResults(side, side, n, laneNumbers(), i8x16.splat(1));
  }
  return true;
}
