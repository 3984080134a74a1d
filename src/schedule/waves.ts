// Each module has a process of its own in each thread, and 200 commits of one would not fit in memory together.
import { range } from "../core/lists.ts";
import { MOST_MODULES, solverOf, type VariantSpec } from "../engine/protocol.ts";

/** The variants, in as few sets as keep to that many modules. `arrange` gives the modules their order. */
export function wavesOf(variants: VariantSpec[], arrange = (modules: string[]): string[] => modules): Set<number>[] {
  const all = [...new Set(variants.filter(({ kind }) => kind === "module").map(solverOf))];
  const count = Math.max(Math.ceil(all.length / MOST_MODULES), 1);
  const modules = count > 1 ? arrange(all) : all;
  const waves = range(count).map(() => new Set<number>());
  for (const [variant, spec] of variants.entries())
    waves[Math.max(modules.indexOf(solverOf(spec)), 0) % count].add(variant);
  return waves;
}
