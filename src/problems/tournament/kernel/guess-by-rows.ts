// The guess for a table with many open games. Each team in turn writes its results along its own row, 16 games at a
// time, and the rows are mirrored at the end. A team takes most from the least hungry of the opponents that still wait:
// clamp(level − hunger, 0, 3) points from each, at the level that meets its need.
import { cellAt, getNeed, getSpare, MAX_TEAMS, NEED, n, SPARE, WAITING } from "./layout";
import { mirrorResults } from "./mirror";
import { areOpen, pointsToSymbol } from "./symbols";
import { mostUrgent, turnLeeway, turnTeam } from "./turns";
import { accumulate, laneNumbers, runningSums, subtractWidened, sumLanes } from "./vectors";

/** i8 for each team: its depth, which is the current team's level less that team's hunger. */
const DEPTHS = memory.data(MAX_TEAMS, 16);

/** How far the level may move before the 8-bit depths have to be measured again. */
const WINDOW = 124;
/** The depth of a team that has no open game left against the current team. */
const ABSENT: i8 = -128;
/** A bound that lies beyond any level. */
const UNKNOWN = 1 << 20;

/** The level at which DEPTHS was measured. */
let measuredLevel = 0;
let level = 0;
/**
 * Decaying sums of recent levels and hungers. Their ratio tells how closely a team's level follows its hunger: fully
 * where the teams are ranked, and hardly at all where they are equals. It only gives the search its start.
 */
let levels = 0;
let hungers = 0;

/** Marks those of 16 cells in a team's row that are open games against a team that still waits. */
function opponentsAt(cells: v128, at: i32): v128 {
  return v128.and(areOpen(cells), v128.load(at, WAITING));
}

function pointsAt(depths: v128): v128 {
  return i8x16.min_s(i8x16.max_s(depths, i8x16.splat(0)), i8x16.splat(3));
}

/** Marks the opponents from whom the next level would take one more point. */
function tiesAt(depths: v128): v128 {
  return i8x16.eq(i8x16.min_u(depths, i8x16.splat(2)), depths);
}

/** Writes 16 results into a row, and updates the opponents' needs and spare points. The four bytes spell "LlwW". */
function award(row: usize, at: i32, opponents: v128, points: v128): void {
  const symbols = i8x16.swizzle(i8x16(76, 108, 119, 87, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), points);
  v128.store(row + at, i8x16.max_u(v128.load(row + at), v128.and(symbols, opponents)));
  inline.always(subtractWidened(NEED + 2 * at, v128.andnot(v128.and(opponents, i8x16.splat(3)), points)));
  inline.always(subtractWidened(SPARE + 2 * at, v128.and(opponents, points)));
}

function hungersAt(at: i32): v128 {
  return i16x8.shr_s(i16x8.sub(v128.load(2 * at, NEED), v128.load(2 * at, SPARE)), 1);
}

/** Fills DEPTHS for the current level. */
function measureDepths(row: usize, from: i32): void {
  measuredLevel = level;
  const levelVector = i16x8.splat(<i16>level);
  const end = n;
  let at = from;
  do {
    const low = i16x8.sub_sat_s(levelVector, hungersAt(at));
    const high = i16x8.sub_sat_s(levelVector, hungersAt(at + 8));
    const depths = i8x16.max_s(i8x16.narrow_i16x8_s(low, high), i8x16.splat(ABSENT + 1));
    const opponents = opponentsAt(v128.load(row + at), at);
    v128.store(at, i8x16.min_s(depths, v128.xor(opponents, i8x16.splat(ABSENT))), DEPTHS);
    at += 16;
  } while (at < end);
}

/**
 * Moves `level` until it yields at most `need` points and the next level yields at least that many. Returns the points
 * still missing. `pace` is the expected number of levels for each point, in sixteenths, and only shortens the search.
 */
function findLevel(row: usize, from: i32, need: i32, pace: i32): i32 {
  const end = n;
  // The level is at least `low` and below `high`.
  let low = -UNKNOWN;
  let high = UNKNOWN;
  let lowPoints = 0;
  let highPoints = 0;
  let shortfall = 0;
  for (let probe = 0; ; probe++) {
    const rise = i8x16.splat(<i8>(level - measuredLevel));
    let sums = i8x16.splat(0);
    let ties = 0;
    let at = from;
    do {
      const depths = i8x16.add_sat_s(v128.load(at, DEPTHS), rise);
      sums = accumulate(sums, pointsAt(depths));
      ties += popcnt(i8x16.bitmask(tiesAt(depths)));
      at += 16;
    } while (at < end);
    const points = sumLanes(sums);
    shortfall = need - points;
    if (<u32>shortfall <= <u32>ties) break;

    const rising = shortfall > 0;
    low = select(level + 1, low, rising);
    lowPoints = select(points + ties, lowPoints, rising);
    high = select(high, level, rising);
    highPoints = select(highPoints, points, rising);
    const span = high - low;
    if (span > UNKNOWN / 2) {
      const jump = min(((select(shortfall - ties, -shortfall, rising) * pace) >> 4) + probe, 1024) << min(probe, 2);
      level = select(low + jump, high - 1 - jump, rising);
    } else {
      // Points grow about evenly with the level, so interpolation is quick; halving bounds its worst case.
      level = low + (probe & 4 ? span >> 1 : (span * (need - lowPoints)) / (highPoints - lowPoints));
    }
    if (abs(level - measuredLevel) > WINDOW) measureDepths(row, from);
  }
  return shortfall;
}

