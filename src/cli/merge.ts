import { SolvepoolError } from "../core/errors.ts";
import { solvepoolCommand } from "../core/words.ts";
import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition } from "./flags.ts";

export const merge: CommandDefinition<"merge"> = {
  name: "merge",
  description: "make one run folder of shards, or of other solvers' runs",
  operands: [["<folder...>", "run folders, or folders that hold them"]],
  examples: ["merge parts/* --out all", "merge parts --out all --fail-slower 5% --export summary.md"],
  async act(flags, folders) {
    const { mergeFolders } = await import("../commands/merge/merge.ts");
    const view = await mergeFolders(folders, { ...flags, commandLine: ["solvepool", ...process.argv.slice(2)] });
    const { runDocument } = await import("../export/sections/run.ts");
    const { terminalText } = await import("../export/render/terminal.ts");
    const { report, record } = view;
    printResult(report, flags.json, (screen) => terminalText(runDocument(view, "summary"), screen));
    if (record.lacking) {
      const resume = solvepoolCommand([record.start.command, "--resume", "--out", report.out]);
      throw new SolvepoolError(`${record.lacking} Merge again when all are there, or do the rest here:\n${resume}`);
    }
    if (report.undecided) throw new SolvepoolError(report.undecided);
    process.exitCode = report.ok ? EXIT.success : EXIT.faultFound;
  },
};
