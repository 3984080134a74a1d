// Teams with no choice go first: they need nothing more, or can spare nothing. Their results are certain, and often
// leave others with no choice either.
import { cellAt, NEED, OPEN, SETTLED, SPARE, setExcess, stride, WAITING } from "./layout";
import { addWidened } from "./vectors";

/** Of 16 cells in a team's row, those that are open games with a team that waits. */
export function opponentsAt(cells: v128, at: i32): v128 {
  return v128.and(i8x16.eq(cells, i8x16.splat(OPEN)), v128.load(at, WAITING));
}

function settle(team: i32): void {
  const row = cellAt(team, 0);
  const end = stride;
  const need = <i32>load<i16>(2 * team, NEED);
  const wins = need > 0;
  setExcess(team, select(<i32>load<i16>(2 * team, SPARE), -need, wins));
  const settling = i8x16.splat(<i8>(select(3, 0, wins) + SETTLED - OPEN));
  const reduced = select(SPARE, NEED, wins);
  let at = 0;
  do {
    const cells = v128.load(row + at);
    const opponents = opponentsAt(cells, at);
    v128.store(row + at, i8x16.add(cells, v128.and(settling, opponents)));
    inline.always(addWidened(reduced + 2 * at, v128.and(opponents, i8x16.splat(-3))));
    at += 16;
  } while (at < end);
}

function leewayAt(at: i32): v128 {
  return i16x8.min_s(v128.load(2 * at, NEED), v128.load(2 * at, SPARE));
}

/** A bit for each of 16 teams that waits and has no choice. */
function forcedAt(at: i32): u64 {
  const choosing = i8x16.gt_s(i8x16.narrow_i16x8_s(leewayAt(at), leewayAt(at + 8)), i8x16.splat(0));
  return <u64>i8x16.bitmask(v128.andnot(v128.load(at, WAITING), choosing));
}

export function settleForced(): void {
  const end = stride;
  for (let at = 0, quiet = 0; quiet < end; at = at + 64 < end ? at + 64 : 0) {
    let found = inline.always(forcedAt(at)) | (inline.always(forcedAt(at + 16)) << 16);
    found |= (inline.always(forcedAt(at + 32)) << 32) | (inline.always(forcedAt(at + 48)) << 48);
    quiet = found === 0 ? quiet + 64 : 0;
    for (; found !== 0; found &= found - 1) {
      const team = at + <i32>ctz(found);
      settle(team);
      store<u8>(team, 0, WAITING);
    }
  }
}
