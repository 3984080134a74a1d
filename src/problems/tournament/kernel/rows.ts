// The guess where many games are open. Each team in turn writes its results along its own row.
import { cellAt, NEED, n, needOf, SPARE, spareOf, WAITING } from "./layout";
import { forgetLevels, opponentsAt, takeByLevel } from "./level";
import { mirrorResults } from "./mirror";
import { symbolOf } from "./symbols";
import { leewayOf, mostUrgent, teamOf } from "./turns";
import { laneNumbers, subtractWidened } from "./vectors";

const LITTLE_LEEWAY = 9;

/** For a team that must win all its games or lose them all. */
function takeAllOrNothing(team: i32, from: i32): void {
  const row = cellAt(team, 0);
  const end = n;
  const wins = needOf(team) > 0;
  const symbols = i8x16.splat(<i8>symbolOf(select(3, 0, wins)));
  const reduced = select(SPARE, NEED, wins);
  let at = from;
  do {
    const cells = v128.load(row + at);
    const opponents = opponentsAt(cells, at);
    v128.store(row + at, i8x16.max_u(cells, v128.and(symbols, opponents)));
    inline.always(subtractWidened(reduced + 2 * at, v128.and(opponents, i8x16.splat(3))));
    at += 16;
  } while (at < end);
}

function settle(team: i32, from: i32): void {
  // Its own cell is a dot. A store of one byte would hold up the loads of whole vectors that follow.
  const own = i8x16.eq(laneNumbers(), i8x16.splat(<i8>(team & 15)));
  v128.store(team & ~15, v128.andnot(v128.load(team & ~15, WAITING), own), WAITING);
  if (min(needOf(team), spareOf(team)) > 0) inline.always(takeByLevel(team, from));
  else inline.always(takeAllOrNothing(team, from));
}

/** A team that had to win or lose all its games may still have missed its total. Every other has met it. */
function findExcess(): void {
  const none = i16x8.splat(0);
  for (let at = 0; at < 2 * n; at += 16)
    v128.store(at, i16x8.sub(i16x8.min_s(v128.load(at, SPARE), none), i16x8.min_s(v128.load(at, NEED), none)), SPARE);
}

/**
 * Teams go in the table's order, which keeps each row's work to the right of the diagonal. Urgent ones go ahead of it:
 * all along where games are `scarce`, and otherwise only those that have no choice from the start.
 */
export function guessByRows(scarce: bool): void {
  forgetLevels();
  const urgent = scarce ? LITTLE_LEEWAY : 0;
  let leastLeeway = 0;
  let outOfOrder = false;
  for (let from = 0; from < n; from += 16) {
    for (let waiting = i8x16.bitmask(v128.load(from, WAITING)); waiting !== 0; ) {
      let team = from + ctz(waiting);
      if (leastLeeway <= urgent) {
        const turn = mostUrgent(from);
        leastLeeway = leewayOf(turn);
        if (leastLeeway <= urgent) team = teamOf(turn);
        outOfOrder = outOfOrder || team >= from + 16;
      }
      // A turn takes at most three points from an opponent.
      if (scarce) leastLeeway -= 3;
      inline.always(settle(team, from));
      waiting &= ~((<i32>(team < from + 16)) << (team & 15));
    }
  }
  findExcess();
  mirrorResults(outOfOrder);
}
