import { compact } from "../core/words.ts";
import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

async function rebuildAndPrint(flags: Flags<"report">, [given]: (string | undefined)[]): Promise<void> {
  const { json, export: files, figures } = flags;
  const folder = given ?? (await import("../commands/run-index.ts")).findLastRun();
  const { withFeatures } = await import("../commands/later-features.ts");
  const { Exports, runFindings, createFigureWriter: figureWriterTo } = await import("../commands/exports.ts");
  const exports = new Exports(files);
  const writeFigures = figures === undefined ? undefined : figureWriterTo(figures);
  const run = (await import("../commands/reports.ts")).rebuildReports(folder, (record) =>
    withFeatures(record, folder, flags),
  );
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
  operands: [["[folder]", "a run folder (default: the last run)"]],
  examples: ["report --feature 'N M' --by N:4", "report reports/today --export table.tex --figures figures"],
  act: rebuildAndPrint,
};
