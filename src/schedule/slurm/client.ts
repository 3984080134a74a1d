// Slurm's own commands. `sacct` is not among them, since many clusters lack it. Users' words reach `sbatch` as
// arguments, and never through a shell.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { describeCause, errorCode, SolvepoolError } from "../../core/errors.ts";
import { formatThousands } from "../../core/words.ts";
import { findProgram, splitWords } from "../../plan/programs.ts";
import { encodeRanges } from "../../record/file-table.ts";

/** These would hide jobs from `squeue` and `scancel`, make `sbatch` wait, or pass for the new jobs' own memory. */
const UNWANTED_VARIABLE = /^(SQUEUE_|SCANCEL_|SBATCH_WAIT$|SLURM_MEM_PER_|SLURM_RESTART_COUNT$)/;

async function callSlurm([program, ...operands]: string[]): Promise<string> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !UNWANTED_VARIABLE.test(name)));
  // In a process group of its own, the command is not cut short by Ctrl-C, which would leave its outcome unknown.
  const child = spawn(program, operands, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  const [exitCode] = await once(child, "close").catch((error) => {
    const cause = errorCode(error) === "ENOENT" ? "it is not on the PATH" : describeCause(error);
    throw new SolvepoolError(`cannot run ${program}: ${cause}`);
  });
  if (exitCode === 0) return output.stdout;
  throw new SolvepoolError(output.stderr.trim() || `${program} ended with exit code ${exitCode}`);
}

export function requireSlurm(): void {
  const missing = ["sbatch", "squeue", "scancel"].find((program) => !findProgram(program, "."));
  if (missing)
    throw new SolvepoolError(
      `--slurm needs ${missing}, which is not on the PATH; run it on the cluster's login node, or use --shard with another scheduler`,
    );
}

/** The flags of `sbatch` that solvepool must set itself, or with which it would lose sight of the jobs. */
const RESERVED_FLAGS = "-a -o -e -W -M --array --output --error --open-mode --wait --wrap --clusters --test-only".split(
  " ",
);

/** `sbatch` takes any start of a long flag's name, and a short flag's value in the same word. */
const findReservedFlag = (word: string): string | undefined =>
  RESERVED_FLAGS.find((flag) =>
    /^--\w\w/.test(word) ? flag.startsWith(word.split("=")[0]) : flag === word.slice(0, 2),
  );

export async function splitSbatchWords(line = ""): Promise<string[]> {
  const words = await splitWords(line);
  const reserved = words.map(findReservedFlag).find(Boolean);
  if (reserved)
    throw new SolvepoolError(`--sbatch cannot take ${reserved}, since solvepool submits and follows the array itself`);
  // `sbatch` would take a word that belongs to no flag for the job's script.
  const stray = words.find((word, at) => !word.startsWith("-") && !/^(-\w|--[^=]+)$/.test(words[at - 1] ?? ""));
  if (stray !== undefined) throw new SolvepoolError(`--sbatch takes flags for sbatch, and ${stray} is none`);
  return words;
}

/** A job gets this signal between 10 and 70 s before its time limit, and then has itself requeued. */
export const TIME_SIGNAL = "SIGUSR2";

interface JobArray {
  shards: number[];
  /** The user's flags, which may override solvepool's defaults. */
  flags: string[];
  /** The logs are named after the shards, in this folder. */
  logFolder: string;
  /** The script with its arguments. */
  command: string[];
}

async function describeLargestArray(last: number): Promise<string> {
  const settings = await callSlurm(["scontrol", "show", "config"]).catch(() => "");
  // An array's indexes must be below this figure, and shards count from 1.
  const most = Number(/^MaxArraySize\s*=\s*(\d+)/m.exec(settings)?.[1]) - 1;
  return last > most
    ? `\nThis cluster's MaxArraySize allows ${formatThousands(Math.max(most, 0))} shards at most.`
    : "";
}

/** Returns the array's id. */
export async function submitArray({ shards, flags, logFolder, command }: JobArray): Promise<number> {
  const defaults = ["--job-name=solvepool", "--nodes=1", "--requeue", `--signal=B:${TIME_SIGNAL.slice(3)}@10`];
  const log = `${logFolder.replaceAll("%", "%%")}/%a.log`;
  const fixed = [`--array=${encodeRanges(shards)}`, `--output=${log}`, `--error=${log}`, "--open-mode=append"];
  try {
    const printed = await callSlurm(["sbatch", "--parsable", ...defaults, ...fixed, ...flags, ...command]);
    // A site's plugin may print remarks before the id.
    const id = /^(\d+)(;.*)?$/m.exec(printed)?.[1];
    if (id === undefined) throw new SolvepoolError(`sbatch printed no job id: ${printed.trim()}`);
    return Number(id);
  } catch (error) {
    const hint = await describeLargestArray(Math.max(...shards));
    throw new SolvepoolError(`Slurm refused the jobs: ${(error as Error).message}${hint}`);
  }
}

export interface Job {
  array: number;
  shard: number;
  /** Such as PENDING, RUNNING or TIMEOUT. */
  state: string;
  /** Why a pending job waits. */
  reason: string;
  /** The script's path, and in some versions of Slurm its arguments. */
  command: string;
}

const ENDED = /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|REVOKED|TIMEOUT)$/;

export const hasEnded = ({ state }: Job): boolean => ENDED.test(state);

/** The user's array jobs whose script has `mark` in its path. Slurm forgets a job some minutes after it has ended. */
export async function listJobs(mark: string): Promise<Job[]> {
  // A path may hold a line break, so each job begins with a word of its own.
  const format = "--format=solvepool-job|%F|%K|%T|%r|%o";
  const printed = await callSlurm(["squeue", "--me", "--all", "--array", "--noheader", "--states=all", format]);
  return printed
    .split(/^solvepool-job\|/m)
    .filter((line) => line.includes(mark))
    .map((line) => {
      const [array, shard, state, reason, ...command] = line.split("|");
      return { array: Number(array), shard: Number(shard), state, reason, command: command.join("|") };
    });
}

export const cancelArrays = (arrays: number[]): Promise<string> => callSlurm(["scancel", ...arrays.map(String)]);

/** Call this in a job. The last job of an array has the array's own id, so the index must be given too. */
export const requeueThisJob = (
  { SLURM_ARRAY_JOB_ID: array, SLURM_ARRAY_TASK_ID: index } = process.env,
): Promise<string> => callSlurm(["scontrol", "requeue", `${array}_${index}`]);
