// The schedule of `--slurm`. The run plans and builds as any other does, and `--resume` sorts its earlier results as
// always. Then each shard that has work left gets a job, whose journal begins with the earlier results of that shard.
// When all jobs have finished, their results are checked and appended to the run's own journal.
//
// A submission is the jobs of one order. While the run is unfinished and its order stays the same, `--resume` keeps the
// submission, with its journals and with the jobs that Slurm still has. Nothing stores the jobs' ids: they are found by
// the name of their script, so a command that is killed just after `sbatch` loses none.

import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { digest } from "../../core/digest.ts";
import { EarlierJobsEnded, NothingRanError, SolvepoolError, tryTo } from "../../core/errors.ts";
import { resolveLinks } from "../../core/files.ts";
import type { Request } from "../../core/options.ts";
import { packResults, unpackResults } from "../../core/result-columns.ts";
import { counted } from "../../core/words.ts";
import { packageFile } from "../../engine/package-files.ts";
import { hasCode, isUnobserved, listCodeParts } from "../../engine/protocol.ts";
import {
  addResultsSoFar,
  findSharedScratchFile,
  joinJob,
  listJobFolders,
  readJob,
  submissionFolder,
} from "../../journal/job-journals.ts";
import { PartJoiner } from "../../journal/join.ts";
import { writeAtomically } from "../../journal/output-files.ts";
import { changedVariables, countedVariables } from "../../plan/environment.ts";
import { PartChecker, partsDifferError } from "../../plan/part-checker.ts";
import { findProgram } from "../../plan/programs.ts";
import { describeReadPath } from "../../plan/read-set.ts";
import { describeSet, requireEnoughInstances, type SetDescription } from "../../plan/shard.ts";
import { listSharedBuilds } from "../../plan/shared-builds.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Entry } from "../../record/entries.ts";
import type { RunRecord } from "../../record/record.ts";
import type { Run } from "../run.ts";
import { hasEnded, type Job, listJobs, requireSlurm, splitSbatchWords, submitArray } from "./client.ts";
import { Follower, HopelessJobsError } from "./follow.ts";
import { type JobOrder, orderFile, readOrder, readStatus } from "./job-files.ts";
import { Split } from "./split.ts";

/** The job's program and its arguments are this script's arguments, so the script holds no text of the user's. */
const SCRIPT = `#!/bin/sh
echo "solvepool: shard $SLURM_ARRAY_TASK_ID starts on $SLURMD_NODENAME as job $SLURM_JOB_ID"
exec "$@"
`;

/** The options that only the submitting command needs. */
const NOT_FOR_JOBS = ["slurm", "sbatch", "note", "export", "feature", "features", "by"];

const scriptMark = (runFolder: string, submission: string): string =>
  `job-${digest(resolveLinks(resolve(runFolder)))}-${submission}`;

/** The jobs that Slurm still has for this run folder. A copy of the folder on a machine without Slurm has none. */
const listLiveJobs = async (runFolder: string, submission = ""): Promise<Job[]> =>
  findProgram("squeue", ".") ? (await listJobs(scriptMark(runFolder, submission))).filter((job) => !hasEnded(job)) : [];

/** The submission of the invocation that is resumed, as it was when this command began. */
export interface EarlierSubmission {
  order: JobOrder | undefined;
  /** Its jobs that have work left. While there are any, nothing is built. */
  workingJobs: Job[];
}

export async function findEarlierSubmission(runFolder: string, last: RunRecord): Promise<EarlierSubmission> {
  const folder = submissionFolder(runFolder, `${last.start.submission}`);
  const jobs = last.finished ? [] : await listLiveJobs(runFolder, last.start.submission);
  return { order: readOrder(folder), workingJobs: jobs.filter((job) => isWorking(folder, job)) };
}

const isWorking = (folder: string, job: Job): boolean => !hasEnded(job) && !readStatus(folder, job.shard)?.finished;

/** Throws if jobs are left that would write into the folder. One that is completing writes no more. */
export function requireNoJobs(runFolder: string, live: Job[], variable?: string): void {
  const arrays = [...new Set(live.flatMap(({ state, array }) => (state === "COMPLETING" ? [] : array)))];
  const advice = variable && `$${variable} (if that does not matter, add --assume-same ${variable})`;
  if (arrays.length > 0)
    throw new SolvepoolError(
      `Slurm still has jobs for ${runFolder}, which were submitted with another ${advice ?? "command, other code or other instances"}; let them end, or end them with scancel ${arrays.join(" ")}`,
    );
}

