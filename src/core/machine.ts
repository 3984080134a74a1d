import { arch, availableParallelism, cpus, hostname, platform, release, totalmem } from "node:os";

export interface Machine {
  host: string;
  cpu: string;
  cores: number;
  memoryBytes: number;
  os: string;
  node: string;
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
