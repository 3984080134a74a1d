// A solver that is a user's module. This file chooses the process that runs each task: usually a long-lived one for the
// variant and seed, a fresh one where state or memory must not carry over, and in a search one that has not seen the
// instance.

import { computeChecksum } from "../../core/digest.ts";
import { getOrAdd } from "../../core/lists.ts";
import { limitExceeded, limitsForJudging } from "../failures.ts";
import { truncateLog } from "../logs.ts";
import type { SolveRequest } from "../modules/messages.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import type { Instance, SolveContext, Solver, SolverOutput } from "../parts.ts";
import { type Plan, readsOutput, type SolverSpec } from "../protocol.ts";
import { withQueueLock } from "../queueing.ts";
import { StateCheck } from "../state-check.ts";

/** Which solver of a module to call, and how. Without a `member`, it is the only solver or the problem's default. */
type SolverSelection = Omit<SolveRequest, "calls" | "outputBytes" | "isRepeat">;

export function hostedSolver(host: ModuleProcess, choice: SolverSelection = {}): Solver {
  // The request object is reused while its fields hold, since an unchanged request is not sent again.
  let request: SolveRequest | undefined;
  return {
    queueDepth: host.queueDepth,
    solve({ input }, context) {
      const { limits, calls = 1 } = context;
      const isRepeat = context.calls !== undefined;
      if (request?.calls !== calls || request.isRepeat !== isRepeat || request.outputBytes !== limits.outputBytes)
        request = { ...choice, calls, isRepeat, outputBytes: limits.outputBytes };
      return host
        .call("solve", request, [input], context)
        .then(({ reply, failure, times, blobs, log, isLogTruncated, cores, fresh, reads }) => ({
          reads,
          answers: blobs,
          failure: reply?.tooLong ? limitExceeded("output", limits) : failure,
          solveMs: reply && times?.[0],
          waitedMs: times?.[1],
          cores,
          isUsedProcess: !fresh,
          metrics: reply?.usage,
          reported: reply?.metrics,
          logs: log && { stderr: isLogTruncated ? log : truncateLog(log) },
          printed: log && (() => [...blobs.slice(0, 1), log]),
        }));
    },
    async flush(limits) {
      if (host.isRunning) await host.call("flush", {}, [], { limits: limitsForJudging(limits) });
    },
    close: () => host.stop(),
  };
}

const stateChecks = new Map<string, StateCheck>();

const WARM_UP_MS = 60;

/** The last two instances that this thread had in a search. One differs from any task's, and serves to warm up. */
let recentInstances: Instance[] = [];

/** Calls the solver for `WARM_UP_MS`. A failed or slow call ends the process, and the task then gets a fresh one. */
async function warmUp(solver: Solver, instance: Instance, { limits }: SolveContext): Promise<void> {
  for (let end = Number.POSITIVE_INFINITY; performance.now() < end; ) {
    const { failure, solveMs = 0 } = await solver.solve(instance, { limits: { ...limits, timeoutMs: 4 * WARM_UP_MS } });
    if (failure) return solver.close?.();
    end = Math.min(end, performance.now() - solveMs + WARM_UP_MS);
  }
}

export function selectSolver(spec: SolverSpec & { kind: "module" }, plan: Plan, seed?: number): SolverSelection {
  const { member, params, label } = spec;
  return {
    member,
    wholeLog: readsOutput(plan, spec),
    needsUsage: plan.needed !== undefined,
    variant: params || seed !== undefined ? { params: params ?? {}, seed } : undefined,
    profileAs: plan.profile && label,
  };
}

/** A process serves one variant, and outside a search only one seed. */
export function moduleSolver(spec: SolverSpec & { kind: "module" }, plan: Plan): Solver {
  const { path, translations, member } = spec;
  const stateCheck = getOrAdd(stateChecks, `${translations} ${path} ${member}`, () => new StateCheck());
  const newHost = (): ModuleProcess => new ModuleProcess(spec, member === undefined ? "solver" : "problem", plan);
  const solverIn = (host: ModuleProcess, seed: number | undefined): Solver =>
    hostedSolver(host, selectSolver(spec, plan, seed));
  const bySeed = new Map<number | undefined, Solver>();
  const search = { host: newHost(), seen: new Set<number>() };

  async function solveInFreshProcess(instance: Instance, context: SolveContext): Promise<SolverOutput> {
    const solver = solverIn(newHost(), context.seed);
    try {
      const output = await solver.solve(instance, { ...context, calls: context.calls && 1 });
      if (plan.profile) await solver.flush?.(context.limits);
      return output;
    } finally {
      solver.close?.();
    }
  }

  /**
   * Runs a search's task in a process that has not seen the instance. If time counts, a new process is warmed up first,
   * so that a new variant is as warm as one that has run many tasks.
   */
  async function solveInSearch(instance: Instance, context: SolveContext): Promise<SolverOutput> {
    const { host, seen } = search;
    const checksum = computeChecksum(instance.input);
    const solver = solverIn(host, context.seed);
    const warmUpInstance = recentInstances.find(({ input }) => computeChecksum(input) !== checksum);
    recentInstances = [
      { ...instance, input: Buffer.from(instance.input) },
      ...(warmUpInstance ? [warmUpInstance] : []),
    ];
    if (seen.has(checksum) || !host.isRunning) {
      host.stop();
      seen.clear();
      if (warmUpInstance && context.process === "warm") await warmUp(solver, warmUpInstance, context);
      if (warmUpInstance && host.isRunning) seen.add(computeChecksum(warmUpInstance.input));
    }
    seen.add(checksum);
    return solver.solve(instance, context);
  }

  return {
    queueDepth: search.host.queueDepth,
    stateCheck,
    solve(instance, context) {
      // A process never gives back all the memory that it has used, so only a fresh one shows a task's peak.
      const needsPeak = plan.needed === "peak_kb" && context.calls === undefined;
      const needsFreshProcess = context.process === "fresh" || stateCheck.keepsState || needsPeak;
      if (!needsFreshProcess && !context.process) {
        const solver = getOrAdd(bySeed, context.seed, () => solverIn(newHost(), context.seed));
        return withQueueLock(solver, context.startBy, () => solver.solve(instance, context));
      }
      // A task in a fresh process or in a search gets a queue to itself.
      const solve = needsFreshProcess ? solveInFreshProcess : solveInSearch;
      return withQueueLock({}, context.startBy, () => solve(instance, { ...context, startBy: undefined }));
    },
    async flush(limits) {
      for (const solver of bySeed.values()) await solver.flush?.(limits);
    },
    close() {
      for (const solver of bySeed.values()) solver.close?.();
    },
  };
}
