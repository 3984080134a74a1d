/** @module-tag integration */
// The observer at its limits.
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import {
  doublingProject,
  editing,
  HIDES_SCRATCH,
  PAUSE,
  printed,
  SHARES_SCRATCH,
  unobservable,
} from "../support/observed.ts";
import { needs, SYSTEM_PYTHON, until } from "../support/sandbox.ts";

const RUN = "run d --problem generic --out o --resume --json".split(" ");

test("a solver opens 100,000 files, and the journal has them once", { timeout: 600_000 }, async (context) => {
  needs(context, "gcc");
  const source = `#include <stdio.h>
    int main() { int n; char name[30]; for (int i = 0; i < 100000; i++) { sprintf(name, "many/%d", i); FILE *f = fopen(name, "r"); if (f) fclose(f); }
      scanf("%d", &n); printf("%d", 2 * n); }`;
  const box = doublingProject({ "s.c": source }, 1);
  await box.spawn(["sh", "-c", "mkdir many; cd many; seq 0 99999 | xargs touch"], { cwd: "p" }).done;
  const resume = () => printed(box.start([...RUN, "--solver", "s.c", "--timeout", "100s"], { cwd: "p" }));
  await resume();
  const before = statSync(box.path("p/o/journal.ndjson")).size;
  for (const n of [2, 3, 4]) box.write({ [`p/d/${n}.in`]: `${n}`, [`p/d/${n}.ans`]: `${2 * n}` });
  expect(await resume()).toMatchObject({ verdicts: { AC: 4 }, resumed: { reused: 1 } });
  expect(statSync(box.path("p/o/journal.ndjson")).size - before).toBeLessThan(5000);
  box.write({ "p/many/77777": "edited" });
  expect((await box.cli("show o d/1.in", { cwd: "p" })).stderr).toContain("many/77777 has changed");
});

test("a benchmark's repeats are not observed, and those that share a scratch file take turns", async () => {
  const box = doublingProject({}, 4);
  const own = (await box.spawn(["grep", "Seccomp_filters", "/proc/self/status"]).done).stdout;
  box.write({ "p/s.sh": `grep Seccomp_filters /proc/self/status >> ../filters; ${SHARES_SCRATCH}` });
  const { verdicts } = await box.json(
    "bench d --problem generic --jobs 2 --repeat 2 --cmd".split(" ").concat("sh s.sh"),
    { cwd: "p" },
  );
  const lines = box.read("filters").split(/(?<=\n)/);
  expect([verdicts.AC, lines[0] === own, lines.slice(-8)]).toEqual([4, false, new Array(8).fill(own)]);
});

test("a file that changes under every try ends the run, which names the way on", async () => {
  const box = doublingProject({ "s.sh": "cat clock >&2; sleep 0.1; awk '{ print 2 * $1 }'", clock: "" });
  const ticking = setInterval(() => box.write({ "p/clock": `${performance.now()}` }), 20);
  const run = (...more: string[]) => box.cli([...RUN, "--cmd", "sh s.sh", ...more], { cwd: "p" });
  const [refused, assumed] = [await run(), await run("--assume-same", "clock")];
  clearInterval(ticking);
  expect([refused.code, refused.stderr, assumed.code]).toEqual([
    2,
    expect.stringMatching(/clock changed.*--assume-same/),
    0,
  ]);
});

test.for([
  ["observed", false, ["first", "guilty", "innocent"]],
  ["unobserved", true, ["first", "docs", "guilty", "more docs", "innocent"]],
])("%s, --commits keeps the commit that changed a file whose name is computed", async ([, isDenied, kept], context) => {
  needs(context, "gcc", "git");
  const box = doublingProject({ "s.sh": "read n; echo $((n * $(cat k$((1)))))", k1: "2" });
  const first = box.commit({}, "first");
  for (const [subject, name, text] of [
    ["docs", "README.md", "a"],
    ["guilty", "k1", "3"],
    ["more docs", "README.md", "b"],
    ["innocent", "s.sh", `${box.read("p/s.sh")} # a comment`],
  ])
    box.commit({ [`p/${name}`]: text }, subject);
  const words = [...RUN, "--cmd", "sh s.sh", "--commits", `${first}..HEAD`];
  const run = () => (isDenied ? unobservable(box)(words) : box.start(words, { cwd: "p" }));
  const { commits } = await printed(run());
  expect(commits.map(({ subject }) => subject)).toEqual(kept);
  expect(commits.filter(({ changed }) => changed.length > 0).map(({ subject }) => subject)).toEqual(["guilty"]);
  expect((await printed(run())).resumed).toEqual({ reused: 2 * kept.length, redone: {} });
});

