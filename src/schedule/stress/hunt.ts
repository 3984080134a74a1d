// Runs generated instances on all threads.
import type { Result } from "../../core/result.ts";
import { unpackResults } from "../../core/result-columns.ts";
import { isSolverFault } from "../../core/verdict.ts";
import type { Recipe } from "../../engine/items.ts";
import { type Setup, type Trial, trialIn } from "../trial.ts";
import { recipeAt, type Space } from "./recipes.ts";

export interface Find extends Trial {
  recipe: Recipe;
}

export const isCatch = ({ verdict }: Result): boolean => isSolverFault(verdict) || verdict === "JE";

export function isUsable({ verdict, inBounds }: Result): boolean {
  return verdict !== "INVALID" && verdict !== "INFEASIBLE" && inBounds !== false;
}

interface Stream {
  from: number;
  /** Asked as each instance is sent. Without a recipe, that one is left out and no later one is begun. */
  recipeOf(instance: number): Recipe | undefined;
  /** `failed` gives all that is known of a failure. */
  onResult(result: Result, recipe: Recipe, failed: () => Find): void;
  /** Whether the instances that are still under way can be left. */
  isOver?(underWay: number[]): boolean;
}

function runGenerated(
  { driver, plan, variants, signal }: Setup,
  { from, recipeOf, onResult, isOver }: Stream,
): Promise<void> {
  const underWay = new Map<number, Recipe>();
  const over = new AbortController();
  let [instance, isClosed] = [from, false];
  return driver.run({
    ...{ settings: { plan }, variants, signal: signal ? AbortSignal.any([signal, over.signal]) : over.signal },
    next: () => (isClosed ? undefined : { instance: instance++, source: "" as string | Recipe }),
    revise(item) {
      const source = recipeOf(item.instance);
      if (source) underWay.set(item.instance, source);
      else underWay.delete(item.instance);
      isClosed ||= !source;
      return source && { ...item, source };
    },
    take(reply) {
      for (const [row, result] of unpackResults(reply.results).entries()) {
        const recipe = underWay.get(result.instance) as Recipe;
        onResult(result, recipe, () => ({ ...trialIn(reply, row, result), recipe }));
      }
      const unfinished = new Set(reply.rest.map((item) => item.instance));
      for (const item of reply.items) if (!unfinished.has(item.instance)) underWay.delete(item.instance);
      if (isOver?.([...underWay.keys()])) over.abort();
    },
  });
}

interface Hunt {
  space: Space;
  from: number;
  /** After it no instance is begun. Those under way are waited for, since one of them may be hanging. */
  hasTime(): boolean;
  onResult(result: Result, recipe: Recipe): void;
}

/** The failure with the lowest number, so that a seed always finds the same one, however the threads race. */
export async function hunt(setup: Setup, { space, from, hasTime, onResult }: Hunt): Promise<Find | undefined> {
  let earliest: Find | undefined;
  const isEarlier = (instance: number): boolean => instance < (earliest?.result.instance ?? Number.POSITIVE_INFINITY);
  await runGenerated(setup, {
    from,
    recipeOf: (instance) => ((earliest ? isEarlier(instance) : hasTime()) ? recipeAt(space, instance) : undefined),
    isOver: (underWay) => earliest !== undefined && !underWay.some(isEarlier),
    onResult(result, recipe, failed) {
      const isFind = (isUsable(result) && isCatch(result)) || result.notes?.blame === "generator";
      if (isFind && isEarlier(result.instance)) earliest = failed();
      onResult(result, recipe);
    },
  });
  return earliest;
}

const INSTANCES_AFTER_A_FIND = 500;

/** Failures like this one whose instances are shorter, the shortest first. No size is above its own. */
export async function huntShorter(setup: Setup, found: Find, { sizes, ...space }: Space): Promise<Find[]> {
  const { instance: last, variant, verdict } = found.result;
  const smaller = { ...space, sizes: { min: sizes.min, max: found.recipe.n } };
  const finds: Find[] = [];
  let mostBytes = found.input.length - 1;
  await runGenerated(setup, {
    from: last + 1,
    recipeOf: (instance) =>
      instance > last + INSTANCES_AFTER_A_FIND ? undefined : { ...recipeAt(smaller, instance), mostBytes },
    onResult(result, _, failed) {
      if (result.variant !== variant || result.verdict !== verdict || !isUsable(result)) return;
      finds.push(failed());
      // As long a one may have a lower number.
      mostBytes = Math.min(mostBytes, failed().input.length);
    },
  });
  return finds.sort((a, b) => a.input.length - b.input.length || a.result.instance - b.result.instance);
}
