// A module has a process for each variant and seed in each thread, and a sweep of them would not fit in memory together.

import { range } from "../core/lists.ts";
import type { SeededVariant } from "../core/result.ts";
import { MOST_MODULES } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";

/** All variants with all seeds, in as few sets as keep to that many processes. `arrange` gives the modules their order. */
export function wavesOf(
  { variants, seededVariants: all }: RunRecord,
  arrange = (modules: SeededVariant[]): SeededVariant[] => modules,
): SeededVariant[][] {
  const isModule = ({ variant }: SeededVariant): boolean => variants[variant].kind === "module";
  const count = Math.ceil(all.filter(isModule).length / MOST_MODULES);
  if (count <= 1) return [all];
  const modules = arrange(all.filter(isModule));
  const waves = range(count).map((wave) =>
    modules.slice(...[wave, wave + 1].map((end) => Math.ceil((end * modules.length) / count))),
  );
  return waves.with(0, [...all.filter((seeded) => !isModule(seeded)), ...waves[0]]);
}
