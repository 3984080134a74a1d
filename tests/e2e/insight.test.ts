// A module's profile, its debugger, and its processor time and memory.
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { MAX_MODULE_PROCESSES } from "../../src/engine/protocol.ts";
import { echoTests, runWithOneJob, Sandbox, until } from "../support/sandbox.ts";

runWithOneJob();

const HOT = `// The types and this comment move the lines of the translation.
interface Unused {
  a: number;
}
export function hot(ms: number): number {
  let x = 0;
  for (const end = Date.now() + ms; Date.now() < end; ) for (let i = 0; i < 1e5; i++) x = (31 * x + i) % 1000003;
  return x;
}`;

test("--profile names the hot function at its source line, for each variant and over all threads", async () => {
  const main = 'import { hot } from "./lib/hot"; export default (x: string, { params }) => (hot(+params.ms), x);';
  const box = new Sandbox({ ...echoTests(4), "s.ts": main, "lib/hot.ts": HOT });
  const report = await box.json(
    "run d --problem generic --solver s.ts --cmd cat --param ms=20,100 --profile --jobs 2 --out o",
  );
  expect(report.profiles.map(({ file }) => file)).toEqual([
    "profiles/s[ms=20].cpuprofile",
    "profiles/s[ms=100].cpuprofile",
  ]);
  const [, { functions, file, sampledMs }] = report.profiles;
  expect(functions).toContainEqual(expect.objectContaining({ name: "hot", place: "lib/hot.ts:5" }));
  expect(sampledMs).toBeGreaterThan(300);
  const { nodes, samples, timeDeltas } = JSON.parse(box.read(`o/${file}`));
  const ids = new Set(nodes.map(({ id }) => id));
  expect([samples.every((id) => ids.has(id)), timeDeltas.length]).toEqual([true, samples.length]);
  expect(new Set(nodes.flatMap(({ callFrame: { url } }) => (url.startsWith("file:") ? url : [])))).toEqual(
    new Set(["s.ts", "lib/hot.ts"].map((name) => `file://${box.path(name)}`)),
  );
  expect((await box.cli("report o")).stdout).toMatch(/% +hot +lib\/hot\.ts:5/);
  expect((await box.json("run d --problem generic --solver s.ts --param ms=20 --resume --out o")).resumed.reused).toBe(
    0,
  );
  expect((await box.run("d --problem generic --cmd cat --profile")).stderr).toContain(
    "needs a solver that is a JS or TS module",
  );
});

const DEBUGGER = `const socket = new WebSocket(process.argv[1]);
const send = (method) => socket.send(JSON.stringify({ id: 1, method }));
socket.onopen = () => ["Debugger.enable", "Runtime.runIfWaitingForDebugger"].forEach(send);
socket.onmessage = ({ data }) => {
  const { method, params } = JSON.parse(data);
  if (method !== "Debugger.paused") return;
  console.log(params.callFrames[0].functionName);
  setTimeout(() => send("Debugger.resume"), Number(process.argv[2]));
};`;

async function debug(pauseMs: number) {
  const box = new Sandbox({
    ...echoTests(1),
    "s.ts": "export default function mine(x: string) { debugger; return x; }",
  });
  const { output, done } = box.start("solve d/1.in --problem generic --solver s.ts --inspect");
  await until("it listens", () => /ws:\/\/127\.0\.0\.1\S+\n/.test(output.stderr));
  const flags = "WebSocket" in globalThis ? [] : ["--experimental-websocket"];
  const client = box.spawn([process.execPath, ...flags, "-e", DEBUGGER, /ws:\S+/.exec(output.stderr)[0], `${pauseMs}`]);
  expect([await done, client.output.stdout]).toMatchObject([{ code: 0, stdout: "1\n" }, "mine\n"]);
  return box;
}

test("solve --inspect waits for a debugger, which can stop in the solver", async () => {
  const box = await debug(100);
  expect((await box.cli("solve d/1.in --problem generic --cmd cat --inspect")).stderr).toContain(
    "--inspect needs a JS or TS module",
  );
});

test("a debugger may stop it for longer than any limit", { tags: "soak" }, () => debug(31_000));

const USING = `import { execSync } from "node:child_process";
export default async (x) => {
  const [what, amount] = x.split(" ");
  if (what === "sleep") await new Promise((resolve) => setTimeout(resolve, amount));
  if (what === "work") for (const start = process.cpuUsage(); process.cpuUsage(start).user < 1000 * amount; );
  if (what === "fill") Buffer.alloc(amount * 2 ** 20, 1);
  if (what === "spawn") execSync("true");
  return x;
};`;

test("a module has cpu_ms and peak_kb where they are the task's own, and always as the objective", async () => {
  const tasks = ["sleep 300", "work 100", "fill 200", "fill 1", "spawn"];
  const box = new Sandbox({ "s.mjs": USING, ...Object.fromEntries(tasks.map((task, at) => [`d/${at}.in`, task])) });
  const { rows, out } = await box.run("d --problem generic --solver s.mjs");
  const [asleep, working, large, small, spawning] = rows;
  expect(Number(asleep.cpu_ms)).toSatisfy((ms) => ms > 0 && ms < 100);
  expect(Number(working.cpu_ms)).toBeGreaterThanOrEqual(100);
  expect((large.peak_kb - asleep.peak_kb) / 1024).toSatisfy((mb) => mb > 190 && mb < 230);
  // Where the large task took over a second, the small one has a fresh process, and so a figure of its own.
  expect(small.peak_kb).toSatisfy((kb) => kb === "" || Math.abs(kb - asleep.peak_kb) < 15 * 1024);
  expect(spawning.cpu_ms).toBe("");
  await box.cli(`run --resume --out ${out} --minimize peak_kb`);
  expect(Math.abs(box.csv(`${out}/results.csv`)[3].peak_kb - asleep.peak_kb)).toBeLessThan(15 * 1024);
});

test("many modules take turns in memory, and each is loaded once", { tags: "soak" }, async () => {
  const solver = `import { appendFileSync, readdirSync, readFileSync } from "node:fs";
    const threads = "/proc/" + process.ppid + "/task/";
    const children = readdirSync(threads).map((id) => readFileSync(threads + id + "/children", "utf8")).join("");
    appendFileSync("loads", children.split(" ").length + "\\n");
    export default (x) => x;`;
  const box = new Sandbox({ ...echoTests(3), "s.mjs": solver });
  const count = 2 * MAX_MODULE_PROCESSES;
  const solvers = range(count).flatMap(() => ["--solver", "s.mjs"]);
  // A warm process would still have the children of other commands.
  await box.start([..."run d --problem generic --out o".split(" "), ...solvers]).done;
  const processes = box.read("loads").trim().split("\n").map(Number);
  // Once to plan, and once to run.
  expect([box.csv("o/results.csv").length, processes.length]).toEqual([3 * count, 2 * count]);
  expect(Math.max(...processes)).toBeLessThan(MAX_MODULE_PROCESSES + 10);
});
