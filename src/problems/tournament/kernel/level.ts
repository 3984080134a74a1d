// The guess where many games are open. Each team in turn settles its games against the teams still waiting, and takes
// most from the least hungry: clamp((level − hunger) / 2, 0, 3) from each, at the level that meets its need.
import { settleForced } from "./forced";
import { cellAt, NEED, n, needOf, SPARE, setSpare, WAITING } from "./layout";
import { mirrorResults } from "./mirror";
import { areOpen, symbolOf } from "./symbols";
import { accumulate, addWidened, runningSums, total } from "./vectors";

/** i16 for each team: its need less its spare points. Once the guess is under way, only this is kept up. */
const HUNGER = memory.data(4096, 16);
/** i8 for each team: how far the level of the team in turn is above its hunger. */
const DEPTHS = memory.data(2048, 16);

/** How far the level may move before the 8-bit depths have to be taken again. */
const WINDOW = 118;
/** The depth of a team that is no opponent. */
const ABSENT: i8 = -128;
/** Further out than any level. */
const UNKNOWN = 1 << 20;

/** The level that DEPTHS was taken at. */
let anchor = 0;
let level = 0;

/** Of 16 cells in a team's row, those that are open games with a team that waits. */
function opponentsAt(cells: v128, at: i32): v128 {
  return v128.and(areOpen(cells), v128.load(at, WAITING));
}

function settleRow(team: i32, points: i32): void {
  const row = cellAt(team, 0);
  const end = n;
  if (points === 0) setSpare(team, -needOf(team));
  const settling = i8x16.splat(<i8>symbolOf(points));
  const reduced = select(SPARE, NEED, points > 0);
  let at = 0;
  do {
    const cells = v128.load(row + at);
    const opponents = opponentsAt(cells, at);
    v128.store(row + at, i8x16.max_u(cells, v128.and(settling, opponents)));
    inline.always(addWidened(reduced + 2 * at, v128.and(opponents, i8x16.splat(-3))));
    at += 16;
  } while (at < end);
}

/** Half points: an odd number is a tie, where the next level takes a point more. */
function halvesAt(depths: v128, rise: v128): v128 {
  return i8x16.min_s(i8x16.max_s(i8x16.add_sat_s(depths, rise), i8x16.splat(0)), i8x16.splat(6));
}

function award(row: usize, at: i32, opponents: v128, points: v128): void {
  const symbols = i8x16.swizzle(i8x16(76, 108, 119, 87, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), points);
  v128.store(row + at, i8x16.max_u(v128.load(row + at), v128.and(symbols, opponents)));
  addWidened(HUNGER + 2 * at, v128.and(i8x16.add(i8x16.add(points, points), i8x16.splat(-3)), opponents));
}

/** Fills DEPTHS for the level, and returns the number of opponents. */
function sound(row: usize, from: i32): i32 {
  anchor = level;
  const surface = i16x8.splat(<i16>level);
  const end = n;
  let games = 0;
  let at = from;
  do {
    const low = i16x8.sub_sat_s(surface, v128.load(2 * at, HUNGER));
    const high = i16x8.sub_sat_s(surface, v128.load(2 * at, HUNGER + 16));
    const depths = i8x16.max_s(i8x16.narrow_i16x8_s(low, high), i8x16.splat(ABSENT + 1));
    const opponents = opponentsAt(v128.load(row + at), at);
    v128.store(at, i8x16.min_s(depths, v128.xor(opponents, i8x16.splat(ABSENT))), DEPTHS);
    games += popcnt(i8x16.bitmask(opponents));
    at += 16;
  } while (at < end);
  return games;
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
      const halves = halvesAt(v128.load(at, DEPTHS), rise);
      sums = accumulate(sums, halves);
      ties += popcnt(i8x16.bitmask(i16x8.shl(halves, 7)));
      at += 16;
    } while (at < end);
    const points = (total(sums) - ties) >> 1;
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
    const halves = halvesAt(depths, rise);
    const ties = v128.and(halves, i8x16.splat(1));
    const unchosen = i8x16.gt_s(runningSums(ties), i8x16.splat(<i8>min(missing, 16)));
    missing = max(missing - popcnt(i8x16.bitmask(i16x8.shl(halves, 7))), 0);
    const points = i8x16.avgr_u(i8x16.sub(halves, v128.and(ties, unchosen)), i8x16.splat(0));
    inline.always(award(row, at, i8x16.gt_s(depths, i8x16.splat(ABSENT)), points));
    at += 16;
  } while (at < end);
}

/** For a team that must win all its games or lose them all. */
function takeAllOrNothing(team: i32, from: i32, games: i32): void {
  const row = cellAt(team, 0);
  const end = n;
  const need = (<i32>load<i16>(2 * team, HUNGER) + 3 * games) >> 1;
  const points = select(3, 0, need > 0);
  setSpare(team, points * games - need);
  let at = from;
  do {
    const opponents = opponentsAt(v128.load(row + at), at);
    inline.always(award(row, at, opponents, i8x16.splat(<i8>points)));
    at += 16;
  } while (at < end);
}

export function guessByLevels(): void {
  const anyForced = settleForced(settleRow);
  for (let at = 0; at < 2 * n; at += 16)
    v128.store(at, i16x8.sub(v128.load(at, NEED), v128.load(at, SPARE)), HUNGER);
  // Fading sums that tell how a team's level follows its hunger: fully where the teams are ranked, and hardly at
  // all where they are equals. They only give the search its start.
  let levels = 16;
  let hungers = 16;
  for (let team = 0; team < n; team++) {
    if (load<u8>(team, WAITING) === 0) continue;
    // A team keeps its WAITING mark until after its turn: its own cell is "#", so it is no opponent.
    const row = cellAt(team, 0);
    const from = team & ~15;
    const hunger = <i32>load<i16>(2 * team, HUNGER);
    const sixtyFourths = min((64 * levels) / hungers, 64);
    level = 3 + ((hunger * sixtyFourths + 32) >> 6);
    const games = inline.always(sound(row, from));
    const need = (hunger + 3 * games) >> 1;
    if (need <= 0 || need >= 3 * games) {
      takeAllOrNothing(team, from, games);
    } else {
      setSpare(team, 0);
      takeAtLevel(row, from, findLevel(row, from, need, sixtyFourths >> 1));
      levels += abs(level - 3) - (levels >> 2);
      hungers += abs(hunger) - (hungers >> 2);
    }
    store<u8>(team, 0, WAITING);
  }
  mirrorResults(anyForced);
}
