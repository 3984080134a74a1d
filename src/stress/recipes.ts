import { createRandom, deriveSeed } from "../core/random.ts";
import type { Recipe } from "../engine/protocol.ts";

export interface Space {
  families: string[];
  sizes: { min: number; max: number };
  seed: number;
}

const INSTANCES_PER_DOUBLING = 100;
const SHARE_AT_CEILING = 0.01;

/** The instance with this number. Sizes start at the smallest, under a rising ceiling, and stay mostly small. */
export function recipeAt({ families, sizes, seed }: Space, index: number): Recipe {
  const random = createRandom(deriveSeed(seed, index));
  const base = Math.max(sizes.min, 1);
  const ceiling = Math.min(base * 2 ** (index / INSTANCES_PER_DOUBLING), sizes.max);
  const drawn = base * ((ceiling + 1) / base) ** (random.next() ** 2);
  const n = random.next() < SHARE_AT_CEILING ? ceiling : Math.min(drawn, ceiling);
  return { family: families[index % families.length], n: Math.floor(n), seed: random.int(0, 2 ** 31) };
}
