import { Command, CommanderError } from "commander";
import { VERSION } from "../core/build.generated.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { CommandName } from "../core/option-table.ts";
import { remedyOf } from "../core/remedy.ts";
import { bench, run, tune } from "./batch.ts";
import { check } from "./check.ts";
import { compare } from "./compare.ts";
import { EXIT, guardStreams, printAdvice, printError } from "./console.ts";
import { explain } from "./explain.ts";
import { addCommand, type CommandDefinition, exampleLines } from "./flags.ts";
import { gen } from "./gen.ts";
import { history } from "./history.ts";
import { list } from "./list.ts";
import { report } from "./report.ts";
import { show } from "./show.ts";
import { solve } from "./solve.ts";
import { stress } from "./stress.ts";
import { worker } from "./worker.ts";

const program = new Command("solvepool")
  .description("Solve folders of instances on all cores, check every answer, compare solvers.")
  .version(VERSION)
  .exitOverride()
  .helpCommand("help [command]", "a command's flags and examples")
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .addHelpText(
    "after",
    exampleLines([
      "run tests --problem generic --solver solve.ts",
      "bench tests --problem generic --solver solve.ts --against HEAD",
      "tune tests --problem generic --solver beam.ts --param width=1..500:log",
      "stress --gen 'gen.py {seed}' --oracle brute.cpp --solver sol.cpp",
    ]),
  );

const COMMANDS: CommandDefinition<CommandName>[] = [
  run,
  show,
  bench,
  tune,
  compare,
  history,
  report,
  stress,
  solve,
  check,
  gen,
  list,
  worker,
];
for (const definition of COMMANDS) addCommand(program, definition);

function fail(error: unknown): void {
  const isUsage = error instanceof CommanderError;
  if (!isUsage) printError(explain(error));
  process.exitCode = isUsage && error.exitCode === 0 ? EXIT.fine : EXIT.unable;
}

async function failWithAdvice(error: unknown): Promise<void> {
  fail(error);
  const [remedy, words] = [remedyOf(error), process.argv.slice(2)];
  const misuse = error instanceof CommanderError && error.exitCode !== 0 && words.length > 0 ? error.code : undefined;
  if (!remedy && !misuse) return;
  const { commandAfter, commandAfterMisuse } = await import("./remedies.ts");
  const examples = new Map(COMMANDS.map((own) => [own.name, own.examples]));
  const command = remedy ? commandAfter(remedy, words) : commandAfterMisuse(`${misuse}`, words, examples);
  if (command) printAdvice(command);
}

guardStreams();
process.on("uncaughtException", (error) => {
  fail(error);
  process.exit();
});

// Without this, a wait that nothing can end would pass for success.
const stalled = (): void => fail(new SolvepoolError("internal error: the work stopped before its end"));
process.once("beforeExit", stalled);
program
  .parseAsync()
  .catch(failWithAdvice)
  .finally(() => process.off("beforeExit", stalled));
