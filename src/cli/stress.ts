import { EXIT, interruption, printResult, unlessInterrupted } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

async function stressAndPrint(flags: Flags<"stress">, [file]: (string | undefined)[]): Promise<void> {
  const { signal, onPlanned } = interruption();
  const { runStress } = await import("../commands/stress/stress.ts");
  const { formatStress } = await import("./stress-text.ts");
  const display = new (await import("./progress.ts")).ProgressDisplay(flags.quiet);
  const running = runStress({
    ...flags,
    file,
    signal,
    onPlanned,
    onStatus: (status) => display.status(status),
    onNotice: (message) => display.notice(message),
  });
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
