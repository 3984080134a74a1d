import { replayWords } from "../core/options.ts";
import { EXIT, interruption, printResult, shellLine, unlessInterrupted } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";
import { readOperand } from "./operands.ts";

async function stressAndPrint(flags: Flags<"stress">, [file]: (string | undefined)[]): Promise<void> {
  const start = file === undefined ? undefined : { ...(await readOperand(file, flags.inputBytes)), name: file };
  const { signal, onPlanned } = interruption();
  const { runStress } = await import("../commands/stress.ts");
  const { formatStress } = await import("./stress-text.ts");
  const display = new (await import("./progress.ts")).ProgressDisplay(flags.quiet);
  const running = runStress({ ...flags, start, signal, onPlanned, onStatus: (status) => display.status(status) });
  const report = await unlessInterrupted(
    signal,
    running.finally(() => display.clear()),
  );
  const { failure } = report;
  const replay = failure && shellLine(["solvepool", "run", failure.file, ...replayWords(flags)]);
  printResult({ ...report, replay }, flags.json, () => formatStress(report, replay, file));
  process.exitCode = signal.aborted ? EXIT.interrupted : failure ? EXIT.found : EXIT.fine;
}

export const stress: CommandDefinition<"stress"> = {
  name: "stress",
  description: "hunt for an instance that breaks a solver, and shrink it",
  operands: [["[file]", "a failing instance to start from"]],
  examples: ["stress --problem rooks --solver ./mine.cpp", "stress data/big.in --solver ./mine.ts"],
  act: stressAndPrint,
};
