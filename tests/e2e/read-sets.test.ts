// A result is reused exactly while what it read is the same.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { doublingProject, SHARES_SCRATCH } from "../support/observed.ts";
import { needs, runWithOneJob, type Sandbox, SYSTEM_PYTHON } from "../support/sandbox.ts";

runWithOneJob();

function resuming(box: Sandbox, ...words: string[]) {
  return async ({ flags = [], ...options } = {}) => {
    const all = ["run", "d", "--problem", "generic", "--out", "o", "--resume", ...words, ...flags];
    const { resumed, verdicts, stderr } = await box.json(all, { cwd: "p", ...options });
    return { ...resumed, accepted: verdicts?.AC, stderr };
  };
}

const TIMES = "read n; echo $((n * k))";

test.for([
  ["a data file", { "s.sh": `k=$(cat k$((1)).txt); ${TIMES}`, "k1.txt": "2" }, "k1.txt", "3"],
  ["a file that was missing", { "s.sh": `k=2; [ -f k.sh ] && . ./k.sh; ${TIMES}` }, "k.sh", "k=3"],
  [
    "the names in a folder",
    { "s.sh": `k=$(cat parts/*.txt | wc -c); ${TIMES}`, "parts/a.txt": "xx" },
    "parts/b.txt",
    "x",
    "the names in parts/",
  ],
  [
    "an empty folder",
    { "s.sh": `k=$((2 + $(ls conf | wc -l))); ${TIMES}`, "conf/.keep": "" },
    "conf/a",
    "",
    "the names in conf/",
  ],
  ["a file that it opens for appending in vain", { "s.sh": `: >> k; k=$(cat k); ${TIMES}`, k: "2" }, "k", "3"],
  [
    "a file that it reads where it might append",
    {
      "s.mjs": 'import fs from "node:fs"; export default (n) => String(fs.readFileSync("k", { flag: "a+" }) * n);',
      k: "2",
    },
    "k",
    "3",
  ],
  ["a file that it reads and saves again", { "s.sh": `k=$(cat k); echo $k > k; ${TIMES}`, k: "2" }, "k", "3"],
  ["a file that it touches", { "s.sh": `touch k; k=$(cat k); ${TIMES}`, k: "2" }, "k", "3"],
  ["a file that it locks", { "s.sh": `k=$(flock k cat k); ${TIMES}`, k: "2" }, "k", "3"],
  [
    "a file beside those that change by themselves",
    { "s.sh": `cat /etc/mtab o/journal.ndjson >/dev/null; . ./k; ${TIMES}`, k: "k=2" },
    "k",
    "k=3",
  ],
  [
    "a program behind a wrapper",
    { "s.sh": "timeout 9 bin/inner", "bin/inner": `#!/bin/sh\nk=2; ${TIMES}` },
    "bin/inner",
    "#!/bin/sh",
  ],
  [
    "a package",
    {
      "s.mjs": 'import k from "k"; export default (n) => String(k * n);',
      "node_modules/k/index.js": "module.exports = 2",
    },
    "node_modules/k/index.js",
    "module.exports = 3",
  ],
  [
    "a file that a module reads in a task",
    { "s.mjs": 'import fs from "node:fs"; export default (n) => String(fs.readFileSync("k") * n);', k: "2" },
    "k",
    "3",
  ],
  [
    "TypeScript that is imported late",
    {
      "s.ts": 'export default async (n: any) => String((await import("./" + "k.ts".trim())).k * n);',
      "k.ts": "export const k: number = 2",
    },
    "k.ts",
    "export const k = 3",
  ],
])(
  "%s counts and is named, but a README and a new solver beside it do not",
  async ([, files, edited, text, name = edited]) => {
    const box = doublingProject(files);
    const [main] = Object.keys(files);
    const resume = resuming(box, ...(main === "s.sh" ? ["--cmd", "sh s.sh"] : ["--solver", main]));
    expect((await resume()).accepted).toBe(2);
    box.write({ "p/README.md": "new", [`p/other-${main}`]: files[main] });
    expect(await resume()).toMatchObject({ reused: 2 });
    box.write({ [`p/${edited}`]: text });
    expect(await resume()).toMatchObject({ accepted: 0, redone: { [`solver changed: ${name}`]: 2 } });
  },
);

