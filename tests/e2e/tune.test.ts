import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { shellLine } from "../../src/core/words.ts";
import { cluster } from "../support/cluster.ts";
import { CLI, LIBRARY } from "../support/paths.ts";
import { echoTests, needs, Sandbox, until } from "../support/sandbox.ts";

/** Its cost is least with `--k 3 --fast`, and `--wrong` answers wrongly. It waits while the file "hold" exists. */
const PROGRAM = `#!/bin/sh
read n; echo "$n $*" >> calls; seed=$1; shift; k=9; extra=5
while [ -e hold ] && [ $(wc -l < calls) -gt 12 ]; do sleep 0.02; done
while [ $# -gt 0 ]; do case $1 in --k) k=$2;; --fast) extra=0;; --wrong) n=0; extra=0;; esac; shift; done
echo $n; echo "cost = $((10 + (k - 3) * (k - 3) + extra))" >&2`;
const SPACE = 'mode "--" c (slow, fast, wrong)\nk "--k " i (1, 9) | mode != "slow"\n';
const OFFER = ["--problem", "generic", "--cmd", "./s {seed} {params}", "--space", "p.txt", "--metric", "cost"];
const tuning = (words: string) => ["tune", "d", ...OFFER, "--minimize", "cost", ...words.split(" ")];
const project = (box = new Sandbox()) => box.write({ ...echoTests(15), "p.txt": SPACE }).write({ s: PROGRAM }, 0o755);

const searched = (box, out = "o") => box.csv(`${out}/results.csv`).filter(({ phase }) => phase === "search");
const taskOf = ({ instance, solver, seed }) => `${instance} ${solver} ${seed}`;
const callsIn = (box) => box.read("calls").trim().split("\n");

test("a program's search ends in a setting, its gain, and commands that work as they are pasted", async () => {
  const box = project();
  const { code, stdout } = await box.cli(tuning("--budget 80 --jobs 1 --out o --export o.md"));
  const best = JSON.parse(box.read("o/best.json"));
  expect([code, best.params, stdout.trim().split("\n").at(-1)]).toEqual([0, { mode: "fast", k: "3" }, best.command]);
  // The start costs 10 + 36 + 5.
  const conclusion = "improves cost by 80.4% over the start (95% interval 80.4% to 80.4%), on 3 instances";
  for (const text of [stdout, box.read("o.md").replaceAll("\\", "")]) expect(text).toContain(conclusion);
  expect((await box.shell(`${best.command} --out again`)).code).toBe(0);
  expect(box.csv("again/results.csv").map(({ cost }) => cost)).toEqual(range(15).map(() => "10"));

  const [, replay] = /^Rejected mode=wrong .*: WA on d.*\n(solvepool run .*)/m.exec(stdout);
  expect(await box.shell(replay)).toMatchObject({ code: 1, stdout: expect.stringContaining("WA d/") });

  const [rows, trials] = [box.csv("o/results.csv"), box.csv("o/trials.csv")];
  const instancesIn = (own) => new Set(rows.filter(({ phase }) => phase === own).map(({ instance }) => instance));
  expect([searched(box).length, [...instancesIn("test")].filter((path) => instancesIn("search").has(path))]).toEqual([
    80,
    [],
  ]);
  expect(trials[0]).toMatchObject({ mode: "fast", k: "3", status: "best" });
  expect(trials.find(({ status }) => status === "start")).toMatchObject({ mode: "slow", k: "" });
  expect(trials.reduce((total, { tasks }) => total + Number(tasks), 0)).toBe(80);

  const before = ["best.json", "trials.csv"].map((name) => box.read(`o/${name}`));
  await box.shell("rm o/best.json o/trials.csv; solvepool report o");
  expect(["best.json", "trials.csv"].map((name) => box.read(`o/${name}`))).toEqual(before);
  expect((await box.cli("compare o again")).stderr).toMatch(/tune/);
});

test("the same seed with one job gives the same search", async () => {
  const box = project();
  await box.cli(tuning("--budget 25 --jobs 1 --seed 5 --out a"));
  const first = callsIn(box);
  await box.cli(tuning("--budget 25 --jobs 1 --seed 5 --out b"));
  const second = callsIn(box).slice(first.length);
  // The final test's tasks are all known beforehand, and may pass each other.
  expect([second.slice(0, 25), second.toSorted()]).toEqual([first.slice(0, 25), first.toSorted()]);
});

