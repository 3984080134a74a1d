// The hunt runs generated instances on all threads until one fails. Instances are numbered, and each one's recipe
// follows from the seed and its number. Small sizes come first, since a small failure is the most useful.

import { createRandom, deriveSeed } from "../../core/random.ts";
import type { Result } from "../../core/result.ts";
import { unpackResults } from "../../core/result-columns.ts";
import { isSolverFault } from "../../core/verdict.ts";
import type { Recipe } from "../../engine/items.ts";
import { type Trial, type TrialSetup, trialFromReply } from "../trial.ts";

/** What a hunt draws its instances from. */
export interface RecipeSpace {
  /** The generator's families. Empty if a user's program generates the instances. */
  families: string[];
  /** `max` may be lowered during the hunt. Both are 0 for a program that takes no size. */
  sizes: { min: number; max: number };
  seed: number;
}

const INSTANCES_PER_DOUBLING = 100;
const SHARE_AT_CEILING = 0.01;

const INSTANCES_PER_STEP = 20;
const GROWTH = 1.1;

/** Many generators read their seed into an `int`. */
const SEEDS = 2 ** 31;

/** A brute force can take ten times as long for each n, so small sizes are reached one by one. */
function ceilingForProgram({ min, max }: RecipeSpace["sizes"], index: number): number {
  let ceiling = min;
  for (let step = INSTANCES_PER_STEP; step <= index && ceiling < max; step += INSTANCES_PER_STEP) {
    ceiling = Math.max(ceiling + 1, Math.floor(ceiling * GROWTH));
  }
  return Math.min(ceiling, max);
}

/** The recipe of the instance with this number. Sizes stay mostly small, under a ceiling that rises with the number. */
export function recipeAt({ families, sizes, seed }: RecipeSpace, index: number): Recipe {
  const random = createRandom(deriveSeed(seed, index));
  const base = Math.max(sizes.min, 1);
  const drawnUpTo = (ceiling: number): number =>
    Math.min(base * ((ceiling + 1) / base) ** (random.next() ** 2), ceiling);
  if (families.length === 0) {
    const ceiling = ceilingForProgram(sizes, index);
    // A program's seeds count up from the hunt's seed, so that a hunt from a failure's seed starts with that seed.
    return { family: "", n: index % 4 === 0 ? ceiling : Math.floor(drawnUpTo(ceiling)), seed: (seed + index) % SEEDS };
  }
  const ceiling = Math.min(base * 2 ** (index / INSTANCES_PER_DOUBLING), sizes.max);
  const drawn = drawnUpTo(ceiling);
  const n = random.next() < SHARE_AT_CEILING ? ceiling : drawn;
  return { family: families[index % families.length], n: Math.floor(n), seed: random.int(0, SEEDS) };
}

/** A failed trial, with the recipe that generated its instance. */
export interface GeneratedFailure extends Trial {
  recipe: Recipe;
}

export const isFault = ({ verdict }: Result): boolean => isSolverFault(verdict) || verdict === "JE";

/** Whether a generated instance is valid, feasible and within bounds, so that a failure on it counts. */
export function isUsable({ verdict, inBounds }: Result): boolean {
  return verdict !== "INVALID" && verdict !== "INFEASIBLE" && inBounds !== false;
}

interface Stream {
  from: number;
  /**
   * Is called as each instance is sent. If it gives no recipe, the instance is skipped and no later instance starts.
   */
  nextRecipe(instance: number): Recipe | undefined;
  /** For a failed result, `getFailure` gives its input, answer and recipe. */
  onResult(result: Result, recipe: Recipe, getFailure: () => GeneratedFailure): void;
  /** Whether the stream can end without waiting for the instances that are under way. */
  isOver?(underWay: number[]): boolean;
}

function runGenerated(
  { driver, plan, variants, signal }: TrialSetup,
  { from, nextRecipe, onResult, isOver }: Stream,
): Promise<void> {
  const underWay = new Map<number, Recipe>();
  const over = new AbortController();
  let instance = from;
  let isClosed = false;
  return driver.run({
    settings: { plan, logs: plan.interactor && "returned" },
    variants,
    signal: signal ? AbortSignal.any([signal, over.signal]) : over.signal,
    next: () => (isClosed ? undefined : { instance: instance++, source: "" as string | Recipe }),
    revise(item) {
      const source = nextRecipe(item.instance);
      if (source) underWay.set(item.instance, source);
      else underWay.delete(item.instance);
      isClosed ||= !source;
      return source && { ...item, source };
    },
    take(reply) {
      for (const [row, result] of unpackResults(reply.results).entries()) {
        const recipe = underWay.get(result.instance) as Recipe;
        onResult(result, recipe, () => ({ ...trialFromReply(reply, row, result), recipe }));
      }
      const unfinished = new Set(reply.rest.map((item) => item.instance));
      for (const item of reply.items) if (!unfinished.has(item.instance)) underWay.delete(item.instance);
      if (isOver?.([...underWay.keys()])) over.abort();
    },
  });
}

interface HuntOptions {
  space: RecipeSpace;
  from: number;
  /** Once this is false, no instance starts. Those under way are waited for, since one of them may be hanging. */
  hasTime(): boolean;
  onResult(result: Result, recipe: Recipe): void;
}

/**
 * Returns the failure with the lowest number, so that a seed always finds the same failure, however the threads race.
 */
export async function hunt(
  setup: TrialSetup,
  { space, from, hasTime, onResult }: HuntOptions,
): Promise<GeneratedFailure | undefined> {
  let earliest: GeneratedFailure | undefined;
  const isEarlier = (instance: number): boolean => instance < (earliest?.result.instance ?? Number.POSITIVE_INFINITY);
  await runGenerated(setup, {
    from,
    nextRecipe: (instance) => ((earliest ? isEarlier(instance) : hasTime()) ? recipeAt(space, instance) : undefined),
    isOver: (underWay) => earliest !== undefined && !underWay.some(isEarlier),
    onResult(result, recipe, getFailure) {
      const isFailure = (isUsable(result) && isFault(result)) || result.notes?.blame === "generator";
      if (isFailure && isEarlier(result.instance)) earliest = getFailure();
      onResult(result, recipe);
    },
  });
  return earliest;
}

const INSTANCES_AFTER_A_FAILURE = 500;

/** Hunts for failures like `found` with shorter instances and no larger n. Returns them shortest first. */
export async function huntShorter(
  setup: TrialSetup,
  found: GeneratedFailure,
  { sizes, ...space }: RecipeSpace,
): Promise<GeneratedFailure[]> {
  const { instance: last, variant, verdict } = found.result;
  const smaller = { ...space, sizes: { min: sizes.min, max: found.recipe.n } };
  const failures: GeneratedFailure[] = [];
  let mostBytes = found.input.length - 1;
  await runGenerated(setup, {
    from: last + 1,
    nextRecipe: (instance) =>
      instance > last + INSTANCES_AFTER_A_FAILURE ? undefined : { ...recipeAt(smaller, instance), mostBytes },
    onResult(result, _, getFailure) {
      if (result.variant !== variant || result.verdict !== verdict || !isUsable(result)) return;
      failures.push(getFailure());
      // An instance of equal length is still wanted, since it may have a lower number.
      mostBytes = Math.min(mostBytes, getFailure().input.length);
    },
  });
  return failures.sort((a, b) => a.input.length - b.input.length || a.result.instance - b.result.instance);
}
