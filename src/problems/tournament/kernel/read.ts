// Validates the text, and finds each team's open games and what it needs from them.
import { clearBit, LONGEST_ROW, setAllTeams } from "./bit-rows";
import { n, opponents, rowBytes, SPARE, setNeed, setSpare, spareOf, text, textLength, WAITING } from "./layout";
import { mirrorsAgree } from "./mirror";
import { DOT } from "./symbols";
import { addWidened, firstLanes } from "./vectors";

const NEWLINE: u8 = 0x0a;
const SPACE: u8 = 0x20;
const HASH: u8 = 0x23;
/** So many rows' points fit in seven bits. */
const ROWS_AT_ONCE = 42;

const ALL_TEAMS = memory.data(LONGEST_ROW, 16);

export let openGames = 0;

/** Checks the line ends and the diagonal, and opens the diagonal so that any other "#" is a stray symbol. */
function readFrame(): bool {
  const teams = n;
  for (let team = 0, row = text; team < teams; team++, row += teams + 1) {
    if (load<u8>(row + teams) !== NEWLINE || load<u8>(row + team) !== HASH) return false;
    store<u8>(row + team, DOT);
  }
  return true;
}

export function closeDiagonal(): void {
  const step = n + 2;
  for (let cell = text, end = text + n * step; cell < end; cell += step) store<u8>(cell, HASH);
}

/**
 * Reads 16 columns, and returns their stray symbols. A team's points are counted down its column, where one addition
 * serves 16 teams: a cell there holds the points that it conceded.
 */
function readColumns(side: i32): v128 {
  const width = n + 1;
  const step = rowBytes;
  const bottom = opponents + n * step;
  let from = text + side;
  let to = opponents + (side >> 3);
  let strays = i8x16.splat(0);
  v128.store(2 * side, i16x8.splat(0), SPARE);
  v128.store(2 * side, i16x8.splat(0), SPARE + 16);
  do {
    const end = min(to + ROWS_AT_ONCE * step, bottom);
    let conceded = i8x16.splat(0);
    do {
      const symbols = v128.load(from);
      // The five symbols differ in their bits 3 to 6. An open game has the top bit set.
      const kinds = v128.and(i16x8.shr_u(symbols, 3), i8x16.splat(15));
      const expected = i8x16.swizzle(i8x16(8, 0, 0, 0, 0, 46, 0, 0, 0, 76, 87, 0, 0, 108, 119, 0), kinds);
      const points = i8x16.swizzle(i8x16(0, 0, 0, 0, 0, -128, 0, 0, 0, 0, 3, 0, 0, 1, 2, 0), kinds);
      strays = v128.or(strays, v128.xor(symbols, expected));
      conceded = i8x16.add(conceded, points);
      store<u16>(to, i8x16.bitmask(points));
      from += width;
      to += step;
    } while (to < end);
    addWidened(SPARE + 2 * side, v128.and(conceded, i8x16.splat(127)));
  } while (to < bottom);
  return v128.and(strays, firstLanes(n - side));
}

export function readTable(): bool {
  if (!readFrame()) return false;
  let strays = i8x16.splat(0);
  for (let side = 0; side < n; side += 16) strays = v128.or(strays, readColumns(side));
  return !v128.any_true(strays) && mirrorsAgree();
}

/** Clears the bits that stand for no game. */
function countOpponents(team: i32, row: usize, bytes: i32): i32 {
  clearBit(row, team);
  let games: u64 = 0;
  let word = 0;
  do {
    const low = load<u64>(row + word) & load<u64>(word, ALL_TEAMS);
    const high = load<u64>(row + word, 8) & load<u64>(word, ALL_TEAMS + 8);
    store<u64>(row + word, low);
    store<u64>(row + word, high, 8);
    games += popcnt(low) + popcnt(high);
    word += 16;
  } while (word < bytes);
  return <i32>games;
}

/** Of up to four digits, with the last in the highest byte. */
function numberOf(digits: u32): i32 {
  const pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff;
  return (pairs * (1 + (100 << 16))) >> 16;
}

/** Whether the totals are in clean form, each within reach, and add up. The host words any objection. */
export function readTotals(): bool {
  const teams = n;
  const bytes = rowBytes;
  const most = 3 * (teams - 1);
  const end = text + textLength;
  let at = text + teams * (teams + 1);
  if (at === end || load<u8>(end - 1) !== NEWLINE) return false;
  store<u8>(end - 1, SPACE);
  setAllTeams(ALL_TEAMS);
  memory.fill(WAITING + teams, 0, -teams & 63);
  let sum = 0;
  let sides = 0;
  for (let team = 0, row = opponents; team < teams; team++, row += bytes) {
    // A loop over the digits would be mispredicted. Bit 4 is set in a digit, and not in a space.
    const four = load<u32>(at) ^ 0x30303030;
    const length = ctz(four & 0x10101010) >> 3;
    const digits = four << (32 - 8 * length);
    const points = numberOf(digits);
    if (length === 0 || ((digits + 0x76767676) | digits) & 0x80808080) return false;
    if (((four & 0xff) === 0 && length > 1) || points > most || load<u8>(at + length) !== SPACE) return false;
    at += length + 1;
    const games = inline.always(countOpponents(team, row, bytes));
    const spare = most - spareOf(team) - points;
    setSpare(team, spare);
    setNeed(team, 3 * games - spare);
    store<u8>(team, -games >> 31, WAITING);
    sum += points;
    sides += games;
  }
  openGames = sides >> 1;
  return at === end && 2 * sum === teams * most;
}
