// Validates the text, and finds each team's open games and what it needs from them.
import { getSpare, NEED, n, opponents, rowBytes, SPARE, setSpare, text, textLength, WAITING } from "./layout";
import { mirrorsAgree } from "./mirror";
import { DOT } from "./symbols";
import { firstLanes, subtractWidened } from "./vectors";

const NEWLINE: u8 = 0x0a;
const SPACE: u8 = 0x20;
const HASH: u8 = 0x23;
/** The points of this many rows fit in seven bits. */
const ROWS_AT_ONCE = 42;

/** Checks the line ends and the diagonal. Overwrites the diagonal with dots, so that any "#" left is a stray symbol. */
function readFrame(): bool {
  const width = n + 1;
  const end = text + n * width;
  let diagonal = text;
  let lineEnd = text + n;
  let faults = 0;
  do {
    faults |= (load<u8>(lineEnd) ^ NEWLINE) | (load<u8>(diagonal) ^ HASH);
    store<u8>(diagonal, DOT);
    diagonal += width + 1;
    lineEnd += width;
  } while (lineEnd < end);
  return faults === 0;
}

/** Puts the "#" back on the diagonal. */
export function closeDiagonal(): void {
  const step = n + 2;
  for (let cell = text, end = text + n * step; cell < end; cell += step) store<u8>(cell, HASH);
}

/**
 * Reads 16 columns, and returns a vector that is not zero if they hold a stray symbol. A team's games are counted down
 * its column, where one addition serves 16 teams. Afterwards NEED holds each team's number of open games, and SPARE the
 * most points that it can end with.
 */
function readColumns(side: i32): v128 {
  const width = n + 1;
  const step = rowBytes;
  const bottom = opponents + n * step;
  let from = text + side;
  let to = opponents + (side >> 3);
  let strays = i8x16.splat(0);
  for (let at = 2 * side; at < 2 * side + 32; at += 16) {
    // The counts start at -1, since the diagonal is read as an open game.
    v128.store(at, i16x8.splat(-1), NEED);
    v128.store(at, i16x8.splat(<i16>(3 * (n - 1))), SPARE);
  }
  do {
    const end = min(to + ROWS_AT_ONCE * step, bottom);
    let conceded = i8x16.splat(0);
    let open = i8x16.splat(0);
    do {
      const symbols = v128.load(from);
      // The five symbols differ in their bits 3 to 6. An open game has the top bit set in place of points.
      const kinds = v128.and(i16x8.shr_u(symbols, 3), i8x16.splat(15));
      const expected = i8x16.swizzle(i8x16(8, 0, 0, 0, 0, 46, 0, 0, 0, 76, 87, 0, 0, 108, 119, 0), kinds);
      const points = i8x16.swizzle(i8x16(0, 0, 0, 0, 0, -128, 0, 0, 0, 0, 3, 0, 0, 1, 2, 0), kinds);
      strays = v128.or(strays, v128.xor(symbols, expected));
      conceded = i8x16.add(conceded, points);
      open = i8x16.add(open, i8x16.lt_s(points, i8x16.splat(0)));
      store<u16>(to, i8x16.bitmask(points));
      from += width;
      to += step;
    } while (to < end);
    inline.always(subtractWidened(NEED + 2 * side, open));
    inline.always(subtractWidened(SPARE + 2 * side, v128.and(conceded, i8x16.splat(127))));
  } while (to < bottom);
  return v128.and(strays, firstLanes(n - side));
}

export function readTable(): bool {
  if (!readFrame()) return false;
  let strays = i8x16.splat(0);
  for (let side = 0; side < n; side += 16) strays = v128.or(strays, readColumns(side));
  return !v128.any_true(strays) && mirrorsAgree();
}

/** The value of up to four decimal digits, one in each byte, with the last digit in the highest byte. */
function parseDigits(digits: u32): i32 {
  const pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff;
  return (pairs * (1 + (100 << 16))) >> 16;
}

/**
 * Subtracts each total from SPARE. Returns whether the totals are in clean form, are each within reach, and add up. If
 * not, the JavaScript side finds the reason.
 */
export function readTotals(): bool {
  const teams = n;
  const maxPoints = 3 * (teams - 1);
  const end = text + textLength;
  let at = text + teams * (teams + 1);
  if (at === end || load<u8>(end - 1) !== NEWLINE) return false;
  store<u8>(end - 1, SPACE);
  let sum = 0;
  let team = 0;
  do {
    // A loop over the digits would be mispredicted. Bit 4 is set in a digit, and not in a space.
    const four = load<u32>(at) ^ 0x30303030;
    const length = ctz(four & 0x10101010) >> 3;
    const digits = four << (32 - 8 * length);
    const points = parseDigits(digits);
    if (length === 0) return false;
    if (((digits + 0x76767676) | digits) & 0x80808080) return false;
    if ((four & 0xff) === 0 && length > 1) return false;
    if (points > maxPoints) return false;
    if (load<u8>(at + length) !== SPACE) return false;
    at += length + 1;
    setSpare(team, getSpare(team) - points);
    sum += points;
  } while (++team < teams);
  return at === end && 2 * sum === teams * maxPoints;
}

/** Turns the counts of open games in NEED into needs, fills WAITING, and returns how many games are open. */
export function findNeeds(): i32 {
  let sides = i32x4.splat(0);
  for (let at = 0; at < n; at += 16) {
    const inTable = firstLanes(n - at);
    const low = v128.and(v128.load(2 * at, NEED), i16x8.extend_low_i8x16_s(inTable));
    const high = v128.and(v128.load(2 * at, NEED + 16), i16x8.extend_high_i8x16_s(inTable));
    v128.store(at, i8x16.gt_s(i8x16.narrow_i16x8_s(low, high), i8x16.splat(0)), WAITING);
    v128.store(2 * at, i16x8.sub(i16x8.mul(low, i16x8.splat(3)), v128.load(2 * at, SPARE)), NEED);
    v128.store(2 * at, i16x8.sub(i16x8.mul(high, i16x8.splat(3)), v128.load(2 * at, SPARE + 16)), NEED + 16);
    sides = i32x4.add(sides, i32x4.extadd_pairwise_i16x8_s(i16x8.add(low, high)));
  }
  const halves = i64x2.extract_lane(sides, 0) + i64x2.extract_lane(sides, 1);
  return <i32>(halves + (halves >> 32)) >> 1;
}