test("Python's source counts where only its compiled file is opened, and that file does not", async (context) => {
  needs(context, SYSTEM_PYTHON);
  const box = doublingProject({ "s.py": "import k; print(k.k * int(input()))", "k.py": "k = 2" }, 3);
  const env = { PYTHON: SYSTEM_PYTHON, PYTHONDONTWRITEBYTECODE: "" };
  const resume = resuming(box, "--solver", "s.py");
  await resume({ env });
  rmSync(box.path("p/__pycache__"), { recursive: true });
  box.write({ "p/other.py": "" });
  expect(await resume({ env })).toMatchObject({ reused: 3 });
  box.write({ "p/k.py": "k = 30" });
  expect(await resume({ env })).toMatchObject({ redone: { "solver changed: k.py": 3 } });
});

test("a module that Python looked for in vain counts", async (context) => {
  needs(context, SYSTEM_PYTHON);
  const box = doublingProject({
    "s.py": "try:\n  from tuned import k\nexcept ImportError:\n  k = 2\nb = int(input()); print(k * b)",
  });
  const resume = resuming(box, "--cmd", `${SYSTEM_PYTHON} s.py`);
  await resume();
  box.write({ "p/b.py": "", "p/notes.txt": "" });
  expect(await resume()).toMatchObject({ reused: 2 });
  box.write({ "p/tuned.py": "k = 3" });
  expect(await resume()).toMatchObject({ reused: 0, accepted: 0 });
});

test("a table that one task makes counts for those that only read it, and then for that one too", async () => {
  const box = doublingProject(
    { "s.sh": `[ -f table ] || cat source > table; k=$(cat table); ${TIMES}`, source: "2" },
    4,
  );
  const resume = resuming(box, "--cmd", "sh s.sh");
  await resume();
  expect(await resume()).toMatchObject({ reused: 4 });
  box.write({ "p/table": "3" });
  expect(await resume()).toMatchObject({ accepted: 0, redone: { "solver changed: table": 4 } });
  rmSync(box.path("p/table"));
  expect(await resume()).toMatchObject({ reused: 0, accepted: 4 });
});

test("a log that a module opens while it loads is no input", async () => {
  const module = 'import fs from "node:fs"; const log = fs.openSync("log", "a+");';
  const box = doublingProject({
    "s.mjs": `${module} export default (n) => (fs.writeSync(log, n), String(2 * n));`,
    log: "",
  });
  const resume = resuming(box, "--solver", "s.mjs");
  expect([await resume(), await resume()]).toMatchObject([{ accepted: 2, stderr: "" }, { reused: 2 }]);
});

test("only the tasks that read a file run again, and a checker's or an oracle's file only has answers judged again", async () => {
  const box = doublingProject({
    ...{ "s.sh": "read n; cat data/$n", "data/1": "2", "data/2": "4" },
    ...{ "check.sh": 'grep -qx "$(cat strict)" "$2"', strict: "[0-9]*", "oracle.sh": "cat given", given: "4" },
  });
  rmSync(box.path("p/d/2.ans"));
  const resume = resuming(
    box,
    "--cmd",
    "sh s.sh",
    "--cmd",
    "echo 4",
    "--checker",
    "testlib:sh check.sh",
    "--oracle",
    "sh oracle.sh",
  );
  await resume();
  box.write({ "p/data/2": "44" });
  expect(await resume()).toMatchObject({ reused: 3, redone: { "solver changed: data/2": 1 } });
  box.write({ "p/given": "5" });
  expect(await resume()).toMatchObject({ reused: 2, redone: {}, judgedAgain: { "oracle changed: given": 2 } });
  box.write({ "p/strict": "2" });
  expect(await resume()).toMatchObject({ accepted: 1, redone: {}, judgedAgain: { "checker changed: strict": 4 } });
});

