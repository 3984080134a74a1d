// `worker`: serves the chunks of runs on other machines, through Redis. With each chunk's results it reports the files
// that the tasks read, so that the coordinator can check that both machines have the same versions.

import type { ChunkReply } from "../backends/backend.ts";
import { jobsWithCores, openPool, requireJobs } from "../backends/open.ts";
import type { WorkerReads } from "../backends/redis/read-sets.ts";
import { serveQueue } from "../backends/redis/worker.ts";
import { tryStat } from "../core/files.ts";
import { groupBy, without } from "../core/lists.ts";
import type { CommandOptions } from "../core/options.ts";
import { columnsOver } from "../core/result-columns.ts";
import type { Chunk } from "../engine/items.ts";
import { extensionListing } from "../engine/observing/reads.ts";
import { baseSolverLabel, isUnobserved, listCodeParts, type SolverSpec } from "../engine/protocol.ts";
import { problemSolvers } from "../plan/candidates.ts";
import { isCode } from "../plan/languages.ts";
import { makePlan, type Planned } from "../plan/plan.ts";
import { chooseProblem } from "../plan/problem.ts";
import { projectTreeLister } from "../plan/project-tree.ts";
import { currentFileState, describeReadPath, FileChanged, snapshotReadSet } from "../plan/read-set.ts";
import { decodeRanges, encodeRanges, type FileVersion, sha256FromState } from "../record/file-table.ts";
import { safeJobs, safePool } from "./unobserved-jobs.ts";

/** The programs that a chunk's tasks started. `user` is the solver's label, or else the part that started one. */
function listStartedPrograms(
  chunk: Chunk,
  { reads, results }: ChunkReply,
  { recorder }: Planned,
): WorkerReads["programs"] {
  const { variant } = columnsOver(results.cells);
  const solverAt = (row: number): string => baseSolverLabel(chunk.variants.get(variant[row]) as SolverSpec);
  return reads.flatMap(({ reader, rows, reads: { programs } }) =>
    [...new Set(reader === "solver" ? rows.map(solverAt) : [reader])].flatMap((user) =>
      programs.map((path) => ({ path, sha256: sha256FromState(recorder.recordedState(path)), user })),
    ),
  );
}

/** A folder's files of one extension are taken for instances if there are more. A worker has no other way to tell. */
const MAX_DATA_FILES = 100;

/** The project's code and data files. Without the observer, a task may have read any of them. */
class UnobservedFiles {
  /** The code files, as an encoded read set. */
  readonly code: string;
  private data: string[];
  private hasRun = false;

  constructor({ plan, variants, recorder }: Planned) {
    const { files } = projectTreeLister(plan, variants, new Set())();
    const code = files.filter(isCode);
    const kinds = [...groupBy(without(files, code), extensionListing).values()];
    this.code = encodeRanges(recorder.add(snapshotReadSet(code)));
    this.data = kinds.flatMap((paths) => (paths.length > MAX_DATA_FILES ? [] : paths));
  }

  /** Call this after each chunk. Files that changed during the first chunk count as scratch files, and are dropped. */
  dataVersions(began: number): FileVersion[] {
    if (!this.hasRun) this.data = this.data.filter((path) => Number(tryStat(path)?.ctimeMs) < began);
    this.hasRun = true;
    return this.data.map((path) => [path, currentFileState(path)]);
  }
}

/**
 * Returns a function that lists what a chunk has read. If a file has changed since the worker first read it, that
 * function returns the file's name instead.
 */
function createReadCollector(
  planned: Planned,
): (chunk: Chunk, reply: ChunkReply, began: number) => WorkerReads | string {
  const { recorder } = planned;
  /** The read sets of all tasks so far. Timed repeats are not observed, and are taken to read these again. */
  const taskReadSets = new Set<string>();
  let unobserved = isUnobserved(planned) ? new UnobservedFiles(planned) : undefined;

  function describe(chunk: Chunk, reply: ChunkReply, began: number): WorkerReads {
    const built = listCodeParts(chunk.plan, chunk.variants.values()).map(({ read }) => read);
    if (reply.reads.some(({ reads }) => reads.isUnobservable)) unobserved ??= new UnobservedFiles(planned);
    for (const { reads, reader } of reply.reads) recorder.addWrites(reads, reader);
    const byTasks = reply.reads.map(({ reads, ...tasks }) => {
      const numbers = recorder.addReads(reads, tasks.reader);
      taskReadSets.add(encodeRanges(numbers));
      // The coordinator need not have a file that a task has written on this worker.
      const files = recorder.table
        .inputsIn(encodeRanges(without(numbers, decodeRanges(built))))
        .filter(([path]) => !recorder.isWritten(path));
      return { ...tasks, files, overwrites: reads.overwritten !== undefined };
    });
    // Only the check matters here: `wereTouched` throws if a file has changed.
    if (chunk.timing || unobserved) recorder.wereTouched([...taskReadSets, unobserved?.code]);
    const files = recorder.table.versionsIn([...built, unobserved?.code]).filter(([, state]) => sha256FromState(state));
    return {
      planned: files,
      data: unobserved?.dataVersions(began),
      byTasks,
      programs: listStartedPrograms(chunk, reply, planned),
    };
  }

  return (chunk, reply, began) => {
    try {
      return describe(chunk, reply, began);
    } catch (error) {
      if (error instanceof FileChanged) return describeReadPath(error.path);
      throw error;
    }
  };
}

interface WorkerOptions extends CommandOptions<"worker"> {
  redis: string;
  signal: AbortSignal;
  onNotice(message: string): void;
  onPlanned(): void;
}

/** Serves runs until the signal fires. It offers the built-in solvers, and the parts that the options name. */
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
      collectReads: createReadCollector(planned),
      pool: options.jobs === undefined ? safePool(pool, jobs, onNotice) : pool,
      jobs,
      signal,
      onNotice,
    });
  } finally {
    await pool.close();
  }
}
