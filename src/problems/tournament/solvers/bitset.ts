// One node per team: a levelling pass guesses every result in O(n²), and a max-flow repairs the guess.
import { LARGEST_TABLE, parseSeason, type Season, settle } from "../parse.ts";
import { overfullTeams, requirePlausibleTotals } from "../proof.ts";
import { PointFlow } from "./point-flow.ts";

// Hunger starts within ±9n and moves by at most 3 a game, and the search looks a few places further. This offset keeps
// it a valid index.
const OFFSET = 12 * LARGEST_TABLE + 8;

/** How many opponents have each hunger. All zero between turns. */
const CROWD = new Uint16Array(2 * OFFSET + 8);

/**
 * For each depth of an opponent's hunger below the waterline, plus 2 × OFFSET: twice the points taken from it,
 * plus 1 if a waterline one higher would take another. A table, since branches here would be mispredicted.
 */
const TAKE = new Uint8Array(4 * OFFSET + 8).fill(6, 2 * OFFSET);
TAKE.set([0, 1, 2, 3, 4, 5], 2 * OFFSET);

/**
 * Each team in turn takes what it needs from its later opponents, most from the least hungry. Hunger is
 * the need beyond 1.5 points for each game left, in half points. Returns each team's points too many.
 */
function level(season: Season): Int32Array {
  const { n, totals, earned, left, firstGame, laterTeam } = season;
  const [crowd, take] = [CROWD, TAKE];
  const hunger = earned.map((points, team) => OFFSET + 2 * (totals[team] - points) - 3 * left[team]);
  const excess = new Int32Array(n);
  for (let team = 0; team < n; team++) {
    const first = firstGame[team];
    const end = firstGame[team + 1];
    let waterline = 2 * OFFSET;
    for (let game = first; game < end; game++) {
      const own = hunger[laterTeam[game]];
      crowd[own]++;
      if (own < waterline) waterline = own;
    }
    const need = (hunger[team] - OFFSET + 3 * (end - first)) >> 1;
    let missing = Math.min(Math.max(need, 0), 3 * (end - first));
    excess[team] = missing - need;
    while (missing > 0) {
      const gain = crowd[waterline - 1] + crowd[waterline - 3] + crowd[waterline - 5];
      if (gain > missing) break;
      missing -= gain;
      waterline++;
    }
    for (let game = first, surface = waterline + 2 * OFFSET; game < end; game++) {
      const other = laterTeam[game];
      const own = hunger[other];
      const taken = take[surface - own];
      const extra = taken & ((0 - missing) >>> 31);
      const points = (taken >> 1) + extra;
      missing -= extra;
      crowd[own] = 0;
      hunger[other] = own + 2 * points - 3;
      settle(season, team, other, points);
    }
  }
  return excess;
}

export function solveBitset(input: Uint8Array): Uint8Array {
  const season = parseSeason(input);
  requirePlausibleTotals(season.totals);
  const excess = level(season);
  const stuck = excess.some((points) => points > 0) ? new PointFlow(season, excess).balance() : [];
  if (stuck.length > 0) throw overfullTeams(input, season.totals, stuck);
  return season.table;
}
