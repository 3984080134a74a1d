// The schedule of `run`: each task that has no result yet, once.

import { modulesWithState } from "../analysis/observations.ts";
import { Stops } from "../analysis/stops.ts";
import { groupBy, range } from "../core/lists.ts";
import { createRandom, deriveSeed } from "../core/random.ts";
import { NO_VARIANT, type SeededVariant } from "../core/result.ts";
import { unpackResults } from "../core/result-columns.ts";
import type { Item } from "../engine/items.ts";
import { solverOf } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { oneByOne } from "./driver.ts";
import type { Run, Tasks } from "./run.ts";
import { wavesOf } from "./waves.ts";

/**
 * For each seed: the built-ins, then the user's variants in an order of their own. Whoever always ran first would always
 * meet cold caches, and enough instances would then show it to be worse.
 */
function* turnsOn(
  record: RunRecord,
  instance: number,
  wave: SeededVariant[],
): Generator<Pick<Item, "variants" | "seed">> {
  const open = record.openTasksOf(instance, wave);
  for (const [seed, tasks] of groupBy(open, (task) => task.seed)) {
    const variants = tasks.map(({ variant }) => variant);
    const builtins = variants.filter((variant) => record.variants[variant].kind === "builtin");
    const own = createRandom(deriveSeed(instance, seed ?? 0)).shuffle(
      variants.filter((variant) => !builtins.includes(variant)),
    );
    // A sweep often has few instances and many variants, so each task is an item, which any thread can take. A built-in
    // may not take the instance at all, and so goes with a variant that does.
    const apart = record.isSweep ? own.splice(1) : [];
    yield { seed, variants: [...builtins, ...own] };
    for (const variant of apart) yield { seed, variants: [variant] };
  }
}

function openItems(
  { record, urgent, workload: { itemFor } }: Run,
  wave: SeededVariant[],
): Pick<Tasks, "next" | "count"> {
  const { length } = record.instances;
  const unit = record.isSweep ? "tasks" : "instances";
  const hasRivals = record.variants.filter(({ kind }) => kind !== "builtin").length > 1;
  if (record.results.size === 0 && !record.isSweep && !hasRivals && urgent.size === 0) {
    let instance = 0;
    return { next: () => (instance < length ? itemFor(instance++) : undefined), count: { unit, total: length } };
  }
  let total = 0;
  for (let instance = 0; instance < length; instance++) total += [...turnsOn(record, instance, wave)].length;
  function* items(): Generator<Item> {
    for (const instance of [...urgent, ...range(length).filter((other) => !urgent.has(other))]) {
      for (const turn of turnsOn(record, instance, wave))
        if (!record.isInvalid(instance)) yield { ...itemFor(instance), ...turn };
    }
  }
  return { next: oneByOne(items()), count: { unit, total } };
}

/** `--fail-fast`. */
function stoppingAtFaults(record: RunRecord): Partial<Tasks> {
  const stops = new Stops(record);
  return {
    settings: { stopAtFault: true },
    pace: "unqueued",
    revise(item) {
      if (stops.firstFailures.size === 0) return item;
      const { instance, variants: given = [...record.variants.keys()] } = item;
      const variants = given.filter((variant) => !stops.isStopped({ instance, variant }));
      return variants.length > 0 ? { ...item, variants } : undefined;
    },
    take({ results }) {
      for (const result of unpackResults(results)) stops.note(result);
    },
  };
}

/** The tasks that shared a process before their module was seen to keep state. */
function itemsFromUsedProcesses({ record, workload }: Run): Item[] {
  const keepers = modulesWithState(record);
  return (keepers.size > 0 ? record.results.all() : [])
    .filter(
      ({ variant, notes }) =>
        variant !== NO_VARIANT && keepers.has(solverOf(record.variants[variant])) && !notes?.freshProcess,
    )
    .map(({ instance, variant, seed }) => ({
      ...workload.itemFor(instance),
      variants: [variant],
      seed,
      process: "fresh",
    }));
}

export async function everyTask(run: Run): Promise<void> {
  const { record } = run;
  do {
    for (const wave of wavesOf(record))
      await run.solve({ ...openItems(run, wave), ...(record.start.failFast && stoppingAtFaults(record)) });
  } while (await run.addRevisions());
  const items = itemsFromUsedProcesses(run);
  const count = { unit: "tasks in fresh processes", total: items.length };
  if (items.length > 0) await run.solve({ next: oneByOne(items), count });
}
