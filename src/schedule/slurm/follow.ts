// Follows a submission's jobs until each shard is finished or given up.
//
// Slurm itself requeues a job that is preempted or loses its node, and a job has itself requeued before its time limit.
// So those go on with no process of ours. A job that leaves the queue unfinished in any other way is submitted again
// from here, unless someone has cancelled it, or several tries in a row have achieved nothing.

import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, UnresumableError } from "../../core/errors.ts";
import { readTextOrEmpty } from "../../core/files.ts";
import { range, sum } from "../../core/lists.ts";
import type { ProgressOptions } from "../../core/progress.ts";
import { compact, counted, shortened } from "../../core/words.ts";
import { readJob } from "../../journal/job-journals.ts";
import { cancelArrays, hasEnded, type Job } from "./client.ts";
import { type JobStatus, jobFolder, logFile, measureProgress, readStatus, statusFile } from "./job-files.ts";

const MOST_FRUITLESS_TRIES = 3;
/** A network's disk may show a job's last writes this much later. */
const LATE_FILES_MS = 90_000;
/** Each call of `squeue` costs the whole cluster, so the pause between two grows with the run, up to this. */
const LONGEST_QUEUE_PAUSE_MS = 30_000;
const LOG_LINES = 15;
/** A job that waits for one of these reasons needs nothing from the user. */
const USUAL_REASON = /^(None|Priority|Resources|BeginTime|Prolog|Cleaning|JobArrayTaskLimit)$/;

/** No job of the submission can do its work, so all are cancelled. */
export class HopelessJobsError extends UnresumableError {}

/** What `Follower` needs of a submission. */
export interface Followed extends ProgressOptions {
  folder: string;
  shards: number;
  /** How many tasks the run has, and how many of them are in shards that need no job. */
  tasks: { total: number; done: number };
  submit(shards: number[]): Promise<number>;
  listJobs(): Promise<Job[]>;
  /** Throws if the jobs must not go on. It reads all their journals, so it is called ever more rarely. */
  inspect(): void;
  onNotice?(message: string): void;
}

interface Watched {
  array: number;
  /** The shard's progress when its job was submitted. */
  progress: number;
  fruitlessTries: number;
  /** The size of the shard's log before the job. Undefined once the job has been seen to start. */
  logBytes?: number;
  /** The job has ended, and `sbatch` has failed to submit the next. That counts as a try. */
  isUnsubmitted?: boolean;
  /** When the job was first seen to be gone, with no sign of a failure. */
  goneAt?: number;
}

export class Follower {
  /** For each shard that is given up, the reason. */
  readonly failures = new Map<number, string>();
  private readonly open = new Map<number, Watched>();
  private readonly statuses = new Map<number, JobStatus | undefined>();
  private readonly noticed = new Set<string>();
  private readonly began = Date.now();

  constructor(private readonly run: Followed) {}

  /** Submits those of the shards that have no job, and returns when all have ended, or on the signal. */
  async follow(shards: number[], live: Job[]): Promise<void> {
    const { signal, shards: count, inspect } = this.run;
    for (const { shard, array } of live) this.watch(shard, array, this.readBefore(shard));
    if (live.length > 0) this.run.onNotice?.(`following ${counted(live.length, "job")} that Slurm still has`);
    await this.submit(shards.filter((shard) => !this.open.has(shard)));
    let [nextQueueAt, nextInspectionAt] = [0, 0];
    while (this.open.size > 0 && !signal?.aborted) {
      const elapsed = Date.now() - this.began;
      if (elapsed >= nextQueueAt) await this.readQueue();
      if (elapsed >= nextQueueAt) nextQueueAt = elapsed + Math.min(1000 + elapsed / 10, LONGEST_QUEUE_PAUSE_MS);
      if (elapsed >= nextInspectionAt) inspect();
      if (elapsed >= nextInspectionAt) nextInspectionAt = 2 * elapsed + 1000;
      await sleep(200 + 5 * count, undefined, { signal }).catch(() => {});
      this.readStatuses();
    }
  }

  /** Cancels the jobs, and waits a little for them to end, so that their journals are complete. */
  async cancel(): Promise<void> {
    const listLive = async (): Promise<Job[]> => (await this.run.listJobs()).filter((job) => !hasEnded(job));
    try {
      const arrays = [...new Set((await listLive()).map(({ array }) => array))];
      if (arrays.length === 0) return;
      await cancelArrays(arrays);
      for (const attempt of range(6)) if ((await listLive()).length > 0) await sleep(200 * 2 ** attempt);
      this.run.onNotice?.("the jobs are cancelled");
    } catch (error) {
      this.run.onNotice?.(`cannot cancel the jobs, so end any that are left with scancel: ${errorMessage(error)}`);
    }
  }

  private async submit(shards: number[]): Promise<void> {
    if (shards.length === 0 || this.run.signal?.aborted) return;
    const before = shards.map((shard) => this.readBefore(shard));
    for (const shard of shards) rmSync(statusFile(this.run.folder, shard), { force: true });
    const array = await this.run.submit(shards);
    for (const [at, shard] of shards.entries()) this.watch(shard, array, before[at]);
  }

  private watch(shard: number, array: number, before: Pick<Watched, "progress" | "logBytes">): void {
    this.open.set(shard, { array, ...before, fruitlessTries: this.open.get(shard)?.fruitlessTries ?? 0 });
  }

