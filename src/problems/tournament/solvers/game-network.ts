// The textbook flow network, which dinic, edmonds-karp and push-relabel share: source → open game (3 points) → its two
// teams → sink (the points that each team still needs).
import { range } from "../../../core/lists.ts";
import type { Solver } from "../../../core/problem.ts";
import { parseSeason, type Season, settle } from "../parse.ts";
import { proveOverfull, requirePlausibleTotals } from "../proof.ts";

export const NO_ARC = -1;
export const UNREACHED = 0x3fffffff;

/** A residual network in adjacency lists. Arc `a ^ 1` is the reverse of arc `a`. */
export class Network {
  readonly nodes: number;
  readonly source: number;
  readonly sink: number;
  readonly firstArc: Int32Array;
  readonly nextArc: Int32Array;
  readonly target: Int32Array;
  readonly capacity: Int32Array;
  private readonly queue: Int32Array;
  private arcs = 0;

  constructor(innerNodes: number, arcs: number) {
    this.nodes = innerNodes + 2;
    this.source = innerNodes;
    this.sink = innerNodes + 1;
    this.firstArc = new Int32Array(this.nodes).fill(NO_ARC);
    this.queue = new Int32Array(this.nodes);
    this.nextArc = new Int32Array(2 * arcs);
    this.target = new Int32Array(2 * arcs);
    this.capacity = new Int32Array(2 * arcs);
  }

  addArc(from: number, to: number, capacity: number): number {
    this.link(from, to, capacity);
    this.link(to, from, 0);
    return this.arcs - 2;
  }

  push(arc: number, amount: number): void {
    this.capacity[arc] -= amount;
    this.capacity[arc ^ 1] += amount;
  }

  /** Fills `distance` with each node's number of residual arcs to the sink. */
  distancesToSink(distance: Int32Array): Int32Array {
    const { firstArc, nextArc, target, capacity, queue } = this;
    distance.fill(UNREACHED);
    distance[this.sink] = 0;
    queue[0] = this.sink;
    for (let head = 0, tail = 1; head < tail; head++) {
      const node = queue[head];
      for (let arc = firstArc[node]; arc !== NO_ARC; arc = nextArc[arc]) {
        if (capacity[arc ^ 1] === 0 || distance[target[arc]] !== UNREACHED) continue;
        distance[target[arc]] = distance[node] + 1;
        queue[tail++] = target[arc];
      }
    }
    return distance;
  }

  private link(from: number, to: number, capacity: number): void {
    this.nextArc[this.arcs] = this.firstArc[from];
    this.target[this.arcs] = to;
    this.capacity[this.arcs] = capacity;
    this.firstArc[from] = this.arcs++;
  }
}

// The capacity from a game to a team. It exceeds a game's points, so a minimum cut never parts a game from its teams.
const UNLIMITED = 4;

/** `arcs` has the arc from each game to its earlier team. The arc to its later team is that number plus 2. */
function buildNetwork({ n, totals, earned, firstGame, laterTeam }: Season): { network: Network; arcs: Int32Array } {
  const games = firstGame[n];
  const network = new Network(n + games, 3 * games + n);
  const arcs = new Int32Array(games);
  for (let team = 0, game = 0; team < n; team++) {
    for (; game < firstGame[team + 1]; game++) {
      network.addArc(network.source, n + game, 3);
      arcs[game] = network.addArc(n + game, team, UNLIMITED);
      network.addArc(n + game, laterTeam[game], UNLIMITED);
    }
  }
  for (let team = 0; team < n; team++) network.addArc(team, network.sink, totals[team] - earned[team]);
  return { network, arcs };
}

/**
 * Makes a solver from a maximum-flow algorithm. `maxFlow` returns the flow's value. If that is less than all the open
 * games' points, it may leave a maximum preflow in the network instead of a flow.
 */
export function solverFromMaxFlow(maxFlow: (network: Network) => number): Solver {
  return (input) => {
    const season = parseSeason(input);
    const { n, totals, earned } = season;
    requirePlausibleTotals(totals);
    const alreadyOver = totals.findIndex((total, team) => earned[team] > total);
    if (alreadyOver >= 0) throw proveOverfull(input, totals, [alreadyOver]);

    const { network, arcs } = buildNetwork(season);
    if (maxFlow(network) < 3 * arcs.length) {
      const distance = network.distancesToSink(new Int32Array(network.nodes));
      const cutOff = range(n).filter((team) => distance[team] === UNREACHED);
      throw proveOverfull(input, totals, cutOff);
    }
    for (const arc of arcs) settle(season, network.target[arc], network.target[arc + 2], network.capacity[arc ^ 1]);
    return season.table;
  };
}
