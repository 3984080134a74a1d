import { arch, availableParallelism, cpus, hostname, platform, release, totalmem } from "node:os";
import { textOf } from "./files.ts";

export interface Machine {
  host: string;
  cpu: string;
  cores: number;
  memoryBytes: number;
  os: string;
  node: string;
}

/** The tightest CPU quota on this process's control group or one above it, in cores. `root` is where `/` is. */
export function cpuQuota(root = ""): number {
  const groups = textOf(`${root}/proc/self/cgroup`).matchAll(/^\d+:(|(?:\w+,)*cpu(?:,\w+)*):(.*)$/gm);
  const quotas = [...groups].flatMap(([, controllers, path]) =>
    path.split("/").map((_, depth, steps) => {
      const folder = `${root}/sys/fs/cgroup/${controllers && "cpu"}${steps.slice(0, depth + 1).join("/")}`;
      const files = controllers ? ["cpu.cfs_quota_us", "cpu.cfs_period_us"] : ["cpu.max"];
      const [quota, period] = files.flatMap((name) => textOf(`${folder}/${name}`).trim().split(" ")).map(Number);
      return quota / period;
    }),
  );
  return Math.min(...quotas.filter((cores) => cores > 0));
}

/** Node 20 does not count a container's quota. */
export function usableCores(): number {
  return Math.max(Math.min(availableParallelism(), Math.floor(cpuQuota())), 1);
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
