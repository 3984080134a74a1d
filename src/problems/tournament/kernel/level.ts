// The guess. Each team in turn settles its games against the teams still waiting, and takes most from the
// least hungry: clamp((level − hunger) / 2, 0, 3) from each, at the level that meets its need.
import { cellAt, depths, hunger, left, n, OPEN, SETTLED, setExcess, stride, waiting } from "./layout";
import { accumulate, addWidened, runningSums, total } from "./vectors";

/** How far the level may move before the 8-bit depths have to be taken again. */
const WINDOW = 118;

/** The level that `depths` was taken at. */
let anchor = 0;
let level = 0;

function opponentsAt(row: usize, at: i32): v128 {
  return v128.and(i8x16.eq(v128.load(row + at), i8x16.splat(OPEN)), v128.load(waiting + at));
}

/** Twice the points taken at each depth. */
function doublePoints(depth: v128): v128 {
  return v128.and(i8x16.min_s(i8x16.max_s(depth, i8x16.splat(0)), i8x16.splat(6)), i8x16.splat(6));
}

function award(row: usize, at: i32, opponents: v128, doubled: v128): void {
  const result = v128.or(i16x8.shr_u(doubled, 1), i8x16.splat(SETTLED));
  v128.store(row + at, v128.bitselect(result, v128.load(row + at), opponents));
  addWidened(hunger + 2 * at, v128.and(i8x16.sub(doubled, i8x16.splat(3)), opponents));
}

/** Fills `depths` for a level, and returns the number of opponents. */
function sound(row: usize, from: i32, newAnchor: i32): i32 {
  anchor = newAnchor;
  const surface = i16x8.splat(<i16>anchor);
  let games = 0;
  for (let at = from; at < stride; at += 16) {
    const low = i16x8.sub_sat_s(surface, v128.load(hunger + 2 * at));
    const high = i16x8.sub_sat_s(surface, v128.load(hunger + 2 * at, 16));
    const opponents = opponentsAt(row, at);
    v128.store(depths + at, v128.bitselect(i8x16.narrow_i16x8_s(low, high), i8x16.splat(-128), opponents));
    games += popcnt(i8x16.bitmask(opponents));
  }
  return games;
}

function pointsAtLevel(row: usize, from: i32, candidate: i32): i32 {
  if (abs(candidate - anchor) > WINDOW) sound(row, from, candidate);
  const rise = i8x16.splat(<i8>(candidate - anchor));
  let sums = i8x16.splat(0);
  for (let at = from; at < stride; at += 16) {
    sums = accumulate(sums, doublePoints(i8x16.add_sat_s(v128.load(depths + at), rise)));
  }
  return total(sums) >> 1;
}

/** Sets `level` so that it yields at most `need` and the next yields at least that. Returns the shortfall. */
function findLevel(row: usize, from: i32, need: i32): i32 {
  let low = level;
  let high = level;
  let lowPoints = pointsAtLevel(row, from, low);
  let highPoints = lowPoints;
  for (let step = 1; lowPoints > need; step <<= 2) {
    high = low;
    highPoints = lowPoints;
    low -= step;
    lowPoints = pointsAtLevel(row, from, low);
  }
  for (let step = 1; highPoints < need; step <<= 2) {
    low = high;
    lowPoints = highPoints;
    high += step;
    highPoints = pointsAtLevel(row, from, high);
  }
  for (let probe = 0; high - low > 1 && lowPoints < need; probe++) {
    // Points grow about evenly with the level, so interpolation is quick; halving bounds its worst case.
    const span = high - low;
    const jump = probe & 2 ? span >> 1 : (span * (need - lowPoints)) / (highPoints - lowPoints);
    const middle = low + min(max(jump, 1), span - 1);
    const points = pointsAtLevel(row, from, middle);
    const below = points <= need;
    low = select(middle, low, below);
    lowPoints = select(points, lowPoints, below);
    high = select(high, middle, below);
    highPoints = select(highPoints, points, below);
  }
  level = low;
  if (abs(level - anchor) > WINDOW) sound(row, from, level);
  return need - lowPoints;
}

/** Takes the points of `level`, and one more from the first `shortfall` opponents that the next level would. */
function takeAtLevel(row: usize, from: i32, shortfall: i32): void {
  const rise = i8x16.splat(<i8>(level - anchor));
  for (let at = from, missing = shortfall; at < stride; at += 16) {
    const depth = i8x16.add_sat_s(v128.load(depths + at), rise);
    const doubled = doublePoints(depth);
    const ties = i8x16.gt_s(doublePoints(i8x16.add_sat_s(depth, i8x16.splat(1))), doubled);
    const chosen = v128.and(ties, i8x16.gt_s(runningSums(ties), i8x16.splat(<i8>(-1 - min(missing, 16)))));
    missing = max(missing - popcnt(i8x16.bitmask(ties)), 0);
    award(row, at, opponentsAt(row, at), i8x16.add(doubled, v128.and(chosen, i8x16.splat(2))));
  }
}

/** For a team that must win all its games or lose them all. */
function takeAllOrNothing(team: i32, from: i32, games: i32): void {
  const row = cellAt(team, 0);
  const need = (<i32>load<i16>(hunger + 2 * team) + 3 * games) >> 1;
  const points = need > 0 ? 3 : 0;
  setExcess(team, points * games - need);
  for (let at = from; at < stride; at += 16) {
    const opponents = opponentsAt(row, at);
    award(row, at, opponents, i8x16.splat(<i8>(2 * points)));
    addWidened(left + 2 * at, opponents);
  }
}

function isForced(at: i32): v128 {
  const games = v128.load(left + 2 * at);
  return i16x8.ge_s(i16x8.abs(v128.load(hunger + 2 * at)), i16x8.add(games, i16x8.add(games, games)));
}

/** Teams with no choice go first: their results are certain, and often leave others with none. */
function settleForced(): void {
  for (let at = 0, quiet = 0; quiet < stride; ) {
    const forced = i8x16.narrow_i16x8_s(isForced(at), isForced(at + 8));
    const found = i8x16.bitmask(v128.and(forced, v128.load(waiting + at)));
    if (found === 0) {
      quiet += 16;
      at = at + 16 < stride ? at + 16 : 0;
      continue;
    }
    const team = at + ctz(found);
    store<u8>(waiting + team, 0);
    takeAllOrNothing(team, 0, load<i16>(left + 2 * team));
    quiet = 0;
  }
}

export function guessResults(): void {
  memory.fill(waiting, 0xff, n);
  memory.fill(waiting + n, 0, stride - n);
  settleForced();
  for (let team = 0; team < n; team++) {
    if (load<u8>(waiting + team) === 0) continue;
    // A team keeps its `waiting` mark until after its turn: its own cell is VOID, so it is no opponent.
    const row = cellAt(team, 0);
    const from = team & ~15;
    // Where the teams are ranked, a team beats those less hungry than itself.
    level = <i32>load<i16>(hunger + 2 * team) + 3;
    const games = sound(row, from, level);
    const need = (<i32>load<i16>(hunger + 2 * team) + 3 * games) >> 1;
    if (need <= 0 || need >= 3 * games) {
      takeAllOrNothing(team, from, games);
    } else {
      setExcess(team, 0);
      takeAtLevel(row, from, findLevel(row, from, need));
    }
    store<u8>(waiting + team, 0);
  }
}
