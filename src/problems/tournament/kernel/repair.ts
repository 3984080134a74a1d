// The repair, which makes the method exact: a maximum flow over bit rows, from teams with too many points to teams
// with too few. A team can pass a point to any opponent from whom it took one in an open game.
import { clearBit, clearBitIf, hasBit, MAX_ROW_BYTES, setAllTeams, setBit } from "./bit-rows";
import { cellAt, getSpare, n, opponents, rowBytes, SPARE, scratch, setSpare, text } from "./layout";
import { LOSS, OTHER_SIDE, pointsToSymbol, symbolToPoints, WIN } from "./symbols";

const UNREACHED = memory.data(MAX_ROW_BYTES, 16);
/** The teams with too few points. */
const SHORT = memory.data(MAX_ROW_BYTES, 16);

/** A bit row for each team: the opponents to whom it can pass a point. */
let receivers: usize = 0;
/** A bit row for each team: the opponents who can pass it a point. */
let givers: usize = 0;
/** A bit row for each distance from the teams with too many points. */
let layers: usize = 0;

/**
 * Fills `receivers` and `givers`. A team can pass a point unless it has "L", and can be passed one unless it has "W".
 */
function findArcs(): void {
  const teams = n;
  const size = teams * rowBytes;
  const step = rowBytes;
  const first = receivers;
  const second = givers;
  const open = opponents;
  for (let side = 0; side < teams; side += 16) {
    let from = text + side;
    let to = side >> 3;
    do {
      const symbols = v128.load(from);
      store<u16>(first + to, i8x16.bitmask(i8x16.eq(symbols, i8x16.splat(LOSS))));
      store<u16>(second + to, i8x16.bitmask(i8x16.eq(symbols, i8x16.splat(WIN))));
      from += teams + 1;
      to += step;
    } while (to < size);
  }
  for (let at = 0; at < size; at += 16) {
    v128.store(first + at, v128.andnot(v128.load(open + at), v128.load(first + at)));
    v128.store(second + at, v128.andnot(v128.load(open + at), v128.load(second + at)));
  }
}

/** Fills the first layer and SHORT, and says whether any team has too many points. */
function findImbalance(): bool {
  setAllTeams(UNREACHED);
  let any: u64 = 0;
  for (let word = 0; word < rowBytes; word += 8) {
    let over: u64 = 0;
    let under: u64 = 0;
    for (let bit = 0; bit < 64; bit += 16) {
      const at = 16 * word + 2 * bit;
      const excess = i8x16.narrow_i16x8_s(v128.load(at, SPARE), v128.load(at, SPARE + 16));
      over |= (<u64>i8x16.bitmask(i8x16.gt_s(excess, i8x16.splat(0)))) << bit;
      under |= (<u64>i8x16.bitmask(excess)) << bit;
    }
    const teams = load<u64>(word, UNREACHED);
    store<u64>(layers + word, over & teams);
    store<u64>(word, under & teams, SHORT);
    store<u64>(word, teams & ~over, UNREACHED);
    any |= over & teams;
  }
  return any !== 0;
}

/** Adds layers until they hold every reachable team with too few points. Returns the last layer. */
function buildLayers(): usize {
  const bytes = rowBytes;
  const arcs = receivers;
  let layer = layers;
  while (true) {
    let grown: u64 = 0;
    let missing: u64 = 0;
    let part = 0;
    do {
      let reached = i8x16.splat(0);
      let word = 0;
      do {
        const rows = arcs + 8 * word * bytes + part;
        for (let bits = load<u64>(layer + word); bits !== 0; bits &= bits - 1)
          reached = v128.or(reached, v128.load(rows + <i32>ctz(bits) * bytes));
        word += 8;
      } while (word < bytes);
      const low = i64x2.extract_lane(reached, 0) & load<u64>(part, UNREACHED);
      const high = i64x2.extract_lane(reached, 1) & load<u64>(part, UNREACHED + 8);
      store<u64>(layer + bytes + part, low);
      store<u64>(layer + bytes + part, high, 8);
      const lowLeft = load<u64>(part, UNREACHED) ^ low;
      const highLeft = load<u64>(part, UNREACHED + 8) ^ high;
      store<u64>(part, lowLeft, UNREACHED);
      store<u64>(part, highLeft, UNREACHED + 8);
      grown |= low | high;
      missing |= (lowLeft & load<u64>(part, SHORT)) | (highLeft & load<u64>(part, SHORT + 8));
      part += 16;
    } while (part < bytes);
    layer += bytes;
    if (grown === 0 || missing === 0) return layer;
  }
}

function passPoints(from: i32, to: i32, pointsHeld: i32, moved: i32): void {
  const symbol = pointsToSymbol(pointsHeld - moved);
  store<u8>(cellAt(from, to), symbol);
  store<u8>(cellAt(to, from), symbol ^ OTHER_SIDE);
  setBit(receivers + to * rowBytes, from);
  setBit(givers + from * rowBytes, to);
  clearBitIf(receivers + from * rowBytes, to, moved === pointsHeld);
  clearBitIf(givers + to * rowBytes, from, moved === pointsHeld);
}

/** Pulls up to `limit` points from the first layer to a team in `layer`, and returns how many arrived. */
function pullPoints(team: i32, layer: usize, limit: i32): i32 {
  let received = 0;
  if (layer === layers) {
    received = min(getSpare(team), limit);
    setSpare(team, getSpare(team) - received);
    clearBitIf(layer, team, getSpare(team) === 0);
    return received;
  }
  const row = givers + team * rowBytes;
  const nearer = layer - rowBytes;
  for (let word = 0; word < rowBytes; word += 8) {
    for (let bits = load<u64>(row + word) & load<u64>(nearer + word); bits !== 0; bits &= bits - 1) {
      const giver = 8 * word + <i32>ctz(bits);
      const pointsHeld = symbolToPoints(load<u8>(cellAt(giver, team)));
      const moved = pullPoints(giver, nearer, min(pointsHeld, limit - received));
      if (moved === 0) continue;
      inline.always(passPoints(giver, team, pointsHeld, moved));
      received += moved;
      if (received === limit) return received;
    }
  }
  // A team that is a dead end stays so for the rest of the phase, so it leaves its layer.
  clearBit(layer, team);
  return received;
}

/** Returns whether every total was met. If not, `isStuck` tells which teams together have too many points. */
export function repair(): bool {
  receivers = scratch;
  givers = receivers + n * rowBytes;
  layers = givers + n * rowBytes;
  if (!findImbalance()) return true;
  findArcs();
  do {
    const last = buildLayers();
    let any = false;
    for (let layer = layers + rowBytes; layer <= last; layer += rowBytes) {
      for (let word = 0; word < rowBytes; word += 8) {
        for (let bits = load<u64>(layer + word) & load<u64>(word, SHORT); bits !== 0; bits &= bits - 1) {
          const team = 8 * word + <i32>ctz(bits);
          setSpare(team, getSpare(team) + pullPoints(team, layer, -getSpare(team)));
          any = true;
        }
      }
    }
    if (!any) return false;
  } while (findImbalance());
  return true;
}

export function isStuck(team: i32): bool {
  return !hasBit(UNREACHED, team);
}
