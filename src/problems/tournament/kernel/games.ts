// The guess where few games are open. Each team in turn settles its games one by one.
import { clearBit, LONGEST_ROW, setAllTeams } from "./bit-rows";
import { cellAt, n, needOf, opponents, rowBytes, setNeed, setSpare, spareOf, WAITING } from "./layout";
import { OTHER_SIDE, symbolOf } from "./symbols";
import { isOver, leewayOf, mostUrgent, teamOf, turnOf } from "./turns";

/** WAITING as a bit row. */
const UNSETTLED = memory.data(LONGEST_ROW, 16);

/** Half the difference in hunger, as far as both teams can afford it. */
function fairPoints(need: i32, spare: i32, otherNeed: i32, otherSpare: i32): i32 {
  const fair = (need - spare - otherNeed + otherSpare + 4) >> 1;
  const feasible = min(max(fair, 3 - min(spare, otherNeed)), min(need, otherSpare));
  return min(max(feasible, 0), 3);
}

/** Returns the most urgent turn among the opponents. */
function settle(team: i32): i32 {
  const bytes = rowBytes;
  const row = opponents + team * bytes;
  const width = n + 1;
  const across = cellAt(team, 0);
  const down = cellAt(0, team);
  let need = needOf(team);
  let spare = spareOf(team);
  let next = i32.MAX_VALUE;
  clearBit(UNSETTLED, team);
  store<u8>(team, 0, WAITING);
  let word = 0;
  do {
    let low = load<u64>(row + word) & load<u64>(word, UNSETTLED);
    let high = load<u64>(row + word, 8) & load<u64>(word, UNSETTLED + 8);
    while ((low | high) !== 0) {
      // One loop for both words has one end to mispredict.
      const other = 8 * word + <i32>ctz(low) + select(<i32>ctz(high), 0, low === 0);
      high &= high - <u64>(low === 0);
      low &= low - 1;
      const points = inline.always(fairPoints(need, spare, needOf(other), spareOf(other)));
      const otherNeed = needOf(other) - 3 + points;
      const otherSpare = spareOf(other) - points;
      store<u8>(across + other, symbolOf(points));
      store<u8>(down + other * width, symbolOf(points) ^ OTHER_SIDE);
      need -= points;
      spare -= 3 - points;
      setNeed(other, otherNeed);
      setSpare(other, otherSpare);
      next = min(next, turnOf(other, min(otherNeed, otherSpare)));
    }
    word += 16;
  } while (word < bytes);
  setSpare(team, spare);
  return next;
}

export function guessByGames(): void {
  setAllTeams(UNSETTLED);
  for (let turn = mostUrgent(0); !isOver(turn); turn = mostUrgent(0)) {
    // Only an opponent's leeway has changed, so one that is as urgent needs no search.
    const urgent = max(leewayOf(turn), 1);
    do turn = inline.always(settle(teamOf(turn)));
    while (leewayOf(turn) <= urgent);
  }
}