test("a program with a repeating timer runs unobserved, where no call is broken off", async (context) => {
  needs(context, SYSTEM_PYTHON);
  const script = `import os, signal
signal.signal(signal.SIGALRM, lambda *_: None); signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
print(2 * int(input()) * all(os.path.exists("s.py") for _ in range(20000))); signal.setitimer(signal.ITIMER_REAL, 0)`;
  const box = doublingProject({ "s.py": script });
  const { verdicts } = await printed(box.start([...RUN, "--cmd", `${SYSTEM_PYTHON} s.py`], { cwd: "p" }));
  expect([verdicts.AC, JSON.parse(box.read("p/o/run.json")).observed]).toEqual([2, false]);
});

test("tasks that read one SQLite database run side by side, and an update under them leaves one version's results", async (context) => {
  needs(context, SYSTEM_PYTHON);
  const connect = 'import os, sqlite3, time; db = sqlite3.connect("k.db")';
  const waits =
    'n = int(input()); k = db.execute("select k from t").fetchone()[0]\nif n == 6: open("../began", "a")\nwhile n == 6 and not os.path.exists("../go"): time.sleep(0.02)';
  const box = doublingProject({ "s.py": `${connect}\n${waits}\nprint(k * n)` }, 6);
  const sql = (text: string) =>
    box.spawn([SYSTEM_PYTHON, "-c", `${connect}; db.executescript("${text}")`], { cwd: "p" }).done;
  await sql("create table t (k); insert into t values (3)");
  const running = box.start([...RUN, "--jobs", "2", "--cmd", `${SYSTEM_PYTHON} s.py`], { cwd: "p" });
  await until("the last task waits", () => box.has("began") && box.journalled("p/o") > 0);
  await sql("update t set k = 2");
  box.write({ go: "" });
  const { verdicts, warnings } = await printed(running);
  expect([verdicts.AC, warnings.join()]).toEqual([6, expect.not.stringContaining("ran one at a time")]);
});

const OPEN_FOR_BOTH = "read n; read k <> k";

test.for([
  ["a table that a task has made", "read n; [ -f table ] || cat k > table; read k < table", [[5, { "p/table": "2" }]]],
  ["a file that is open for writing, during the first task", OPEN_FOR_BOTH, [[1, { "p/k": "2" }]]],
  [
    "a file that is open for writing, twice",
    OPEN_FOR_BOTH,
    [
      [3, { "p/k": "4" }],
      [3, { "p/k": "2" }],
    ],
  ],
])("an edit to %s leaves one version's results", async ([, start, edits]) => {
  const box = doublingProject({ "s.sh": `${start}; ${PAUSE}; sleep 0.1; echo $((k * n))`, k: "3" }, 6);
  const running = box.start([...RUN, "--jobs", "1", "--cmd", "sh s.sh"], { cwd: "p" });
  expect(await editing(box, running, edits)).toMatchObject({ verdicts: { AC: 6 }, editsLeft: 0 });
});

test.for([
  ["a file", 'with open("best", "r+") as best:\n  best.read()\n  if n % 3 == 0: best.write("better")', 1],
  [
    "a database",
    'db = sqlite3.connect("best"); db.execute("pragma user_version")\nif n % 3 == 0: db.execute(f"pragma user_version = {n}")',
    0,
  ],
])("tasks may update %s now and then", async ([, update, restarts], context) => {
  needs(context, SYSTEM_PYTHON);
  const box = doublingProject({ "s.py": `import sqlite3\nn = int(input())\n${update}\nprint(2 * n)`, best: "" }, 30);
  const { stdout, stderr } = await box.cli([...RUN, "--jobs", "1", "--cmd", `${SYSTEM_PYTHON} s.py`], { cwd: "p" });
  expect(JSON.parse(stdout).verdicts.AC).toBe(30);
  expect(stderr.split("starts again").length - 1).toBeLessThanOrEqual(restarts);
});

test("stress blames no program for the scratch file that it shares unobserved", async (context) => {
  needs(context, SYSTEM_PYTHON);
  const box = doublingProject({ "s.py": HIDES_SCRATCH, "right.sh": "read n; echo $((2 * n))" }, 0);
  const words = ["stress", "--gen", "echo {seed}", "--seed", "1", "--oracle", "sh right.sh", "--time", "4s"];
  const { code, failure, tried } = await box.json([...words, "--cmd", `${SYSTEM_PYTHON} s.py`], { cwd: "p" });
  expect([code, failure, tried[0].instances > 0]).toEqual([0, null, true]);
});
