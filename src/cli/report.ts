import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

async function rebuild({ json }: Flags<"report">, [folder]: string[]): Promise<void> {
  const { report: summary, isDamaged } = (await import("../commands/folders.ts")).rebuildReports(folder);
  const { formatReport } = await import("../report/terminal.ts");
  printResult(summary, json, () => formatReport(summary));
  process.exitCode = isDamaged || summary.failures.length > 0 ? EXIT.found : EXIT.fine;
}

export const report: CommandDefinition<"report"> = {
  name: "report",
  description: "rebuild the reports from a run's journal",
  operands: [["<folder>", "a run folder"]],
  examples: ["report reports/today"],
  act: rebuild,
};
