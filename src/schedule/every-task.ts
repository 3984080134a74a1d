// The schedule of `run`: it runs each task that has no result yet. If a module turns out to keep state, the tasks that
// shared its processes run again, each in a fresh process.

import { FailFastState } from "../analysis/fail-fast.ts";
import { modulesWithState } from "../analysis/observations.ts";
import { groupBy, range } from "../core/lists.ts";
import { createRandom, deriveSeed } from "../core/random.ts";
import { NO_VARIANT, type SeededVariant } from "../core/result.ts";
import { unpackResults } from "../core/result-columns.ts";
import type { Item } from "../engine/items.ts";
import { baseSolverLabel, MAX_MODULE_PROCESSES } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { oneByOne } from "./driver.ts";
import type { Run, Tasks } from "./run.ts";

/**
 * Splits the variants with their seeds into waves, which run one after another. A module has a process for each variant
 * and seed in each thread, and those of a whole sweep would not fit in memory together. `arrange` orders the modules
 * before they are split.
 */
export function splitIntoWaves(
  { variants, seededVariants: all }: RunRecord,
  arrange = (modules: SeededVariant[]): SeededVariant[] => modules,
): SeededVariant[][] {
  const isModule = ({ variant }: SeededVariant): boolean => variants[variant].kind === "module";
  const count = Math.ceil(all.filter(isModule).length / MAX_MODULE_PROCESSES);
  if (count <= 1) return [all];
  const modules = arrange(all.filter(isModule));
  const waves = range(count).map((wave) =>
    modules.slice(...[wave, wave + 1].map((end) => Math.ceil((end * modules.length) / count))),
  );
  return waves.with(0, [...all.filter((seeded) => !isModule(seeded)), ...waves[0]]);
}

/**
 * Groups an instance's pending tasks into items. For each seed, the built-ins come first, and then the user's variants
 * in a shuffled order. A variant that always ran first would always meet cold caches, and would seem slower.
 */
function* taskGroups(
  record: RunRecord,
  instance: number,
  wave: SeededVariant[],
): Generator<Pick<Item, "variants" | "seed">> {
  const open = record.pendingTasks(instance, wave);
  for (const [seed, tasks] of groupBy(open, (task) => task.seed)) {
    const variants = tasks.map(({ variant }) => variant);
    const builtins = variants.filter((variant) => record.variants[variant].kind === "builtin");
    const userVariants = createRandom(deriveSeed(instance, seed ?? 0)).shuffle(
      variants.filter((variant) => !builtins.includes(variant)),
    );
    // A sweep often has few instances and many variants, so each task is an item, which any thread can take. A built-in
    // may not take the instance at all, so it shares an item with a variant that does.
    const apart = record.isSweep ? userVariants.splice(1) : [];
    yield { seed, variants: [...builtins, ...userVariants] };
    for (const variant of apart) yield { seed, variants: [variant] };
  }
}

function pendingItems(
  { record, priorityInstances, workload: { itemFor } }: Run,
  wave: SeededVariant[],
): Pick<Tasks, "next" | "count"> {
  const { length } = record.instances;
  const unit = record.isSweep ? "tasks" : "instances";
  const hasRivals = record.variants.filter(({ kind }) => kind !== "builtin").length > 1;
  // The bulk case: every instance is one item with all the variants.
  if (record.results.size === 0 && !record.isSweep && !hasRivals && priorityInstances.size === 0) {
    let instance = 0;
    return { next: () => (instance < length ? itemFor(instance++) : undefined), count: { unit, total: length } };
  }
  let total = 0;
  for (let instance = 0; instance < length; instance++) total += [...taskGroups(record, instance, wave)].length;
  function* items(): Generator<Item> {
    for (const instance of [...priorityInstances, ...range(length).filter((index) => !priorityInstances.has(index))]) {
      for (const group of taskGroups(record, instance, wave))
        if (!record.isInvalid(instance)) yield { ...itemFor(instance), ...group };
    }
  }
  return { next: oneByOne(items()), count: { unit, total } };
}

/** The hooks for `--fail-fast`, which drop a variant from the instances after its first failure. */
function failFastHooks(record: RunRecord): Partial<Tasks> {
  const stops = new FailFastState(record);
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
  const statefulModules = modulesWithState(record);
  return (statefulModules.size > 0 ? record.results.all() : [])
    .filter(
      ({ variant, notes }) =>
        variant !== NO_VARIANT &&
        statefulModules.has(baseSolverLabel(record.variants[variant])) &&
        !notes?.freshProcess,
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
    for (const wave of splitIntoWaves(record))
      await run.solve({ ...pendingItems(run, wave), ...(record.start.failFast && failFastHooks(record)) });
  } while (await run.addRevisions());
  const items = itemsFromUsedProcesses(run);
  const count = { unit: "tasks in fresh processes", total: items.length };
  if (items.length > 0) await run.solve({ next: oneByOne(items), count });
}
