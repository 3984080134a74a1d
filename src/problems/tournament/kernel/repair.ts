// The repair, which makes the method exact: Dinic over bit rows, from teams with too many points to teams
// with too few. A team can pass a point to any opponent from whom it took one in an open game.
import { arcs, cellAt, excessOf, layers, n, REACHED, rowBytes, SETTLED, setExcess, stride } from "./layout";

function setBit(row: usize, bit: i32): void {
  const word = row + ((bit >> 6) << 3);
  store<u64>(word, load<u64>(word) | ((<u64>1) << bit));
}

function clearBit(row: usize, bit: i32): void {
  const word = row + ((bit >> 6) << 3);
  store<u64>(word, load<u64>(word) & ~((<u64>1) << bit));
}

function clearRow(row: usize): void {
  for (let k = 0; k < rowBytes; k += 16) v128.store(row + k, i8x16.splat(0));
}

function findArcs(): void {
  const width = stride;
  let team = 0;
  do {
    const row = arcs + team * rowBytes;
    const source = cellAt(team, 0);
    v128.store(row + rowBytes - 16, i8x16.splat(0));
    let at = 0;
    do {
      // Settled, with 1 to 3 points.
      const canGive = i8x16.lt_s(i8x16.add(v128.load(source + at), i8x16.splat(127 - SETTLED)), i8x16.splat(-125));
      store<u16>(row + (at >> 3), i8x16.bitmask(canGive));
      at += 16;
    } while (at < width);
  } while (++team < n);
}

/** Starts the layers with the teams that have too many points, and says whether there are any. */
function findSources(): bool {
  clearRow(REACHED);
  let any = false;
  for (let team = 0; team < n; team++) {
    if (excessOf(team) <= 0) continue;
    setBit(REACHED, team);
    any = true;
  }
  for (let k = 0; k < rowBytes; k += 16) v128.store(layers + k, v128.load(REACHED + k));
  return any;
}

/** Whether a team with too few points can be reached. */
function buildLayers(): bool {
  let lowest = 0;
  for (let layer = layers, growing = true; growing; layer += rowBytes) {
    const next = layer + rowBytes;
    clearRow(next);
    for (let word = 0; word < rowBytes; word += 8) {
      for (let bits = load<u64>(layer + word); bits !== 0; bits &= bits - 1) {
        const team = 8 * word + <i32>ctz(bits);
        const row = arcs + team * rowBytes;
        lowest = min(lowest, excessOf(team));
        for (let k = 0; k < rowBytes; k += 16) v128.store(next + k, v128.or(v128.load(next + k), v128.load(row + k)));
      }
    }
    let grown = i8x16.splat(0);
    for (let k = 0; k < rowBytes; k += 16) {
      const fresh = v128.andnot(v128.load(next + k), v128.load(REACHED + k));
      v128.store(next + k, fresh);
      v128.store(REACHED + k, v128.or(v128.load(REACHED + k), fresh));
      grown = v128.or(grown, fresh);
    }
    growing = v128.any_true(grown);
  }
  return lowest < 0;
}

/** Places up to `limit` points with `team` or beyond it, and returns how many. */
function send(team: i32, layer: usize, limit: i32): i32 {
  let sent = min(max(-excessOf(team), 0), limit);
  setExcess(team, excessOf(team) + sent);
  const row = arcs + team * rowBytes;
  const next = layer + rowBytes;
  for (let word = 0; word < rowBytes && sent < limit; word += 8) {
    for (let bits = load<u64>(row + word) & load<u64>(next + word); bits !== 0 && sent < limit; bits &= bits - 1) {
      const other = 8 * word + <i32>ctz(bits);
      const held = <i32>load<u8>(cellAt(team, other)) & 3;
      const moved = send(other, next, min(held, limit - sent));
      if (moved === 0) continue;
      store<u8>(cellAt(team, other), SETTLED | (held - moved));
      store<u8>(cellAt(other, team), SETTLED | (3 - held + moved));
      setBit(arcs + other * rowBytes, team);
      if (moved === held) clearBit(row, other);
      sent += moved;
    }
  }
  // A dead end stays one for the rest of the phase.
  if (sent < limit) clearBit(layer, team);
  return sent;
}

/** Whether every total was met. If not, `isStuck` names the teams that cannot get rid of their points. */
export function repair(): bool {
  if (!findSources()) return true;
  findArcs();
  do {
    if (!buildLayers()) return false;
    for (let team = 0; team < n; team++) {
      const surplus = excessOf(team);
      if (surplus > 0) setExcess(team, surplus - send(team, layers, surplus));
    }
  } while (findSources());
  return true;
}

export function isStuck(team: i32): bool {
  return ((load<u8>(REACHED + (team >> 3)) >> <u8>(team & 7)) & 1) !== 0;
}
