import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

async function rebuild({ json, export: exports }: Flags<"report">, [folder]: string[]): Promise<void> {
  const run = (await import("../commands/reports.ts")).rebuildReports(folder, exports);
  const { runText } = await import("../export/terminal/run.ts");
  printResult(run.report, json, () => runText(run));
  const hasFailed = run.tuning ? run.tuning.chosen === undefined : run.failures.length > 0;
  process.exitCode = run.record.damage || hasFailed ? EXIT.found : EXIT.fine;
}

export const report: CommandDefinition<"report"> = {
  name: "report",
  description: "rebuild the reports from a run's journal",
  operands: [["<folder>", "a run folder"]],
  examples: ["report reports/today"],
  act: rebuild,
};
