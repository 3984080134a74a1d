import { getOrAdd } from "../../core/lists.ts";
import type { Variant } from "../../core/problem.ts";
import { limitExceeded } from "../failures.ts";
import { cutLog } from "../logs.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Solver } from "../parts.ts";
import { type Plan, readsOutput, type SolverSpec } from "../protocol.ts";

interface Choice {
  /** Without it: the module's one solver, or its problem's default. */
  member?: string;
  variant?: Variant;
  wholeLog?: boolean;
}

export function hostedSolver(host: ModuleProcess, choice: Choice = {}): Solver {
  // The same object while it holds, which spares sending it again.
  let request = { ...choice, calls: 0, outputBytes: 0 };
  return {
    queue: host,
    solve({ input }, context) {
      const { limits, calls = 1 } = context;
      const { outputBytes } = limits;
      if (request.calls !== calls || request.outputBytes !== outputBytes) request = { ...choice, calls, outputBytes };
      return host.call("solve", request, [input], context).then(({ reply, failure, times, blobs, log, isCut }) => ({
        answers: blobs,
        failure: reply?.tooLong ? limitExceeded("output", limits) : failure,
        solveMs: reply && times?.[0],
        waitedMs: times?.[1],
        reported: reply?.metrics,
        logs: log && { stderr: isCut ? log : cutLog(log) },
        printed: log && (() => [...blobs.slice(0, 1), log]),
        declined: !reply && !failure,
      }));
    },
    close: () => host.stop(),
  };
}

/** A module's variants share a process, since a sweep can have thousands. */
const hosts = new Map<string, ModuleProcess>();

export function moduleSolver(spec: SolverSpec & { kind: "module" }, plan: Plan): Solver {
  const { label, variantOf = label, path, transpiled, fingerprint, member, params, seed } = spec;
  const open = (): ModuleProcess => new ModuleProcess(spec, member === undefined ? "solver" : "problem", plan.cwd);
  const host = getOrAdd(hosts, JSON.stringify([variantOf, path, transpiled, fingerprint, member]), open);
  const variant = params || seed !== undefined ? { params: params ?? {}, seed } : undefined;
  return hostedSolver(host, { member, variant, wholeLog: readsOutput(plan) });
}
