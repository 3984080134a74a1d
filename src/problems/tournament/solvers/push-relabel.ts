// Push–relabel, first in first out, with periodic global relabelling. O(V³).
// One phase is enough: a preflow that delivers every point is a flow, and any other shows infeasibility.
import type { Solver } from "../../../core/problem.ts";
import { type Network, NO_ARC, solverFromMaxFlow, UNREACHED } from "./game-network.ts";

function lowestNeighbour({ firstArc, nextArc, target, capacity }: Network, height: Int32Array, node: number): number {
  let lowest = UNREACHED;
  for (let arc = firstArc[node]; arc !== NO_ARC; arc = nextArc[arc]) {
    if (capacity[arc] > 0 && height[target[arc]] < lowest) lowest = height[target[arc]];
  }
  return lowest;
}

function maxPreflow(network: Network): number {
  const { nodes, source, sink, firstArc, nextArc, target, capacity } = network;
  const excess = new Int32Array(nodes);
  const active = new Int32Array(nodes);
  let head = 0;
  let tail = 0;
  const deliver = (arc: number, amount: number): void => {
    const node = target[arc];
    if (excess[node] === 0 && node !== sink) {
      active[tail] = node;
      tail = tail + 1 === nodes ? 0 : tail + 1;
    }
    excess[node] += amount;
    network.push(arc, amount);
  };
  for (let arc = firstArc[source]; arc !== NO_ARC; arc = nextArc[arc]) deliver(arc, capacity[arc]);

  const height = network.distancesToSink(new Int32Array(nodes));
  const currentArc = firstArc.slice();
  let relabels = 0;
  while (head !== tail) {
    const node = active[head];
    head = head + 1 === nodes ? 0 : head + 1;
    while (excess[node] > 0 && height[node] < nodes) {
      const arc = currentArc[node];
      if (arc === NO_ARC) {
        height[node] = lowestNeighbour(network, height, node) + 1;
        currentArc[node] = firstArc[node];
        relabels++;
      } else if (capacity[arc] > 0 && height[node] === height[target[arc]] + 1) {
        const amount = Math.min(excess[node], capacity[arc]);
        excess[node] -= amount;
        deliver(arc, amount);
      } else {
        currentArc[node] = nextArc[arc];
      }
    }
    if (relabels >= nodes) {
      network.distancesToSink(height);
      currentArc.set(firstArc);
      relabels = 0;
    }
  }
  return excess[sink];
}

export const solvePushRelabel: Solver = solverFromMaxFlow(maxPreflow);