test("a variable counts and its value is not stored, but a new login and a move of the project do not count", async () => {
  const box = doublingProject({ "bin/mine": `#!/bin/sh\nk=$K; ${TIMES}`, "other/mine": "#!/bin/sh" });
  const env = (home: string, more = {}) => ({
    K: "2",
    SECRET: "open-sesame",
    DATA: box.path(`${home}/d`),
    PATH: `${box.path(`${home}/bin`)}:${process.env.PATH}`,
    ...more,
  });
  const resume = resuming(box, "--label", "s", "--cmd", "timeout 9 mine");
  await resume({ env: env("p") });
  renameSync(box.path("p"), box.path("q"));
  const login = env("q", { SSH_CONNECTION: "1", TERM: "other", SHLVL: "7", SLURM_JOB_ID: "9" });
  expect(await resume({ cwd: "q", env: { ...login, PATH: `/nowhere:${login.PATH}` } })).toMatchObject({ reused: 2 });
  expect(await resume({ cwd: "q", env: env("q", { K: "3" }) })).toMatchObject({
    accepted: 0,
    redone: { "solver changed: $K": 2 },
  });
  const shadowed = env("q", { K: "3", PATH: `${box.path("q/other")}:${login.PATH}` });
  expect((await resume({ cwd: "q", env: shadowed })).redone).toEqual({ "solver changed: mine": 2 });
  for (const name of ["journal.ndjson", "run.json", "report.html"])
    expect(box.read(`q/o/${name}`)).not.toContain("open-sesame");
});

test("--assume-same passes one change of a file or a variable, is recorded, and refuses a name that means nothing", async () => {
  const box = doublingProject({ "s.sh": `k=2; ${TIMES}` });
  const resume = resuming(box, "--cmd", "sh s.sh");
  const assuming = (...names: string[]) => ({
    flags: names.flatMap((name) => ["--assume-same", name]),
    env: { K: "1" },
  });
  await resume();
  box.write({ "p/s.sh": "# with a comment", "p/d/1.in": "01\n" });
  expect((await resume(assuming("s.hs"))).stderr).toContain("--assume-same s.hs names no file");
  expect(await resume(assuming("s.sh", "K", "d"))).toMatchObject({ reused: 2 });
  expect(await resume(assuming())).toMatchObject({ reused: 2 });
  expect(JSON.parse(box.read("p/o/run.json")).assumedSame).toEqual(["s.sh", "K", "d"]);
  box.write({ "p/s.sh": "# and another" });
  expect(await resume(assuming())).toMatchObject({ reused: 0 });
  expect((await box.cli("run p/d --assume-same K")).stderr).toContain("needs --resume");
});

test("an instance that was edited with its size and time kept is another, also for a built-in", async () => {
  const box = doublingProject({ "b/1.in": "2\nW.\n..\n" }, 0);
  const resume = async () => {
    utimesSync(box.path("p/b/1.in"), 1e9, 1e9);
    return (await box.json("run b --problem rooks --out o --resume", { cwd: "p" })).resumed;
  };
  await resume();
  box.write({ "p/b/1.in": "2\n.W\n..\n" });
  expect(await resume()).toEqual({ reused: 0, redone: { "instance changed": 1 } });
});

