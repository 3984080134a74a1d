import { compact } from "../core/words.ts";
import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

async function rebuildAndPrint({ json, export: files, figures }: Flags<"report">, [folder]: string[]): Promise<void> {
  const { Exports, runFindings, createFigureWriter: figureWriterTo } = await import("../commands/exports.ts");
  const exports = new Exports(files);
  const writeFigures = figures === undefined ? undefined : figureWriterTo(figures);
  const run = (await import("../commands/reports.ts")).rebuildReports(folder);
  exports.requireNoInputOverwritten(run.record);
  const findings = runFindings(run);
  exports.write(findings);
  const figuresNote = writeFigures?.(run);
  const { terminalText } = await import("../export/render/terminal.ts");
  printResult(run.report, json, (screen) => {
    const document = findings.document("summary");
    return terminalText({ ...document, files: compact(...(document.files ?? []), figuresNote) }, screen);
  });
  const hasFailed = run.tuning ? run.tuning.chosen === undefined : run.failures.length > 0;
  process.exitCode = run.record.damage || hasFailed ? EXIT.faultFound : EXIT.success;
}

export const report: CommandDefinition<"report"> = {
  name: "report",
  description: "rebuild a run's reports, also while it is under way",
  operands: [["<folder>", "a run folder"]],
  examples: ["report reports/today", "report reports/today --export table.tex --figures figures"],
  act: rebuildAndPrint,
};
