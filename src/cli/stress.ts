import { SolvepoolError } from "../core/errors.ts";
import { EXIT, interruption, printResult, unlessInterrupted } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";
import { readOperand } from "./operands.ts";

async function stressAndPrint(flags: Flags<"stress">, [file]: (string | undefined)[]): Promise<void> {
  if (file !== undefined && flags.gen !== undefined) {
    throw new SolvepoolError(
      `give --gen or a file to start from, such as ${file}, not both; the words of --gen go in quotes`,
    );
  }
  const start = file === undefined ? undefined : { ...(await readOperand(file, flags.inputBytes)), name: file };
  const { signal, onPlanned } = interruption();
  const { runStress } = await import("../commands/stress/stress.ts");
  const { formatStress } = await import("./stress-text.ts");
  const display = new (await import("./progress.ts")).ProgressDisplay(flags.quiet);
  const running = runStress({ ...flags, start, signal, onPlanned, onStatus: (status) => display.status(status) });
  const report = await unlessInterrupted(
    signal,
    running.finally(() => display.clear()),
  );
  printResult(report, flags.json, () => formatStress(report, file, signal.aborted));
  process.exitCode = signal.aborted ? EXIT.interrupted : report.failure ? EXIT.found : EXIT.fine;
}

export const stress: CommandDefinition<"stress"> = {
  name: "stress",
  description: "hunt for an instance that breaks a solver, and shrink it",
  operands: [["[file]", "a failing instance to start from"]],
  hint: "your own programs are given as: --gen 'gen.py {seed}' --oracle brute.cpp --solver sol.cpp",
  examples: [
    "stress --gen 'gen.py {seed} {n}' --oracle brute.cpp --solver sol.cpp",
    "stress --problem rooks --solver ./mine.cpp",
    "stress data/big.in --solver ./mine.ts",
  ],
  act: stressAndPrint,
};
