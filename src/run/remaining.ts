// The items for the tasks that have no result yet.
import { sum } from "../core/lists.ts";
import { createRandom } from "../core/random.ts";
import { NO_SOLVER } from "../core/result.ts";
import { type Item, isSweep, type Plan, takesProblem } from "../engine/protocol.ts";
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

/**
 * The built-ins, then the user's solvers in an order of the instance's own: whoever always ran first would always meet
 * cold caches, and enough instances would then show it to be worse.
 */
function turnsOf({ solvers: specs }: Plan, { instance, solvers = [...specs.keys()] }: Item): [number[], number[]] {
  const isBuiltin = (solver: number): boolean => specs[solver].kind === "builtin";
  return [solvers.filter(isBuiltin), createRandom(instance).shuffle(solvers.filter((solver) => !isBuiltin(solver)))];
}

/** A sweep often has few instances and many variants, so each task is an item, which any thread can take. */
function taskByTask({ plan }: Workload, items: Item[], results: ResultTable): Work {
  function* split(): Generator<Item> {
    for (const item of items) {
      const [builtins, own] = turnsOf(plan, item);
      // A built-in may not take the instance at all, and so goes with a solver that does.
      for (const solvers of [[...builtins, ...own.slice(0, 1)], ...own.slice(1).map((solver) => [solver])]) {
        if (!results.get(item.instance, NO_SOLVER)) yield { ...item, solvers };
      }
    }
  }
  const countOwn = (solvers: number[]): number =>
    Math.max(solvers.filter((solver) => plan.solvers[solver].kind !== "builtin").length, 1);
  const all = countOwn([...plan.solvers.keys()]);
  return { items: split(), total: sum(items.map(({ solvers }) => (solvers ? countOwn(solvers) : all))), unit: "tasks" };
}

export function remainingItems(workload: Workload, results: ResultTable): Work {
  const { plan, instances, itemFor } = workload;
  if (isSweep(plan)) return taskByTask(workload, unfinishedItems(workload, results), results);
  const unfinished = results.size > 0 ? unfinishedItems(workload, results) : undefined;
  const total = unfinished?.length ?? instances.length;
  const hasRivals = plan.solvers.filter(({ kind }) => kind !== "builtin").length > 1;
  function* items(): Generator<Item> {
    for (let index = 0; index < total; index++) {
      const item = unfinished ? unfinished[index] : itemFor(index);
      yield hasRivals ? { ...item, solvers: turnsOf(plan, item).flat() } : item;
    }
  }
  return { items: items(), total, unit: "instances" };
}
