// Dinic's algorithm: each phase measures the distances to the sink, and then saturates all shortest paths. O(V²E), and
// far less with small capacities.
import type { Solver } from "../../../core/problem.ts";
import { type Network, NO_ARC, solverFromMaxFlow, UNREACHED } from "./game-network.ts";

/** Sends up to `limit` from `node` to the sink along shortest paths, and returns how much arrived. */
function send(network: Network, distance: Int32Array, currentArc: Int32Array, node: number, limit: number): number {
  if (node === network.sink) return limit;
  const { nextArc, target, capacity } = network;
  let sent = 0;
  let arc = currentArc[node];
  for (; arc !== NO_ARC; arc = nextArc[arc]) {
    if (capacity[arc] === 0 || distance[target[arc]] !== distance[node] - 1) continue;
    const amount = send(network, distance, currentArc, target[arc], Math.min(limit - sent, capacity[arc]));
    network.push(arc, amount);
    sent += amount;
    if (sent === limit) break;
  }
  currentArc[node] = arc;
  return sent;
}

export const solveDinic: Solver = solverFromMaxFlow((network) => {
  const distance = new Int32Array(network.nodes);
  const currentArc = new Int32Array(network.nodes);
  let flow = 0;
  while (network.distancesToSink(distance)[network.source] !== UNREACHED) {
    currentArc.set(network.firstArc);
    flow += send(network, distance, currentArc, network.source, UNREACHED);
  }
  return flow;
});
