// A Redis server on loopback, with a sandbox and a way to start workers.
import { rmSync } from "node:fs";
import { Redis } from "ioredis";
import { expect, onTestFinished, type TestContext } from "vitest";
import { ROOT } from "./paths.ts";
import { freePort, startRedis, stop } from "./redis.ts";
import { needs, Sandbox, until } from "./sandbox.ts";

/** Logs which worker takes each instance, and holds on to its answer while the file "hold" exists. */
export const SOLVER = `import { appendFileSync, existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import solve from ${JSON.stringify(`${ROOT}/tests/fixtures/rooks.mjs`)};
export default async (input) => {
  appendFileSync("../log", process.ppid + " " + JSON.stringify(input) + "\\n");
  do await setTimeout(20); while (existsSync("../hold"));
  return solve(input);
};`;

export async function cluster(context: TestContext, instances = 0, ...options: string[]) {
  needs(context, "redis-server");
  const box = new Sandbox({ "mine.mjs": SOLVER, "w/mine.mjs": SOLVER, log: "" });
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  let server = await startRedis(port, ...options);
  const redis = new Redis(url, { lazyConnect: true }).on("error", () => {});
  onTestFinished(async () => {
    redis.disconnect();
    await stop(server);
  });
  if (instances > 0) await box.cli(`gen rooks --n 20 --count ${instances} --out d`);
  return {
    box,
    url,
    redis,
    run: `run d --solver mine.mjs --timeout 100s --redis ${url} --out o`,
    calls: () => box.read("log").split("\n").filter(Boolean),
    release: () => rmSync(box.path("hold")),
    /** In a folder of its own, with no instances. */
    async worker(words: string | string[] = "--solver mine.mjs", address = url, env = {}) {
      const own = typeof words === "string" ? words.split(" ").filter(Boolean) : words;
      const started = box.start(["worker", "--redis", address, "--jobs", "1", ...own], { cwd: "w", env });
      await until("the worker is up", () => started.output.stderr.includes("serving"));
      return started;
    },
    signal: (name: NodeJS.Signals) => server.kill(name),
    async restart() {
      await stop(server);
      server = await startRedis(port);
    },
    async expectWhole() {
      const rows = box.csv("o/results.csv");
      expect([
        new Set(rows.map((row) => row.instance)).size,
        rows.filter((row) => row.verdict === "AC").length,
        rows.length,
      ]).toEqual([instances, instances, instances]);
    },
    runKeys: async () =>
      (await redis.keys("*")).filter(
        (key) => !/^solvepool:(workers|worker:\w+|chunks(-\w+)?:(meta|id|marker|stalled-check|stalled))$/.test(key),
      ),
  };
}
