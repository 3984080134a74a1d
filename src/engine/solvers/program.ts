import { crashed, limitExceeded } from "../failures.ts";
import type { Solver } from "../parts.ts";
import { execute } from "../processes/execute.ts";
import { scratchFile } from "../processes/supervisor.ts";
import { type Command, INPUT_PLACEHOLDER, type Plan } from "../protocol.ts";

export function programSolver(command: Command, plan: Plan): Solver {
  const takesPath = command.words.slice(1).some((word) => word.includes(INPUT_PLACEHOLDER));
  return {
    async solve({ input }, limits) {
      const path = scratchFile("instance.in", input);
      const words = command.words.map((word, index) => (index === 0 ? word : word.split(INPUT_PLACEHOLDER).join(path)));
      const run = await execute({ ...command, words }, takesPath ? undefined : path, limits, plan);
      const { exceeded, stderr, metrics, wallMs: solveMs } = run;
      if (!exceeded && run.exitCode === 0) return { answers: [run.readStdout()], solveMs, metrics };
      const failure = exceeded ? limitExceeded(exceeded, limits, stderr) : { ...crashed(run), stderr };
      return { answers: [], failure, solveMs, metrics };
    },
  };
}
