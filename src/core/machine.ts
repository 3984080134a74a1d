// What this machine offers to the process: its description for reports, its cores, and the limits that `ulimit` sets.
import { arch, availableParallelism, cpus, hostname, platform, release, totalmem } from "node:os";
import { readTextOrEmpty } from "./files.ts";
import { GIB } from "./units.ts";

export interface Machine {
  host: string;
  cpu: string;
  cores: number;
  memoryBytes: number;
  os: string;
  node: string;
}

/** The tightest CPU quota on this process's control group or one above it, in cores. Tests pass another `root`. */
export function cpuQuota(root = ""): number {
  const groups = readTextOrEmpty(`${root}/proc/self/cgroup`).matchAll(/^\d+:(|(?:\w+,)*cpu(?:,\w+)*):(.*)$/gm);
  const quotas = [...groups].flatMap(([, controllers, path]) =>
    path.split("/").map((_, depth, steps) => {
      const folder = `${root}/sys/fs/cgroup/${controllers && "cpu"}${steps.slice(0, depth + 1).join("/")}`;
      const files = controllers ? ["cpu.cfs_quota_us", "cpu.cfs_period_us"] : ["cpu.max"];
      const [quota, period] = files
        .flatMap((name) => readTextOrEmpty(`${folder}/${name}`).trim().split(" "))
        .map(Number);
      return quota / period;
    }),
  );
  return Math.min(...quotas.filter((cores) => cores > 0));
}

/** The processors that Slurm has given this job on this machine. Not every cluster binds a job to them. */
export const allocatedCores = (): number => Number(process.env.SLURM_CPUS_ON_NODE) || Number.POSITIVE_INFINITY;

/** The number of cores that this process can keep busy. Node 20's own count ignores a container's quota. */
export function usableCores(): number {
  return Math.max(Math.min(availableParallelism(), Math.floor(cpuQuota()), allocatedCores()), 1);
}

export function thisMachine(): Machine {
  return {
    host: hostname(),
    cpu: cpus()[0]?.model.trim() ?? "unknown",
    cores: availableParallelism(),
    memoryBytes: totalmem(),
    os: `${platform()} ${release()} ${arch()}`,
    node: process.version,
  };
}

let limitsTable: string | undefined;

/** Reads a limit that `ulimit` sets on this process. It is infinite where the system does not tell. */
function readLimit(name: string): number {
  limitsTable ??= readTextOrEmpty("/proc/self/limits");
  return Number(new RegExp(`^Max ${name} +(\\d+)`, "m").exec(limitsTable)?.[1] ?? Number.POSITIVE_INFINITY);
}

/** The limit on this process's address space, in bytes. */
export const addressSpaceLimit = (): number => readLimit("address space");

export const openFilesLimit = (): number => readLimit("open files");

/** These two write a limit as the command that sets it, for messages. */
export const addressSpaceUlimit = (): string => `ulimit -v ${addressSpaceLimit() / 1024}`;
export const openFilesUlimit = (): string => `ulimit -n ${openFilesLimit()}`;

/** The address space that V8 reserves for a WebAssembly memory, however small the memory is. */
export const KERNEL_ADDRESS_SPACE = 10 * GIB;

/** All threads must agree on this, so it asks for room for as many memories as a benchmark may have at once. */
export function hasRoomForKernels(): boolean {
  return addressSpaceLimit() > (2 * availableParallelism() + 3) * KERNEL_ADDRESS_SPACE;
}

/** A hint to append when a compiler or a module's process fails, since `ulimit -v` causes misleading errors in them. */
export const addressSpaceHint = (): string =>
  Number.isFinite(addressSpaceLimit()) ? `\nThe cause may be ${addressSpaceUlimit()}.` : "";
