// The cheapest guess: in each open game, the team that is listed first wins. It is close where the teams stand in the
// order of their strength, and its error is known before anything is written.
import { clearBit, LONGEST_ROW, setAllTeams } from "./bit-rows";
import { cellAt, n, needOf, opponents, rowBytes, SPARE, scratch } from "./layout";
import { areOpen, LOSS, WIN } from "./symbols";
import { firstLanes, laneNumbers } from "./vectors";

const LATER = memory.data(LONGEST_ROW, 16);

/** Leaves each team's excess at `scratch`, unless the teams miss their totals by more than that many points. */
function missesByAtMost(points: i32): bool {
  setAllTeams(LATER);
  let missed = 0;
  for (let team = 0; team < n; team++) {
    clearBit(LATER, team);
    const row = opponents + team * rowBytes;
    let wins = 0;
    for (let word = 0; word < rowBytes; word += 8) wins += <i32>popcnt(load<u64>(row + word) & load<u64>(word, LATER));
    const excess = 3 * wins - needOf(team);
    store<i16>(scratch + 2 * team, excess);
    missed += abs(excess);
    if (missed > points) return false;
  }
  return true;
}

/** In 16 columns. `ahead` is positive where the first row's team is listed first, and falls by `step` in each row. */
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

/** Returns whether the guess is close. Only then is it written, over the diagonal too. */
export function guessFavourites(): bool {
  if (!missesByAtMost(n / 3)) return false;
  memory.copy(SPARE, scratch, 2 * n);
  for (let side = 0; side < n; side += 16) {
    writeResults(side, 0, side, i8x16.splat(1), i8x16.splat(0));
    writeResults(side, side, n, laneNumbers(), i8x16.splat(1));
  }
  return true;
}
