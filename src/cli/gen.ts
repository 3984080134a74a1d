// `gen`: instances from a problem's own generators, or from a program with a seed.

import { SolvepoolError } from "../core/errors.ts";
import { OPTIONS } from "../core/option-table.ts";
import { flagName } from "../core/options.ts";
import { counted, printable } from "../core/words.ts";
import { printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

const FOR_A_PROBLEM = ["sizes", "count", "families", "seed"] as const;
const FOR_A_COMMAND = ["seeds", "jobs", "timeoutMs", "memoryBytes", "outputBytes"] as const;

function requireNone(
  flags: Flags<"gen">,
  keys: readonly (keyof Flags<"gen"> & keyof typeof OPTIONS)[],
  owner: string,
): void {
  const given = keys.find((key) => flags[key] !== undefined);
  if (given) throw new SolvepoolError(`in gen, ${flagName(OPTIONS[given])} is for ${owner}`);
}

/** Returns the one instance for stdout, or the number of instances saved in `--out`. */
async function generateForProblem(problem: string, flags: Flags<"gen">): Promise<Uint8Array | number> {
  requireNone(flags, FOR_A_COMMAND, "--cmd, and not for a problem");
  if (flags.sizes === undefined) throw new SolvepoolError(`gen ${problem} needs --n, as in --n 10,100`);
  const { generateOne, generateFiles } = await import("../commands/gen.ts");
  return flags.out === undefined ? generateOne(problem, flags) : generateFiles(problem, flags, flags.out);
}

async function generateWithCommand(cmd: string, flags: Flags<"gen">): Promise<Uint8Array | number> {
  requireNone(flags, FOR_A_PROBLEM, "a problem, and not for --cmd, which takes --seeds");
  const { generateForSeed, generateSeedFiles } = await import("../commands/gen-seeds.ts");
  const display = new (await import("./progress.ts")).ProgressDisplay(flags.quiet);
  const options = { ...flags, onNotice: display.notice.bind(display), onProgress: display.count.bind(display) };
  const generating =
    flags.out === undefined ? generateForSeed(cmd, options) : generateSeedFiles(cmd, options, flags.out);
  return generating.finally(() => display.clear());
}

export const gen: CommandDefinition<"gen"> = {
  name: "gen",
  description: "generate instances",
  operands: [["[problem]", "a built-in id or a module; or else give --cmd"]],
  examples: [
    "gen --cmd 'gen.py {seed}' --seeds 0..99 --out in",
    "gen tournament --n 10,100 --count 50 --family all --out data",
    "gen rooks --n 8",
  ],
  async act(flags, problems) {
    const { out, json, solvers = [] } = flags;
    if (problems.length + solvers.length !== 1)
      throw new SolvepoolError("gen takes either a problem, or one --cmd in quotes, as in --cmd 'gen.py {seed}'");
    const { cmd } = (solvers[0] ?? {}) as { cmd?: string };
    const instances = await (cmd === undefined
      ? generateForProblem(problems[0], flags)
      : generateWithCommand(cmd, flags));
    if (typeof instances !== "number") return void process.stdout.write(instances);
    printResult({ out, instances }, json, () => `Wrote ${counted(instances, "instance")} to ${printable(`${out}`)}\n`);
  },
};
