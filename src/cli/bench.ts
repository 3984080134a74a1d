import type { Command } from "commander";
import { parseDuration } from "../core/units.ts";
import { addBatchCommand } from "./batch.ts";
import { examples, parseCount, parseInteger, parserFor } from "./flags.ts";

interface BenchFlags {
  repeat?: number;
  baseline?: string;
  time?: number;
  seed?: number;
}

export function addBench(program: Command): void {
  addBatchCommand<BenchFlags>(program, "bench", ({ repeat, baseline, time, seed }) => ({
    repeat,
    baseline,
    timeMs: time,
    seed,
  }))
    .description("time solvers against each other, with every answer checked")
    .option("--baseline <label>", "the solver that the others are compared with (default: the first)")
    .option("--repeat <count>", "timed repeats of each task (default: until steady)", parserFor("--repeat", parseCount))
    .option("--time <time>", "the budget for repeats (default: 20s)", parserFor("--time", parseDuration))
    .option("--seed <number>", "fixes the order of the tasks (default: 1)", parserFor("--seed", parseInteger))
    .option("--no-answers", "has no effect: a benchmark keeps none")
    .addHelpText(
      "after",
      examples(
        "bench data --solver all",
        "bench data --label old --solver old.ts --label new --solver new.ts",
        "bench batches/flow-n100.json",
      ),
    );
}
