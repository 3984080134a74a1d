// The guess where few games are open. It settles one game at a time, from the far end of a breadth-first search
// inwards. So each team keeps for last a game against a team that can still make up for the result.
import { clearBit, LONGEST_ROW, setAllTeams } from "./bit-rows";
import { settleForced } from "./forced";
import { n, needOf, opponents, rowBytes, scratch, setNeed, setSpare, spareOf, text, WAITING } from "./layout";
import { OTHER_SIDE, symbolOf } from "./symbols";

/** The teams whose games are neither settled nor listed. */
const UNLISTED = memory.data(LONGEST_ROW, 16);
/** u16 for each team, in the order in which the search finds them. */
const QUEUE = memory.data(4096 + 16, 16);

function writeResult(table: usize, width: i32, team: i32, other: i32, points: i32): void {
  const symbol = symbolOf(points);
  store<u8>(table + team * width + other, symbol);
  store<u8>(table + other * width + team, symbol ^ OTHER_SIDE);
}

function settleGames(team: i32, points: i32): void {
  const row = opponents + team * rowBytes;
  const table = text;
  const width = n + 1;
  if (points === 0) setSpare(team, -needOf(team));
  clearBit(UNLISTED, team);
  for (let word = 0; 8 * word < n; word += 8) {
    for (let bits = load<u64>(row + word) & load<u64>(word, UNLISTED); bits !== 0; bits &= bits - 1) {
      const other = 8 * word + <i32>ctz(bits);
      inline.always(writeResult(table, width, team, other, points));
      setNeed(other, needOf(other) - 3 + points);
      setSpare(other, spareOf(other) - points);
    }
  }
}

/** Lists each game at `scratch` as two u16, under the team that is found first. Returns the end of the list. */
function listGames(): usize {
  const teams = n;
  const rows = opponents;
  const bytes = rowBytes;
  let end = scratch;
  for (let root = 0; root < teams; root++) {
    if (load<u8>(root, WAITING) === 0) continue;
    store<u8>(root, 0, WAITING);
    store<u16>(0, root, QUEUE);
    let next = 0;
    let found = 2;
    do {
      const team = <i32>load<u16>(next, QUEUE);
      const row = rows + team * bytes;
      clearBit(UNLISTED, team);
      let word = 0;
      do {
        for (let bits = load<u64>(row + word) & load<u64>(word, UNLISTED); bits !== 0; bits &= bits - 1) {
          const other = 8 * word + <i32>ctz(bits);
          store<u32>(end, team | (other << 16));
          end += 4;
          store<u16>(found, other, QUEUE);
          found += load<u8>(other, WAITING) & 2;
          store<u8>(other, 0, WAITING);
        }
        word += 8;
      } while (8 * word < teams);
      next += 2;
    } while (next < found);
  }
  return end;
}

export function guessByGames(): void {
  setAllTeams(UNLISTED);
  settleForced(settleGames);
  const table = text;
  const width = n + 1;
  const first = scratch;
  for (let game = listGames(); game > first; ) {
    game -= 4;
    const team = <i32>load<u16>(game);
    const other = <i32>load<u16>(game, 2);
    const need = needOf(team);
    const spare = spareOf(team);
    const otherNeed = needOf(other);
    const otherSpare = spareOf(other);
    const stake = need + spare;
    const otherStake = otherNeed + otherSpare;
    const pull = 3 * ((need - spare) * (otherStake - 3) - (otherNeed - otherSpare) * (stake - 3));
    const step = 2 * (stake * otherStake - 9);
    const fair = <i32>(pull > -step) + <i32>(pull > 0) + <i32>(pull > step);
    const most = max(min(need, otherSpare), 0);
    const least = min(3 - min(spare, otherNeed), 3);
    const points = min(max(fair, least), most);
    inline.always(writeResult(table, width, team, other, points));
    setNeed(team, need - points);
    setSpare(team, spare - 3 + points);
    setNeed(other, otherNeed - 3 + points);
    setSpare(other, otherSpare - points);
  }
}
