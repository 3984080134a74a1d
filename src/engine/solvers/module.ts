import { limitExceeded } from "../failures.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Solver } from "../parts.ts";
import type { SolverSpec } from "../protocol.ts";

/** Without `member`: the module's one solver, or its problem's default. */
export function hostedSolver(host: ModuleProcess, member?: string): Solver {
  // The same object while it holds, which spares sending it again.
  let request = { member, calls: 0, outputBytes: 0 };
  return {
    queue: host,
    solve({ input }, context) {
      const { limits, calls = 1 } = context;
      const { outputBytes } = limits;
      if (request.calls !== calls || request.outputBytes !== outputBytes) request = { member, calls, outputBytes };
      return host.call("solve", request, [input], context).then(({ reply, failure, times, blobs, log }) => ({
        answers: blobs,
        failure: reply?.tooLong ? limitExceeded("output", limits) : failure,
        solveMs: reply && times?.[0],
        waitedMs: times?.[1],
        logs: log && { stderr: log },
        declined: !reply && !failure,
      }));
    },
    close: () => host.stop(),
  };
}

export function moduleSolver(spec: SolverSpec & { kind: "module" }, cwd: string): Solver {
  return hostedSolver(new ModuleProcess(spec, spec.member === undefined ? "solver" : "problem", cwd), spec.member);
}