test.for(["SIGINT", "SIGKILL"])(
  "after %s, and with a larger budget, --resume repeats no task",
  { tags: "integration" },
  async (signal) => {
    const box = project().write({ hold: "", calls: "" });
    const { child, done } = box.start(tuning("--budget 30 --jobs 1 --out o"));
    await until("a task is held", () => callsIn(box).length > 12);
    child.kill(signal);
    const { code, stdout } = await done;
    if (signal === "SIGINT") {
      expect([code, JSON.parse(box.read("o/best.json")).params.mode]).toEqual([130, "fast"]);
      expect(stdout).toMatch(/is unfinished, so the gain .* is unconfirmed.*The best setting so far is mode=fast/s);
    }
    // The task that was held has no result.
    box.write({ calls: `${callsIn(box).slice(0, 12).join("\n")}\n` });
    rmSync(box.path("hold"));
    expect(await box.json("tune --resume --out o --assume-same hold")).toMatchObject({
      code: 0,
      resumed: { reused: 12 },
    });
    expect(await box.json("tune --resume --out o --budget 50")).toMatchObject({ code: 0, search: { tasks: 50 } });
    const calls = callsIn(box);
    expect((await box.json("tune --resume --out o")).test.conclusion).toBe("better");
    expect([callsIn(box), [...new Set(calls)], searched(box).length]).toEqual([calls, calls, 50]);
  },
);

test("a wrong answer on an earlier --test still counts, while the solver is the same", async () => {
  const box = project();
  for (const [name, n] of [
    ["a/1", 77],
    ["b/1", 87],
    ["b/2", 88],
    ["b/3", 89],
  ])
    box.write({ [`${name}.in`]: `${n}\n`, [`${name}.ans`]: `${n}\n` });
  box.write({ s: '#!/bin/sh\nread n; [ $n$1 = 771 ] && n=0; echo $n; echo "c = $1" >&2' });
  const words = "tune d --problem generic --metric c --minimize c --param k=3,2,1 --budget 12 --test a --out o --cmd";
  await box.cli([...words.split(" "), "./s {k}"]);
  const { best, rejected } = await box.json("tune --resume --out o --test b --budget 20");
  expect([best.params.k, rejected[0].reason]).toEqual(["2", expect.stringContaining("WA on a/1.in")]);
  box.write({ s: '#!/bin/sh\ncat; echo "c = $1" >&2' });
  expect((await box.json("tune --resume --out o")).best.params.k).toBe("1");
});

test("a parameter in {params} may have any name, and its column makes way", async () => {
  const box = new Sandbox({ "d/1.in": "1", "p.txt": 'n "-n" i (1, 3)\nphase "" c (a, b)\ntasks "" c (x)' });
  await box.cli([..."tune d --problem generic --space p.txt --budget 4 --out o --cmd".split(" "), "echo {params}"]);
  expect(box.csv("o/results.csv")[0]).toMatchObject({ n: "1", n_: "2", phase: "search", phase_: "a", tasks: "x" });
  expect(box.csv("o/trials.csv")[0]).toMatchObject({ tasks: expect.stringMatching(/^\d$/), tasks_: "x" });
});

test("a module is tuned for time within a budget of time, and slow tasks are stopped", {
  tags: "integration",
}, async () => {
  const box = new Sandbox({
    ...echoTests(10),
    "m.ts": `export default async (input: string, { params, seed }) => {
      if (!Number.isInteger(seed)) throw new Error("no seed");
      await new Promise((resolve) => setTimeout(resolve, { a: 40, b: 1, c: 60_000 }[params.way]));
      return input;
    };`,
  });
  const words = "tune d --problem generic --solver m.ts --param way=a,b,c --budget 3s --timeout 50s --jobs 1 --out o";
  const { code, best, search, failures } = await box.json(words);
  expect([code, best.params, search.stoppedEarly > 0, failures]).toEqual([0, { way: "b" }, true, []]);
  expect(searched(box).find(({ way }) => way === "c").detail).toContain("when it could no longer win");
  expect((await box.shell(best.command)).code).toBe(0);
  const { resumed } = await box.json("tune --resume --out o --minimize peak_kb --budget 4 --timeout 100ms");
  expect(resumed.redone["stopped early for another objective"]).toBe(search.stoppedEarly);
});

