// The journals of a run under `--slurm`. Its jobs write their answers and logs straight into the run folder, but each
// keeps a journal of its own, in slurm/SUBMISSION/SHARD. Until the run is finished, whoever reads it joins those in.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../core/errors.ts";
import { isWithin, originalPath } from "../core/paths.ts";
import { listedBriefly } from "../core/words.ts";
import { type Entry, placeInSet } from "../record/entries.ts";
import type { RunRecord } from "../record/record.ts";
import { readInvocations } from "./invocations.ts";
import { PartJoiner } from "./join.ts";
import { isInUse } from "./lock.ts";

export const SLURM_FOLDER = "slurm";

export const submissionFolder = (runFolder: string, submission: string): string =>
  join(runFolder, SLURM_FOLDER, submission);

/** The shards that have a journal, each with its folder. */
export function listJobFolders(runFolder: string, submission: string): [shard: number, folder: string][] {
  const folder = submissionFolder(runFolder, submission);
  const shards = (attempt(() => readdirSync(folder)) ?? []).filter((name) => /^\d+$/.test(name)).map(Number);
  return shards.sort((a, b) => a - b).map((shard) => [shard, join(folder, `${shard}`)]);
}

export const readJob = (folder: string, withResults = true): RunRecord | undefined =>
  readInvocations(folder, withResults).records.at(-1);

/** Later names may repeat by chance, as those do that have a process's id in them. */
const FIRST_OUTPUTS = 10;

/** Tells when the tasks of two parts overwrite the same file. Nothing makes them take turns, as within one part. */
export class ScratchFiles {
  private readonly writers = new Map<string, { since: number; until: number }[]>();

  /** `sharesProject` says that the parts have the project and its copies on one disk. Other files are a machine's own. */
  constructor(private readonly sharesProject: boolean) {}

  /** Returns a file that an earlier part wrote too, while this one ran. */
  add({ files, plan, start, end }: RunRecord): string | undefined {
    if (files.overwritten === undefined) return undefined;
    const outputs = [...files.outputs].slice(0, FIRST_OUTPUTS).flatMap((number) => files.files[number]?.[0] ?? []);
    const since = Date.parse(start.startedAt);
    // A job's earlier tries are not in its record, so jobs are always taken to have overlapped.
    const until = end && !this.sharesProject ? since + end.wallMs : Number.POSITIVE_INFINITY;
    return [...new Set([files.overwritten, ...outputs])].find((path) => {
      const isOnSharedDisk = this.sharesProject && isWithin(plan.project, originalPath(path));
      const key = `${isOnSharedDisk ? "" : start.machine.host} ${path}`;
      const others = this.writers.get(key) ?? [];
      this.writers.set(key, [...others, { since, until }]);
      return others.some((other) => other.since < until && since < other.until);
    });
  }
}

/** A file that the tasks of several jobs overwrite. If there is one, no result of any job can be trusted. */
export function findSharedScratchFile(runFolder: string, submission: string): string | undefined {
  const scratch = new ScratchFiles(true);
  for (const [, folder] of listJobFolders(runFolder, submission)) {
    const job = readJob(folder, false);
    const shared = job && scratch.add(job);
    if (shared) return shared;
  }
  return undefined;
}

export const listTrustedJobs = (runFolder: string, submission: string): [shard: number, folder: string][] =>
  findSharedScratchFile(runFolder, submission) === undefined ? listJobFolders(runFolder, submission) : [];

/** "Shard 2/8 is missing", or "Shards 2/8 and 5/8 are missing". */
export const describeShards = (names: string[], state: string): string =>
  `${names.length > 1 ? "Shards" : "Shard"} ${listedBriefly(names, 10)} ${names.length > 1 ? "are" : "is"} ${state}`;

/** Adds a job's results to the run's. A job that has found other instances than the run has adds only those in common. */
export function joinJob(joiner: PartJoiner, whole: RunRecord, job: RunRecord): void {
  const { shard } = job.start;
  if (!shard || (job.damage && job.start.command === "bench")) return;
  const findInstance = (instance: number): number | undefined => {
    const place = placeInSet(shard, instance);
    return whole.instances[place] === job.instances[instance] ? place : undefined;
  };
  joiner.add(job, { findInstance });
}

/** Adds to the record of an unfinished run what its jobs have done so far. The run's journal stays as it is. */
export function addResultsSoFar(runFolder: string, record: RunRecord, append?: (entry: Entry) => void): void {
  const joiner = new PartJoiner(record, append);
  const unfinished: string[] = [];
  const jobs = listTrustedJobs(runFolder, `${record.start.submission}`);
  for (const [shard, folder] of jobs) {
    const job = readJob(folder);
    if (job) joinJob(joiner, record, job);
    if (!job?.finished) unfinished.push(`${shard}/${record.request.slurm}`);
    record.isUnderWay ||= !job?.end && isInUse(folder);
  }
  if (record.samples.epochs === 0) joiner.addEpochs();
  if (unfinished.length > 0) record.lacking = `${describeShards(unfinished, "unfinished")}.`;
  else record.lacking = jobs.length > 0 ? "Its jobs have ended, and --resume concludes it." : "It has no jobs.";
}
