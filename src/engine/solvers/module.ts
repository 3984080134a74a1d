import { getOrAdd } from "../../core/lists.ts";
import type { Variant } from "../../core/problem.ts";
import type { Awaitable } from "../../core/steps.ts";
import { judgeLimits, limitExceeded } from "../failures.ts";
import { cutLog } from "../logs.ts";
import type { SolveRequest } from "../modules/messages.ts";
import { ModuleProcess, SOLVER_QUEUE_DEPTH } from "../modules/module-process.ts";
import type { Instance, SolveContext, Solver, SolverOutput } from "../parts.ts";
import { type Plan, readsOutput, type SolverSpec } from "../protocol.ts";
import { StateCheck } from "../state-check.ts";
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
        .then(({ reply, failure, times, blobs, log, isCut, cores, fresh }) => ({
          answers: blobs,
          failure: reply?.tooLong ? limitExceeded("output", limits) : failure,
          solveMs: reply && times?.[0],
          waitedMs: times?.[1],
          cores,
          isUsedProcess: !fresh,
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

const stateChecks = new Map<string, StateCheck>();

/** A process serves one variant with one seed. */
export function moduleSolver(spec: SolverSpec & { kind: "module" }, plan: Plan): Solver {
  const { path, translations, fingerprint, member, params } = spec;
  const stateCheck = getOrAdd(
    stateChecks,
    JSON.stringify([path, translations, fingerprint, member]),
    () => new StateCheck(),
  );
  const choice = {
    member,
    params,
    wholeLog: readsOutput(plan, spec),
    needsUsage: plan.needed !== undefined,
    profileAs: plan.profile && spec.label,
  };
  const role = member === undefined ? "solver" : "problem";
  const open = (): Solver => hostedSolver(new ModuleProcess(spec, role, plan.cwd), choice);
  const bySeed = new Map<number | undefined, Solver>();
  // Only one of its processes works at a time, as a thread has one core. Calls to the same one may be queued.
  let last: { solver?: Solver; turn?: Promise<unknown>; output?: Promise<unknown> } = {};
  const inTurn = (solver: Solver, solve: () => Awaitable<SolverOutput>): Awaitable<SolverOutput> => {
    if (solver !== last.solver) last = { solver, turn: last.output };
    const current = last;
    const output = Promise.resolve(current.turn ? current.turn.then(solve) : solve());
    current.output = output;
    return output;
  };
  const solveAlone = async (solver: Solver, instance: Instance, context: SolveContext): Promise<SolverOutput> => {
    if (isTooLate(context.startBy)) return { answers: [], declined: true };
    try {
      const output = await solver.solve(instance, { ...context, startBy: undefined, calls: context.calls && 1 });
      if (plan.profile) await solver.flush?.(context.limits);
      return output;
    } finally {
      solver.close?.();
    }
  };
  return {
    queue: { depth: SOLVER_QUEUE_DEPTH },
    stateCheck,
    solve(instance, context) {
      // A process never gives back all the memory that it has used, so only a fresh one shows what a task needs.
      const isAlone =
        context.isAlone || stateCheck.keepsState || (plan.needed === "peak_kb" && context.calls === undefined);
      const solver = isAlone ? open() : getOrAdd(bySeed, context.seed, open);
      return inTurn(solver, () => (isAlone ? solveAlone(solver, instance, context) : solver.solve(instance, context)));
    },
    async flush(limits) {
      for (const solver of bySeed.values()) await solver.flush?.(limits);
    },
    close() {
      for (const solver of bySeed.values()) solver.close?.();
    },
  };
}
