// The entry point of the command. It declares the commands, runs one, and turns any error into a message and an exit
// code. Every command's file is loaded at each start, so each imports the code for its work only when it runs.

import { Command, CommanderError } from "commander";
import { VERSION } from "../core/build.generated.ts";
import { describeCause, describeShortage, errorMessage, SolvepoolError } from "../core/errors.ts";
import { openFilesLimit, openFilesUlimit } from "../core/machine.ts";
import type { CommandName } from "../core/option-table.ts";
import { withoutSecrets } from "../core/secrets.ts";
import { bench, run, tune } from "./batch.ts";
import { check } from "./check.ts";
import { compare } from "./compare.ts";
import { EXIT, handleStreamErrors, printError } from "./console.ts";
import { addCommand, type CommandDefinition, exampleLines } from "./flags.ts";
import { gen } from "./gen.ts";
import { history } from "./history.ts";
import { init } from "./init.ts";
import { list } from "./list.ts";
import { merge } from "./merge.ts";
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
      "init tests --solver solve.ts",
      "run -m 'try a heap'",
      "bench --against HEAD",
      "tune tests --solver beam.ts --param width=1..500:log",
      "stress --gen 'gen.py {seed}' --oracle brute.cpp --solver sol.cpp",
    ]),
  );

const COMMANDS: CommandDefinition<CommandName>[] = [
  init,
  run,
  show,
  bench,
  tune,
  compare,
  history,
  report,
  merge,
  stress,
  solve,
  check,
  gen,
  list,
  worker,
];
// Only the named command is declared, since declaring the flags of all commands would add 5% to a short run.
const named = COMMANDS.filter(({ name }) => name === process.argv[2]);
for (const definition of named.length > 0 ? named : COMMANDS) addCommand(program, definition);

const FEW_FILES = 64;

/** The message for an error. Only an internal error, which neither the user nor the machine caused, gets a stack. */
function explainError(error: unknown): string {
  const shortage = error instanceof SolvepoolError ? undefined : describeShortage(error);
  const { path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  const message = shortage ?? (syscall && path ? `cannot use ${path}: ${describeCause(error)}` : errorMessage(error));
  // A low limit on open files causes misleading errors. For example, Node reports a module it cannot open as missing.
  if (openFilesLimit() < FEW_FILES) return `${message}\nThe cause may be ${openFilesUlimit()}.`;
  const isKnown = shortage || error instanceof SolvepoolError || syscall;
  return isKnown ? message : `internal error: ${(error as Error | null)?.stack ?? error}`;
}

function fail(error: unknown): void {
  // Commander has already printed its own errors. It also throws one, with exit code 0, after printing help.
  const isUsage = error instanceof CommanderError;
  if (!isUsage) printError(withoutSecrets(explainError(error), process.argv));
  process.exitCode = isUsage && error.exitCode === 0 ? EXIT.success : EXIT.error;
}

handleStreamErrors();
process.on("uncaughtException", (error) => {
  fail(error);
  process.exit();
});

// Node exits with code 0 when it has nothing left to do, even if the command still awaits a promise.
const stalled = (): void => fail(new SolvepoolError("internal error: the work stopped before its end"));
process.once("beforeExit", stalled);
program
  .parseAsync()
  .catch(fail)
  .finally(() => process.off("beforeExit", stalled));
