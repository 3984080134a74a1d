// Edmonds–Karp: one breadth-first search for each augmenting path. O(VE²).
import type { Solver } from "../../../core/problem.ts";
import { type Network, NO_ARC, solverFromMaxFlow } from "./game-network.ts";

/**
 * Searches for a shortest path to the sink, and returns whether there is one. `arrivedBy` gets the arc into each node.
 */
function findPath(network: Network, arrivedBy: Int32Array, queue: Int32Array): boolean {
  const { source, sink, firstArc, nextArc, target, capacity } = network;
  arrivedBy.fill(NO_ARC);
  arrivedBy[source] = 0;
  queue[0] = source;
  for (let head = 0, tail = 1; head < tail; head++) {
    for (let arc = firstArc[queue[head]]; arc !== NO_ARC; arc = nextArc[arc]) {
      if (capacity[arc] === 0 || arrivedBy[target[arc]] !== NO_ARC) continue;
      arrivedBy[target[arc]] = arc;
      if (target[arc] === sink) return true;
      queue[tail++] = target[arc];
    }
  }
  return false;
}

export const solveEdmondsKarp: Solver = solverFromMaxFlow((network) => {
  const { source, sink, target, capacity } = network;
  const arrivedBy = new Int32Array(network.nodes);
  const queue = new Int32Array(network.nodes);
  let flow = 0;
  while (findPath(network, arrivedBy, queue)) {
    let amount = capacity[arrivedBy[sink]];
    for (let node = sink; node !== source; node = target[arrivedBy[node] ^ 1]) {
      amount = Math.min(amount, capacity[arrivedBy[node]]);
    }
    for (let node = sink; node !== source; node = target[arrivedBy[node] ^ 1]) network.push(arrivedBy[node], amount);
    flow += amount;
  }
  return flow;
});
