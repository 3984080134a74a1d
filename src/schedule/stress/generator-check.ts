// Tries a user's generator before the hunt, to find its smallest size, and to check that its seed affects its output.

import { sameBytes } from "../../core/bytes.ts";
import { SolvepoolError } from "../../core/errors.ts";
import type { Recipe } from "../../engine/items.ts";
import type { Generator } from "../../engine/parts.ts";
import { type GeneratorSpec, SEED_PLACEHOLDER, SIZE_PLACEHOLDER } from "../../engine/protocol.ts";
import { fillRecipePlaceholders } from "../../engine/sources/generator.ts";
import { type RecipeSpace, recipeAt } from "./hunt.ts";

/** The smallest size is raised up to this. Many generators need a few items, such as two vertices for an edge. */
const MAX_START_SIZE = 5;
/** A size that is large enough for two seeds to give different instances. */
const PROBED_SIZE = 10;
const SEEDS_PROBED = 20;

export const takesSize = ({ label }: GeneratorSpec): boolean => label.includes(SIZE_PLACEHOLDER);

export function generatorFailure({ label }: GeneratorSpec, recipe: Recipe, detail: string): SolvepoolError {
  return new SolvepoolError(`the generator failed, as ${fillRecipePlaceholders(label, recipe)}: ${detail}`);
}

/** Throws if the generator is unusable. Raises the smallest size of `space` if the generator crashes on it. */
export async function checkGenerator(spec: GeneratorSpec, generator: Generator, space: RecipeSpace): Promise<void> {
  const { sizes } = space;
  const make = async (recipe: Recipe): Promise<Uint8Array> => {
    const content = await generator.generate(recipe);
    if (content.bytes) return content.bytes;
    throw generatorFailure(spec, recipe, content.refusal);
  };
  const first = recipeAt(space, 0);
  const firstContent = await generator.generate(first);
  for (let content = firstContent; !firstContent.bytes && !content.bytes; ) {
    const mayBeTooSmall = takesSize(spec) && content.generatorFailure === "crash";
    if (!mayBeTooSmall || sizes.min >= Math.min(MAX_START_SIZE, sizes.max))
      throw generatorFailure(spec, first, firstContent.refusal);
    content = await generator.generate({ ...first, n: ++sizes.min });
  }

  const probe = { ...first, n: Math.max(Math.min(PROBED_SIZE, sizes.max), sizes.min) };
  const instance = await make(probe);
  let varies = false;
  for (let more = 1; more <= SEEDS_PROBED && !varies; more++) {
    varies = !sameBytes(instance, await make({ ...probe, seed: recipeAt(space, more).seed }));
  }
  if (!varies && instance.length === 0)
    throw new SolvepoolError("the generator printed nothing; its stdout must be the instance");
  // A generator that takes no seed is still of use if it takes a size, since sizes give different instances.
  const hasSeed = spec.label.includes(SEED_PLACEHOLDER);
  if (varies || (takesSize(spec) && !hasSeed)) return;
  const cause = hasSeed ? "the generator ignores its seed" : `--gen has no ${SEED_PLACEHOLDER}`;
  throw new SolvepoolError(
    `${cause}: ${SEEDS_PROBED + 1} seeds gave the same instance; make it depend on ${SEED_PLACEHOLDER}, as in --gen 'gen.py ${SEED_PLACEHOLDER}'`,
  );
}
