import { availableParallelism } from "node:os";
import { requireJobs } from "../backends/open.ts";
import { PoolBackend } from "../backends/pool.ts";
import { serveQueue } from "../backends/redis/worker.ts";
import type { OptionsOf } from "../core/options.ts";
import type { Plan } from "../engine/protocol.ts";
import { editedCode } from "../plan/fingerprint.ts";
import { makePlan } from "../plan/plan.ts";
import { chooseProblem } from "../plan/problem.ts";
import { ownSolvers } from "../plan/solvers.ts";

export interface WorkerOptions extends OptionsOf<"worker"> {
  redis: string;
  signal: AbortSignal;
  onNotice(message: string): void;
}

/** Serves runs until the signal fires, with the built-ins and whatever the options name. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { redis, jobs = availableParallelism(), signal, onNotice } = options;
  const request = { ...options, cwd: process.cwd() };
  requireJobs(jobs);
  const { plan, problem, warnings } = await makePlan(request, []);
  for (const warning of warnings) onNotice(warning);
  const builtins = ownSolvers(await chooseProblem(undefined, request.cwd)).flat();
  const offered: Plan = { ...plan, solvers: [...plan.solvers, ...ownSolvers(problem).flat(), ...builtins] };
  const pool = new PoolBackend(jobs);
  try {
    await serveQueue({ url: redis, offered, editedCode, pool, jobs, signal, onNotice });
  } finally {
    await pool.close();
  }
}
