// Guesses every result in O(n²), and repairs the guess with a maximum flow on one node for each team. ../README.md
// explains the guess, with its words hunger and level, and shows why the repair is right.
import { LARGEST_TABLE, parseSeason, type Season, settle } from "../parse.ts";
import { proveOverfull, requirePlausibleTotals } from "../proof.ts";
import { PointFlow } from "./point-flow.ts";

// This offset keeps a hunger a valid index. Hunger starts within ±9n and moves by at most 3 in each game, and the
// search for the level looks a few places further.
const OFFSET = 12 * LARGEST_TABLE + 8;

/** For each hunger, how many of the current team's opponents have it. All counts are zero between turns. */
const HUNGER_COUNTS = new Uint16Array(2 * OFFSET + 8);

/**
 * What is taken from an opponent, by its depth (level − hunger) plus 2 × OFFSET. An entry is twice the points, plus 1
 * if the next level would take another point. It is a table because branches here would be mispredicted.
 */
const TAKEN_AT_DEPTH = new Uint8Array(4 * OFFSET + 8).fill(6, 2 * OFFSET);
TAKEN_AT_DEPTH.set([0, 1, 2, 3, 4, 5], 2 * OFFSET);

/**
 * Each team in turn takes what it needs from its later opponents, most from the least hungry. A team's hunger is its
 * need beyond 1.5 points for each game left, in half points. Returns each team's excess over its total.
 */
function guessResults(season: Season): Int32Array {
  const { n, totals, earned, openGames, firstGame, laterTeam } = season;
  const counts = HUNGER_COUNTS;
  const takenAtDepth = TAKEN_AT_DEPTH;
  const hunger = earned.map((points, team) => OFFSET + 2 * (totals[team] - points) - 3 * openGames[team]);
  const excess = new Int32Array(n);
  for (let team = 0; team < n; team++) {
    const first = firstGame[team];
    const end = firstGame[team + 1];
    let level = 2 * OFFSET;
    for (let game = first; game < end; game++) {
      const opponentHunger = hunger[laterTeam[game]];
      counts[opponentHunger]++;
      if (opponentHunger < level) level = opponentHunger;
    }
    const need = (hunger[team] - OFFSET + 3 * (end - first)) >> 1;
    let missing = Math.min(Math.max(need, 0), 3 * (end - first));
    excess[team] = missing - need;
    while (missing > 0) {
      const gain = counts[level - 1] + counts[level - 3] + counts[level - 5];
      if (gain > missing) break;
      missing -= gain;
      level++;
    }
    for (let game = first, offsetLevel = level + 2 * OFFSET; game < end; game++) {
      const opponent = laterTeam[game];
      const opponentHunger = hunger[opponent];
      const taken = takenAtDepth[offsetLevel - opponentHunger];
      // One more point is taken if the next level would take it and some are still missing.
      const extra = taken & ((0 - missing) >>> 31);
      const points = (taken >> 1) + extra;
      missing -= extra;
      counts[opponentHunger] = 0;
      hunger[opponent] = opponentHunger + 2 * points - 3;
      settle(season, team, opponent, points);
    }
  }
  return excess;
}

export function solveBitset(input: Uint8Array): Uint8Array {
  const season = parseSeason(input);
  requirePlausibleTotals(season.totals);
  const excess = guessResults(season);
  const stuck = excess.some((points) => points > 0) ? new PointFlow(season, excess).balance() : [];
  if (stuck.length > 0) throw proveOverfull(input, season.totals, stuck);
  return season.table;
}
