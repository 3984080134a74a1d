import type { Command } from "commander";
import { EXIT, printResult } from "./console.ts";
import { addOutputFlags, examples } from "./flags.ts";

async function rebuild(folder: string, { json }: { json?: boolean }): Promise<void> {
  const report = (await import("../commands/folders.ts")).rebuildReports(folder);
  const { formatReport } = await import("../report/terminal.ts");
  printResult(report, json, () => formatReport(report));
  process.exitCode = report.failures.length > 0 ? EXIT.found : EXIT.fine;
}

export function addReport(program: Command): void {
  addOutputFlags(program.command("report").description("rebuild the reports from a run's journal"))
    .argument("<folder>", "a run folder")
    .addHelpText("after", examples("report reports/today"))
    .action(rebuild);
}