test("the library and a batch file tune a checker's score, on the instances of --test", async () => {
  const box = new Sandbox({
    ...echoTests(4),
    ...{ "t/1.in": "11", "t/2.in": "12", "t/3.in": "13" },
    "b/t.json": JSON.stringify({
      ...{ version: 1, paths: ["../d"], test: ["../t"], problem: "generic", solvers: [{ cmd: "echo {k}" }] },
      ...{ checker: "score:../judge", maximize: "score", params: { k: "1..9" }, start: { k: 2 }, budget: 40 },
    }),
  }).write({ judge: '#!/bin/sh\nread k < "$2"; echo "Score = $((50 - (k - 7) * (k - 7)))"' }, 0o755);
  const script = `import { readRun, tune } from ${JSON.stringify(LIBRARY)};
    const seen = [];
    const summary = await tune({ paths: ["b/t.json"], out: "o", onProgress: (own) => seen.push(own) });
    const refusal = await tune({ paths: ["d"], failFast: true }).catch(({ message }) => message);
    console.log(JSON.stringify({ summary, seen, refusal, stored: (await readRun("o")).summary }));`;
  const { stdout } = await box.write({ "main.mjs": script }).spawn([process.execPath, "main.mjs"]).done;
  const { summary, seen, refusal, stored } = JSON.parse(stdout);
  expect(summary).toMatchObject({
    ok: true,
    best: { params: { k: "7" } },
    test: { instances: 3, mean: expect.closeTo(50) },
  });
  expect(seen.findLast(({ unit }) => unit === "tasks")).toMatchObject({
    done: 40,
    total: 40,
    best: { params: { k: "7" } },
  });
  expect([stored.best, stored.test]).toEqual([summary.best, summary.test]);
  expect((await box.shell(summary.best.command)).code).toBe(0);
  expect(refusal).toContain("--fail-fast is for run and bench");
});

test("a remote worker serves a search, with the settings of its own space alone", {
  tags: "integration",
}, async (context) => {
  const { box, url, worker } = await cluster(context);
  project(box).write({ "w/p.txt": SPACE }).write({ "w/s": PROGRAM }, 0o755);
  await worker(OFFER);
  const { code, best } = await box.json(tuning(`--budget 60 --redis ${url} --out o`));
  expect([code, best.params.mode, searched(box).filter(({ host }) => host).length]).toEqual([0, "fast", 60]);
  expect(new Set(box.csv("o/results.csv").map(taskOf)).size).toBe(box.csv("o/results.csv").length);

  box.write({ "p.txt": SPACE.replace("(1, 9)", "(11, 19)") });
  const other = await box.cli(tuning(`--start mode=fast --redis ${url} --out wider`));
  expect([other.code, box.read("w/calls")]).toEqual([2, expect.not.stringMatching(/--k 1\d/)]);
});

test("when the first 20 tasks fail, it stops and shows one", async () => {
  const box = project().write({ s: "#!/bin/sh\necho unknown flag >&2; exit 3" });
  const { code, stdout } = await box.cli(tuning("--out o"));
  expect([code, searched(box).length, box.has("o/best.json")]).toEqual([1, 20, false]);
  expect(stdout).toMatch(/RTE on d\/\d+.in: .*unknown flag\nsolvepool run d\/.*its first 20 tasks all failed/s);
});

test.for([
  ["--budget 3", /"3" is too small to compare two settings/],
  ["--budget soon", /"soon" is neither a number of tasks nor a duration/],
  ["--param j=9..1", /--param j: its range is reversed/],
  ["--param j=0..1:log", /--param j: a log range must lie above zero/],
  ["--start k=10", /k=10 is outside the space.*p.txt, line 2/],
  ["--test d/3.in", /d\/3.in is also a training instance/],
  ["--cmd cat", /one solver/],
  ["--against HEAD", /--against is for run and bench, and does not work with tune/],
])("%s is refused before any solver runs", async ([words, error]) => {
  const box = project();
  const { code, stderr } = await box.cli(tuning(`${words} --out o`));
  expect([code, stderr, box.has("calls"), box.has("o")]).toEqual([2, expect.stringMatching(error), false, false]);
});

test("a parameter that the solver never gets is refused, and so are tune's flags in run", async () => {
  const box = project();
  const refusal = async (...words) =>
    (await box.cli([words[0], "d", "--problem", "generic", ...words.slice(1)])).stderr;
  expect(await refusal("tune", "--cmd", "./s {mode}", "--space", "p.txt")).toContain("line 2: the solver never gets k");
  expect(await refusal("run", "--cmd", "./s", "--space", "p.txt")).toContain("--space is for tune");
  expect((await box.run("d/1.in --param k=1..3,7 --cmd", "echo {k}")).rows.map(({ k }) => k)).toEqual([..."1237"]);
});

test("progress shows the budget spent and the best so far", async (context) => {
  needs(context, "script");
  const box = project().write({ s: PROGRAM.replace("read n;", "read n; sleep 0.03;") });
  box.write({ go: `"${process.execPath}" "${CLI}" ${shellLine(tuning("--budget 30 --jobs 1"))}` });
  const { stdout } = await box.shell("script -qec 'stty cols 160; sh go' /dev/null");
  expect(stdout).toMatch(/\d+\/30 tasks · .*best so far \(about [\d.]+% better\): mode=fast k=\d/);
});