/** The checks that need no plan. */
export async function requireSubmittable({ sbatch }: Request): Promise<void> {
  await splitSbatchWords(sbatch);
  requireSlurm();
}

export interface SubmissionOptions extends Pick<JobOrder, "command" | "jobs" | "cores" | "assumeSame"> {
  out?: string;
  /** The invocation that is resumed. */
  last?: RunRecord;
  submitted?: EarlierSubmission;
  onNotice?(message: string): void;
}

function makeOrder(workload: Workload, set: SetDescription, options: SubmissionOptions): JobOrder {
  const { plan, variants } = workload;
  const { command, jobs, cores, assumeSame } = options;
  const forJobs = Object.entries(workload.request).filter(([key]) => !NOT_FOR_JOBS.includes(key));
  const request = Object.fromEntries(forJobs.sort(([a], [b]) => (a < b ? -1 : 1))) as Request;
  const parts = listCodeParts(plan, variants);
  const shards = Number(workload.request.slurm);
  const code = [parts.map(({ fingerprint }) => fingerprint), variants.map(({ revision }) => revision?.commit)];
  return {
    digest: digest(JSON.stringify([command, request, shards, set, code])),
    ...{ command, request, shards, jobs, cores, assumeSame, cwd: process.cwd() },
    taskBytes: parts.some(hasCode) ? plan.limits.memoryBytes : 0,
    variables: countedVariables().map(([name]) => name),
    builds: listSharedBuilds(plan.project),
    copies: workload.revisions?.copies.shared,
  };
}

export class Submission {
  private constructor(
    readonly id: string,
    private readonly order: JobOrder,
    private readonly set: SetDescription,
    private readonly flags: string[],
    private readonly options: SubmissionOptions,
  ) {}

  /** Call this after planning, and before the run folder is written to. */
  static async open(workload: Workload, options: SubmissionOptions): Promise<Submission> {
    const { request, instances, plan } = workload;
    const { out, last, jobs } = options;
    requireEnoughInstances(`--slurm ${request.slurm}`, Number(request.slurm), instances.length);
    if (isUnobserved(workload) && jobs === undefined && !request.privateDir)
      throw new SolvepoolError(
        "files cannot be observed here, so nothing would show that two jobs write the same scratch file; give --private-dir, or if tasks share no file, --jobs with the tasks for each job",
      );
    // With a backslash in a log's path, Slurm does not fill in the job's index.
    if (resolve(out ?? ".").includes("\\"))
      throw new SolvepoolError("Slurm cannot keep its logs in a folder with \\ in its path; choose another --out");
    const set = describeSet(workload, plan.cwd);
    const earlier = last?.start.submission;
    const earlierOrder = options.submitted?.order;
    const order = makeOrder(workload, set, { ...options, cores: options.cores ?? earlierOrder?.cores });
    const { environment } = last?.start ?? {};
    const changed = environment && earlier !== undefined ? changedVariables(environment, plan.project) : [];
    const variable = changed.find((name) => !workload.assumptions.coversVariable(name));
    const isKept =
      variable === undefined &&
      out !== undefined &&
      earlier !== undefined &&
      !last?.finished &&
      earlierOrder?.digest === order.digest &&
      findSharedScratchFile(out, earlier) === undefined;
    if (out !== undefined && !isKept && !last?.finished) requireNoJobs(out, await listLiveJobs(out), variable);
    const id = isKept ? earlier : randomBytes(4).toString("hex");
    return new Submission(id, order, set, await splitSbatchWords(request.sbatch), options);
  }

