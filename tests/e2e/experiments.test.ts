// A long experiment: looking into it while it runs, and making it again.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runBatch } from "../../src/index.ts";
import { CLI } from "../support/paths.ts";
import { echoTests, locate, needs, Sandbox, until } from "../support/sandbox.ts";

const sh = (script: string) => `#!/bin/sh\n${script}\n`;
const sha256Of = (path: string) => createHash("sha256").update(readFileSync(path)).digest("hex");

test("report, show and history work on a run that is under way, whose log gets a line now and then", {
  tags: "integration",
}, async () => {
  const script = sh("read n; [ $n = 2 ] && exit 1; [ $n = 3 ] && while [ ! -e go ]; do sleep 0.05; done; echo $n");
  const box = new Sandbox(echoTests(3)).write({ s: script }, 0o755);
  const line = `exec "${process.execPath}" "${CLI}" run d --problem generic --cmd ./s --timeout 100s --jobs 1 --out o 2> log`;
  const running = box.spawn(["sh", "-c", line]);
  await until("two tasks are done", () => box.journalled("o") === 2);
  const before = ["journal.ndjson", "run.json"].map((name) => box.read(`o/${name}`));

  const report = await box.json("report o --export so-far.tex --figures f");
  expect([report.finished, report.conclusion]).toEqual([
    false,
    expect.stringMatching(/^The run is under way: 1 of 2 /),
  ]);
  expect([box.csv("o/results.csv").length, box.has("f/cactus.svg")]).toEqual([2, true]);
  expect(box.read("so-far.tex")).toContain("The run is not finished.");
  expect((await box.json("show o")).task.instance).toBe("d/2.in");
  expect((await box.cli("show o 3.in")).stderr).toContain("the run is under way");
  expect((await box.json("history o")).sets[0].rows).toMatchObject([{ solved: 1, tasks: 2, underWay: true }]);
  expect(["journal.ndjson", "run.json"].map((name) => box.read(`o/${name}`))).toEqual(before);
  expect((await box.cli("run --resume --out o")).stderr).toContain("in use by another run");

  await until("the log has a line", () => box.read("log").endsWith("\n"));
  expect(box.read("log")).toMatch(/^solvepool: after .*: \d\/3 instances · 1 failed[ -~·]*\n/);
  box.write({ go: "" });
  expect((await running.done).code).toBe(1);
  expect(box.csv("o/results.csv").map(({ verdict }) => verdict)).toEqual(["AC", "RTE", "AC"]);
  expect(readdirSync(box.path("o")).filter((name) => name.startsWith("."))).toEqual([]);
});

test("the library's progress counts the failures", async () => {
  const box = new Sandbox({ ...echoTests(3), "d/2.ans": "0" });
  const seen = [];
  const options = { paths: [box.path("d")], problem: "generic", solvers: [{ cmd: "cat" }], out: box.path("o") };
  await runBatch({ ...options, onProgress: (progress) => seen.push(progress) });
  expect([seen[0], seen.at(-1)]).toEqual([
    { unit: "instances", done: 0, total: 3 },
    { unit: "instances", done: 3, total: 3, failed: 1 },
  ]);
});

test("run.json and the page give each program's path and digest, its compiler, and the commit", async (context) => {
  needs(context, "gcc", "git");
  const box = new Sandbox(echoTests(1));
  const commit = box.commit({ "a.c": "int main(void) { return 0; }", "m.mjs": "export default (n) => n;" });
  const { out } = await box.runWith({ CFLAGS: "-DK=3" }, "d --problem generic --solver a.c --cmd cat --solver m.mjs");
  const { solvers, sources, git } = JSON.parse(box.read(`${out}/run.json`));
  expect(solvers.map(({ sha256 }) => sha256)).toEqual(solvers.map(({ path }) => sha256Of(path)));
  expect(solvers).toMatchObject([
    { compiler: expect.stringMatching(/gcc -DK=3 -O2$/), toolVersion: expect.stringMatching(/\d+\.\d+/) },
    { path: locate("cat") },
    { path: box.path("m.mjs") },
  ]);
  expect(sources).toContainEqual({ path: box.path("a.c"), sha256: sha256Of(box.path("a.c")), solver: "a" });
  const facts = [...solvers.flatMap(({ path, sha256 }) => [path, sha256]), "-DK=3", sources[0].sha256, git.commit];
  expect([
    git.commit.startsWith(commit),
    facts.filter((fact) => !box.read(`${out}/report.html`).includes(fact)),
  ]).toEqual([true, []]);
});

test("--group takes the group from the path, and can be changed without running again", async () => {
  const box = new Sandbox({ "d/ph4.in": "1", "d/ph6.in": "1", "d/e/add4.in": "1", "d/7.in": "1" });
  const { out } = await box.run("d --problem generic --cmd cat --group /([a-z]+)[^/]*$");
  const groups = () => box.csv(`${out}/by-group.csv`).map(({ group, instances }) => `${group} ${instances}`);
  expect(groups()).toEqual(["add 1", "d 1", "ph 2"]);
  expect((await box.run("d --cmd cat --group (zz)")).stderr).toContain("--group captures nothing");
  expect((await box.json(`run --resume --out ${out} --group (\\d)\\.in`)).resumed).toEqual({ reused: 4, redone: {} });
  expect(groups()).toEqual(["4 2", "6 1", "7 1"]);
});

const TALKER = sh('read n; echo "s $n"; echo "r 0$n"; echo "k = 1$1"; echo "m 5"');

test("result, metrics and params in a solver's entry hold for it alone, also in a replay and on --resume", async () => {
  const box = new Sandbox({ "d/1.in": "1\n", "d/1.ans": "s 1\n" }).write({ t: TALKER }, 0o755);
  const batchWith = (own) =>
    box.write({
      "b.json": JSON.stringify({
        ...{ paths: ["d"], problem: "generic", result: "^s (\\d+)", params: { v: [1] } },
        solvers: [
          { label: "a", cmd: "./t {v}", metrics: { k: true } },
          { label: "b", cmd: "./t {v} {w}", params: { v: [2, 3], w: ["x"] }, ...own },
        ],
      }),
    });
  const rows = (out = "o") =>
    box
      .csv(`${out}/results.csv`)
      .map(({ solver, verdict, result, k, m }) => [solver, verdict, result, k, m].join(" ").trim());
  await batchWith({ result: "^r (\\d+)", metrics: { m: "^m (\\d+)" } }).cli("run b.json --out o");
  expect(rows()).toEqual(["a[v=1] AC 1 11", "b[v=2,w=x] WA 01  5", "b[v=3,w=x] WA 01  5"]);
  await box.shell(`${(await box.json("show o")).replay} --out again`);
  expect(rows("again").map((row) => row.replace(/^.*\]/, ""))).toEqual([" WA 01  5"]);

  const { resumed } = await batchWith({ result: "^r 0(\\d+)", metrics: { k: "^m (\\d+)" } }).json(
    "run --resume --out o",
  );
  expect(resumed).toEqual({ reused: 1, redone: {}, judgedAgain: { "--result changed": 2 } });
  expect(rows()).toEqual(["a[v=1] AC 1 11", "b[v=2,w=x] AC 1 5", "b[v=3,w=x] AC 1 5"]);

  const refused = await batchWith({ params: { w: [1], z: [1] } }).cli("run b.json --out p");
  expect([refused.code, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/b\.json: solvers: b does not take its parameter z/),
  ]);
});