/** Takes the points of `level`, and one more from each of the first `shortfall` opponents that `tiesAt` marks. */
function takeAtLevel(row: usize, from: i32, shortfall: i32): void {
  const rise = i8x16.splat(<i8>(level - measuredLevel));
  const end = n;
  let missing = shortfall;
  let at = from;
  do {
    const depths = v128.load(at, DEPTHS);
    const risen = i8x16.add_sat_s(depths, rise);
    const ties = tiesAt(risen);
    const unchosen = i8x16.gt_s(runningSums(v128.and(ties, i8x16.splat(1))), i8x16.splat(<i8>min(missing, 16)));
    missing = max(missing - popcnt(i8x16.bitmask(ties)), 0);
    const points = i8x16.sub(pointsAt(risen), v128.andnot(ties, unchosen));
    inline.always(award(row, at, i8x16.gt_s(depths, i8x16.splat(ABSENT)), points));
    at += 16;
  } while (at < end);
}

function resetLevelEstimate(): void {
  levels = 20;
  hungers = 16;
}

function takeByLevel(team: i32, from: i32): void {
  const row = cellAt(team, 0);
  const need = getNeed(team);
  const hunger = (need - getSpare(team)) >> 1;
  const sixtyFourths = min((64 * levels) / (hungers + 12), 64);
  level = 1 + ((hunger * sixtyFourths + 32) >> 6);
  inline.always(measureDepths(row, from));
  takeAtLevel(row, from, inline.always(findLevel(row, from, need, sixtyFourths >> 2)));
  levels += abs(level - 1) - (levels >> 2);
  hungers += abs(hunger) - (hungers >> 2);
}

/** Where games are scarce, a team with at most this much leeway goes ahead of the table's order. */
const LITTLE_LEEWAY = 9;

/** The turn of a team that must win all its games or lose them all. */
function takeAllOrNothing(team: i32, from: i32): void {
  const row = cellAt(team, 0);
  const end = n;
  const wins = getNeed(team) > 0;
  const symbols = i8x16.splat(<i8>pointsToSymbol(select(3, 0, wins)));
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
  // The team stops waiting first, since its cell on the diagonal is a dot and would pass for an open game. A whole
  // vector is stored, because a store of one byte would stall the vector loads that follow.
  const teamLane = i8x16.eq(laneNumbers(), i8x16.splat(<i8>(team & 15)));
  v128.store(team & ~15, v128.andnot(v128.load(team & ~15, WAITING), teamLane), WAITING);
  if (min(getNeed(team), getSpare(team)) > 0) inline.always(takeByLevel(team, from));
  else inline.always(takeAllOrNothing(team, from));
}

/** Writes each team's excess to SPARE. Only a team that had to win or lose all its games can have missed its total. */
function findExcess(): void {
  const none = i16x8.splat(0);
  for (let at = 0; at < 2 * n; at += 16)
    v128.store(at, i16x8.sub(i16x8.min_s(v128.load(at, SPARE), none), i16x8.min_s(v128.load(at, NEED), none)), SPARE);
}

/**
 * Teams go in the table's order, which keeps each row's work to the right of the diagonal. Urgent teams go out of
 * order: at any time where games are `scarce`, and otherwise only at the start, while some team has no leeway.
 */
export function guessByRows(scarce: bool): void {
  resetLevelEstimate();
  const urgent = scarce ? LITTLE_LEEWAY : 0;
  let leastLeeway = 0;
  let outOfOrder = false;
  for (let from = 0; from < n; from += 16) {
    for (let waiting = i8x16.bitmask(v128.load(from, WAITING)); waiting !== 0; ) {
      let team = from + ctz(waiting);
      if (leastLeeway <= urgent) {
        const turn = mostUrgent(from);
        leastLeeway = turnLeeway(turn);
        if (leastLeeway <= urgent) team = turnTeam(turn);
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
