// The files by which a run under `--slurm` and its jobs talk. They lie in the submission's folder, on the shared disk.

import { join } from "node:path";
import { attempt } from "../../core/errors.ts";
import { readTextOrEmpty } from "../../core/files.ts";
import type { Request } from "../../core/options.ts";
import type { SharedBuilds, SharedCopies } from "../../plan/shared-builds.ts";
import type { RunRecord } from "../../record/record.ts";

/** What every job of a submission is to do. */
export interface JobOrder {
  /** Two orders with the same digest ask for the same tasks, so one can go on with the other's jobs. */
  digest: string;
  command: "run" | "bench";
  /** The run's request, with its batch files merged in. */
  request: Request;
  shards: number;
  /** The submitting command's working directory. */
  cwd: string;
  jobs?: number;
  cores?: number;
  assumeSame?: string[];
  /** The memory that a task may take. It is 0 if only built-in solvers run. */
  taskBytes: number;
  /** The names of the environment variables that count. */
  variables: string[];
  builds: SharedBuilds;
  copies?: SharedCopies;
}

/** What a job says of itself, about once a second. */
export interface JobStatus {
  tasks: number;
  failed: number;
  /** The highest `measureProgress` that any try of the job has reached. */
  progress: number;
  finished?: boolean;
  /** Why no job of the submission can do its work. */
  refusal?: string;
}

export const orderFile = (submission: string): string => join(submission, "order.json");

export const statusFile = (submission: string, shard: number): string => join(submission, `${shard}.json`);

export const logFile = (submission: string, shard: number): string => join(submission, `${shard}.log`);

export const jobFolder = (submission: string, shard: number): string => join(submission, `${shard}`);

const readJson = <Value>(path: string): Value | undefined => attempt(() => JSON.parse(readTextOrEmpty(path)));

export const readOrder = (submission: string): JobOrder | undefined => readJson(orderFile(submission));

export const readStatus = (submission: string, shard: number): JobStatus | undefined =>
  readJson(statusFile(submission, shard));

/** A figure that grows with all work that a later try would keep. */
export const measureProgress = ({ results, samples }: RunRecord): number => results.size + samples.epochs;
