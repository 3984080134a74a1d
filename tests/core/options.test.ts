import { Command, Help } from "commander";
import { expect, test } from "vitest";
import { addCommand } from "../../src/cli/flags.ts";
import type { Option } from "../../src/core/option-table.ts";
import { batchFileKey, flagName, replayWords, selectOptions } from "../../src/core/options.ts";
import { loadBatchFile } from "../../src/plan/batch-file.ts";
import { Sandbox } from "../support/sandbox.ts";

const CANDIDATES = ["3", "3s", "3MB", "3,4", "a", "a=b", "(a)", "3%", "{dir}/{stem}", "instructions", "1/2"];

/** Text that the option's flag takes. */
function exampleFor({ type }: Option): string {
  const taken = (text: string) => {
    try {
      return type.parse(text) !== undefined;
    } catch {
      return false;
    }
  };
  return CANDIDATES.find(taken) ?? "";
}

async function parsed(name: "run" | "bench", words: string[]) {
  const flags: Record<string, unknown> = {};
  const program = new Command().exitOverride();
  addCommand(program, { name, description: "", examples: [], act: async (given) => void Object.assign(flags, given) });
  await program.parseAsync([name, ...words], { from: "user" });
  return { flags, help: new Help().formatHelp(program.commands[0], new Help()) };
}

test.each(selectOptions(["run", "bench"], "work", "limit"))(
  "%s means the same as a flag, as a batch file key and when replayed",
  async (key, option) => {
    const command = "run" in option.help ? "run" : "bench";
    const text = exampleFor(option);
    const isSwitch = option.type.json === "boolean";
    const { flags, help } = await parsed(command, isSwitch ? [flagName(option)] : [flagName(option), text]);
    expect(flags[key]).toBeDefined();
    expect(help).toContain(option.flag);

    const value = {
      boolean: flags[key],
      integer: Number(text),
      number: text,
      texts: text,
      string: text,
      strings: [text],
      object: flags[key],
    }[option.type.json];
    const box = new Sandbox({ "b.json": JSON.stringify({ [batchFileKey(option)]: value }) });
    expect(await loadBatchFile("b.json", { cwd: box.root }, command)).toMatchObject({ [key]: flags[key] });

    if (command === "run") expect((await parsed("run", replayWords(flags))).flags).toEqual(flags);
  },
);

test("solvers are replayed in their order, each with its label", async () => {
  const words = ["--label", "a b", "--cmd", "./x 1", "--solver", "scan", "--label", "c", "--solver", "y.cpp"];
  expect(replayWords((await parsed("run", words)).flags)).toEqual(words);
});
