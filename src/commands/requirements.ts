// The combinations of options that a run refuses. They are checked before any task runs, so that no work is wasted.

import { SolvepoolError } from "../core/errors.ts";
import { OPTIONS } from "../core/option-table.ts";
import { countsInstructions, flagName, hasRevisions, type Request, requireNoneRefused } from "../core/options.ts";
import { formatSize } from "../core/units.ts";
import { LARGEST_FILE } from "../engine/sources/file.ts";
import type { Workload } from "../plan/workload.ts";
import type { Schedule } from "../schedule/run.ts";

function requireFitForWorkers(request: Request, isCounted: boolean): void {
  const isSet = (key: keyof Request): boolean => [request[key]].flat().some(Boolean);
  const localOnly = (["against", "commits", "keep", "profile"] as const).find(isSet);
  if (localOnly)
    throw new SolvepoolError(
      `${flagName(OPTIONS[localOnly])} does not work with --redis: a worker runs only the code that it was started with`,
    );
  if (isCounted)
    throw new SolvepoolError(
      "--measure instructions does not work with --redis: counts from different processors do not compare",
    );
  if ((request.inputBytes ?? 0) > LARGEST_FILE)
    throw new SolvepoolError(`with --redis, --input-limit can be at most ${formatSize(LARGEST_FILE)}`);
}

function requireFitForShards({ shard, slurm, sbatch, profile }: Request, isRemote: boolean): void {
  if (sbatch !== undefined && slurm === undefined) throw new SolvepoolError("--sbatch needs --slurm");
  if (shard !== undefined && slurm !== undefined)
    throw new SolvepoolError("--shard does not work with --slurm, which makes the shards itself");
  if (slurm !== undefined && isRemote) throw new SolvepoolError("--slurm does not work with --redis; choose one");
  if (profile && (shard ?? slurm) !== undefined)
    throw new SolvepoolError(`--profile does not work with --${shard ? "shard" : "slurm"}: profiles cannot be merged`);
}

/** The checks that need no plan. Call this once the batch files are merged in, before anything is built. */
export function requireValidRequest(request: Request, { name, repeats }: Schedule, isRemote: boolean): void {
  requireNoneRefused(name, request);
  if (name === "tune" && (request.solvers?.length ?? 0) > 1)
    throw new SolvepoolError("tune takes one solver; to choose among several, make that a parameter of one command");
  if (name === "tune" && request.solvers?.some((choice) => typeof choice === "object" && choice.params))
    throw new SolvepoolError("tune takes no params in the entry of its solver; put them beside solvers");
  if (isRemote) requireFitForWorkers(request, countsInstructions(request, name));
  requireFitForShards(request, isRemote);
  if (request.keep?.length && !hasRevisions(request)) throw new SolvepoolError("--keep needs --against or --commits");
  if (request.failSlower !== undefined && !repeats)
    throw new SolvepoolError("--fail-slower needs bench, since a single time for each task is no evidence");
  if (request.profile && repeats) throw new SolvepoolError("--profile needs run, since profiling changes the times");
  if (request.failSlower !== undefined && request.repeat === 1)
    throw new SolvepoolError("--fail-slower needs at least 2 repeats, for an interval");
}

/** The checks that need the plan and the variants. */
export function requireValidWorkload({
  request,
  plan,
  variants,
}: Pick<Workload, "request" | "plan" | "variants">): void {
  const gate = (["failSlower", "failWorse"] as const).find((key) => request[key] !== undefined);
  if (gate && variants.length < 2 && !hasRevisions(request))
    throw new SolvepoolError(
      `${flagName(OPTIONS[gate])} needs something to compare with: give --against HEAD, or a second solver`,
    );
  if (request.failWorse !== undefined && !plan.objective)
    throw new SolvepoolError("--fail-worse needs an objective: give --minimize or --maximize");
  if (request.profile && plan.needed !== undefined)
    throw new SolvepoolError(`--profile adds to ${plan.needed}, so it cannot be the objective in the same run`);
  if (request.profile && !variants.some(({ kind }) => kind === "module"))
    throw new SolvepoolError("--profile needs a solver that is a JS or TS module");
}
