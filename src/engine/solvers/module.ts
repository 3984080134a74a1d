import { getOrAdd } from "../../core/lists.ts";
import type { Variant } from "../../core/problem.ts";
import type { Awaitable } from "../../core/steps.ts";
import { judgeLimits, limitExceeded } from "../failures.ts";
import { cutLog } from "../logs.ts";
import type { SolveRequest } from "../modules/messages.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Solver, SolverOutput } from "../parts.ts";
import { type Plan, readsOutput, type SolverSpec, solverOf } from "../protocol.ts";
import { isTooLate } from "../turns.ts";

/** Without a member: the module's one solver, or its problem's default. */
type Choice = Pick<SolveRequest, "member" | "wholeLog" | "needsUsage" | "profileAs"> & { params?: Variant["params"] };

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
          metrics: reply?.usage,
          reported: reply?.metrics,
          logs: log && { stderr: isCut ? log : cutLog(log) },
          printed: log && (() => [...blobs.slice(0, 1), log]),
          declined: !reply && !failure,
        }));
    },
    async flush(limits) {
      if (host.isRunning) await host.call("flush", {}, [], { limits: judgeLimits(limits) });
    },
    close: () => host.stop(),
  };
}

/** A process never gives back all that it has used, so only a fresh one shows what each task needs. */
function withFreshProcesses(solver: Solver): Solver {
  let last: Promise<unknown> = Promise.resolve();
  return {
    ...solver,
    queue: { depth: 1 },
    solve(instance, context) {
      const solveAlone = (): Awaitable<SolverOutput> => {
        if (context.calls !== undefined) return solver.solve(instance, context);
        if (isTooLate(context.startBy)) return { answers: [], declined: true };
        solver.close?.();
        return solver.solve(instance, { ...context, startBy: undefined });
      };
      const output = last.then(solveAlone);
      last = output;
      return output;
    },
  };
}

/** A module's variants share a process, since a sweep can have thousands. */
const hosts = new Map<string, ModuleProcess>();

export function moduleSolver(spec: SolverSpec & { kind: "module" }, plan: Plan): Solver {
  const { path, translations, fingerprint, member, params } = spec;
  const open = (): ModuleProcess => new ModuleProcess(spec, member === undefined ? "solver" : "problem", plan.cwd);
  const host = getOrAdd(hosts, JSON.stringify([solverOf(spec), path, translations, fingerprint, member]), open);
  const measures = { needsUsage: plan.needed !== undefined, profileAs: plan.profile && spec.label };
  const solver = hostedSolver(host, { member, params, wholeLog: readsOutput(plan, spec), ...measures });
  return plan.needed === "peak_kb" ? withFreshProcesses(solver) : solver;
}
