import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../src/core/lists.ts";
import { formatDuration } from "../../src/core/units.ts";
import { ROOT } from "../support/paths.ts";
import { freePort, printed, startRedis, stop } from "../support/redis.ts";
import { DATA, dataset, freshOut, run, solvepool, target, timeMs } from "./measure.ts";

function sleeper(ms: number): string[] {
  const source = `import solve from ${JSON.stringify(join(ROOT, "tests/fixtures/rooks.mjs"))};
export default (input) => new Promise((resolve) => setTimeout(() => resolve(solve(input)), ${ms}));`;
  writeFileSync(join(DATA, `sleep${ms}.mjs`), source);
  return ["--solver", `./sleep${ms}.mjs`];
}

/** A whole run's wall time, and the processor time that its coordinator took. */
async function remoteRun(url: string, workers: number, folder: string, solver: string[], jobs = 1) {
  const [node, ...words] = solvepool("worker", "--redis", url, "--jobs", `${jobs}`, ...solver);
  const children = range(workers).map(() => spawn(node, words, { cwd: DATA }));
  try {
    await Promise.all(children.map((child) => printed(child, "serving")));
    const command = (): string[] =>
      solvepool("run", folder, "--redis", url, "--out", freshOut(), "--no-answers", ...solver);
    // The first run starts the workers' child processes.
    run(command().with(3, dataset("rooks", 8, 32, ["random"])));
    const wallMs = timeMs(["/usr/bin/time", "-f", "%U %S", "-o", "cpu", ...command()]);
    const [user, system] = readFileSync(join(DATA, "cpu"), "utf8").split(" ").map(Number);
    return { wallMs, cpuMs: 1000 * (user + system) };
  } finally {
    await Promise.all(children.map((child) => stop(child, "SIGTERM")));
  }
}

export async function remote(): Promise<void> {
  const port = await freePort();
  const server = await startRedis(port);
  const url = `redis://127.0.0.1:${port}`;
  try {
    const boards = dataset("rooks", 8, 1000, ["random"]);
    const [one, eight] = [await remoteRun(url, 1, boards, sleeper(100)), await remoteRun(url, 8, boards, sleeper(100))];
    console.log(
      `1,000 tasks of 100 ms: one worker ${formatDuration(one.wallMs)}, eight ${formatDuration(eight.wallMs)}`,
    );
    target("eight workers against one", one.wallMs / eight.wallMs, "at least", 7);
    console.log(`a worker's overhead for each task: ${formatDuration(one.wallMs / 1000 - 100)}`);

    const loads: [string, number, { wallMs: number; cpuMs: number }][] = [
      ["one task in each chunk", 1000, eight],
      [
        "painter files, many in each chunk",
        100_000,
        await remoteRun(url, 1, dataset("painter", 9, 100_000, ["random", "full", "stripes"]), []),
      ],
      [
        "rooks boards of 1 MB",
        2000,
        await remoteRun(url, 1, dataset("rooks", 1000, 2000, ["sparse", "random", "dense"]), []),
      ],
    ];
    for (const [load, tasks, { wallMs, cpuMs }] of loads) {
      const [reached, ceiling] = [wallMs, cpuMs].map((ms) => Math.round((1000 * tasks) / ms));
      console.log(
        `${load}: ${reached} tasks a second, and ${ceiling} for each second of the coordinator's processor time`,
      );
    }
  } finally {
    await stop(server);
  }
}
