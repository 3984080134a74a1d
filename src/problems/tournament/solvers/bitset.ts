// One node per team: a levelling pass guesses every result in O(n²), and a max-flow repairs the guess.
import { formatTable, OPEN, parseSeason, type Season, settle } from "../parse.ts";
import { overfullTeams, requirePlausibleTotals } from "../proof.ts";
import { PointFlow } from "./point-flow.ts";

const pointsAt = (level: number, hunger: number): number => Math.min(Math.max((level - hunger) >> 1, 0), 3);

/**
 * Each team in turn takes what it needs from its later opponents, most from the least hungry. Hunger is
 * the need beyond 1.5 points for each game left, in half points. Returns each team's points too many.
 */
function level(season: Season): Int32Array {
  const { n, cells, totals, earned, left } = season;
  // Offset so that it can index `crowd`: hunger starts within ±9n, and moves by at most 3 a game.
  const offset = 12 * n + 8;
  const hunger = earned.map((points, team) => offset + 2 * (totals[team] - points) - 3 * left[team]);
  const crowd = new Int32Array(2 * offset + 8);
  const opponents = new Int32Array(n);
  const excess = new Int32Array(n);
  for (let team = 0; team < n; team++) {
    let games = 0;
    for (let other = team + 1; other < n; other++) {
      opponents[games] = other;
      games += cells[team * n + other] === OPEN ? 1 : 0;
    }
    let waterline = 2 * offset;
    for (let game = 0; game < games; game++) {
      crowd[hunger[opponents[game]]]++;
      waterline = Math.min(waterline, hunger[opponents[game]]);
    }
    const need = (hunger[team] - offset + 3 * games) / 2;
    let missing = Math.min(Math.max(need, 0), 3 * games);
    excess[team] = missing - need;
    while (missing > 0) {
      const gain = crowd[waterline - 1] + crowd[waterline - 3] + crowd[waterline - 5];
      if (gain > missing) break;
      missing -= gain;
      waterline++;
    }
    for (let game = 0; game < games; game++) {
      const other = opponents[game];
      let points = pointsAt(waterline, hunger[other]);
      if (missing > 0 && pointsAt(waterline + 1, hunger[other]) > points) {
        points++;
        missing--;
      }
      crowd[hunger[other]] = 0;
      hunger[other] += 2 * points - 3;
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
  return formatTable(season);
}
