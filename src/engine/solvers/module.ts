import { limitExceeded } from "../failures.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Solver } from "../parts.ts";
import type { SolverSpec } from "../protocol.ts";

/** Without `member`: the module's one solver, or its problem's default. */
export function hostedSolver(host: ModuleProcess, member?: string): Solver {
  return {
    async solve({ input }, limits, calls) {
      const response = await host.call("solve", { member, calls, outputBytes: limits.outputBytes }, [input], limits);
      if ("failure" in response) return { answers: [], failure: response.failure };
      const { solveMs, tooLong } = response.reply;
      return { answers: response.blobs, solveMs, failure: tooLong ? limitExceeded("output", limits) : undefined };
    },
    close: () => host.stop(),
  };
}

export function moduleSolver({ path, member }: SolverSpec & { kind: "module" }, cwd: string): Solver {
  return hostedSolver(new ModuleProcess(path, member === undefined ? "solver" : "problem", cwd), member);
}
