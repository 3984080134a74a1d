// One job of a run under `--slurm`: it resumes its shard, within the processors and the memory that Slurm has given it.
// Every try of a job is the same, so a job goes on where it stopped, whatever stopped it.

import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openPool } from "../backends/open.ts";
import { errorMessage, SolvepoolError, tryTo } from "../core/errors.ts";
import { allocatedCores } from "../core/machine.ts";
import { formatSize, MIB } from "../core/units.ts";
import { FolderInUseError, lockFolder } from "../journal/lock.ts";
import { writeAtomically } from "../journal/output-files.ts";
import { countOnlyVariables } from "../plan/environment.ts";
import { readGitState, withChanges } from "../plan/git-state.ts";
import type { RestartHint } from "../plan/read-set.ts";
import { takeSharedBuilds } from "../plan/shared-builds.ts";
import { prepareWorkload } from "../plan/workload.ts";
import type { RunRecord } from "../record/record.ts";
import { SCHEDULES } from "../schedule/index.ts";
import { Run, type Schedule } from "../schedule/run.ts";
import { requeueThisJob } from "../schedule/slurm/client.ts";
import {
  type JobOrder,
  type JobStatus,
  jobFolder,
  measureProgress,
  orderFile,
  readOrder,
  readStatus,
  statusFile,
} from "../schedule/slurm/job-files.ts";
import { createDriver, followSchedule } from "./batch.ts";
import { type Restartable, withRestarts } from "./restarts.ts";
import { safeJobs } from "./unobserved-jobs.ts";

/** The memory that solvepool itself takes. */
const OWN_MEMORY = { base: 128 * MIB, perTask: 32 * MIB };
const STATUS_INTERVAL_MS = 1000;
/** A try that has lost its node leaves a lock, which ends after a minute of silence. */
const LOCK_WAIT_MS = 90_000;

/** No job of the submission could do better, so none is tried again. */
class Refusal extends SolvepoolError {}

/** The memory that Slurm has given this job. `--mem 0`, or a cluster that does not count memory, sets no limit. */
function allocatedBytes({ SLURM_MEM_PER_NODE: perNode, SLURM_MEM_PER_CPU: perCore } = process.env): number {
  return (
    MIB * (perNode === undefined ? Number(perCore) * allocatedCores() : Number(perNode)) || Number.POSITIVE_INFINITY
  );
}

/** How many tasks fit in the job at once, if each takes all that its limit allows. */
function countFittingTasks({ taskBytes, cores = 1 }: JobOrder): number {
  const each = taskBytes + OWN_MEMORY.perTask;
  const byMemory = Math.floor((allocatedBytes() - OWN_MEMORY.base) / each);
  if (byMemory < 1)
    throw new Refusal(
      `a job has ${formatSize(allocatedBytes())} of memory, which is too little for solvepool and a task of ${formatSize(taskBytes)}; lower --memory, or put --mem ${Math.ceil((each + OWN_MEMORY.base) / MIB)}M in --sbatch, and add --resume`,
    );
  if (cores > allocatedCores())
    throw new Refusal(
      `a job has fewer processors than the ${cores} of --cores; put -c ${cores} in --sbatch, and add --resume`,
    );
  return Math.min(byMemory, Math.floor(allocatedCores() / cores));
}

async function waitForLock(folder: string, until = Date.now() + LOCK_WAIT_MS): Promise<() => void> {
  try {
    return lockFolder(folder);
  } catch (error) {
    if (!(error instanceof FolderInUseError) || Date.now() > until) throw error;
    await sleep(STATUS_INTERVAL_MS);
    return waitForLock(folder, until);
  }
}

export class SlurmJob {
  private record: RunRecord | undefined;
  private status: JobStatus;
  /** The progress of the earlier tries, or else what this try found done. */
  private earlierProgress: number;
  private isTimeShort = false;

  constructor(
    private readonly submission: string,
    private readonly shard: number,
    private readonly onNotice: (message: string) => void,
  ) {
    this.status = { tasks: 0, failed: 0, progress: readStatus(submission, shard)?.progress ?? 0 };
    this.earlierProgress = this.status.progress;
  }

