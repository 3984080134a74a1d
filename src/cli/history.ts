import { printResult } from "./console.ts";
import type { CommandDefinition } from "./flags.ts";

export const history: CommandDefinition<"history"> = {
  name: "history",
  description: "many runs, oldest first, each against the best of them",
  operands: [["[folder...]", "run folders, or folders of them (default: reports)"]],
  examples: ["history", "history reports --out progress"],
  async act(flags, folders) {
    const { readHistory } = await import("../commands/history.ts");
    const { historyDocument } = await import("../export/sections/history.ts");
    const { terminalText } = await import("../export/render/terminal.ts");
    const display = new (await import("./progress.ts")).ProgressDisplay(flags.quiet);
    try {
      const { view, out } = readHistory(folders, flags, (progress) => display.count(progress));
      display.clear();
      printResult(view.report, flags.json, (screen) => terminalText(historyDocument(view, "summary", out), screen));
    } finally {
      display.clear();
    }
  },
};
