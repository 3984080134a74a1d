import { limitExceeded } from "../failures.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Solver } from "../parts.ts";
import type { SolverSpec } from "../protocol.ts";

/** Without `member`: the module's one solver, or its problem's default. */
export function hostedSolver(host: ModuleProcess, member?: string): Solver {
  return {
    queue: host,
    async solve({ input }, context) {
      const { limits, calls = 1 } = context;
      const request = { member, calls, outputBytes: limits.outputBytes };
      const { reply, failure, blobs: answers, log } = await host.call("solve", request, [input], context);
      const logs = log && { stderr: log };
      if (!reply) return { answers: [], failure, logs, declined: !failure };
      const { solveMs, waitedMs, tooLong } = reply;
      return { answers, solveMs, waitedMs, logs, failure: tooLong ? limitExceeded("output", limits) : undefined };
    },
    close: () => host.stop(),
  };
}

export function moduleSolver(spec: SolverSpec & { kind: "module" }, cwd: string): Solver {
  return hostedSolver(new ModuleProcess(spec, spec.member === undefined ? "solver" : "problem", cwd), spec.member);
}
