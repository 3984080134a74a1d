import { jobsWithCores, openPool, requireJobs } from "../backends/open.ts";
import { serveQueue } from "../backends/redis/worker.ts";
import type { CommandOptions } from "../core/options.ts";
import { problemSolvers } from "../plan/candidates.ts";
import { makePlan } from "../plan/plan.ts";
import { chooseProblem } from "../plan/problem.ts";
import { safeJobs, safePool } from "./unobserved-jobs.ts";
import { readsOfWorker } from "./worker-reads.ts";

export interface WorkerOptions extends CommandOptions<"worker"> {
  redis: string;
  signal: AbortSignal;
  onNotice(message: string): void;
  onPlanned(): void;
}

/** Serves runs until the signal fires, with the built-ins and whatever the options name. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { redis, signal, onNotice, cores } = options;
  const wanted = jobsWithCores(cores, options.jobs);
  const request = { ...options, cwd: process.cwd() };
  requireJobs(wanted);
  const planned = await makePlan(request, [], { isOffer: true });
  const { plan, variants, problem, warnings, timingWarnings, recordPart } = planned;
  options.onPlanned();
  for (const warning of [...warnings, ...timingWarnings]) onNotice(warning);
  const builtins = problemSolvers(await chooseProblem(undefined, request.cwd)).flat();
  const solvers = [...variants, ...problemSolvers(problem).flat().map(recordPart), ...builtins];
  const offered = { plan, solvers, variantOf: planned.space && planned.variantOf };
  const jobs = options.jobs === undefined ? safeJobs(planned, wanted, onNotice) : wanted;
  const pool = await openPool(jobs);
  try {
    await serveQueue({
      url: redis,
      offered,
      collectReads: readsOfWorker(planned),
      pool: options.jobs === undefined ? safePool(pool, jobs, onNotice) : pool,
      jobs,
      signal,
      onNotice,
    });
  } finally {
    await pool.close();
  }
}
