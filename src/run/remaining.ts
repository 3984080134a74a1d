// The items for the tasks that have no result yet.
import { sum } from "../core/lists.ts";
import { NO_SOLVER } from "../core/result.ts";
import { type Item, isSweep, takesProblem } from "../engine/protocol.ts";
import type { ResultTable } from "../journal/result-table.ts";
import type { Workload } from "./prepare.ts";

export interface Work {
  items: Iterator<Item>;
  total: number;
  /** What the progress counts. */
  unit: string;
}

function unfinishedItems({ plan, instances, itemFor }: Workload, results: ResultTable): Item[] {
  const everySolver = [...plan.solvers.keys()];
  const items: Item[] = [];
  for (let instance = 0; instance < instances.length; instance++) {
    if (results.get(instance, NO_SOLVER)) continue;
    const kept = everySolver.map((solver) => results.problemOf(instance, solver));
    const problem = kept.find((own) => own !== undefined);
    const solvers = everySolver.filter((solver) => !kept[solver] && takesProblem(plan.solvers[solver], problem ?? ""));
    if (problem === undefined) items.push(itemFor(instance));
    else if (solvers.length > 0) items.push({ ...itemFor(instance), solvers });
  }
  return items;
}

/** A sweep often has few instances and many variants, so each task is an item, which any thread can take. */
function taskByTask({ plan }: Workload, items: Item[], results: ResultTable): Work {
  const partsOf = (solvers: number[]): number[][] => {
    const isBuiltin = (solver: number): boolean => plan.solvers[solver].kind === "builtin";
    // A built-in may not take the instance at all, and so goes with a solver that does.
    const [first = [], ...others] = solvers.filter((solver) => !isBuiltin(solver)).map((solver) => [solver]);
    return [[...solvers.filter(isBuiltin), ...first], ...others];
  };
  const all = partsOf([...plan.solvers.keys()]);
  const parts = items.map(({ solvers }) => (solvers ? partsOf(solvers) : all));
  function* split(): Generator<Item> {
    for (const [index, item] of items.entries()) {
      for (const solvers of parts[index]) if (!results.get(item.instance, NO_SOLVER)) yield { ...item, solvers };
    }
  }
  return { items: split(), total: sum(parts.map(({ length }) => length)), unit: "tasks" };
}

export function remainingItems(workload: Workload, results: ResultTable): Work {
  const { plan, instances, itemFor } = workload;
  if (isSweep(plan)) return taskByTask(workload, unfinishedItems(workload, results), results);
  const unfinished = results.size > 0 ? unfinishedItems(workload, results) : undefined;
  function* everyItem(): Generator<Item> {
    for (let instance = 0; instance < instances.length; instance++) yield itemFor(instance);
  }
  return {
    items: unfinished?.values() ?? everyItem(),
    total: unfinished?.length ?? instances.length,
    unit: "instances",
  };
}