  /** Call this when Slurm says that the time limit is near. */
  noteTimeIsShort(): void {
    this.isTimeShort = true;
  }

  async run(): Promise<void> {
    const order = readOrder(this.submission);
    if (!order) throw new SolvepoolError(`cannot read ${orderFile(this.submission)}`);
    const unlock = await waitForLock(jobFolder(this.submission, this.shard));
    process.on("exit", unlock);
    const timer = setInterval(() => this.tick(), STATUS_INTERVAL_MS);
    try {
      tryTo(`enter ${order.cwd} on this node`, () => process.chdir(order.cwd));
      countOnlyVariables(order.variables);
      takeSharedBuilds(order.builds);
      const fitting = countFittingTasks(order);
      // Whatever else goes by the cores, such as counting instructions, must fit too.
      if (Number.isFinite(fitting)) process.env.SLURM_CPUS_ON_NODE = `${fitting * (order.cores ?? 1)}`;
      const schedule: Schedule = SCHEDULES[order.command];
      const options = { jobs: order.jobs, onNotice: this.onNotice };
      await withRestarts(options, (now, hints) => this.attempt(order, schedule, fitting, now, hints));
      this.writeStatus({ finished: true });
    } catch (error) {
      this.writeStatus({ refusal: error instanceof Refusal ? error.message : undefined });
      throw error;
    } finally {
      clearInterval(timer);
    }
  }

  private async attempt(
    order: JobOrder,
    schedule: Schedule,
    fitting: number,
    options: Restartable,
    lessons: RestartHint[],
  ): Promise<void> {
    const startedAt = new Date();
    const request = { ...order.request, shard: `${this.shard}/${order.shards}` };
    const gitState = readGitState(request.cwd);
    const workload = await prepareWorkload(request, {
      command: order.command,
      assumeSame: order.assumeSame,
      copies: order.copies,
      isBuilt: true,
    });
    options.onPlanned?.(workload);
    const areJobsGiven = options.jobs !== undefined;
    const wanted = Math.min(options.jobs ?? (schedule.repeats ? 1 : fitting), fitting);
    const jobs = areJobsGiven ? wanted : safeJobs(workload, wanted, this.onNotice);
    const pool = await openPool(jobs);
    try {
      const git = await withChanges((await gitState).git, request);
      const journalFolder = jobFolder(this.submission, this.shard);
      const invocation = {
        commandLine: [],
        jobs,
        areJobsGiven,
        request,
        git,
        lessons,
        schedule,
        startedAt,
        journalFolder,
      };
      const run = new Run(resolve(this.submission, "../.."), workload, createDriver(pool, workload, jobs), {
        ...invocation,
        resume: true,
      });
      this.record = run.record;
      this.earlierProgress = Math.max(this.earlierProgress, measureProgress(run.record));
      await followSchedule(run, schedule).catch((error) => {
        run.end(false);
        throw error;
      });
      run.end(true);
    } finally {
      await pool.close();
      await workload.release();
    }
  }

  private writeStatus(outcome: Partial<JobStatus> = {}): void {
    const { record, status: before } = this;
    const progress = Math.max(before.progress, record ? measureProgress(record) : 0);
    this.status = { tasks: record?.results.size ?? 0, failed: record?.results.failures ?? 0, progress, ...outcome };
    if (JSON.stringify(this.status) !== JSON.stringify(before))
      writeAtomically(statusFile(this.submission, this.shard), JSON.stringify(this.status));
  }

  /** A try that has achieved nothing is not requeued, or a task that is longer than the time limit would run for ever. */
  private tick(): void {
    this.writeStatus();
    if (!this.isTimeShort || this.status.progress <= this.earlierProgress) return;
    this.isTimeShort = false;
    this.onNotice("the time limit is near, so the job goes back into the queue");
    requeueThisJob().catch((error) => this.onNotice(`cannot requeue the job: ${errorMessage(error)}`));
  }
}
