import { expect, test } from "vitest";
import { cpuQuota } from "../../src/core/machine.ts";
import { Sandbox } from "../support/sandbox.ts";

test.each([
  ["no control groups", "", {}, Number.POSITIVE_INFINITY],
  ["no quota", "0::/", { "cpu.max": "max 100000\n" }, Number.POSITIVE_INFINITY],
  ["a container's own root", "0::/", { "cpu.max": "250000 100000\n" }, 2.5],
  ["a tighter group above", "0::/a/b", { "a/cpu.max": "100000 100000", "a/b/cpu.max": "400000 100000" }, 1],
  [
    "version 1, mounted at the container's group",
    "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n0::/",
    { "cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n" },
    3,
  ],
  [
    "version 1 with no quota",
    "1:cpu:/",
    { "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000" },
    Number.POSITIVE_INFINITY,
  ],
])("the CPU quota with %s", (_, groups, files, cores) => {
  const mounted = Object.entries(files).map(([name, text]) => [`sys/fs/cgroup/${name}`, text]);
  const box = new Sandbox({ "proc/self/cgroup": `${groups}\n`, ...Object.fromEntries(mounted) });
  expect(cpuQuota(box.root)).toBe(cores);
});
