import type { Backend } from "../backends/backend.ts";
import { decodeResults, type Result } from "../core/result.ts";
import { isSolverFault } from "../core/verdict.ts";
import type { Item, Plan } from "../engine/protocol.ts";
import { dispatch } from "../run/dispatch.ts";
import { recipeAt, type Space } from "./recipes.ts";

export interface Tally {
  /** How many instances were tried, by n. */
  sizes: Map<number, number>;
  /** Generated instances that were invalid, infeasible or out of bounds, and so prove nothing. */
  unusable: number;
  /** Those whose answer nothing checked, or a checker that may have missed its reference answer. */
  unchecked: number;
}

export function isCatch({ verdict }: Result): boolean {
  return isSolverFault(verdict) || verdict === "JE";
}

export interface Hunt {
  backend: Backend;
  plan: Plan;
  space: Space;
  from: number;
  tally: Tally;
  signal: AbortSignal;
  onProgress(): void;
}

/** The failure with the lowest number, so that a seed always finds the same one, however the threads race. */
export async function hunt({
  backend,
  plan,
  space,
  from,
  tally,
  signal,
  onProgress,
}: Hunt): Promise<Result | undefined> {
  let earliest: Result | undefined;
  function* items(): Generator<Item> {
    for (let instance = from; !earliest; instance++) yield { instance, source: recipeAt(space, instance) };
  }
  await dispatch({
    backend,
    settings: { plan },
    items: items(),
    signal,
    stillWanted: ({ instance }) => !earliest || instance < earliest.instance,
    onOutcome: (outcome) => {
      for (const result of decodeResults(outcome.results)) {
        const usable = result.verdict !== "INVALID" && result.verdict !== "INFEASIBLE" && result.inBounds !== false;
        if (usable && isCatch(result) && (!earliest || result.instance < earliest.instance)) earliest = result;
        if (result.solver > 0) continue;
        const n = result.n ?? recipeAt(space, result.instance).n;
        if (usable) tally.sizes.set(n, (tally.sizes.get(n) ?? 0) + 1);
        else tally.unusable++;
        if (usable && (result.verdict === "UNCHECKED" || result.extras?.referenceMissing)) tally.unchecked++;
      }
      onProgress();
    },
  });
  return earliest;
}
