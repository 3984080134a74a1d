import { cpSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { ROOT } from "../support/paths.ts";
import { needs, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

/** An instance is N and M. The score is the answer, which may be at most 1,000. */
const SCORER = '#!/bin/sh\nread score < "$2"; [ "$score" -le 1000 ] && echo "Score = $score"\n';

const solver = (score: string) => ({ "solve.sh": `#!/bin/sh\nread n m; k=$1; echo $((${score}))\n` });

const SETTINGS = { paths: ["in"], solvers: [{ cmd: "./solve.sh" }], checker: "score:./score.sh", maximize: "score" };

function project(settings = {}, instances = 8): Sandbox {
  const files = Object.fromEntries(range(instances).map((at) => [`in/${at}.in`, `${at + 1} ${at % 2}\n`]));
  return new Sandbox({ ...files, "solvepool.json": JSON.stringify({ ...SETTINGS, ...settings }) }).write(
    { "score.sh": SCORER, ...solver("100 + n") },
    0o755,
  );
}

const column = (box: Sandbox, out: string, name: string) => box.csv(`${out}/results.csv`).map((row) => row[name]);

test("a week: notes, the change by ranges, new best values, the worst tasks, compare and history", async (context) => {
  needs(context, "git");
  const box = project({ feature: "N M", by: "N:2" }, 12);
  const commit = box.commit();
  const first = await box.json("run -m greedy");
  box.write(solver("n < 7 ? 200 + 2 * n : 100"));
  const { stdout } = await box.start(["run", "-m", "try 2-opt", "--jobs", "1"]).done;
  expect(stdout.split("\n").length).toBeLessThanOrEqual(24);
  expect(stdout).toMatch(/^1\.\.6 +6 +207 +1\.0000 +\+100% .* better\n7\.\.12 +6 +100 +0\.9135 .* worse$/m);
  expect(
    stdout
      .replace(/\n {2}/g, " ")
      .split("\n")
      .slice(-5, -1),
  ).toEqual([
    expect.stringMatching(/^Against the run before \("greedy"\), .\/solve.sh has a score that is 35.2% better/),
    "./solve.sh is at 0.9567 of the best values, and the run has 6 new best values.",
    "./solve.sh is better where N is 1..6, but worse where N is 7..12.",
    "The worst are in/11.in (0.8929), in/10.in (0.9009) and in/9.in (0.9091).",
  ]);

  const { out, past, note } = await box.json("report");
  expect([note, past]).toMatchObject([
    "try 2-opt",
    { runs: 1, newBest: 6, before: { run: first.out, note: "greedy" } },
  ]);
  expect(box.csv(`${out}/results.csv`).at(-1)).toMatchObject({ N: "12", M: "1", gap_pct: "10.7142857143" });
  expect(box.read(`${out}/by-feature.csv`)).toMatch(/^feature,value,solver,instances,.*\nN,1\.\.6,.\/solve.sh,6,/);
  expect(box.read(`${out}/report.html`)).toContain("<title>try 2-opt");
  expect((await box.cli("show --worst 1")).stdout).toMatch(/^in\/11.in +AC +12 +1 +100 +112 +0.8929 /m);
  expect((await box.json("show 11")).task).toMatchObject({ instance: "in/11.in", features: { N: 12, M: 1 } });
  expect((await box.cli("compare --by M")).stdout).toMatch(/^Old: .* \("greedy"\)\nNew: .* \("try 2-opt"\)\n.*By M, /s);
  const history = (await box.cli("history")).stdout;
  expect(history).toMatch(new RegExp(`${first.out} +${commit} +greedy .*\n${out} +${commit}\\+ +try 2-opt .* best\n`));
  expect(box.csv("reports/history.csv").map((row) => row.note)).toEqual(["greedy", "try 2-opt"]);

  // The patch gives back the code of the second run, and a run without changes has none.
  box.git("checkout", "--quiet", ".");
  box.git("apply", `${out}/changes.patch`);
  expect([box.read("solve.sh"), box.has(`${first.out}/changes.patch`)]).toEqual([
    expect.stringContaining("n < 7"),
    false,
  ]);
});

test("best values outlast renamed, added and removed instances and a moved project, but not their run's folder", async () => {
  const box = project();
  await box.cli("run --out reports/best");
  renameSync(box.path("in/0.in"), box.path("in/z.in"));
  rmSync(box.path("in/1.in"));
  box.write({ "in/0.in": "400 0\n", ...solver("(100 + n) / 2") });
  for (const name of readdirSync(box.root)) cpSync(box.path(name), box.path(`moved/${name}`), { recursive: true });
  const second = await box.json("run", { cwd: "moved" });
  expect(second.past).toMatchObject({
    runs: 1,
    newBest: 0,
    firstValues: 1,
    before: { changes: [{ objective: { conclusion: "worse" } }] },
  });
  expect(column(box, `moved/${second.out}`, "gap_pct").map(Math.round)).toEqual([0, 50, 50, 50, 50, 50, 50, 50]);
  expect((await box.json("history", { cwd: "moved" })).sets).toMatchObject([{ runs: 2, instances: 9 }]);
  rmSync(box.path("moved/reports/best"), { recursive: true });
  for (const command of ["report", "run"]) expect((await box.json(command, { cwd: "moved" })).past.relative).toBe(1);
});

test("no best value comes from a wrong answer, another checker, another objective or a damaged digest", async () => {
  const box = project();
  await box.cli("run --out reports/honest");
  await box.write(solver("2000")).cli("run");
  await box.write(solver("900")).cli("run --minimize score");
  await box.write({ "score.sh": `${SCORER}# lenient\n` }).cli("run");
  box.write({ "score.sh": SCORER, ...solver("100 + n") });
  const digest = readFileSync(box.path("reports/honest/.digest"));
  digest.writeDoubleLE(999, digest.indexOf(Buffer.from(Float64Array.of(101, 102).buffer)));
  box.write({ "reports/honest/.digest": digest });
  expect((await box.json("run")).past).toMatchObject({ runs: 2, apart: 2, relative: 1, newBest: 0 });
});

test("a metric that is read by another expression is another objective", async () => {
  const box = project({ checker: undefined, maximize: "c", metrics: { c: "raw (\\d+)" } }, 2);
  await box.write({ "solve.sh": "#!/bin/sh\necho raw 900 net 9\n" }).cli("run");
  const { stdout } = await box.start(["run", "--json", "--metric", "c=net (\\d+)"]).done;
  expect(JSON.parse(stdout).past).toMatchObject({ runs: 0, apart: 1, relative: 1 });
});

test("a quick try on one instance is not the run before, and a run outside reports says that it will not count", async () => {
  const box = project();
  await box.cli("run -m full");
  await box.cli("run -m quick --include 0.in");
  expect((await box.json("run")).past.before.note).toBe("full");
  expect((await box.cli("run --out elsewhere")).stderr).toContain("elsewhere is outside reports");
  expect((await box.cli("run in/0.in")).stderr).toContain("does not read solvepool.json");
});

test("a revision runs with the params of its own project file, unless a flag gives them", async (context) => {
  needs(context, "git");
  const settings = (k: number) => ({ solvers: [{ label: "s", cmd: "./solve.sh {k}" }], params: { k } });
  const withK = (k: number) => ({ "solvepool.json": JSON.stringify({ ...SETTINGS, ...settings(k) }) });
  const box = project(settings(100), 3).write({ ...solver("k"), ".gitignore": "reports" });
  const first = box.commit();
  box.commit({ "notes.txt": "" });
  box.commit(withK(200));
  box.write(withK(300));
  const gain = async (flags: string) => (await box.json(`run --against HEAD ${flags}`.trim())).changes;
  expect(await gain("")).toMatchObject([{ baseline: "s@HEAD[k=200]", objectiveChange: expect.closeTo(0.5) }]);
  expect(await gain("--param k=300")).toMatchObject([{ baseline: "s@HEAD[k=300]", objectiveChange: 0 }]);
  const { stdout } = await box.cli(`run --commits ${first}..HEAD`);
  expect(stdout).toMatch(/^s at each commit:.*1 commit is left out.*score that is 100% better/s);
});

test("a run that takes up seeds is still compared with the run before", async () => {
  const box = project();
  await box.cli("run");
  const { past } = await box.write(solver("200 + 2 * n")).json(["run", "--cmd", "./solve.sh {seed}", "--seeds", "2"]);
  expect(past.before.changes).toMatchObject([{ objective: { conclusion: "better" } }]);
});

test("compare pairs a project's instances by their contents", async () => {
  const box = project({}, 3);
  await box.cli("run");
  renameSync(box.path("in/0.in"), box.path("in/1.in"));
  await box.cli("run");
  expect(await box.json("compare")).toMatchObject({ paired: 2, onlyInOld: [{ instance: "1.in (as it was)" }] });
});

test.each([
  ["--minimize score", {}, 'the same "minimize" as run'],
  ["--checker score:./solve.sh", {}, 'the same "checker" as run'],
  ["", { run: { solvers: [{ cmd: "./score.sh {k}" }] } }, 'the same "solvers" as run'],
  ["", { run: { params: { k: 2 } } }, 'move those of "run" there'],
])("tune --save %s is refused where run would not be what was tested: %j", async (flags, settings, message) => {
  const box = project({ solvers: [{ cmd: "./solve.sh {k}" }], tune: { params: { k: "1..9" } }, ...settings });
  expect(await box.cli(`tune --save ${flags}`.trim())).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test("init writes nothing while one of its solvers passes no task", async () => {
  const box = project();
  rmSync(box.path("solvepool.json"));
  const { code, stdout } = await box.cli("init in --cmd ./solve.sh --cmd false --checker score:./score.sh");
  expect([code, stdout, box.has("solvepool.json")]).toEqual([
    1,
    expect.stringContaining("false passed no task"),
    false,
  ]);
});

test("a listed value counts where it is better, and a proven optimum always", async () => {
  const box = project({}, 2).write({
    "best.csv": "instance,best\n0,50\n1,204\n",
    "optima.csv": "instance,optimum\n0,100\n",
  });
  await box.cli("run");
  box.write(solver("50 + n - 1"));
  expect(column(box, (await box.json("run --best best.csv")).out, "gap_pct").map(Math.round)).toEqual([50, 75]);
  expect(column(box, (await box.json("run --best optima.csv")).out, "gap_pct")[0]).toBe("50");
});

test("runs at once lose nothing", async () => {
  const box = project({ solvers: [{ cmd: "./solve.sh {k}" }] }).write(solver("n % 3 == k ? 200 : 100"));
  await Promise.all(range(3).map((k) => box.start(`run --param k=${k}`).done));
  const { past, ranking } = await box.json("run --param k=3");
  expect([past.runs, ranking.rows[0].relative]).toEqual([3, 0.5]);
});

test("the project file is found within the repository alone, flags override it, and named paths ignore it", async (context) => {
  needs(context, "git");
  const box = project({ timeout: "3s", run: { note: "daily" }, bench: { repeat: 2 } }).write({ "src/deep/.keep": "" });
  expect((await box.cli("run", { cwd: "src/deep" })).stderr).toContain("solvepool init keeps them");
  box.commit();
  const below = await box.json("run --timeout 4s", { cwd: "src/deep" });
  expect(below).toMatchObject({ code: 0, note: "daily", out: expect.stringMatching(/^\.\.\/\.\.\/reports\//) });
  expect(JSON.parse(box.read(`src/deep/${below.out}/run.json`)).limits.timeoutMs).toBe(4000);
  const bench = await box.json("bench --against HEAD");
  expect([bench.note, bench.repeats, bench.past]).toMatchObject([undefined, 2, { runs: 1, before: null }]);
  box.write({ "solvepool.json": "{ broken" });
  const named = await box.json("run in --cmd cat");
  expect([named.code, named.past, named.verdicts.UNCHECKED]).toEqual([0, undefined, 8]);
});

test("a resumed run keeps its note and its project, and features make no solver run again", async () => {
  const box = project().write({ "kinds.csv": "instance;kind\n0;=ring\n1;grid\n2;grid\n" });
  const { out } = await box.json("run -m first");
  const resumed = await box.json(`run --resume --out ${out} --features kinds.csv --by kind`);
  expect(resumed).toMatchObject({ note: "first", resumed: { reused: 8, redone: {} }, past: { runs: 0 } });
  expect(box.csv(`${out}/by-feature.csv`).map((row) => `${row.value} ${row.instances}`)).toEqual([
    "'=ring 1",
    "grid 2",
    "(none) 5",
  ]);
  // A file that has changed since has no features.
  box.write({ "in/7.in": "9 9\n" });
  await box.cli(["report", "--feature", "n M", "--by", "M"]);
  expect([column(box, out, "n_").join(""), column(box, out, "kind")[1]]).toEqual(["1234567", "grid"]);
  expect(box.csv(`${out}/by-feature.csv`).map((row) => `${row.value} ${row.instances}`)).toEqual([
    "0 4",
    "1 3",
    "(none) 1",
  ]);
});

test.each([
  ["run", "{ broken", "cannot read the batch file solvepool.json: it is not JSON at line 1, column 3"],
  ["run", "[]", "solvepool.json: a batch file takes an object"],
  ["run", "{}", 'solvepool.json names no instances; list their folders under "paths"'],
  ["run", '{ "tune": { "parms": {} } }', 'solvepool.json: "tune" has no option "parms"; did you mean params?'],
  ["stress", '{ "bench": { "time": "soon" } }', 'solvepool.json: bench.time: "soon" is not a positive amount'],
  ["run", '{ "paths": ["in"], "by": "K", "solvers": [{ "cmd": "cat" }] }', 'there is no feature "K"'],
  ["tune --by n", "{}", "--by is for run and bench"],
  ["tune in --save", "{}", "--save writes to solvepool.json"],
  ["show --worst 3", "{}", "reports has no run"],
  ["compare", "{}", "reports has no run"],
  ["history", "{}", "reports has no run"],
])("%s with the project file %s is refused", async (command, text, cause) => {
  const box = project().write({ "solvepool.json": text });
  expect([await box.cli(command), box.has("reports")]).toMatchObject([
    { code: 2, stderr: expect.stringContaining(cause) },
    false,
  ]);
});

describe("init", () => {
  const words = ["init", "in", "--cmd", "./solve.sh {k}", "--checker", "score:./score.sh", "--maximize", "score"];
  const withoutFile = () => {
    const box = project();
    rmSync(box.path("solvepool.json"));
    return box;
  };

  test("tries one instance, writes the flags as a person would, and replaces no file", async () => {
    const box = withoutFile().write({ "solve.sh": "#!/bin/sh\necho >> calls.log; echo 5" });
    const more = "--param k=3 --timeout 90s --memory 1536MB --feature N --by N:2 --no-answers --jobs 1".split(" ");
    const { code, stdout } = await box.cli([...words, ...more]);
    expect([code, stdout, box.read("calls.log"), box.has("reports")]).toEqual([
      0,
      expect.stringMatching(/^AC in\/0.in.*--jobs/s),
      "\n",
      false,
    ]);
    const text = box.read("solvepool.json");
    expect(JSON.parse(text)).toEqual({
      ...{ ...SETTINGS, version: 1, solvers: [{ cmd: "./solve.sh {k}" }], params: { k: 3 } },
      ...{ timeout: "90s", memory: "1536MB", feature: "N", by: "N:2", answers: false },
    });
    expect((await box.json("run")).verdicts.AC).toBe(8);
    expect([(await box.cli(words)).stderr, box.read("solvepool.json")]).toEqual([
      expect.stringContaining("replaces no file"),
      text,
    ]);
  });

  test.each([
    ["n == 1 ? 2000 : 5", [], 0, "AC in/1.in"],
    ["2000", [], 1, "Nothing is written"],
    ["5", ["--by", "N"], 2, 'no feature "N"'],
    ["5", ["--out", "x"], 2, "--out is about one invocation"],
  ])("with the score %s and %j exits with %i", async (score, more, code, text) => {
    const box = withoutFile().write(solver(score));
    const done = await box.cli([...words, "--param", "k=1", ...more]);
    expect([done.code, done.stdout + done.stderr, box.has("solvepool.json")]).toEqual([
      code,
      expect.stringContaining(text),
      code === 0,
    ]);
  });
});

describe("tune --save", () => {
  const text = (k: number) => `{
  // The contest.
  "paths": ["in"], "checker": "score:./score.sh", "maximize": "score", "by": "n",
  "solvers": [{ "cmd": "./solve.sh {k} {mode}" }],
  "params": {
    "k": ${k}, // by eye
    "mode": "fast"
  },
  "tune": { "params": { "k": "1..5" }, "budget": 40 } /* for now */
}
`;
  const tunable = (k: number) =>
    project({}, 15).write({ "solvepool.json": text(k), ...solver("500 + n - 50 * (k - 4) * (k - 4)") });

  test("starts from the project's setting, keeps the comments, and its next run is compared with the last", async () => {
    const box = tunable(2);
    await box.cli("run");
    expect(await box.json("tune --save")).toMatchObject({ saved: true, start: { k: "2", mode: "fast" } });
    expect(box.read("solvepool.json")).toBe(text(4));
    expect((await box.json("run")).past).toMatchObject({
      runs: 2,
      before: { changes: [{ baseline: expect.stringContaining("k=2"), objective: { conclusion: "better" } }] },
    });
    expect((await box.json("compare")).objective.rows).toMatchObject([{ tasks: 15, conclusion: "better" }]);
  });

  test("takes out a parameter that is no longer active, and leaves the comments around it", async () => {
    const params = '{ "mode": "slow", // why\n "k": 2 /* by eye */, }';
    const settings = JSON.stringify({ ...SETTINGS, solvers: ["solve.mjs"], tune: { space: "space.txt", budget: 30 } });
    const box = project({}, 15).write({
      "solvepool.json": settings.replace(/}$/, `, "params": ${params} }`),
      "space.txt": 'mode "" c (slow, fast)\nk "" i (1, 3) | mode == "slow"\n',
      "solve.mjs": 'export default (_, { params }) => (params.k === undefined ? "900" : "100");',
    });
    expect((await box.json("tune --save")).saved).toBe(true);
    expect(box.read("solvepool.json")).toMatch(/"params": { "mode": "fast", \/\/ why\n +\/\* by eye \*\/ } }$/);
    expect((await box.json("run")).ranking.rows[0].mean).toBe(900);
  });

  test("saves nothing that is not confirmed against the project's own setting", async () => {
    const box = tunable(4);
    expect(await box.json("tune --save")).toMatchObject({ saved: false, code: 0 });
    expect((await box.cli("tune --save --start k=1")).stderr).toContain("--save must beat k=4 of solvepool.json");
    expect(box.read("solvepool.json")).toBe(text(4));
    box.write({ "space.txt": 'x "-x" i (1, 5)\n', "solvepool.json": text(4).replace("{k} {mode}", "{params}") });
    expect((await box.cli("tune --save --space space.txt")).stderr).toContain("gives x a switch that run would not");
  });
});

test("stress takes the project's solver, build and parameters, and saves its failure beside the project", async (context) => {
  needs(context, "git");
  const settings = {
    build: "cp solve.sh built.sh",
    solvers: [{ cmd: "./built.sh {k} {seed}" }],
    params: { k: 3 },
    seeds: 2,
    by: "n",
  };
  const box = project({ ...settings, include: ["?.in"], stress: { gen: "./gen.sh {seed}", seed: 1 } });
  box.write({ "gen.sh": "#!/bin/sh\necho $1 0", "src/.keep": "", ...solver("n > 2 ? 1000 * k : 1") }, 0o755).commit();
  const { failure, replay } = await box.json("stress --jobs 1", { cwd: "src" });
  expect(failure).toMatchObject({ verdict: "WA", file: expect.stringMatching(/^\.\.\/reports\//) });
  expect((await box.shell(`cd src; ${replay}`)).stdout).toContain("with 1 WA");
});

test("the library takes the project, a note, features and breakdowns", async () => {
  const box = project({ solvers: [{ cmd: "./solve.sh {k}" }], params: { k: 1 } }).write(solver("100 * k"));
  const script = `import { compare, readRun, runBatch, tune } from "${ROOT}/dist/index.js";
    const first = await runBatch({ note: "one", feature: "N M", by: ["M"] });
    const { saved } = await tune({ save: true, params: { k: [1, 2] }, budget: 12 });
    const second = await runBatch({});
    const { breakdown, runs } = await compare(first.out, second.out, { feature: "N", by: "N:1" });
    const { summary, results } = await readRun(first.out);
    console.log(JSON.stringify([first.breakdown.length, saved, breakdown[0].change, runs[0].note, summary.past.runs, [...results][1].features]));`;
  const { stdout, stderr } = await box.spawn([process.execPath, "--input-type=module", "-e", script]).done;
  expect([stderr, JSON.parse(stdout)]).toEqual(["", [2, true, 1, "one", 0, { N: 2, M: 1 }]]);
});

describe("gen --cmd", () => {
  const generate = (box: Sandbox, script: string, more = "--seeds 8..11 --out in") =>
    box.write({ "gen.sh": `#!/bin/sh\n${script}` }, 0o755).cli(["gen", "--cmd", "./gen.sh {seed}", ...more.split(" ")]);

  test("names each instance by its seed, adds more later, and replaces none that differs", async () => {
    const box = new Sandbox();
    expect((await generate(box, "echo $1")).stdout).toBe("Wrote 4 instances to in\n");
    await generate(box, "echo $1", "--seeds 11..12 --out in");
    expect((await generate(box, "echo $1 0")).stderr).toMatch(/in\/00\d\d.in differs/);
    const files = readdirSync(box.path("in"));
    expect(files.map((name) => `${name} ${box.read(`in/${name}`)}`)).toEqual(
      [8, 9, 10, 11, 12].map((seed) => `${`${seed}`.padStart(4, "0")}.in ${seed}\n`),
    );
    expect((await generate(box, "echo $1", "--seeds 12345..12345")).stdout).toBe("12345\n");
  });

  test.each([
    ["echo 1", "the generator ./gen.sh {seed} ignores its seed: 4 seeds gave the same instance"],
    ["echo $$", "ignores its seed: the seed 8 gave two different instances"],
    ["[ $1 != 9 ] || { echo no nine >&2; exit 3; }; echo $1", /the generator .\/gen.sh 9 failed: .*no nine/],
    ["true", "the generator ./gen.sh 8 printed nothing"],
  ])("refuses the generator %j, and writes nothing", async (script, cause) => {
    const box = new Sandbox();
    expect([await generate(box, script), box.has("in")]).toMatchObject([
      { code: 2, stderr: expect.stringMatching(cause) },
      false,
    ]);
  });

  test.each([
    ["gen --cmd cat --seeds 3 --out in", "never gets its seed"],
    ["gen --cmd echo_{seed} --out in", "--cmd needs --seeds"],
    ["gen --cmd echo_{seed} --seeds 3 --n 5", "--n is for a problem"],
    ["gen rooks --n 5 --seeds 3", "--seeds is for --cmd"],
    ["gen rooks --cmd cat", "either a problem, or one --cmd"],
  ])("%s is refused", async (words, cause) => {
    expect(await new Sandbox().cli(words)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  });
});
