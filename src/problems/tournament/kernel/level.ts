// A team's turn, 16 games at a time. It takes most from the least hungry of the opponents that wait:
// clamp(level − hunger, 0, 3) from each, at the level that meets its need.
import { cellAt, MOST_TEAMS, NEED, n, needOf, SPARE, spareOf, WAITING } from "./layout";
import { areOpen } from "./symbols";
import { accumulate, runningSums, subtractWidened, total } from "./vectors";

/** i8 for each team: how far the level of the team in turn is above its hunger. */
const DEPTHS = memory.data(MOST_TEAMS, 16);

/** How far the level may move before the 8-bit depths have to be taken again. */
const WINDOW = 124;
/** The depth of a team that is no opponent. */
const ABSENT: i8 = -128;
/** Further out than any level. */
const UNKNOWN = 1 << 20;

/** The level that DEPTHS was taken at. */
let anchor = 0;
let level = 0;
/**
 * Fading sums that tell how a team's level follows its hunger: fully where the teams are ranked, and hardly at all
 * where they are equals. They only give the search its start.
 */
let levels = 0;
let hungers = 0;

/** Of 16 cells in a team's row, those that are open games with a team that waits. */
export function opponentsAt(cells: v128, at: i32): v128 {
  return v128.and(areOpen(cells), v128.load(at, WAITING));
}

function pointsAt(depths: v128): v128 {
  return i8x16.min_s(i8x16.max_s(depths, i8x16.splat(0)), i8x16.splat(3));
}

/** Set where the next level takes a point more. */
function tiesAt(depths: v128): v128 {
  return i8x16.eq(i8x16.min_u(depths, i8x16.splat(2)), depths);
}

function award(row: usize, at: i32, opponents: v128, points: v128): void {
  const symbols = i8x16.swizzle(i8x16(76, 108, 119, 87, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), points);
  v128.store(row + at, i8x16.max_u(v128.load(row + at), v128.and(symbols, opponents)));
  inline.always(subtractWidened(NEED + 2 * at, v128.andnot(v128.and(opponents, i8x16.splat(3)), points)));
  inline.always(subtractWidened(SPARE + 2 * at, v128.and(opponents, points)));
}

function hungersAt(at: i32): v128 {
  return i16x8.shr_s(i16x8.sub(v128.load(2 * at, NEED), v128.load(2 * at, SPARE)), 1);
}

/** Fills DEPTHS for the level. */
function sound(row: usize, from: i32): void {
  anchor = level;
  const surface = i16x8.splat(<i16>level);
  const end = n;
  let at = from;
  do {
    const low = i16x8.sub_sat_s(surface, hungersAt(at));
    const high = i16x8.sub_sat_s(surface, hungersAt(at + 8));
    const depths = i8x16.max_s(i8x16.narrow_i16x8_s(low, high), i8x16.splat(ABSENT + 1));
    const opponents = opponentsAt(v128.load(row + at), at);
    v128.store(at, i8x16.min_s(depths, v128.xor(opponents, i8x16.splat(ABSENT))), DEPTHS);
    at += 16;
  } while (at < end);
}

/**
 * Moves `level` until it yields at most `need` and the next yields at least that, and returns the shortfall.
 * `pace` is the expected number of levels for a point, in sixteenths. It only makes the search shorter.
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
    const rise = i8x16.splat(<i8>(level - anchor));
    let sums = i8x16.splat(0);
    let ties = 0;
    let at = from;
    do {
      const depths = i8x16.add_sat_s(v128.load(at, DEPTHS), rise);
      sums = accumulate(sums, pointsAt(depths));
      ties += popcnt(i8x16.bitmask(tiesAt(depths)));
      at += 16;
    } while (at < end);
    const points = total(sums);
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
    if (abs(level - anchor) > WINDOW) sound(row, from);
  }
  return shortfall;
}

/** Takes the points of `level`, and one more from the first `shortfall` opponents that the next level would. */
function takeAtLevel(row: usize, from: i32, shortfall: i32): void {
  const rise = i8x16.splat(<i8>(level - anchor));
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

export function forgetLevels(): void {
  levels = 20;
  hungers = 16;
}

export function takeByLevel(team: i32, from: i32): void {
  const row = cellAt(team, 0);
  const need = needOf(team);
  const hunger = (need - spareOf(team)) >> 1;
  const sixtyFourths = min((64 * levels) / (hungers + 12), 64);
  level = 1 + ((hunger * sixtyFourths + 32) >> 6);
  inline.always(sound(row, from));
  takeAtLevel(row, from, inline.always(findLevel(row, from, need, sixtyFourths >> 2)));
  levels += abs(level - 1) - (levels >> 2);
  hungers += abs(hunger) - (hungers >> 2);
}
