/** @module-tag integration */
import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";

const THREADS = `#include <pthread.h>
static void *spin(void *none) { for (volatile int turn = 0;; turn = !turn) continue; }
int main(void) { pthread_t other; pthread_create(&other, 0, spin, 0); pthread_join(other, 0); }`;

const MODULE = `import { spawnSync } from "node:child_process";
import { Worker } from "node:worker_threads";
const never = new Promise(() => {});
export default (input, { params: { way } }) => {
  if (way === "loop") for (;;);
  if (way === "thread") return new Worker("for (;;);", { eval: true }) && never;
  if (way === "child") spawnSync("sh", ["-c", "while :; do :; done"]);
  if (way === "children") for (;;) spawnSync("true");
  return input;
};`;

const OVERUSED = /^exceeded the processor time limit of 300 ms/;

test("--cpu-limit holds for a program's threads and descendants, however short-lived, and for a module's", async (context) => {
  needs(context, "gcc");
  const box = new Sandbox({ ...echoTests(1), "threads.c": THREADS, "m.mjs": MODULE });
  const scripts = ["(while :; do :; done) & wait", "while :; do /bin/true; done"];
  const { rows, stdout } = await box.run(
    "d --problem generic --cpu-limit 300ms --timeout 100s --solver threads.c --solver m.mjs",
    ...["--param", "way=loop,thread,child,children,none", ...scripts.flatMap((own) => ["--cmd", `sh -c '${own}'`])],
  );
  const stopped = rows.filter(({ way }) => way !== "none");
  expect(stopped.map(({ verdict, detail }) => [verdict, detail])).toEqual(
    stopped.map(() => ["TLE", expect.stringMatching(OVERUSED)]),
  );
  const used = stopped.filter(({ way }) => way === "").map(({ cpu_ms }) => Number(cpu_ms));
  expect([stopped.length, used.length, Math.min(...used) >= 300, Math.max(...used) < 2000]).toEqual([7, 3, true, true]);
  expect([rows.find(({ way }) => way === "none").verdict, stdout]).toEqual([
    "AC",
    expect.not.stringContaining("--cores"),
  ]);
});

test("a sleeper meets the wall limit of twice that, and the ranking goes by processor time", async (context) => {
  needs(context, "gcc");
  const box = new Sandbox(echoTests(1));
  const solvers = {
    naps: "sleep 1.1; cat",
    works: "awk 'BEGIN { for (; i < 2e6; i++); }'; cat",
    sleeps: "sleep 100",
  };
  box.write(Object.fromEntries(Object.entries(solvers).map(([name, line]) => [name, `#!/bin/sh\n${line}`])), 0o755);
  const { out, rows } = await box.run("d --problem generic --cpu-limit 1s --cmd ./naps --cmd ./works --cmd ./sleeps");
  const ranking = box.csv(`${out}/ranking.csv`).map(({ solver, par2_ms }) => [solver, par2_ms]);
  expect([rows[2].detail, ...ranking.slice(0, 3)]).toEqual([
    "exceeded the time limit of 2 s",
    ["./naps", rows[0].cpu_ms],
    ["./works", rows[1].cpu_ms],
    ["./sleeps", "2000"],
  ]);
  expect(box.csv(`${out}/summary.csv`)[0].par2_ms).toBe(rows[0].cpu_ms);
  const lower = await box.json(
    `run --resume --out ${out} --cpu-limit ${Math.floor(rows[1].cpu_ms / 2)}ms --timeout 2s`,
  );
  expect([lower.resumed, lower.verdicts.TLE]).toEqual([{ reused: 2, redone: { "limits changed": 1 } }, 2]);
});

test("under --grace, a program is told to stop at the limit", async (context) => {
  needs(context, "gcc");
  const box = new Sandbox(echoTests(1)).write({ s: "#!/bin/sh\ntrap 'echo 1; exit' TERM; while :; do :; done" }, 0o755);
  const { rows } = await box.run("d --problem generic --cpu-limit 100ms --timeout 100s --grace 20s --cmd ./s");
  expect([rows[0].verdict, rows[0].cpu_ms >= 100 && rows[0].cpu_ms < 2000]).toEqual(["AC", true]);
});

test("it is refused where processor time cannot be measured", async () => {
  const box = new Sandbox(echoTests(1)).withSamples();
  const program = await box.runWith({ CC: "no-such-compiler" }, "d --problem generic --cpu-limit 1s --cmd cat");
  expect([program.code, program.stderr]).toEqual([2, expect.stringMatching(/--cpu-limit .* needs a C compiler/)]);
  expect((await box.run("samples --cpu-limit 1s")).stderr).toMatch(/--cpu-limit .* a built-in solver/);
});

test("with --cores, the jobs take no more cores than there are", async () => {
  const box = new Sandbox(echoTests(1));
  const { out } = await box.run(`d --problem generic --cmd cat --jobs 2 --cores ${availableParallelism()}`);
  expect(JSON.parse(box.read(`${out}/run.json`)).jobs).toBe(1);
});
