import { createRandom, deriveSeed } from "../../core/random.ts";
import type { Recipe } from "../../engine/items.ts";

export interface Space {
  /** None where a program generates. */
  families: string[];
  /** The largest may be lowered while the hunt goes on. Both are 0 for a program that takes no size. */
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
function ceilingForProgram({ min, max }: Space["sizes"], index: number): number {
  let ceiling = min;
  for (let step = INSTANCES_PER_STEP; step <= index && ceiling < max; step += INSTANCES_PER_STEP) {
    ceiling = Math.max(ceiling + 1, Math.floor(ceiling * GROWTH));
  }
  return Math.min(ceiling, max);
}

/** The instance with this number. Sizes start at the smallest, under a rising ceiling, and stay mostly small. */
export function recipeAt({ families, sizes, seed }: Space, index: number): Recipe {
  const random = createRandom(deriveSeed(seed, index));
  const base = Math.max(sizes.min, 1);
  const drawnUpTo = (ceiling: number): number =>
    Math.min(base * ((ceiling + 1) / base) ** (random.next() ** 2), ceiling);
  if (families.length === 0) {
    const ceiling = ceilingForProgram(sizes, index);
    // Its seeds count up from the hunt's, so that a hunt from a failure's seed starts with that seed.
    return { family: "", n: index % 4 === 0 ? ceiling : Math.floor(drawnUpTo(ceiling)), seed: (seed + index) % SEEDS };
  }
  const ceiling = Math.min(base * 2 ** (index / INSTANCES_PER_DOUBLING), sizes.max);
  const drawn = drawnUpTo(ceiling);
  const n = random.next() < SHARE_AT_CEILING ? ceiling : drawn;
  return { family: families[index % families.length], n: Math.floor(n), seed: random.int(0, SEEDS) };
}
