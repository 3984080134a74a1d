import type { Command } from "commander";
import { addBatchCommand } from "./batch.ts";
import { examples } from "./flags.ts";

export function addRun(program: Command): void {
  addBatchCommand<{ answers: boolean }>(program, "run", ({ answers }) => (answers ? {} : { answers }))
    .description("solve, check and report on every instance")
    .option("--no-answers", "keep no answer files")
    .addHelpText(
      "after",
      examples(
        "run data --out reports/today",
        "run 'data/**/big-*.in' --solver all --timeout 2s",
        "run data --problem rooks --solver ./mine.cpp",
        "run tests --problem generic --cmd 'python3 solve.py'",
        "run --resume --out reports/today",
      ),
    );
}
