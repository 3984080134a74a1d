import { counted, printable } from "../core/words.ts";
import { printResult } from "./console.ts";
import type { CommandDefinition } from "./flags.ts";

export const gen: CommandDefinition<"gen"> = {
  name: "gen",
  description: "generate instances",
  operands: [["<problem>", "a built-in id or a module"]],
  examples: ["gen rooks --n 8", "gen tournament --n 10,100 --count 50 --family all --out data"],
  async act(flags, [problem]) {
    const { generateOne, generateFiles } = await import("../commands/gen.ts");
    const { out, json } = flags;
    if (out === undefined) return void process.stdout.write(await generateOne(problem, flags));
    const instances = await generateFiles(problem, flags, out);
    printResult({ out, instances }, json, () => `Wrote ${counted(instances, "instance")} to ${printable(out)}\n`);
  },
};
