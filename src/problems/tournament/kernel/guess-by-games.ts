// The guess for a table with few open games. Each team in turn settles its games one by one.
import { clearBit, MAX_ROW_BYTES, setAllTeams } from "./bit-rows";
import { cellAt, getNeed, getSpare, n, opponents, rowBytes, setNeed, setSpare, WAITING } from "./layout";
import { OTHER_SIDE, pointsToSymbol } from "./symbols";
import { isNoTurn, mostUrgent, packTurn, turnLeeway, turnTeam } from "./turns";

/** The teams that have not had their turn, as a bit row. */
const UNSETTLED = memory.data(MAX_ROW_BYTES, 16);

/** A team's points from one game: an even split, shifted towards the hungrier team as far as both can afford. */
function fairPoints(need: i32, spare: i32, opponentNeed: i32, opponentSpare: i32): i32 {
  const fair = (need - spare - opponentNeed + opponentSpare + 4) >> 1;
  const feasible = min(max(fair, 3 - min(spare, opponentNeed)), min(need, opponentSpare));
  return min(max(feasible, 0), 3);
}

/** Settles all the open games of a team, and returns the most urgent turn among its opponents. */
function settle(team: i32): i32 {
  const bytes = rowBytes;
  const row = opponents + team * bytes;
  const width = n + 1;
  const across = cellAt(team, 0);
  const down = cellAt(0, team);
  let need = getNeed(team);
  let spare = getSpare(team);
  let next = i32.MAX_VALUE;
  clearBit(UNSETTLED, team);
  store<u8>(team, 0, WAITING);
  let word = 0;
  do {
    let low = load<u64>(row + word) & load<u64>(word, UNSETTLED);
    let high = load<u64>(row + word, 8) & load<u64>(word, UNSETTLED + 8);
    while ((low | high) !== 0) {
      // One loop serves both words, so that there is only one loop exit to mispredict.
      const opponent = 8 * word + <i32>ctz(low) + select(<i32>ctz(high), 0, low === 0);
      high &= high - <u64>(low === 0);
      low &= low - 1;
      const points = inline.always(fairPoints(need, spare, getNeed(opponent), getSpare(opponent)));
      const opponentNeed = getNeed(opponent) - 3 + points;
      const opponentSpare = getSpare(opponent) - points;
      store<u8>(across + opponent, pointsToSymbol(points));
      store<u8>(down + opponent * width, pointsToSymbol(points) ^ OTHER_SIDE);
      need -= points;
      spare -= 3 - points;
      setNeed(opponent, opponentNeed);
      setSpare(opponent, opponentSpare);
      next = min(next, packTurn(opponent, min(opponentNeed, opponentSpare)));
    }
    word += 16;
  } while (word < bytes);
  setSpare(team, spare);
  return next;
}

export function guessByGames(): void {
  setAllTeams(UNSETTLED);
  for (let turn = mostUrgent(0); !isNoTurn(turn); turn = mostUrgent(0)) {
    // Only the opponents' leeways have changed, so an opponent that is just as urgent goes next without a search.
    const urgent = max(turnLeeway(turn), 1);
    do turn = inline.always(settle(turnTeam(turn)));
    while (turnLeeway(turn) <= urgent);
  }
}