test.for([
  ["programs", "--cmd", "sh s.sh"],
  ["modules", "--solver", "s.mjs"],
  [
    "programs that make a folder",
    "--cmd",
    `sh -c 'set -e; mkdir work; cd work; . ../s.sh; cd ..; rm -r work; : > scratch.tmp'`,
  ],
  [
    "a solver and its checker",
    "--cmd",
    "sh -c 'read n; echo $((2 * n)) > scratch.tmp'",
    "--checker",
    `testlib:sh -c 'cmp scratch.tmp "$2"'`,
  ],
  ["checkers", "--cmd", "awk '{ print 2 * $1 }'", "--checker", "testlib:sh check.sh"],
])(
  "%s that share a scratch file get right results, and the file is no input",
  { tags: "integration" },
  async ([, ...words]) => {
    const box = doublingProject(
      {
        "s.sh": SHARES_SCRATCH,
        "check.sh": 'cp "$2" scratch.tmp; sleep 0.1; cmp scratch.tmp "$3"',
        "s.mjs": `import fs from "node:fs"; import { setTimeout } from "node:timers/promises";
        export default async (n) => { fs.writeFileSync("scratch.tmp", n); await setTimeout(100); return String(2 * fs.readFileSync("scratch.tmp")); };`,
      },
      6,
    );
    const resume = resuming(box, "--jobs", "3", ...words);
    expect((await resume()).accepted).toBe(6);
    expect(box.read("p/o/report.html")).not.toContain("keeps state");
    rmSync(box.path("p/scratch.tmp"));
    expect(await resume()).toMatchObject({ reused: 6 });
  },
);

test("a task that fails after it has found another's unfinished file runs again", { tags: "integration" }, async () => {
  const builds = "if [ ! -e s ]; then echo 'read n; echo $((2 * n))' > s; sleep 1; chmod +x s; fi";
  const box = doublingProject({ "s.sh": `read n; [ $n = 1 ] || sleep 0.3; ${builds}; [ -x s ] && echo $n | sh s` }, 3);
  expect((await resuming(box, "--jobs", "3", "--cmd", "sh s.sh")()).accepted).toBe(3);
});

test("tasks that add to one log, or have a file each, run side by side and once", async () => {
  const meet =
    'read n; echo >> calls; : > "mark$n"; until [ -e "mark$((3 - n))" ]; do sleep 0.01; done; echo $((2 * n))';
  const box = doublingProject({ "s.sh": meet });
  expect([(await resuming(box, "--jobs", "2", "--cmd", "sh s.sh")()).accepted, box.read("p/calls")]).toEqual([
    2,
    "\n\n",
  ]);
});

test("a shell whose background jobs end meanwhile still finds its files", { tags: "integration" }, async () => {
  const asks = "k=2; for i in $(seq 300); do true & true & for j in 1 2 3 4 5 6; do [ -f s.sh ] || k=0; done; done";
  expect((await resuming(doublingProject({ "s.sh": `${asks}; ${TIMES}` }), "--cmd", "sh s.sh")()).accepted).toBe(2);
});

test("run.json has the programs that ran, also behind a wrapper and a #! line", async () => {
  const box = doublingProject({ inner: `#!/bin/sh\nk=2; ${TIMES}` });
  await resuming(box, "--label", "s", "--cmd", "timeout 9 ./inner")();
  const { programs, observed } = JSON.parse(box.read("p/o/run.json"));
  const sumOf = (path: string) => createHash("sha256").update(readFileSync(path)).digest("hex");
  expect([observed, programs.map(({ path }) => path.split("/").at(-1)).slice(0, 2), programs.length]).toEqual([
    true,
    ["timeout", "inner"],
    3,
  ]);
  expect(programs).toEqual(programs.map(({ path }) => ({ path, sha256: sumOf(path), usedBy: ["s"] })));
});

test("a damaged build is made again, and its results stand", { tags: "integration" }, async (context) => {
  needs(context, "gcc");
  const box = doublingProject({
    "s.c": '#include <stdio.h>\nint main() { int n; scanf("%d", &n); printf("%d", 2 * n); }',
  });
  const env = { XDG_CACHE_HOME: box.path("cache") };
  const resume = resuming(box, "--solver", "s.c");
  await resume({ env });
  const builds = readdirSync(box.path("cache/solvepool")).filter((name) => /^[\da-f]{16}$/.test(name));
  for (const name of builds) writeFileSync(box.path(`cache/solvepool/${name}`), "");
  box.write({ "p/d/3.in": "3", "p/d/3.ans": "6" });
  expect([builds.length, await resume({ env })]).toMatchObject([2, { reused: 2, accepted: 3 }]);
});
