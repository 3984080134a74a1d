import { SolvepoolError } from "../core/errors.ts";
import type { Backend } from "./backend.ts";

const MOST_JOBS = 1024;

export function requireJobs(jobs: number): void {
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MOST_JOBS) {
    throw new SolvepoolError(`jobs must be a whole number from 1 to ${MOST_JOBS}, not ${jobs}`);
  }
}

export async function openBackend(
  jobs: number,
  redis?: string,
  onNotice: (message: string) => void = () => {},
): Promise<Backend> {
  requireJobs(jobs);
  if (redis !== undefined) return (await import("./redis/backend.ts")).RedisBackend.open(redis, onNotice);
  return new (await import("./pool.ts")).PoolBackend(jobs);
}
