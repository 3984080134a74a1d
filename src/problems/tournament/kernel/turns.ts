// The order of the guess. A team's leeway is the lesser of its need and its spare points, and the team with the least
// goes first: it has the fewest ways to meet its total, and its results narrow the choice of its opponents.
import { NEED, n, SPARE, WAITING } from "./layout";

/** A turn is one number: a team in the low 11 bits, and its leeway above them. The least turn is the most urgent. */
const TEAM_BITS = 11;
/** `mostUrgent` caps each leeway at this value, so that a turn fits in 16 bits. */
const MAX_LEEWAY = 30;

export function packTurn(team: i32, leeway: i32): i32 {
  return (max(leeway, 0) << TEAM_BITS) | team;
}

export function turnTeam(turn: i32): i32 {
  return turn & ((1 << TEAM_BITS) - 1);
}

export function turnLeeway(turn: i32): i32 {
  return turn >> TEAM_BITS;
}

function leewaysAt(at: i32): v128 {
  return i16x8.min_s(v128.load(2 * at, NEED), v128.load(2 * at, SPARE));
}

function packTurns(leeways: v128, vectors: v128): v128 {
  return v128.or(v128.or(i16x8.shl(leeways, TEAM_BITS), i16x8.shl(vectors, 4)), i16x8(0, 1, 2, 3, 4, 5, 6, 7));
}

/** The most urgent turn among the waiting teams from `from` on. `from` must be a multiple of 16. */
export function mostUrgent(from: i32): i32 {
  const end = n;
  // Each lane finds its least leeway, and the first vector that has it.
  let least = i8x16.splat(-1);
  let first = i8x16.splat(0);
  let index = i8x16.splat(<i8>(from >> 4));
  let at = from;
  do {
    const leeways = i8x16.min_u(i8x16.narrow_i16x8_u(leewaysAt(at), leewaysAt(at + 8)), i8x16.splat(<i8>MAX_LEEWAY));
    const lower = i8x16.min_u(least, v128.or(leeways, v128.not(v128.load(at, WAITING))));
    first = i8x16.max_u(first, v128.andnot(index, i8x16.eq(lower, least)));
    least = lower;
    index = i8x16.add(index, i8x16.splat(1));
    at += 16;
  } while (at < end);
  const low = packTurns(i16x8.extend_low_i8x16_u(least), i16x8.extend_low_i8x16_u(first));
  const high = packTurns(i16x8.extend_high_i8x16_u(least), i16x8.extend_high_i8x16_u(first));
  let turns = i16x8.min_u(low, v128.or(high, i16x8.splat(8)));
  turns = i16x8.min_u(turns, i32x4.shuffle(turns, turns, 2, 3, 0, 1));
  turns = i16x8.min_u(turns, i32x4.shuffle(turns, turns, 1, 0, 3, 2));
  return i16x8.extract_lane_u(i16x8.min_u(turns, i32x4.shr_u(turns, 16)), 0);
}

/** Whether `mostUrgent` found no team that waits. */
export function isNoTurn(turn: i32): bool {
  return turnLeeway(turn) > MAX_LEEWAY;
}
