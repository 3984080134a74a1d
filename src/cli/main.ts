import { Command, CommanderError } from "commander";
import { VERSION } from "../core/build.generated.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { CommandName } from "../core/option-table.ts";
import { withoutSecrets } from "../core/secrets.ts";
import { bench, run, tune } from "./batch.ts";
import { check } from "./check.ts";
import { compare } from "./compare.ts";
import { EXIT, guardStreams, printError } from "./console.ts";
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
  .configureOutput({ outputError: (message, write) => write(withoutSecrets(message, process.argv)) })
  .showHelpAfterError("(solvepool help lists the commands, and solvepool help COMMAND the flags of one)")
  .helpCommand("help [command]", "a command's flags and examples")
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .addHelpText(
    "after",
    exampleLines([
      "run tests --solver solve.ts",
      "bench tests --solver solve.ts --against HEAD",
      "tune tests --solver beam.ts --param width=1..500:log",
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
// Declaring the flags of all would add a twentieth to a short run.
const named = COMMANDS.filter(({ name }) => name === process.argv[2]);
for (const definition of named.length > 0 ? named : COMMANDS) addCommand(program, definition);

function fail(error: unknown): void {
  const isUsage = error instanceof CommanderError;
  if (!isUsage) printError(withoutSecrets(explain(error), process.argv));
  process.exitCode = isUsage && error.exitCode === 0 ? EXIT.fine : EXIT.unable;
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
  .catch(fail)
  .finally(() => process.off("beforeExit", stalled));
