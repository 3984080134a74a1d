// Runs generated instances on all threads.
import type { Backend } from "../backends/backend.ts";
import type { Trial } from "../backends/trial.ts";
import { decodeResults, type Result } from "../core/result.ts";
import { isSolverFault } from "../core/verdict.ts";
import { GENERATOR_FAILED, ORACLE_FAILED } from "../engine/failures.ts";
import type { Item, Plan, Recipe } from "../engine/protocol.ts";
import { contestObjection } from "../problems/index.ts";
import { dispatch } from "../run/dispatch.ts";
import { recipeAt, type Space } from "./recipes.ts";

export interface Tally {
  /** How many instances were tried, and of which n. */
  instances: number;
  sizes: Map<number, number>;
  /** Generated instances that were invalid, infeasible or out of bounds, and so prove nothing. */
  unusable: number;
  /** Those whose answer nothing checked, or a checker that may have missed its reference answer. */
  unchecked: number;
  /** What the contest's own judge would reject in an accepted answer. */
  objection?: string;
}

export interface Find extends Trial {
  recipe: Recipe;
}

export function isCatch({ verdict }: Result): boolean {
  return isSolverFault(verdict) || verdict === "JE";
}

export function isGeneratorFault({ extras }: Result): boolean {
  return extras?.detail?.startsWith(GENERATOR_FAILED) ?? false;
}

export function isOracleFault({ verdict, extras }: Result): boolean {
  return verdict === "JE" && (extras?.detail?.startsWith(ORACLE_FAILED) ?? false);
}

function isUsable({ verdict, inBounds }: Result): boolean {
  return verdict !== "INVALID" && verdict !== "INFEASIBLE" && inBounds !== false;
}

interface Feed {
  backend: Backend;
  plan: Plan;
  from: number;
  /** Asked as each instance is sent. Without a recipe, that one is left out and no later one is begun. */
  recipeOf(instance: number): Recipe | undefined;
  /** `failed` gives all that is known of a failure. */
  onResult(result: Result, recipe: Recipe, failed: () => Find): void;
  /** Whether the instances that are still under way can be left. */
  isOver(underWay: Iterable<number>): boolean;
  onProgress?(): void;
  signal: AbortSignal;
}

async function feed({ backend, plan, from, recipeOf, onResult, isOver, onProgress, signal }: Feed): Promise<void> {
  const underWay = new Map<number, Recipe>();
  const over = new AbortController();
  const stop = (): void => over.abort();
  let isClosed = false;
  function* items(): Generator<Item> {
    for (let instance = from; !isClosed; instance++) yield { instance, source: "" };
  }
  const revise = (item: Item): Item | undefined => {
    const source = recipeOf(item.instance);
    if (source) underWay.set(item.instance, source);
    else underWay.delete(item.instance);
    isClosed ||= !source;
    return source && { ...item, source };
  };
  if (signal.aborted) return;
  signal.addEventListener("abort", stop);
  await dispatch({
    ...{ backend, settings: { plan }, items: items(), revise, signal: over.signal },
    onOutcome: ({ results, evidence, rest }) => {
      const decoded = decodeResults(results);
      for (const [row, result] of decoded.entries()) {
        const recipe = underWay.get(result.instance) as Recipe;
        onResult(result, recipe, () => {
          const { input = new Uint8Array(0), answer, oracleAnswer } = evidence.find((own) => own.row === row) ?? {};
          return { input, result, answer, oracleAnswer, recipe };
        });
      }
      const unfinished = new Set(rest.map(({ instance }) => instance));
      for (const { instance } of decoded) if (!unfinished.has(instance)) underWay.delete(instance);
      onProgress?.();
      if (isOver(underWay.keys())) stop();
    },
  }).finally(() => signal.removeEventListener("abort", stop));
}

export interface Hunt extends Pick<Feed, "backend" | "plan" | "from" | "onProgress" | "signal"> {
  space: Space;
  tally: Tally;
  /** After it no instance is begun. Those under way are waited for, since one of them may be hanging. */
  hasTime(): boolean;
  onTried(result: Result, recipe: Recipe): void;
}

/** The failure with the lowest number, so that a seed always finds the same one, however the threads race. */
export async function hunt({ space, tally, hasTime, onTried, ...setting }: Hunt): Promise<Find | undefined> {
  let earliest: Find | undefined;
  const isEarlier = (instance: number): boolean => instance < (earliest?.result.instance ?? Number.POSITIVE_INFINITY);
  await feed({
    ...setting,
    recipeOf: (instance) => ((earliest ? isEarlier(instance) : hasTime()) ? recipeAt(space, instance) : undefined),
    isOver: (underWay) => earliest !== undefined && ![...underWay].some(isEarlier),
    onResult(result, recipe, failed) {
      const usable = isUsable(result);
      if (((usable && isCatch(result)) || isGeneratorFault(result)) && isEarlier(result.instance)) earliest = failed();
      if (result.extras) tally.objection ??= contestObjection(result.problem, result.extras.detail);
      if (result.solver > 0) return;
      // Of a program's instances, only the n that it was given is known to be a size.
      const n = setting.plan.generator ? recipe.n || undefined : (result.n ?? recipe.n);
      if (usable && n !== undefined) tally.sizes.set(n, (tally.sizes.get(n) ?? 0) + 1);
      tally[usable ? "instances" : "unusable"]++;
      if (usable && (result.verdict === "UNCHECKED" || result.extras?.referenceMissing)) tally.unchecked++;
      onTried(result, recipe);
    },
  });
  return earliest;
}

const INSTANCES_AFTER_A_FIND = 500;

/** Failures like this one whose instances are shorter, the shortest first. No size is above its own. */
export async function huntShorter(
  found: Find,
  { sizes, ...space }: Space,
  setting: Pick<Feed, "backend" | "plan" | "signal">,
): Promise<Find[]> {
  const { instance: last, solver, verdict } = found.result;
  const smaller = { ...space, sizes: { min: sizes.min, max: found.recipe.n } };
  const finds: Find[] = [];
  let mostBytes = found.input.length - 1;
  await feed({
    ...setting,
    from: last + 1,
    recipeOf: (instance) =>
      instance > last + INSTANCES_AFTER_A_FIND ? undefined : { ...recipeAt(smaller, instance), mostBytes },
    isOver: () => false,
    onResult(result, _, failed) {
      if (result.solver !== solver || result.verdict !== verdict || !isUsable(result)) return;
      finds.push(failed());
      // As long a one may have a lower number.
      mostBytes = Math.min(mostBytes, failed().input.length);
    },
  });
  return finds.sort((a, b) => a.input.length - b.input.length || a.result.instance - b.result.instance);
}