  async follow(run: Run): Promise<void> {
    const { record, driver } = run;
    const { last, onNotice } = this.options;
    const runFolder = `${record.start.folder}`;
    const folder = submissionFolder(runFolder, this.id);
    const script = join(folder, `${scriptMark(runFolder, this.id)}.sh`);
    // The run's new journal has all results of an earlier submission.
    const earlier = last?.start.submission;
    if (earlier !== undefined && earlier !== this.id)
      rmSync(submissionFolder(runFolder, earlier), { recursive: true, force: true });
    const split = new Split(this.order.shards);
    const shards = split.findShardsWithWork(record, folder);
    tryTo(`write to ${folder}`, () => split.prepare(run, folder, shards));
    writeAtomically(orderFile(folder), JSON.stringify(this.order));
    writeAtomically(script, SCRIPT);
    let hasSubmitted = false;
    const submit = async (some: number[]): Promise<number> => {
      const command = [script, process.execPath, packageFile("dist/slurm-job.js"), folder];
      const array = await submitArray({ shards: some, flags: this.flags, logFolder: folder, command });
      hasSubmitted = true;
      onNotice?.(`submitted ${counted(some.length, "job")} as array ${array}; their logs are in ${folder}`);
      return array;
    };
    const listOwnJobs = (): Promise<Job[]> => listJobs(scriptMark(runFolder, this.id));
    const follower = new Follower({
      ...{ folder, submit, onNotice, signal: driver.signal, onProgress: driver.onProgress },
      shards: this.order.shards,
      tasks: split.countTasks(record, shards),
      listJobs: listOwnJobs,
      inspect: () => this.requireNoSharedScratch(runFolder),
    });
    let isJoined = false;
    try {
      await follower.follow(
        shards,
        (await listOwnJobs()).filter((job) => isWorking(folder, job)),
      );
      // A closed terminal or a plain `kill` ends only this process.
      if (/^SIG(?!INT)/.test(`${driver.signal?.reason}`)) onNotice?.("the jobs go on");
      else if (driver.signal?.aborted) await follower.cancel();
      if (driver.signal?.aborted) return;
      this.requireNoSharedScratch(runFolder);
      const [failure, ...others] = follower.failures.values();
      if (failure)
        throw new SolvepoolError(
          others.length > 0 ? `${counted(others.length + 1, "shard")} did not finish; ${failure}` : failure,
        );
      if (this.options.submitted?.workingJobs.length) throw new EarlierJobsEnded("the jobs have ended");
      this.joinJobs(run, runFolder);
      isJoined = true;
    } catch (error) {
      if (error instanceof HopelessJobsError) await follower.cancel();
      if (hasSubmitted || record.start.resumed || !(error instanceof SolvepoolError)) throw error;
      // Slurm may have taken the jobs although `sbatch` failed.
      await follower.cancel();
      rmSync(folder, { recursive: true, force: true });
      throw new NothingRanError(error.message);
    } finally {
      if (!isJoined)
        addResultsSoFar(
          runFolder,
          record,
          announcing(run, (entry) => record.apply(entry)),
        );
    }
  }

  private requireNoSharedScratch(runFolder: string): void {
    const shared = findSharedScratchFile(runFolder, this.id);
    if (shared !== undefined)
      throw new HopelessJobsError(
        `the tasks of several jobs write to the same ${describeReadPath(shared)}, and may have read each other's, so their results are dropped; give each task a file of its own, as --private-dir does, and add --resume`,
      );
  }

  /** The jobs are read twice, so that the run's journal gets nothing unless all have passed the checks. */
  private joinJobs(run: Run, runFolder: string): void {
    const { record } = run;
    const jobs = listJobFolders(runFolder, this.id);
    const checker = new PartChecker();
    checker.add("the submitted run", record);
    for (const [shard, folder] of jobs) {
      const job = readJob(folder) as RunRecord;
      const name = `the job of shard ${shard}/${this.order.shards}`;
      checker.add(name, job);
      const { names, sample } = job.start.shard ?? {};
      if (`${[names, sample]}` !== `${[this.set.names, this.set.sample]}`)
        throw partsDifferError("the submitted run", name, "their instances, which have changed meanwhile");
    }
    const joiner = new PartJoiner(
      record,
      announcing(run, (entry) => run.append(entry)),
    );
    for (const [, folder] of jobs) {
      const job = readJob(folder) as RunRecord;
      joinJob(joiner, record, job);
      for (const warning of [...job.start.warnings, ...(job.end?.warnings ?? [])])
        if (![...record.start.warnings, ...run.warnings].includes(warning)) run.warnings.push(warning);
      run.otherProblems.count += job.end?.otherProblems.count ?? 0;
      run.otherProblems.examples.push(...(job.end?.otherProblems.examples ?? []));
    }
    joiner.addEpochs();
    run.workers = joiner.workers;
    run.processor = joiner.processor;
  }
}

/** Wraps `append`, so that the library's `onResult` hears of each result that the run did not have. */
function announcing({ record, onResults }: Run, append: (entry: Entry) => void): (entry: Entry) => void {
  return (entry) => {
    const fresh =
      onResults && entry.type === "results" && unpackResults(entry).filter((task) => !record.results.has(task));
    append(entry);
    if (fresh) onResults(packResults(fresh));
  };
}
