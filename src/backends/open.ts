// Opens a backend, after checking that the process's limits leave room for its threads. Each backend is loaded only
// when it is needed, to keep start-up short.
import { SolvepoolError } from "../core/errors.ts";
import {
  addressSpaceLimit,
  addressSpaceUlimit,
  hasRoomForKernels,
  KERNEL_ADDRESS_SPACE,
  openFilesLimit,
  openFilesUlimit,
  usableCores,
} from "../core/machine.ts";
import { MIB } from "../core/units.ts";
import { counted } from "../core/words.ts";
import { readMemoryField } from "../engine/processes/proc.ts";
import type { Backend } from "./backend.ts";

const MAX_JOBS = 1024;

/** The resources that each thread takes with built-in solvers, and that the rest of this process takes. */
const OPEN_FILES = { perThread: 4, base: 23 };
const ADDRESSES = { perThread: 400 * MIB, base: 400 * MIB };

let room: { jobs: number; limit: string } | undefined;

/**
 * How many threads fit, and the `ulimit` that sets that number. This must be known before a thread starts, since V8
 * aborts the whole process when a thread runs out of address space.
 */
function roomForThreads(): { jobs: number; limit: string } {
  if (room) return room;
  const kernel = hasRoomForKernels() ? KERNEL_ADDRESS_SPACE : 0;
  const used = Number.isFinite(addressSpaceLimit()) ? readMemoryField([process.pid], "VmSize") : 0;
  const byAddresses = Math.floor(
    (addressSpaceLimit() - used - ADDRESSES.base - kernel) / (ADDRESSES.perThread + kernel),
  );
  const byFiles = Math.floor((openFilesLimit() - OPEN_FILES.base) / OPEN_FILES.perThread);
  room =
    byFiles < byAddresses
      ? { jobs: byFiles, limit: openFilesUlimit() }
      : { jobs: byAddresses, limit: addressSpaceUlimit() };
  return room;
}

/** The number of jobs: `wanted`, or one for each core, lowered if need be so that each task gets `cores` cores. */
export function jobsWithCores(cores: number | undefined, wanted = usableCores()): number {
  return cores === undefined ? wanted : Math.min(wanted, Math.max(Math.floor(usableCores() / cores), 1));
}

export function requireJobs(jobs: number): void {
  if (jobs > MAX_JOBS) throw new SolvepoolError(`jobs must be a whole number from 1 to ${MAX_JOBS}, not ${jobs}`);
}

export async function openPool(jobs: number): Promise<Backend> {
  requireJobs(jobs);
  const { jobs: jobsThatFit, limit } = roomForThreads();
  if (jobsThatFit < jobs)
    throw new SolvepoolError(
      `${limit} leaves room for ${counted(Math.max(jobsThatFit, 0), "job")}; raise it, or lower --jobs`,
    );
  return new (await import("./pool.ts")).PoolBackend(jobs);
}

export async function openRedis(url: string, onNotice: (message: string) => void = () => {}): Promise<Backend> {
  return (await import("./redis/backend.ts")).RedisBackend.open(url, onNotice);
}
