#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../core/build.generated.ts";
import { codeOf, SolvepoolError } from "../core/errors.ts";
import { addBench } from "./bench.ts";
import { addCheck } from "./check.ts";
import { addCompare } from "./compare.ts";
import { EXIT, printError } from "./console.ts";
import { examples } from "./flags.ts";
import { addGen } from "./gen.ts";
import { addList } from "./list.ts";
import { addReport } from "./report.ts";
import { addRun } from "./run.ts";
import { addSolve } from "./solve.ts";
import { addStress } from "./stress.ts";
import { addWorker } from "./worker.ts";

const program = new Command("solvepool")
  .description("Solve folders of instances on all cores, check every answer, and benchmark solvers.")
  .version(VERSION)
  .exitOverride()
  .addHelpText(
    "after",
    examples(
      "gen tournament --n 100 --count 50 --out data",
      "run data",
      "bench data --solver default --solver ./mine.cpp",
      "stress --problem tournament --solver ./mine.cpp",
    ),
  );

for (const add of [
  addRun,
  addBench,
  addCompare,
  addReport,
  addStress,
  addSolve,
  addCheck,
  addGen,
  addList,
  addWorker,
]) {
  add(program);
}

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
