import type { ChunkReply } from "../backends/backend.ts";
import { jobsWithCores, openPool, requireJobs } from "../backends/open.ts";
import type { WorkerReads } from "../backends/redis/read-files.ts";
import { serveQueue } from "../backends/redis/worker.ts";
import { SolvepoolError } from "../core/errors.ts";
import { without } from "../core/lists.ts";
import type { OptionsOf } from "../core/options.ts";
import { columnsOver } from "../core/result-columns.ts";
import type { Chunk } from "../engine/items.ts";
import { hasCode, partsOf, type SolverSpec, solverOf } from "../engine/protocol.ts";
import { ownSolvers } from "../plan/candidates.ts";
import { isCode } from "../plan/languages.ts";
import { makePlan, type Planned } from "../plan/plan.ts";
import { chooseProblem } from "../plan/problem.ts";
import { treeOf } from "../plan/project-tree.ts";
import { FileChanged, nameOfRead, readSetOf } from "../plan/read-set.ts";
import { numbersIn, rangesOf, sha256In } from "../record/file-table.ts";

export interface WorkerOptions extends OptionsOf<"worker"> {
  redis: string;
  signal: AbortSignal;
  onNotice(message: string): void;
  onPlanned(): void;
}

/** Where nothing is observed, a task is taken to read the code below the folders of its parts. */
function readerOf({ plan, variants, recorder }: Planned): (chunk: Chunk, reply: ChunkReply) => WorkerReads | string {
  const { table } = recorder;
  const code =
    plan.observer || !partsOf(plan, variants).some(hasCode)
      ? []
      : treeOf(plan, variants, new Set()).files.filter(isCode);
  const unobserved = rangesOf(recorder.add(readSetOf(code)));
  /** What timed repeats read again. */
  const seen = new Set([unobserved]);
  return (chunk, { reads, results, interruption }) => {
    if (interruption?.isHidden)
      throw new SolvepoolError(
        "a program gains privileges or is of another architecture, so its files cannot be observed",
      );
    const planned = partsOf(chunk.plan, chunk.variants.values()).map(({ read }) => read);
    try {
      for (const own of reads) recorder.addWrites(own.reads);
      const byTasks = reads.map(({ reads: own, ...others }) => {
        const numbers = recorder.addReads(own);
        seen.add(rangesOf(numbers));
        const files = table.versionsIn(rangesOf(without(numbers, numbersIn(...planned))));
        return { ...others, files, overwrites: own.overwritten !== undefined };
      });
      const { variant } = columnsOver(results.cells);
      const programs = reads.flatMap(({ reader, rows, reads: own }) => {
        const users =
          reader === "solver" ? rows.map((row) => solverOf(chunk.variants.get(variant[row]) as SolverSpec)) : [reader];
        return [...new Set(users)].flatMap((user) =>
          own.programs.map((path) => ({ path, sha256: sha256In(recorder.versionOf(path)), user })),
        );
      });
      if (chunk.timing || !plan.observer) recorder.wereTouched([...seen]);
      return {
        planned: table.versionsIn(...planned, unobserved).filter(([, state]) => sha256In(state)),
        byTasks,
        programs,
      };
    } catch (error) {
      if (error instanceof FileChanged) return nameOfRead(error.paths[0]);
      throw error;
    }
  };
}

/** Serves runs until the signal fires, with the built-ins and whatever the options name. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { redis, signal, onNotice, cores } = options;
  const jobs = jobsWithCores(cores, options.jobs);
  const request = { ...options, cwd: process.cwd() };
  requireJobs(jobs);
  const planned = await makePlan(request, [], { isOffer: true });
  const { plan, variants, problem, warnings, timingWarnings, recorded } = planned;
  options.onPlanned();
  for (const warning of [...warnings, ...timingWarnings]) onNotice(warning);
  const builtins = ownSolvers(await chooseProblem(undefined, request.cwd)).flat();
  const solvers = [...variants, ...ownSolvers(problem).flat().map(recorded), ...builtins];
  const offered = { plan, solvers, variantOf: planned.space && planned.variantOf };
  const pool = await openPool(jobs);
  try {
    await serveQueue({
      url: redis,
      offered,
      readsOf: readerOf(planned),
      pool,
      jobs,
      signal,
      onNotice,
    });
  } finally {
    await pool.close();
  }
}
