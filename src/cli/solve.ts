import { SolvepoolError } from "../core/errors.ts";
import { isSuccess } from "../core/verdict.ts";
import { EXIT, printError, printWarnings } from "./console.ts";
import type { CommandDefinition } from "./flags.ts";

export const solve: CommandDefinition<"solve"> = {
  name: "solve",
  description: "one instance to its answer on stdout",
  operands: [["[file]", "the instance (default: standard input)"]],
  examples: ["solve board.in", "solve --solver fewest < floor.in"],
  async act(flags, [file = "-"]) {
    const { solvers = [] } = flags;
    if (solvers.length > 1 || solvers.some((choice) => (choice as { solver?: string }).solver === "all"))
      throw new SolvepoolError("solve takes one solver");
    const { solveOne } = await import("../commands/one-instance.ts");
    const { result, answer, warnings } = await solveOne(file, flags);
    if (answer) process.stdout.write(answer);
    printWarnings(warnings);
    if (isSuccess(result.verdict)) return;
    printError(`${file === "-" ? "standard input" : file}: ${result.verdict}: ${result.notes?.detail ?? ""}`);
    process.exitCode = EXIT.faultFound;
  },
};