  private readBefore(shard: number): Pick<Watched, "progress" | "logBytes"> {
    return { progress: this.readProgress(shard), logBytes: this.readLogBytes(shard) };
  }

  private readProgress(shard: number): number {
    const job = readJob(jobFolder(this.run.folder, shard));
    return job ? measureProgress(job) : 0;
  }

  private readLogBytes(shard: number): number {
    return readTextOrEmpty(logFile(this.run.folder, shard)).length;
  }

  private readStatuses(): void {
    const { folder, shards, tasks, onProgress } = this.run;
    for (const shard of this.open.keys()) {
      const status = readStatus(folder, shard) ?? this.statuses.get(shard);
      this.statuses.set(shard, status);
      if (status?.refusal) throw new HopelessJobsError(status.refusal);
      if (status?.finished && readJob(jobFolder(folder, shard), false)?.finished) this.open.delete(shard);
    }
    const total = (field: "tasks" | "failed"): number =>
      sum([...this.statuses.values()].map((status) => status?.[field] ?? 0));
    const [done, failed] = [tasks.done + total("tasks"), total("failed")];
    // A benchmark goes on with its repeats after its last task.
    const count =
      done < tasks.total
        ? { unit: "tasks", done, total: tasks.total }
        : { unit: "shards", done: shards - this.open.size, total: shards };
    onProgress?.({ ...count, ...(failed > 0 && { failed }) });
  }

  private noticeOnce(message: string): void {
    if (!this.noticed.has(message)) this.run.onNotice?.(message);
    this.noticed.add(message);
  }

  private async readQueue(): Promise<void> {
    const jobs = await this.run
      .listJobs()
      .catch((error) => this.noticeOnce(`waiting for Slurm: ${errorMessage(error)}`));
    if (!jobs) return;
    // A job that has ended since the last look may have finished.
    this.readStatuses();
    const byId = new Map(jobs.map((job) => [`${job.array}_${job.shard}`, job]));
    // Slurm may have taken a job although `sbatch` failed, as after a timeout.
    for (const { shard, array } of jobs.filter((job) => !hasEnded(job))) {
      const watched = this.open.get(shard);
      if (watched && array !== watched.array && watched.isUnsubmitted) this.watch(shard, array, this.readBefore(shard));
    }
    const again: number[] = [];
    for (const [shard, watched] of this.open) {
      const job = byId.get(`${watched.array}_${shard}`);
      if (job?.state === "PENDING" && !USUAL_REASON.test(job.reason))
        this.noticeOnce(`jobs wait for the reason ${job.reason}; see scontrol show job ${job.array}`);
      if (job?.state === "PENDING" && watched.logBytes === undefined)
        this.noticeOnce("a job is back in the queue, and will go on where it stopped");
      if (job && job.state !== "PENDING") watched.logBytes = undefined;
      if (job && !hasEnded(job)) continue;
      // Slurm keeps no record of a job that is cancelled before it has left its array.
      if (job ? job.state === "CANCELLED" : watched.logBytes === this.readLogBytes(shard)) {
        this.giveUp(shard, `the job of shard ${shard}/${this.run.shards} was cancelled`);
        continue;
      }
      watched.goneAt ??= Date.now();
      const mayBeLate = (job?.state ?? "COMPLETED") === "COMPLETED" && Date.now() - watched.goneAt < LATE_FILES_MS;
      if (!mayBeLate && this.deservesAnotherTry(shard, watched, job)) again.push(shard);
    }
    await this.submit(again).catch((error) => {
      this.noticeOnce(errorMessage(error));
      for (const shard of again) (this.open.get(shard) as Watched).isUnsubmitted = true;
    });
  }

  private deservesAnotherTry(shard: number, watched: Watched, job: Job | undefined): boolean {
    const { folder, shards } = this.run;
    const log = readTextOrEmpty(logFile(folder, shard)).trimEnd();
    if (
      job?.state === "FAILED" &&
      log === "" &&
      range(shards).every((at) => readTextOrEmpty(logFile(folder, at + 1)) === "")
    )
      throw new HopelessJobsError(
        `the cluster's nodes cannot see or write ${folder}: job ${job.array}_${shard} failed before it could open its log there; choose an --out on a disk that they share`,
      );
    const progress = this.readProgress(shard);
    watched.fruitlessTries = progress > watched.progress ? 0 : watched.fruitlessTries + 1;
    watched.progress = progress;
    if (watched.fruitlessTries < MOST_FRUITLESS_TRIES) return true;
    const tail = log
      .split("\n")
      .slice(-LOG_LINES)
      .map((line) => shortened(line, 500));
    const failure = compact(
      `shard ${shard}/${shards} got no further in ${MOST_FRUITLESS_TRIES} tries, and its last job ended as ${job?.state ?? "unknown"}.`,
      job?.state === "TIMEOUT" && "Give it more time, as with --sbatch '-t 8:00:00'.",
      log === ""
        ? `Its node did not write ${logFile(folder, shard)}.`
        : `Its log ${logFile(folder, shard)} ends:\n${tail.join("\n")}`,
    );
    this.giveUp(shard, failure.join(" "));
    return false;
  }

  private giveUp(shard: number, reason: string): void {
    this.failures.set(shard, reason);
    this.open.delete(shard);
  }
}
