import { SolvepoolError } from "../core/errors.ts";
import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition } from "./flags.ts";

export const compare: CommandDefinition<"compare"> = {
  name: "compare",
  description: "two run folders, side by side",
  operands: [
    ["[old]", "the run folder to compare with (default: the last but one)"],
    ["[new]", "the run folder to judge (default: the last run)"],
  ],
  examples: [
    "compare --by N",
    "compare reports/main reports/branch --fail-slower 10%",
    "compare reports/main reports/branch --fail-worse 1%",
  ],
  async act(flags, folders) {
    const { chooseRunsToCompare, compareFolders } = await import("../commands/compare.ts");
    const [oldFolder, newFolder] = chooseRunsToCompare(folders);
    const view = compareFolders(oldFolder, newFolder, flags);
    const { comparisonDocument } = await import("../export/sections/comparison.ts");
    const { terminalText } = await import("../export/render/terminal.ts");
    const { report } = view;
    printResult(report, flags.json, (screen) => terminalText(comparisonDocument(view), screen));
    if (report.regressions.length > 0) process.exitCode = EXIT.faultFound;
    else if (report.undecided) throw new SolvepoolError(report.undecided);
  },
};
