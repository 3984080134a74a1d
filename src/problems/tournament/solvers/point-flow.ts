// The repair step of the bitset solver: Dinic's algorithm on one node for each team. A team can pass a point to any
// opponent from whom it took one in an open game. A phase costs O(n²/32) plus its paths.
import { lowestBit, range } from "../../../core/lists.ts";
import { gamePoints, type Season, settle } from "../parse.ts";

export class PointFlow {
  private readonly season: Season;
  private readonly excess: Int32Array;
  /** The number of 32-bit words in a bit row, which is a set of teams. */
  private readonly words: number;
  /** A bit row for each team: the opponents to whom it can pass a point. */
  private readonly arcs: Int32Array;
  /** A bit row for each distance from the teams with too many points. */
  private readonly layers: Int32Array;
  private readonly reached: Int32Array;

  constructor(season: Season, excess: Int32Array) {
    const { n, firstGame, laterTeam } = season;
    this.season = season;
    this.excess = excess;
    this.words = (n + 31) >> 5;
    this.arcs = new Int32Array(n * this.words);
    this.layers = new Int32Array((n + 1) * this.words);
    this.reached = new Int32Array(this.words);
    const { arcs, words } = this;
    for (let team = 0, game = 0; team < n; team++) {
      for (; game < firstGame[team + 1]; game++) {
        const opponent = laterTeam[game];
        const points = gamePoints(season, team, opponent);
        // Without a branch: the first bit is set if `points` > 0, and the second if `points` < 3.
        arcs[team * words + (opponent >> 5)] |= ((points + 3) >> 2) << opponent;
        arcs[opponent * words + (team >> 5)] |= ((6 - points) >> 2) << team;
      }
    }
  }

  /**
   * Moves points until no team has too many. If that fails, returns the stuck teams: those that the excess can reach.
   */
  balance(): number[] {
    const { excess, reached } = this;
    const teams = range(this.season.n);
    while (this.buildLayers()) {
      for (const team of teams) if (excess[team] > 0) excess[team] -= this.send(team, 0, excess[team]);
    }
    return teams.filter((team) => (reached[team >> 5] >> team) & 1);
  }

  /** Fills `layers` by breadth-first search, and returns whether it reached a team with too few points. */
  private buildLayers(): boolean {
    const { excess, words, arcs, layers, reached } = this;
    reached.fill(0);
    for (let team = 0; team < excess.length; team++) if (excess[team] > 0) reached[team >> 5] |= 1 << team;
    layers.set(reached);
    let foundShort = false;
    for (let layer = 0, grew = 1; grew !== 0; layer += words) {
      const next = layer + words;
      layers.fill(0, next, next + words);
      for (let word = 0; word < words; word++) {
        for (let bits = layers[layer + word]; bits !== 0; bits &= bits - 1) {
          const team = word * 32 + lowestBit(bits);
          foundShort ||= excess[team] < 0;
          for (let k = 0; k < words; k++) layers[next + k] |= arcs[team * words + k];
        }
      }
      grew = 0;
      for (let k = 0; k < words; k++) {
        layers[next + k] &= ~reached[k];
        reached[k] |= layers[next + k];
        grew |= layers[next + k];
      }
    }
    return foundShort;
  }

  /** Places up to `limit` points with `team` or with teams in later layers, and returns how many it placed. */
  private send(team: number, depth: number, limit: number): number {
    const { season, excess, words, arcs, layers } = this;
    let sent = Math.min(Math.max(-excess[team], 0), limit);
    excess[team] += sent;
    const next = (depth + 1) * words;
    for (let word = 0; word < words && sent < limit; word++) {
      for (let bits = arcs[team * words + word] & layers[next + word]; bits !== 0 && sent < limit; bits &= bits - 1) {
        const opponent = word * 32 + lowestBit(bits);
        const pointsHeld = gamePoints(season, team, opponent);
        const moved = this.send(opponent, depth + 1, Math.min(pointsHeld, limit - sent));
        if (moved === 0) continue;
        settle(season, team, opponent, pointsHeld - moved);
        arcs[opponent * words + (team >> 5)] |= 1 << team;
        if (moved === pointsHeld) arcs[team * words + word] &= ~(1 << opponent);
        sent += moved;
      }
    }
    // A team that is a dead end stays so for the rest of the phase, so it leaves its layer.
    if (sent < limit) layers[depth * words + (team >> 5)] &= ~(1 << team);
    return sent;
  }
}
