import { getOrAdd } from "../../core/lists.ts";
import type { Variant } from "../../core/problem.ts";
import { limitExceeded } from "../failures.ts";
import { cutLog } from "../logs.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Solver } from "../parts.ts";
import { type Plan, readsOutput, type SolverSpec, solverOf } from "../protocol.ts";

interface Choice {
  /** Without it: the module's one solver, or its problem's default. */
  member?: string;
  params?: Variant["params"];
  wholeLog?: boolean;
}

export function hostedSolver(host: ModuleProcess, { params, ...choice }: Choice = {}): Solver {
  const requestFor = (calls: number | undefined, outputBytes: number, seed?: number) => {
    const variant = params || seed !== undefined ? { params: params ?? {}, seed } : undefined;
    return { ...choice, variant, calls: calls ?? 1, outputBytes, isRepeat: calls !== undefined };
  };
  // The same object while it holds, which spares sending it again.
  let request = requestFor(0, 0);
  return {
    queue: host,
    solve({ input }, context) {
      const { limits, calls, seed } = context;
      if (
        (request.isRepeat ? request.calls : undefined) !== calls ||
        request.outputBytes !== limits.outputBytes ||
        request.variant?.seed !== seed
      )
        request = requestFor(calls, limits.outputBytes, seed);
      return host
        .call("solve", request, [input], context)
        .then(({ reply, failure, times, blobs, log, isCut, cores }) => ({
          answers: blobs,
          failure: reply?.tooLong ? limitExceeded("output", limits) : failure,
          solveMs: reply && times?.[0],
          waitedMs: times?.[1],
          cores,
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
  const { path, translations, fingerprint, member, params } = spec;
  const open = (): ModuleProcess => new ModuleProcess(spec, member === undefined ? "solver" : "problem", plan.cwd);
  const host = getOrAdd(hosts, JSON.stringify([solverOf(spec), path, translations, fingerprint, member]), open);
  return hostedSolver(host, { member, params, wholeLog: readsOutput(plan) });
}
