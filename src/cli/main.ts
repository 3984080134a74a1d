import { Command, CommanderError } from "commander";
import { VERSION } from "../core/build.generated.ts";
import { codeOf, SolvepoolError } from "../core/errors.ts";
import type { CommandName } from "../core/option-table.ts";
import { bench, run } from "./batch.ts";
import { check } from "./check.ts";
import { compare } from "./compare.ts";
import { EXIT, printError } from "./console.ts";
import { addCommand, type CommandDefinition, exampleLines } from "./flags.ts";
import { gen } from "./gen.ts";
import { list } from "./list.ts";
import { report } from "./report.ts";
import { show } from "./show.ts";
import { solve } from "./solve.ts";
import { stress } from "./stress.ts";
import { worker } from "./worker.ts";

const program = new Command("solvepool")
  .description("Solve folders of instances on all cores, check every answer, and benchmark solvers.")
  .version(VERSION)
  .exitOverride()
  .addHelpText(
    "after",
    exampleLines([
      "gen tournament --n 100 --count 50 --out data",
      "run data",
      "run tests --problem generic --solver sol.cpp",
      "bench data --solver default --solver ./mine.cpp",
      "stress --problem tournament --solver ./mine.cpp",
    ]),
  );

const COMMANDS: CommandDefinition<CommandName>[] = [
  run,
  show,
  bench,
  compare,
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
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.unable;
    return;
  }
  printError(
    error instanceof SolvepoolError ? error.message : `internal error: ${(error as Error | null)?.stack ?? error}`,
  );
  process.exitCode = EXIT.unable;
}

process.on("uncaughtException", (error) => {
  // A reader that has seen enough, such as `head`, is no failure.
  if (codeOf(error) !== "EPIPE")
    fail(codeOf(error) === "ENOSPC" ? new SolvepoolError("cannot write: the disk is full") : error);
  process.exit();
});

program.parseAsync().catch(fail);
