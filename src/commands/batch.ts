// `run`, `bench` and `tune`, from options to reports. Each of these steps calls the next:
//
//   executeBatch   starts again whenever a file changes under the run
//   attemptBatch   plans the run and opens a backend, and afterwards writes the files of `--export`
//   runInFolder    holds the lock of the run folder
//   runAndReport   follows the schedule, and writes the reports

import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { taskDescriber } from "../analysis/task-results.ts";
import type { Backend } from "../backends/backend.ts";
import { jobsWithCores, openPool, openRedis, requireJobs } from "../backends/open.ts";
import { maskPassword } from "../backends/redis/url.ts";
import { attempt, NothingRanError, PartialRunError, SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { usableCores } from "../core/machine.ts";
import { type CommandOptions, optionDefault, overrideRequest, pickWorkOptions, type Request } from "../core/options.ts";
import { isWithin } from "../core/paths.ts";
import type { Progress, ProgressOptions } from "../core/progress.ts";
import { unpackResults } from "../core/result-columns.ts";
import { counted, listed } from "../core/words.ts";
import { isUnobserved } from "../engine/protocol.ts";
import type { RunView } from "../export/report.ts";
import { runFile } from "../export/run-file.ts";
import { JOURNAL_FILE, RUN_FILE } from "../journal/format.ts";
import { writeAtomically } from "../journal/output-files.ts";
import { relocateRecord } from "../journal/project.ts";
import { readLastInvocation } from "../journal/read.ts";
import { readGitState, withChanges } from "../plan/git-state.ts";
import { findProjectFile, PROJECT_FILE, reportsFolder } from "../plan/project-file.ts";
import type { RestartHint } from "../plan/read-set.ts";
import { mayBeBatchFile, prepareWorkload, type Workload } from "../plan/workload.ts";
import type { RunStart } from "../record/entries.ts";
import { RunRecord } from "../record/record.ts";
import { Driver } from "../schedule/driver.ts";
import { type InvocationOptions, Run, type Schedule } from "../schedule/run.ts";
import { Exports, runFindings } from "./exports.ts";
import { writeReports } from "./reports.ts";
import { requireValidRequest, requireValidWorkload } from "./requirements.ts";
import { withRestarts } from "./restarts.ts";
import { claimFolder, keepPatch, requireUnusedFolder } from "./run-folder.ts";
import type { RunOptions } from "./run-options.ts";
import { safeJobs } from "./unobserved-jobs.ts";

export interface BatchOptions extends Omit<RunOptions, "answers">, CommandOptions<"bench" | "tune"> {
  commandLine?: string[];
  onNotice?(message: string): void;
  /** Whether to run first the instances on which the resumed run failed. */
  failuresFirst?: boolean;
  /** For `init`, which must try the options alone. */
  ignoresProject?: boolean;
  /** Is called with the request once its batch files are merged in, before anything is built. */
  onRequest?(request: Request): Promise<void>;
  /** Is called when planning ends. Before that call, an interrupted run has nothing to report. */
  onPlanned?(workload: Workload): void;
}

/** Checks `--out`, and reads the invocation that `--resume` continues, without its results. A new run has none. */
function findInvocationToResume(command: string, options: BatchOptions): RunRecord | undefined {
  const { out, resume = false, paths, problem, assumeSame } = options;
  if (assumeSame?.length && !resume) throw new SolvepoolError("--assume-same needs --resume");
  if (resume && out === undefined)
    throw new SolvepoolError("--resume needs --out, the folder of the run to go on with");
  if (out !== undefined) requireUnusedFolder(out, resume, { isSearch: command === "tune" });
  if (!resume || out === undefined) return undefined;
  const last = readLastInvocation(out, false);
  if (last instanceof RunRecord) {
    if (last.start.command !== command)
      throw new SolvepoolError(`${out} was made by ${last.start.command}; resume it with that command`);
    const held = last.request.shard;
    // Two shards that were given one folder by mistake would hide each other's results. 1/1 hides none.
    if (options.shard !== undefined && options.shard !== held && options.shard !== "1/1")
      throw new SolvepoolError(
        `${out} holds ${held ? `shard ${held}` : "a whole run"}; give shard ${options.shard} another --out`,
      );
    relocateRecord(last, out, Boolean(paths?.length));
    return last;
  }
  // With nothing to resume, a command that names its instances or its problem, or is in a project, starts a new run.
  if (paths?.length || (!last && (problem ?? findProjectFile()) !== undefined)) return undefined;
  throw last ?? new SolvepoolError(`${out} holds no run to resume; to start one there, name its instances`);
}

/**
 * A command that names no instances takes the project's. With `--resume`, it repeats the `last` request instead, in
 * that request's working directory. Its options override either.
 */
function resolveRequest(
  schedule: Schedule,
  options: BatchOptions,
  last: RunStart | undefined,
): { request: Request; jobs?: number; areJobsGiven?: boolean } {
  const given = pickWorkOptions(options);
  const { cores } = options;
  const wanted = options.jobs ?? (schedule.repeats && cores !== undefined ? optionDefault("jobs", "bench") : undefined);
  const jobs =
    cores === undefined || (options.redis ?? given.slurm ?? last?.submission) !== undefined
      ? wanted
      : jobsWithCores(cores, wanted);
  // Parameters keep their earlier order, since labels follow that order and stored answers are found by label.
  const position = (name: string): number => [...Object.keys(last?.request.params ?? {}), name].indexOf(name);
  given.params &&= Object.fromEntries(Object.entries(given.params).sort(([a], [b]) => position(a) - position(b)));
  const areJobsGiven = options.jobs !== undefined;
  if (!last || given.paths?.length) {
    const projectFile = given.paths?.length || options.ignoresProject ? undefined : findProjectFile();
    const paths = projectFile ? [projectFile] : given.paths;
    return { request: { ...given, paths, projectFile, cwd: process.cwd() }, jobs, areJobsGiven };
  }
  return {
    request: overrideRequest(last.request, given),
    jobs: jobs ?? last.jobs,
    areJobsGiven: jobs === undefined ? last.areJobsGiven : areJobsGiven,
  };
}

/** Removes a new run's journal, so that the command can be given again. */
function discardEmptyRun(folder: string, { start }: RunRecord): void {
  if (!start.resumed) for (const name of [JOURNAL_FILE, RUN_FILE]) rmSync(join(folder, name), { force: true });
}

/** For a run whose files all belong to other problems. */
function noInstanceError({ start, plan, variants }: RunRecord): SolvepoolError {
  const problems = new Set(variants.map((spec) => (spec.kind === "builtin" ? spec.problem : `${plan.problem.id}`)));
  return new SolvepoolError(
    `no instance of ${listed([...problems], "or")} found among ${counted(start.instances, "file")}`,
  );
}

/** Judges stored answers again. They are on this machine, so a run on remote workers opens a pool for them. */
async function judgeAgain(run: Run): Promise<void> {
  if (run.record.start.jobs !== undefined) return run.judgeAgain(run.driver);
  const pool = await openPool(safeJobs(run.workload, usableCores()));
  await run.judgeAgain(new Driver(pool, run.driver)).finally(() => pool.close());
}

export function createDriver(
  backend: Backend,
  workload: Workload,
  jobs: number | undefined,
  options: ProgressOptions = {},
): Driver {
  // Without the observer, no task may wait in the pool: its writes would be blamed on the task before it.
  const isAlone = jobs === 1 && isUnobserved(workload);
  const isInJob = workload.shard !== undefined && process.env.SLURM_JOB_ID !== undefined;
  return new Driver(backend, { ...options, isAlone, isInJob });
}

/** Does an invocation's work. Under `--slurm`, its jobs do, and each of them comes through here. */
export async function followSchedule(run: Run, schedule: Schedule): Promise<void> {
  if (run.record.start.submission !== undefined) return schedule.follow(run);
  await run.startSideChecks();
  if (run.toJudge.length > 0) await judgeAgain(run);
  await schedule.follow(run);
  if (!run.driver.signal?.aborted) run.reads.tree.checkForEdits();
}

/** Follows the schedule, and writes the reports even if that fails. The caller must have claimed the folder. */
export async function runAndReport(
  folder: string,
  workload: Workload,
  backend: Backend,
  invocation: InvocationOptions,
  options: Pick<BatchOptions, "signal" | "onProgress" | "onResult"> = {},
): Promise<RunView> {
  const profiling = workload.plan.profile && (await import("./profiles.ts"));
  const onProgress = (progress: Progress): void => {
    const failed = run.record.results.failures;
    options.onProgress?.(failed > 0 ? { failed, ...progress } : progress);
  };
  const driver = createDriver(backend, workload, invocation.jobs, { signal: options.signal, onProgress });
  const run: Run = new Run(folder, workload, driver, invocation);
  if (options.onResult) {
    const describe = taskDescriber(run.record, true);
    run.onResults = (batch) => {
      for (const result of unpackResults(batch)) options.onResult?.(describe(result));
    };
  }
  const conclude = (finished: boolean): RunView => {
    // The backend closes first, so that no solver keeps running while the reports are written.
    backend.close().catch(() => {});
    run.end(finished, backend.workers, profiling?.writeProfiles(folder, run.record));
    if (finished && run.record.results.size === 0 && !run.record.isPart) {
      discardEmptyRun(folder, run.record);
      throw noInstanceError(run.record);
    }
    return writeReports(folder, run.record);
  };
  try {
    writeAtomically(join(folder, RUN_FILE), runFile(run.record));
    await followSchedule(run, invocation.schedule);
  } catch (error) {
    if (error instanceof NothingRanError) {
      run.end(false);
      discardEmptyRun(folder, run.record);
      throw error;
    }
    // What stopped the run, such as a full disk, may well stop its reports too.
    attempt(() => conclude(false));
    throw error;
  }
  return conclude(!options.signal?.aborted);
}

async function runInFolder(
  workload: Workload,
  backend: Backend,
  invocation: InvocationOptions,
  options: BatchOptions,
  patch: Uint8Array | undefined,
): Promise<RunView> {
  const { projectFile } = workload.request;
  const { folder, unlock } = claimFolder({ out: options.out, projectFile }, invocation.resume);
  try {
    keepPatch(folder, patch);
    await backend.claim?.(folder, workload.plan, workload.variants, (path) => workload.recorder.recordedState(path));
    return await runAndReport(folder, workload, backend, invocation, options);
  } catch (error) {
    const resumable = error instanceof SolvepoolError && isFile(join(folder, JOURNAL_FILE));
    throw resumable ? new PartialRunError(error, folder) : error;
  } finally {
    unlock();
  }
}

/** A run of a few named files needs only a thread for each file. Every further thread would delay the start. */
function usefulThreads({ paths = [], cwd, params, seeds, space }: Request, jobs: number): number {
  if (params || seeds || space) return jobs;
  const isInstance = (path: string): boolean => !mayBeBatchFile(path, cwd) && isFile(resolve(cwd, path));
  return paths.length > 0 && paths.length < jobs && paths.every(isInstance) ? paths.length : jobs;
}

const loadSlurm = (): Promise<typeof import("../schedule/slurm/submission.ts")> =>
  import("../schedule/slurm/submission.ts");

async function attemptBatch(schedule: Schedule, options: BatchOptions, restartHints: RestartHint[]): Promise<RunView> {
  const startedAt = new Date();
  const { redis, resume = false, onNotice } = options;
  const last = findInvocationToResume(schedule.name, options);
  const { request, areJobsGiven, jobs: wanted } = resolveRequest(schedule, options, last?.start);
  const jobs = wanted ?? (schedule.repeats ? optionDefault("jobs", "bench") : usableCores());
  requireJobs(jobs);
  if (redis !== undefined && options.cores !== undefined)
    throw new SolvepoolError("with --redis, give --cores to each worker");
  const reports = request.projectFile && reportsFolder(request.projectFile);
  const gitState = readGitState(request.cwd, reports);
  const saving = options.save ? await import("./save-setting.ts") : undefined;
  const { out, cores, assumeSame } = options;
  const wasSubmitted = out !== undefined && last?.start.submission !== undefined;
  const submitted = wasSubmitted ? await (await loadSlurm()).findEarlierSubmission(out, last) : undefined;
  // The pool opens before planning, so that its threads start up while the instances are being found.
  let backend = redis === undefined ? await openPool(request.slurm ? 1 : usefulThreads(request, jobs)) : undefined;
  let workload: Workload | undefined;
  let exports: Exports | undefined;
  const onRequest = async (merged: Request): Promise<void> => {
    requireValidRequest(merged, schedule, redis !== undefined);
    if (options.save && merged.projectFile === undefined)
      throw new SolvepoolError(`--save writes to ${PROJECT_FILE}, so it needs that file, and a command without paths`);
    saving?.requireSameAsRun(merged);
    await options.onRequest?.(merged);
    if (merged.slurm !== undefined) await (await loadSlurm()).requireSubmittable(merged);
    else if (submitted) (await loadSlurm()).requireNoJobs(`${out}`, submitted.workingJobs);
    exports = new Exports(merged.export, merged.cwd);
    backend ??= await openRedis(`${redis}`, onNotice);
  };
  try {
    const { signal, onProgress } = options;
    workload = await prepareWorkload(request, {
      earlier: last,
      assumeSame,
      copies: submitted?.order?.copies,
      // A build would replace the programs under the jobs that run them.
      isBuilt: Boolean(submitted?.workingJobs.length),
      command: schedule.name,
      onRequest,
      signal,
      onProgress,
    });
    requireValidWorkload(workload);
    saving?.requireSavable(workload);
    exports?.requireNoInputOverwritten(workload, workload.references);
    const jobsGiven = areJobsGiven ? wanted : undefined;
    const command = schedule.repeats ? "bench" : "run";
    const submission =
      workload.request.slurm === undefined
        ? undefined
        : await (await loadSlurm()).Submission.open(workload, {
            command,
            jobs: jobsGiven,
            cores,
            assumeSame,
            out,
            last,
            submitted,
            onNotice,
          });
    options.onPlanned?.(workload);
    const { git, patch, warning } = await gitState;
    if (warning) workload.warnings.push(warning);
    if (reports && options.out !== undefined && !isWithin(resolve(request.cwd, reports), resolve(options.out)))
      onNotice?.(`${options.out} is outside ${reports}, so the project's later runs and history will not see this run`);
    let localJobs: number | undefined;
    if (submission) {
      localJobs = jobsGiven;
      await backend?.close();
    } else if (redis === undefined) {
      // After a restart for a changed file, the first attempt has already given the notice.
      localJobs = areJobsGiven ? jobs : safeJobs(workload, jobs, restartHints.length > 0 ? undefined : onNotice);
    }
    const invocation: InvocationOptions = {
      commandLine: (options.commandLine ?? []).map(maskPassword),
      jobs: localJobs,
      areJobsGiven,
      request,
      git: await withChanges(git, workload.request),
      failuresFirst: options.failuresFirst,
      namesInstances: Boolean(options.paths?.length),
      lessons: restartHints,
      schedule: submission ? { ...schedule, follow: (run) => submission.follow(run) } : schedule,
      submission: submission?.id,
      resume,
      startedAt,
    };
    const run = await runInFolder(workload, backend as Backend, invocation, options, patch);
    saving?.saveSetting(run);
    exports?.write(runFindings(run));
    return run;
  } finally {
    await backend?.close();
    await workload?.release();
  }
}

export const executeBatch = (schedule: Schedule, given: BatchOptions): Promise<RunView> =>
  withRestarts(given, (options, restartHints) => attemptBatch(schedule, options, restartHints));
