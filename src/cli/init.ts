import type { InitReport } from "../commands/init.ts";
import { isSolverFault, isSuccess } from "../core/verdict.ts";
import { compact, counted, listed, solvepoolCommand } from "../core/words.ts";
import { paragraphs } from "../export/render/terminal.ts";
import { requireQuotedCommand } from "./batch.ts";
import { EXIT, exitIfFailsAfterInterrupt, handleInterrupts, printError, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";
import { verdictLines } from "./show.ts";

function outcomeLines({ file, instances, task, objective, notKept }: InitReport): string[] {
  if (file === null) {
    const cause = isSuccess(task.verdict)
      ? `no task gave a value of ${objective}`
      : `${task.solver || "the solver"} passed no task that was tried`;
    return [`Nothing is written, since ${cause}. With run in place of init, the logs are kept.`];
  }
  return compact(
    `Wrote ${file}, for ${counted(instances, "instance")}.`,
    notKept.length > 0 && `It does not hold ${listed(notKept)}, which you give to each run.`,
    "To run them all:",
    solvepoolCommand(["run"]),
  );
}

async function initAndPrint(flags: Flags<"run">, paths: string[]): Promise<void> {
  requireQuotedCommand(paths);
  const { signal, onPlanned } = handleInterrupts();
  const { initProject } = await import("../commands/init.ts");
  const trying = initProject({ ...flags, paths, signal, onPlanned, onNotice: printError });
  const report = await exitIfFailsAfterInterrupt(signal, trying);
  printResult(report, flags.json, () => paragraphs(verdictLines(report.task), outcomeLines(report)));
  if (report.file === null) process.exitCode = isSolverFault(report.task.verdict) ? EXIT.faultFound : EXIT.error;
}

export const init: CommandDefinition<"run"> = {
  name: "init",
  flagsFrom: "run",
  description: "try the flags of a run on one instance, and keep them in solvepool.json",
  operands: [["[path...]", "files, folders or globs"]],
  examples: [
    "init tests --solver solve.ts",
    "init in --solver main.cpp --checker score:vis.py --maximize score --feature 'N M' --by N",
  ],
  act: initAndPrint,
};
