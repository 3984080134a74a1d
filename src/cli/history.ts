import { join } from "node:path";
import { said } from "../core/words.ts";
import { printResult } from "./console.ts";
import type { CommandDefinition } from "./flags.ts";

export const history: CommandDefinition<"history"> = {
  name: "history",
  description: "many runs, oldest first, each against the best of them",
  operands: [["<folder...>", "run folders, or folders of them"]],
  examples: ["history reports", "history reports --out progress"],
  async act(flags, folders) {
    const { readHistory } = await import("../commands/history.ts");
    const { summaryOfHistory } = await import("../export/history.ts");
    const { summaryText } = await import("../export/terminal/summary.ts");
    const display = new (await import("./progress.ts")).ProgressDisplay(flags.quiet);
    const { out, json } = flags;
    try {
      const report = readHistory(folders, flags, (progress) => display.count(progress));
      const summary = summaryOfHistory(report);
      const files = said(
        out && `Open ${join(out, "history.html")} for the charts; history.csv and best.csv are beside it.`,
      );
      display.clear();
      printResult(report, json, () => summaryText({ ...summary, conclusion: [...summary.conclusion, ...files] }));
    } finally {
      display.clear();
    }
  },
};
