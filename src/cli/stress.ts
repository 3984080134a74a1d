import type { Command } from "commander";
import { parseDuration } from "../core/units.ts";
import type { PlanOptions } from "../plan/options.ts";
import { EXIT, interruption, printResult, shellLine, unlessInterrupted } from "./console.ts";
import {
  addJobsFlag,
  addLimitFlags,
  addOutputFlags,
  addPlanFlags,
  commaList,
  examples,
  type PlanFlags,
  parseCount,
  parseInteger,
  parserFor,
  planWords,
} from "./flags.ts";
import { readOperand } from "./operands.ts";

interface StressFlags extends PlanFlags {
  time?: number;
  seed?: number;
  family?: string[];
  maxN?: number;
  jobs?: number;
  out?: string;
  json?: boolean;
  quiet?: boolean;
}

const DEFAULT_TIME_MS = 30_000;

async function stress(file: string | undefined, options: PlanOptions, flags: StressFlags): Promise<void> {
  const { time = DEFAULT_TIME_MS, seed = Math.floor(Math.random() * 1e9), family, maxN, jobs, out } = flags;
  const start = file === undefined ? undefined : { name: file, bytes: await readOperand(file) };
  const signal = interruption();
  const { runStress } = await import("../commands/stress.ts");
  const { formatStress } = await import("./stress-text.ts");
  const display = new (await import("./progress.ts")).ProgressDisplay(flags.quiet);
  const request = { ...options, cwd: process.cwd() };
  const onStatus = (status: string): void => display.status(status);
  const running = runStress({
    request,
    start,
    families: family,
    maxN,
    seed,
    timeMs: time,
    jobs,
    out,
    signal,
    onStatus,
  });
  const report = await unlessInterrupted(
    signal,
    running.finally(() => display.clear()),
  );
  const { failure } = report;
  const replay = failure && shellLine(["solvepool", "run", failure.file, ...planWords(options)]);
  printResult({ ...report, replay }, flags.json, () => formatStress(report, replay, file));
  process.exitCode = signal.aborted ? EXIT.interrupted : failure ? EXIT.found : EXIT.fine;
}

export function addStress(program: Command): void {
  const command = program
    .command("stress")
    .description("hunt for an instance that breaks a solver, and shrink it")
    .argument("[file]", "a failing instance to start from");
  const planOf = addPlanFlags(command);
  command
    .option("--time <time>", "how long to hunt, and then to shrink (default: 30s)", parserFor("--time", parseDuration))
    .option(
      "--seed <number>",
      "the same seed gives the same instances (default: random)",
      parserFor("--seed", parseInteger),
    )
    .option("--family <names>", "the families to try, with commas (default: all)", commaList)
    .option("--max-n <n>", "the largest size to try (default: the contest's)", parserFor("--max-n", parseCount))
    .option("--out <folder>", "where failure.in goes (default: reports/<time>)");
  addOutputFlags(addLimitFlags(addJobsFlag(command)))
    .addHelpText(
      "after",
      examples("stress --problem rooks --solver ./mine.cpp", "stress data/big.in --solver ./mine.ts"),
    )
    .action((file: string | undefined, flags: StressFlags) => stress(file, planOf(flags), flags));
}
