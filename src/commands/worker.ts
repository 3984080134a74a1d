import { requireJobs } from "../backends/open.ts";
import { PoolBackend } from "../backends/pool.ts";
import { serveQueue } from "../backends/redis/worker.ts";
import type { Plan } from "../engine/protocol.ts";
import { editedCode } from "../plan/fingerprint.ts";
import type { Request } from "../plan/options.ts";
import { makePlan } from "../plan/plan.ts";
import { chooseProblem } from "../plan/problem.ts";
import { ownSolvers } from "../plan/solvers.ts";

export interface WorkerOptions {
  request: Request;
  redis: string;
  jobs: number;
  signal: AbortSignal;
  onNotice(message: string): void;
}

/** Serves runs until the signal fires, with the built-ins and whatever the request names. */
export async function runWorker({ request, redis, jobs, signal, onNotice }: WorkerOptions): Promise<void> {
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
