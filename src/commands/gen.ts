// `gen`: instances from a problem's generator families.

import { join } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { type CommandOptions, optionDefault } from "../core/options.ts";
import { type GeneratedInstance, generateInstances, saveInstance } from "../plan/generate.ts";

function generateWithDefaults(problem: string, options: CommandOptions<"gen">): AsyncGenerator<GeneratedInstance> {
  const { families, sizes = [], count = optionDefault("count", "gen"), seed = optionDefault("seed", "gen") } = options;
  return generateInstances({ problem, families, sizes, count, seed }, process.cwd());
}

/** Returns the instance for standard output. Throws if the options ask for more than one. */
export async function generateOne(problem: string, options: CommandOptions<"gen">): Promise<Uint8Array> {
  // Only the first instance tells whether the names of the families stand for several.
  for await (const { bytes, hasOtherFamilies } of generateWithDefaults(problem, options)) {
    if ((options.count ?? optionDefault("count", "gen")) === 1 && options.sizes?.length === 1 && !hasOtherFamilies)
      return bytes;
    break;
  }
  throw new SolvepoolError("more than one instance needs --out");
}

/** Saves the instances under `out`, in a folder for each family if there are several. Returns how many it saved. */
export async function generateFiles(problem: string, options: CommandOptions<"gen">, out: string): Promise<number> {
  let written = 0;
  for await (const instance of generateWithDefaults(problem, options)) {
    saveInstance(instance.hasOtherFamilies ? join(out, instance.family) : out, instance);
    written++;
  }
  return written;
}
