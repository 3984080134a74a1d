// A run from start to reports: joins a schedule, a backend and the exporters.

import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { taskDescriber } from "../analysis/task-results.ts";
import type { Backend } from "../backends/backend.ts";
import { jobsWithCores, openPool, openRedis, requireJobs } from "../backends/open.ts";
import { maskPassword } from "../backends/redis/url.ts";
import { attempt, SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { usableCores } from "../core/machine.ts";
import { type CommandOptions, optionDefault, overrideRequest, pickWorkOptions, type Request } from "../core/options.ts";
import type { Progress } from "../core/progress.ts";
import { unpackResults } from "../core/result-columns.ts";
import { counted, listed } from "../core/words.ts";
import type { RunView } from "../export/report.ts";
import { runFile } from "../export/run-file.ts";
import { JOURNAL_FILE, RUN_FILE } from "../journal/format.ts";
import { writeAtomically } from "../journal/output-files.ts";
import { relocateRecord } from "../journal/project.ts";
import { readLastInvocation } from "../journal/read.ts";
import { readGitState } from "../plan/git-state.ts";
import { FileChanged, type RestartHint } from "../plan/read-set.ts";
import { mayBeBatchFile, prepareWorkload, type Workload } from "../plan/workload.ts";
import type { RunStart } from "../record/entries.ts";
import { RunRecord } from "../record/record.ts";
import { Driver } from "../schedule/driver.ts";
import { type InvocationOptions, Run, type Schedule } from "../schedule/run.ts";
import { CannotObserveError } from "../schedule/task-reads.ts";
import { Exports, inputsOf, runFindings } from "./exports.ts";
import { writeReports } from "./reports.ts";
import { requireSoundRequest, requireSoundWorkload } from "./requirements.ts";
import { claimFolder, requireUnused } from "./run-folder.ts";
import type { RunOptions } from "./run-options.ts";
import { isUnobserved, safeJobs } from "./unobserved-jobs.ts";

export interface BatchOptions extends Omit<RunOptions, "answers">, CommandOptions<"bench" | "tune"> {
  commandLine?: string[];
  onNotice?(message: string): void;
  failuresFirst?: boolean;
  /** Gets the request with its batch files read in, before anything is built. */
  onRequest?(request: Request): Promise<void>;
  /** Until then, an interruption has nothing to report. */
  onPlanned?(workload: Workload): void;
}

/** The run broke off, and its folder holds what was finished. */
export class BrokenOff extends SolvepoolError {
  readonly folder: string;

  constructor(cause: SolvepoolError, folder: string) {
    super(cause.message, { cause });
    this.folder = folder;
  }
}

/** The invocation that `resume` goes on with, without its results. */
function lastInvocation(command: string, options: BatchOptions): RunRecord | undefined {
  const { out, resume = false, paths, problem, assumeSame } = options;
  if (assumeSame?.length && !resume) throw new SolvepoolError("--assume-same needs --resume");
  if (resume && out === undefined)
    throw new SolvepoolError("--resume needs --out, the folder of the run to go on with");
  if (out !== undefined) requireUnused(out, resume, { isSearch: command === "tune" });
  if (!resume || out === undefined) return undefined;
  const last = readLastInvocation(out, false);
  if (last instanceof RunRecord) {
    if (last.start.command !== command)
      throw new SolvepoolError(`${out} was made by ${last.start.command}; resume it with that command`);
    relocateRecord(last, out, Boolean(paths?.length));
    return last;
  }
  if (paths?.length || (!last && problem !== undefined)) return undefined;
  throw last ?? new SolvepoolError(`${out} holds no run to resume; to start one there, name its instances`);
}

/** A bare `resume` repeats the request that the folder was last run with, from its working directory. */
function requestOf(
  schedule: Schedule,
  options: BatchOptions,
  last: RunStart | undefined,
): { request: Request; jobs?: number; areJobsGiven?: boolean } {
  const [given, { cores }] = [pickWorkOptions(options), options];
  const wanted = options.jobs ?? (schedule.repeats && cores !== undefined ? optionDefault("jobs", "bench") : undefined);
  const jobs = cores === undefined || options.redis !== undefined ? wanted : jobsWithCores(cores, wanted);
  // Labels follow the order of the parameters, and answers are found again by their labels.
  const place = (name: string): number => [...Object.keys(last?.request.params ?? {}), name].indexOf(name);
  given.params &&= Object.fromEntries(Object.entries(given.params).sort(([a], [b]) => place(a) - place(b)));
  const areJobsGiven = options.jobs !== undefined;
  if (!last || given.paths?.length) return { request: { ...given, cwd: process.cwd() }, jobs, areJobsGiven };
  return {
    request: overrideRequest(last.request, given),
    jobs: jobs ?? last.jobs,
    areJobsGiven: jobs === undefined ? last.areJobsGiven : areJobsGiven,
  };
}

function nothingToSolve(folder: string, { start, plan, variants }: RunRecord): SolvepoolError {
  if (!start.resumed) for (const name of [JOURNAL_FILE, RUN_FILE]) rmSync(join(folder, name), { force: true });
  const problems = new Set(variants.map((spec) => (spec.kind === "builtin" ? spec.problem : `${plan.problem.id}`)));
  return new SolvepoolError(
    `no instance of ${listed([...problems], "or")} found among ${counted(start.instances, "file")}`,
  );
}

/** Always on this machine, which has the stored answers. */
async function judgeAgain(run: Run): Promise<void> {
  if (run.record.start.jobs !== undefined) return run.judgeAgain(run.driver);
  const pool = await openPool(safeJobs(run.workload, usableCores()));
  await run.judgeAgain(new Driver(pool, run.driver)).finally(() => pool.close());
}

/** In a folder that is claimed. */
export async function runAndReport(
  folder: string,
  workload: Workload,
  backend: Backend,
  opening: InvocationOptions,
  options: Pick<BatchOptions, "signal" | "onProgress" | "onResult"> = {},
): Promise<RunView> {
  const profiling = workload.plan.profile && (await import("./profiles.ts"));
  const onProgress = (progress: Progress): void => {
    const failed = run.record.results.failures;
    options.onProgress?.(failed > 0 ? { ...progress, failed } : progress);
  };
  // No task may be waiting in the pool, or its changes of files would be taken for those of the one before.
  const isAlone = opening.jobs === 1 && isUnobserved(workload);
  const driver = new Driver(backend, { signal: options.signal, onProgress, isAlone });
  const run: Run = new Run(folder, workload, driver, opening);
  if (options.onResult) {
    const describe = taskDescriber(run.record, true);
    run.onResults = (batch) => {
      for (const result of unpackResults(batch)) options.onResult?.(describe(result));
    };
  }
  const conclude = (finished: boolean): RunView => {
    // Solvers stop now, not after the reports.
    backend.close().catch(() => {});
    run.end(finished, backend.workers, profiling?.writeProfiles(folder, run.record));
    if (finished && run.record.results.size === 0) throw nothingToSolve(folder, run.record);
    return writeReports(folder, run.record);
  };
  try {
    writeAtomically(join(folder, RUN_FILE), runFile(run.record));
    await run.startSideChecks();
    if (run.toJudge.length > 0) await judgeAgain(run);
    await opening.schedule.follow(run);
    if (!options.signal?.aborted) run.reads.tree.checkForEdits();
  } catch (error) {
    // What stopped the run, such as a full disk, may well stop its reports too.
    attempt(() => conclude(false));
    throw error;
  }
  return conclude(!options.signal?.aborted);
}

async function runInFolder(
  workload: Workload,
  backend: Backend,
  opening: InvocationOptions,
  options: BatchOptions,
): Promise<RunView> {
  const { folder, unlock } = claimFolder(options.out, opening.resume);
  try {
    await backend.claim?.(folder, workload.plan, workload.variants, (path) => workload.recorder.recordedState(path));
    return await runAndReport(folder, workload, backend, opening, options);
  } catch (error) {
    const resumable = error instanceof SolvepoolError && isFile(join(folder, JOURNAL_FILE));
    throw resumable ? new BrokenOff(error, folder) : error;
  } finally {
    unlock();
  }
}

/** A run of a few named files has no work for more threads than that, and each one delays the start. */
function threadsFor({ paths = [], cwd, params, seeds, space }: Request, jobs: number): number {
  if (params || seeds || space) return jobs;
  const isInstance = (path: string): boolean => !mayBeBatchFile(path, cwd) && isFile(resolve(cwd, path));
  return paths.length > 0 && paths.length < jobs && paths.every(isInstance) ? paths.length : jobs;
}

async function tryBatch(schedule: Schedule, options: BatchOptions, lessons: RestartHint[]): Promise<RunView> {
  const startedAt = new Date();
  const { redis, resume = false, onNotice } = options;
  const last = lastInvocation(schedule.name, options);
  const { request, areJobsGiven, jobs: wanted } = requestOf(schedule, options, last?.start);
  const jobs = wanted ?? (schedule.repeats ? optionDefault("jobs", "bench") : usableCores());
  requireJobs(jobs);
  if (redis !== undefined && options.cores !== undefined)
    throw new SolvepoolError("with --redis, give --cores to each worker");
  const gitState = readGitState(request.cwd);
  // First, so that threads start up while the instances are being found.
  let backend = redis === undefined ? await openPool(threadsFor(request, jobs)) : undefined;
  let workload: Workload | undefined;
  let exports: Exports | undefined;
  const onRequest = async (whole: Request): Promise<void> => {
    requireSoundRequest(whole, schedule, redis !== undefined);
    await options.onRequest?.(whole);
    exports = new Exports(whole.export, whole.cwd);
    backend ??= await openRedis(`${redis}`, onNotice);
  };
  try {
    const { signal, onProgress } = options;
    workload = await prepareWorkload(request, {
      earlier: last,
      assumeSame: options.assumeSame,
      command: schedule.name,
      onRequest,
      signal,
      onProgress,
    });
    requireSoundWorkload(workload);
    const planned = workload;
    exports?.spare(() => inputsOf(planned, planned.request, planned.references.values()));
    options.onPlanned?.(workload);
    const commandLine = (options.commandLine ?? []).map(maskPassword);
    const localJobs = (): number => (areJobsGiven ? jobs : safeJobs(planned, jobs, lessons[0] ? undefined : onNotice));
    const { git, warning } = await gitState;
    if (warning) workload.warnings.push(warning);
    const opening = {
      commandLine,
      jobs: redis === undefined ? localJobs() : undefined,
      areJobsGiven,
      request,
      git,
      failuresFirst: options.failuresFirst,
      namesInstances: Boolean(options.paths?.length),
      lessons,
    };
    const run = await runInFolder(workload, backend as Backend, { ...opening, schedule, resume, startedAt }, options);
    exports?.write(runFindings(run));
    return run;
  } finally {
    await backend?.close();
    await workload?.release();
  }
}

const MOST_RESTARTS = 4;

/** Where a file changes under the run, it starts again as `--resume` would, so its results are of one version. */
export async function executeBatch(schedule: Schedule, given: BatchOptions): Promise<RunView> {
  let [options, takesTurns] = [given, false];
  const lessons: RestartHint[] = [];
  const onPlanned = (workload: Workload): void => {
    // Only the observer can tell an edit from a scratch file that tasks share.
    takesTurns = given.redis === undefined && isUnobserved(workload);
    given.onPlanned?.(workload);
  };
  for (let restarts = 0; ; restarts++) {
    try {
      return await tryBatch(schedule, { ...options, onPlanned }, lessons);
    } catch (error) {
      const cause = error instanceof BrokenOff ? error.cause : error;
      if (!(cause instanceof FileChanged || cause instanceof CannotObserveError) || given.signal?.aborted) throw error;
      if (restarts === MOST_RESTARTS) {
        (error as Error).message +=
          `, again and again; if your solver writes it, or it does not matter, resume with --assume-same and its name or its folder`;
        throw error;
      }
      if (error instanceof BrokenOff) options = { ...options, out: error.folder, resume: true };
      if (cause instanceof CannotObserveError) (await import("../plan/observer.ts")).giveUpObserving();
      else lessons.push(cause.restartHint);
      const alone = takesTurns && Number(options.jobs) > 1 ? ", with one task at a time" : "";
      if (takesTurns) options = { ...options, jobs: 1 };
      given.onNotice?.(`${cause.message}, so the run starts again${alone}`);
    }
  }
}
