// A real Slurm with one node, which listens on loopback only and keeps all its files in a folder of its own.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, stop } from "./redis.ts";

export const SLURM_PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch"];

/** A requeued job waits for `cred_expire` seconds, and 5 is the least. A job in `urgent` preempts those in `main`. */
const settings = (home: string, node: string, ports: number[], cores: number) => ({
  ClusterName: "test",
  SlurmctldHost: `${node}(127.0.0.1)`,
  SlurmctldPort: ports[0],
  SlurmdPort: ports[1],
  CommunicationParameters: "NoInAddrAny,NoCtldInAddrAny",
  SlurmUser: userInfo().username,
  SlurmdUser: userInfo().username,
  AuthInfo: `socket=${home}/socket,cred_expire=5`,
  StateSaveLocation: `${home}/state`,
  SlurmdSpoolDir: `${home}/spool`,
  SlurmctldPidFile: `${home}/controller.pid`,
  SlurmdPidFile: `${home}/node.pid`,
  ProctrackType: "proctrack/linuxproc",
  TaskPlugin: "task/none",
  MpiDefault: "none",
  SelectType: "select/cons_tres",
  SelectTypeParameters: "CR_CPU",
  SchedulerParameters: "batch_sched_delay=0,sched_min_interval=0,sched_interval=1",
  SlurmdParameters: "config_overrides",
  PreemptType: "preempt/partition_prio",
  PreemptMode: "REQUEUE",
  MaxArraySize: 21,
  KillWait: 5,
  NodeName: `${node} NodeAddr=127.0.0.1 CPUs=${cores} RealMemory=64000`,
  PartitionName:
    "main Nodes=ALL Default=YES\nPartitionName=long Nodes=ALL\nPartitionName=urgent Nodes=ALL PriorityTier=9",
});

async function waitFor(what: string, condition: () => boolean): Promise<void> {
  for (let tries = 0; !condition(); tries++) {
    if (tries === 600) throw new Error(`gave up waiting until ${what}`);
    await sleep(100);
  }
}

export async function startSlurm(cores = 4) {
  const home = mkdtempSync(join(tmpdir(), "slurm-"));
  const [node] = hostname().split(".");
  const env = { SLURM_CONF: join(home, "slurm.conf") };
  const options = { env: { ...process.env, ...env }, cwd: home };
  const lines = Object.entries(settings(home, node, [await freePort(), await freePort()], cores));
  chmodSync(home, 0o755);
  for (const name of ["state", "spool"]) mkdirSync(join(home, name));
  writeFileSync(env.SLURM_CONF, lines.map((line) => `${line.join("=")}\n`).join(""));
  writeFileSync(join(home, "key"), randomBytes(128), { mode: 0o400 });
  const start = (program: string, ...words: string[]) => spawn(program, words, { ...options, stdio: "ignore" });
  const call = (program: string, ...words: string[]) =>
    execFileSync(program, words, { ...options, encoding: "utf8", stdio: "pipe" }).trim();
  /** The jobs that have not ended, each as its id and its state. */
  const queue = (...flags: string[]) =>
    call("squeue", "-h", "-r", "-o", "%i %T", ...flags)
      .split("\n")
      .filter(Boolean);
  const files = ["key-file=key", "socket=socket", "pid-file=munge.pid", "seed-file=seed"];
  const daemons = [
    start("munged", "--foreground", "--force", ...files.map((file) => `--${file.replace("=", `=${home}/`)}`)),
  ];
  const close = async () => {
    try {
      call("scancel", "--me");
      await waitFor("the jobs have ended", () => queue().length === 0);
    } finally {
      for (const daemon of daemons.toReversed()) await stop(daemon, "SIGTERM");
      rmSync(home, { recursive: true, force: true });
    }
  };
  try {
    await waitFor("munge listens", () => existsSync(join(home, "socket")));
    daemons.push(start("slurmctld", "-D"), start("slurmd", "-D"));
    await waitFor("the node is idle", () => call("sinfo", "-h", "-o", "%t") === "idle");
  } catch (error) {
    await close().catch(() => {});
    throw error;
  }
  return { env, node, call, queue, close };
}
