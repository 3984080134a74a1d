// A run or a benchmark from start to reports: joins the coordinator, a backend and the report writer.
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Backend } from "../backends/backend.ts";
import { defaultJobs, fittingJobs, openPool, openRedis, requireJobs } from "../backends/open.ts";
import { withoutPassword } from "../backends/redis/url.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { defaultOf, type OptionsOf, overriddenRequest, type Request, workOf } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import { formatSize } from "../core/units.ts";
import { counted, listed } from "../core/words.ts";
import { LARGEST_FILE } from "../engine/sources/file.ts";
import { JOURNAL_FILE, RUN_FILE } from "../journal/format.ts";
import { followMove } from "../journal/moved.ts";
import { readLast } from "../journal/read.ts";
import { RunRecord } from "../journal/record.ts";
import { taskDescriber } from "../report/columns.ts";
import { ResultPass } from "../report/result-pass.ts";
import type { Report } from "../report/types.ts";
import { writeReports } from "../report/write.ts";
import { claimFolder, requireUnused } from "../run/folder.ts";
import { Invocation, type Opening } from "../run/invocation.ts";
import type { Observer, Progress } from "../run/observer.ts";
import { mayBeBatchFile, prepare, type Workload } from "../run/prepare.ts";
import type { RunOptions } from "./run-options.ts";

export interface BatchOptions extends RunOptions, OptionsOf<"bench"> {
  commandLine?: string[];
  onProgress?(progress: Progress): void;
  onNotice?(message: string): void;
  /** Until then, an interruption has nothing to report. */
  onPlanned?(): void;
}

/** The run broke off, and its folder holds what was finished. */
export class BrokenOff extends SolvepoolError {
  readonly folder: string;

  constructor(cause: SolvepoolError, folder: string) {
    super(cause.message, { cause });
    this.folder = folder;
  }
}

/** A bare `resume` repeats the request that the folder was last run with, from its working directory. */
function requestOf(command: string, options: BatchOptions): { request: Request; jobs?: number } {
  const { out, resume, jobs } = options;
  const given = workOf(options);
  if (resume && out === undefined)
    throw new SolvepoolError("--resume needs --out, the folder of the run to go on with");
  if (out !== undefined) requireUnused(out, resume ?? false);
  const found = resume && out !== undefined ? readLast(out, false) : undefined;
  if (found instanceof Error && !given.paths?.length) throw found;
  if (found instanceof RunRecord) followMove(found, `${out}`);
  const last = found instanceof RunRecord ? found.start : undefined;
  if (last && last.command !== command) {
    throw new SolvepoolError(`${out} was made by ${last.command}; resume it with that command`);
  }
  if (resume && !last && !given.paths?.length && given.problem === undefined) {
    throw new SolvepoolError(`${out} holds no run to resume; to start one there, name its instances`);
  }
  const { params: earlier = {} } = (last?.request ?? {}) as Request;
  // Labels follow the order of the parameters, and results are found again by their labels.
  const place = (name: string): number => [...Object.keys(earlier), name].indexOf(name);
  if (last && given.params)
    given.params = Object.fromEntries(Object.entries(given.params).sort(([a], [b]) => place(a) - place(b)));
  if (!last || given.paths?.length) return { request: { ...given, cwd: process.cwd() }, jobs };
  return {
    request: overriddenRequest(last.request as Request, given),
    jobs: jobs ?? (last.jobs && fittingJobs(last.jobs, options.onNotice)),
  };
}

function nothingToSolve(folder: string, { start, plan }: RunRecord): SolvepoolError {
  if (!start.resumed) for (const name of [JOURNAL_FILE, RUN_FILE]) rmSync(join(folder, name), { force: true });
  const problems = new Set(
    plan.solvers.map((solver) => (solver.kind === "builtin" ? solver.problem : `${plan.problem.id}`)),
  );
  return new SolvepoolError(
    `no instance of ${listed([...problems], "or")} found among ${counted(start.instances, "file")}`,
  );
}

function observerOf(record: RunRecord, options: BatchOptions, pass: ResultPass | undefined): Observer {
  const { signal, onResult } = options;
  const onProgress = (progress: Progress): void => {
    pass?.catchUp();
    options.onProgress?.(progress);
  };
  if (!onResult) return { signal, onProgress };
  const describe = taskDescriber(record);
  const onResults = (results: Result[]): void => {
    for (const result of results) onResult(describe(result));
  };
  return { signal, onProgress, onResults };
}

async function workAndReport(
  folder: string,
  workload: Workload,
  opening: Opening,
  backend: Backend,
  options: BatchOptions,
): Promise<Report> {
  const invocation = new Invocation(folder, workload, opening);
  const { journal } = invocation;
  const pass = new ResultPass(folder, journal.record);
  const observer = observerOf(journal.record, options, opening.command === "run" ? pass : undefined);
  const conclude = (finished: boolean): Report => {
    // Solvers stop now, not after the reports.
    backend.close().catch(() => {});
    invocation.end(finished, backend);
    if (finished && journal.record.results.size === 0) throw nothingToSolve(folder, journal.record);
    return writeReports(folder, journal.record, pass);
  };
  let concluding = false;
  try {
    await invocation.solveRemaining(backend, observer);
    if (opening.command === "bench") {
      await (await import("../bench/measure.ts")).measure(workload, invocation, backend, observer);
    }
    concluding = true;
    return conclude(!options.signal?.aborted);
  } catch (error) {
    try {
      if (!concluding) conclude(false);
    } catch {
      // What stopped the run, such as a full disk, may well stop its reports too.
    }
    throw error;
  } finally {
    pass.discard();
  }
}

/** A run of a few named files has no work for more threads than that, and each one delays the start. */
function threadsFor({ paths = [], cwd, params, seeds }: Request, jobs: number): number {
  if (params || seeds) return jobs;
  const isInstance = (path: string): boolean => !mayBeBatchFile(path) && isFile(resolve(cwd, path));
  return paths.length > 0 && paths.length < jobs && paths.every(isInstance) ? paths.length : jobs;
}

export async function executeBatch(command: "run" | "bench", options: BatchOptions): Promise<Report> {
  const startedAt = new Date();
  const { redis, onNotice } = options;
  const { request, jobs = command === "bench" ? defaultOf("jobs", command) : defaultJobs(onNotice) } = requestOf(
    command,
    options,
  );
  requireJobs(jobs);
  const threads = command === "run" ? threadsFor(request, jobs) : jobs;
  // First, so that threads start up while the instances are being found.
  const backend = await (redis === undefined ? openPool(threads) : openRedis(redis, onNotice));
  try {
    const workload = await prepare(request);
    if (redis !== undefined && (workload.plan.inputBytes ?? 0) > LARGEST_FILE) {
      throw new SolvepoolError(`with --redis, --input-limit can be at most ${formatSize(LARGEST_FILE)}`);
    }
    options.onPlanned?.();
    const resume = options.resume ?? false;
    const { folder, unlock } = claimFolder(options.out, resume);
    try {
      await backend.claim?.(folder);
      const commandLine = (options.commandLine ?? []).map(withoutPassword);
      const localJobs = redis === undefined ? jobs : undefined;
      const opening = { command, commandLine, jobs: localJobs, request, resume, startedAt };
      return await workAndReport(folder, workload, opening, backend, options);
    } catch (error) {
      const resumable = error instanceof SolvepoolError && isFile(join(folder, JOURNAL_FILE));
      throw resumable ? new BrokenOff(error, folder) : error;
    } finally {
      unlock();
    }
  } finally {
    await backend.close();
  }
}
