import { SolvepoolError } from "../core/errors.ts";
import { usableCores } from "../core/machine.ts";
import {
  addressesUlimit,
  addressSpace,
  filesUlimit,
  hasRoomForKernels,
  KERNEL_ADDRESSES,
  mostOpenFiles,
} from "../core/process-limits.ts";
import { MIB } from "../core/units.ts";
import { counted } from "../core/words.ts";
import { bytesOf } from "../engine/processes/proc.ts";
import type { Backend } from "./backend.ts";

const MOST_JOBS = 1024;

/** What a thread takes with built-in solvers, and what this process needs beside its threads. */
const OPEN_FILES = { each: 4, beside: 23 };
const ADDRESSES = { each: 400 * MIB, beside: 400 * MIB };

let room: { jobs: number; limit: string } | undefined;

/** V8 ends the whole process when a thread finds no addresses, so that has to be known before one starts. */
function roomForThreads(): { jobs: number; limit: string } {
  if (room) return room;
  const kernel = hasRoomForKernels() ? KERNEL_ADDRESSES : 0;
  const used = Number.isFinite(addressSpace()) ? bytesOf([process.pid], "VmSize") : 0;
  const byAddresses = Math.floor((addressSpace() - used - ADDRESSES.beside - kernel) / (ADDRESSES.each + kernel));
  const byFiles = Math.floor((mostOpenFiles() - OPEN_FILES.beside) / OPEN_FILES.each);
  room =
    byFiles < byAddresses ? { jobs: byFiles, limit: filesUlimit() } : { jobs: byAddresses, limit: addressesUlimit() };
  return room;
}

/** As many as are wanted, or one for each core. With `cores`, no more than leave each task that many. */
export function jobsWithCores(cores: number | undefined, wanted = usableCores()): number {
  return cores === undefined ? wanted : Math.min(wanted, Math.max(Math.floor(usableCores() / cores), 1));
}

export function requireJobs(jobs: number): void {
  if (jobs > MOST_JOBS) throw new SolvepoolError(`jobs must be a whole number from 1 to ${MOST_JOBS}, not ${jobs}`);
}

export async function openPool(jobs: number): Promise<Backend> {
  requireJobs(jobs);
  const { jobs: most, limit } = roomForThreads();
  if (most < jobs)
    throw new SolvepoolError(
      `${limit} leaves room for ${counted(Math.max(most, 0), "job")}; raise it, or lower --jobs`,
    );
  return new (await import("./pool.ts")).PoolBackend(jobs);
}

export async function openRedis(url: string, onNotice: (message: string) => void = () => {}): Promise<Backend> {
  return (await import("./redis/backend.ts")).RedisBackend.open(url, onNotice);
}
