import { join } from "node:path";
import type { Command } from "commander";
import { SolvepoolError } from "../core/errors.ts";
import { counted, printable } from "../core/words.ts";
import { printResult } from "./console.ts";
import { addOutputFlags, commaList, examples, parseCount, parseInteger, parserFor } from "./flags.ts";

interface GenFlags {
  n: string[];
  count: number;
  family?: string[];
  seed: number;
  out?: string;
  json?: boolean;
}

async function generate(problem: string, { n, count, family, seed, out, json }: GenFlags): Promise<void> {
  const { generateOrder, saveInstance } = await import("../run/instance-files.ts");
  const sizes = n.map(parserFor("--n", parseInteger));
  let written = 0;
  for await (const instance of generateOrder({ problem, families: family, sizes, count, seed }, process.cwd())) {
    if (out !== undefined) saveInstance(instance.mixed ? join(out, instance.family) : out, instance);
    else if (count > 1 || sizes.length > 1 || instance.mixed)
      throw new SolvepoolError("more than one instance needs --out");
    else process.stdout.write(instance.bytes);
    written++;
  }
  if (out !== undefined)
    printResult(
      { out, instances: written },
      json,
      () => `Wrote ${counted(written, "instance")} to ${printable(out)}\n`,
    );
}

export function addGen(program: Command): void {
  const command = program
    .command("gen")
    .description("generate instances")
    .argument("<problem>", "a built-in id or a module")
    .requiredOption("--n <sizes>", "one size, or several with commas", commaList)
    .option("--count <count>", "instances of each size and family", parserFor("--count", parseCount), 1)
    .option(
      "--family <names>",
      "one, several with commas, or all, each then in a folder (default: the first)",
      commaList,
    )
    .option("--seed <number>", "the same seed gives the same instances", parserFor("--seed", parseInteger), 1)
    .option("--out <folder>", "where they go (default: a single instance to stdout)");
  addOutputFlags(command)
    .addHelpText("after", examples("gen rooks --n 8", "gen tournament --n 10,100 --count 50 --family all --out data"))
    .action(generate);
}
