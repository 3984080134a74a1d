// Teams with no choice go first: they need nothing more, or can spare nothing. Their results are certain, and often
// leave others with no choice either.
import { NEED, n, needOf, SPARE, WAITING } from "./layout";

function leewayAt(at: i32): v128 {
  return i16x8.min_s(v128.load(2 * at, NEED), v128.load(2 * at, SPARE));
}

/** A bit for each of 16 teams that waits and has no choice. */
function forcedAt(at: i32): u64 {
  const choosing = i8x16.gt_s(i8x16.narrow_i16x8_s(leewayAt(at), leewayAt(at + 8)), i8x16.splat(0));
  return <u64>i8x16.bitmask(v128.andnot(v128.load(at, WAITING), choosing));
}

/** Returns whether there were any. `settle` gives a team these points in each game against a team that waits. */
export function settleForced(settle: (team: i32, points: i32) => void): bool {
  const end = n;
  let any = false;
  for (let at = 0, quiet = 0; quiet < end; at = at + 64 < end ? at + 64 : 0) {
    let found = inline.always(forcedAt(at)) | (inline.always(forcedAt(at + 16)) << 16);
    found |= (inline.always(forcedAt(at + 32)) << 32) | (inline.always(forcedAt(at + 48)) << 48);
    quiet = found === 0 ? quiet + 64 : 0;
    for (; found !== 0; found &= found - 1) {
      const team = at + <i32>ctz(found);
      settle(team, select(3, 0, needOf(team) > 0));
      store<u8>(team, 0, WAITING);
      any = true;
    }
  }
  return any;
}
