// What was released keeps working. The fixtures are described in tests/released/README.md.
import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, WRONG_SOLVERS } from "../support/paths.ts";
import { runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const MODIFIED = 1_700_000_000;

function project(release = "0.1.0"): Sandbox {
  const box = new Sandbox();
  cpSync(join(ROOT, "tests/released", release), box.root, { recursive: true });
  for (const name of readdirSync(box.root, { recursive: true, encoding: "utf8" })) {
    if (release === "0.1.0" && /(journal\.ndjson|run\.json)$/.test(name)) {
      box.write({ [name]: box.read(name).replaceAll('"/project', `"${box.root}`) });
    }
    utimesSync(box.path(name), MODIFIED, MODIFIED);
  }
  return box;
}

/** Less its sentences, which may be reworded. */
function printed(box: Sandbox, name: string) {
  const value = JSON.parse(box.read(`printed/${name}.json`));
  if ("conclusion" in value) value.conclusion = expect.any(String);
  if ("warnings" in value) value.warnings = expect.any(Array);
  return value;
}

async function json(box: Sandbox, words: string) {
  const { code, stdout } = await box.cli(`${words} --json`);
  return { code, ...JSON.parse(stdout) };
}

const tablesOf = (box: Sandbox, run: string) =>
  readdirSync(box.path(`runs/${run}`)).flatMap((name) => (name.endsWith(".csv") ? `runs/${run}/${name}` : []));

const outcomes = (box: Sandbox, run: string) =>
  box
    .csv(`runs/${run}/results.csv`)
    .map(({ instance, solver, verdict, answer }) => [instance, solver, verdict, answer]);

test.each(["mixed", "own", "bench"])("report rebuilds every column, cell and field of the %s run", async (run) => {
  const box = project();
  const tables = readdirSync(box.path(`runs/${run}`))
    .filter((name) => name.endsWith(".csv"))
    .map((name) => `runs/${run}/${name}`);
  const [before, runFile] = [tables.map((name) => box.read(name)), JSON.parse(box.read(`runs/${run}/run.json`))];
  for (const name of [...tables, `runs/${run}/run.json`]) rmSync(box.path(name));

  expect(await json(box, `report runs/${run}`)).toMatchObject({ code: run === "bench" ? 0 : 1, ...printed(box, run) });
  expect(tables).toHaveLength(run === "bench" ? 7 : 4);
  expect(tables.map((name) => lessAdded(box.read(name)))).toEqual(before.map(corrected));
  expect(JSON.parse(box.read(`runs/${run}/run.json`))).toMatchObject(runFile);
  expect(box.has(`runs/${run}/report.html`)).toBe(true);
});

test("a killed run is reported as far as it got, and resumed from there", async () => {
  const box = project();
  expect(await json(box, "report runs/killed")).toMatchObject(printed(box, "killed"));
  const kept = box.csv("runs/killed/results.csv");
  expect(await json(box, "run --resume --out runs/killed")).toMatchObject({
    code: 0,
    verdicts: { AC: 5, UNCHECKED: 1 },
    resumed: { reused: 3 },
  });
  expect(box.csv("runs/killed/results.csv").slice(0, 3)).toEqual(kept);
});

test("--resume reuses every result of a user's solvers, with its measurements", async () => {
  const box = project();
  const before = box.read("runs/own/results.csv");
  expect((await json(box, "run --resume --out runs/own")).resumed).toEqual({ reused: 12, redone: {} });
  expect(box.read("runs/own/results.csv")).toBe(before);
});

// The built-ins' fingerprint follows their source, so these results may be redone, but none may go missing.
test.each([
  ["run", "mixed", 12],
  ["bench", "bench", 6],
])("%s --resume accounts for every result of the %s run", async (command, run, count) => {
  const box = project();
  const before = outcomes(box, run);
  const { reused, redone } = (await json(box, `${command} --resume --out runs/${run}`)).resumed;
  expect(Object.values<number>(redone).reduce((sum, more) => sum + more, reused)).toBe(count);
  // `--solver all` takes the solvers that were added since, too.
  expect(outcomes(box, run).filter(([, solver]) => solver !== "simd-scan")).toEqual(before);
});

test("compare pairs a released run with itself and with a new one", async () => {
  const box = project();
  expect(await json(box, "compare runs/bench runs/bench")).toMatchObject(printed(box, "compare"));
  await box.cli("bench boards --solver scan --solver naive --repeat 3 --out timed");
  await box.cli("run mixed --solver all --out solved");
  const whole = { code: 0, changedVerdicts: [], onlyInOld: [], onlyInNew: [] };
  expect(await json(box, "compare runs/bench timed")).toMatchObject({ ...whole, benchmarks: true, paired: 6 });
  expect(await json(box, "compare runs/mixed solved")).toMatchObject({
    ...whole,
    paired: 12,
    onlyInNew: [{ instance: "rooks.in", solver: "simd-scan" }],
  });
  expect(await json(box, "compare runs/killed runs/own")).toMatchObject({ paired: 3, changedVerdicts: [] });
});

test("scan, once the default for rooks, still names the default as a baseline and in an older run", async () => {
  const box = project();
  const timed = await json(box, "bench boards --solver naive --solver default --baseline scan --repeat 3 --out timed");
  expect([timed.code, timed.comparisons[0].baseline]).toEqual([0, "simd-scan"]);
  expect(await json(box, "compare runs/bench timed")).toMatchObject({ paired: 6, onlyInOld: [], onlyInNew: [] });
});

test("every key of a version 1 batch file still counts", async () => {
  const box = project();
  const { code, repeats, comparisons } = await json(box, "bench batch.json --out o");
  expect([code, repeats, comparisons[0].baseline]).toEqual([0, 2, "slow"]);
  expect(box.csv("o/results.csv").map(({ n, solver, verdict }) => `${n} ${solver} ${verdict}`)).toEqual(
    [4, 12, 4, 12, 3].flatMap((n) => ["scan", "slow", "fixed"].map((solver) => `${n} ${solver} AC`)),
  );
  expect(JSON.parse(box.read("o/run.json"))).toMatchObject({
    problem: { id: "rooks" },
    checker: { protocol: "testlib" },
    limits: { timeoutMs: 3000, memoryBytes: 512 * 2 ** 20, outputBytes: 2 ** 20 },
  });
});

test.each(["0.1.0", "0.2.0"])("every command keeps its flags of %s", async (release) => {
  const box = project(release);
  for (const [command, flags] of Object.entries<string[]>(printed(box, "flags"))) {
    const { stdout } = await box.cli(["help", command]);
    expect([command, flags.filter((flag) => !stdout.includes(`  ${flag}  `))]).toEqual([command, []]);
  }
});

test("the other commands keep their JSON fields", async () => {
  const box = project();
  cpSync(join(WRONG_SOLVERS, "rooks-from-left.mjs"), box.path("rooks-from-left.mjs"));
  expect(await json(box, "check mixed/rooks.in mixed/rooks.ans")).toMatchObject(printed(box, "check"));
  expect(await json(box, "gen rooks --n 4 --out d")).toMatchObject(printed(box, "gen"));

  const [list, listed] = [await json(box, "list"), printed(box, "list")];
  expect(list.limits).toMatchObject(listed.limits);
  for (const { solvers, families, ...problem } of listed.problems) {
    const names = { solvers: expect.arrayContaining(solvers), families: expect.arrayContaining(families) };
    expect(list.problems).toContainEqual(expect.objectContaining({ ...problem, ...names }));
  }

  // How many were tried before the failure came back depends on the machine's pace.
  const tried = [{ problem: "rooks", instances: expect.any(Number), sizes: expect.any(Object) }];
  const stress = await json(box, "stress --problem rooks --solver rooks-from-left.mjs --seed 1 --jobs 1 --out o");
  expect(stress).toMatchObject({ ...printed(box, "stress"), code: 1, tried });
});

test("a program written against the library still compiles and runs", async () => {
  const box = project();
  mkdirSync(box.path("node_modules"));
  symlinkSync(ROOT, box.path("node_modules/solvepool"));
  const tsc = [join(ROOT, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022"];
  expect(await box.spawn([...tsc, "uses-the-library.mts"]).done).toMatchObject({ code: 0, stdout: "" });
  expect(JSON.parse((await box.spawn([process.execPath, "uses-the-library.mjs"]).done).stdout)).toEqual({
    half: "3",
    bytes: [87, 10],
    checks: [
      { verdict: "AC", detail: "3" },
      { verdict: "WA", detail: "2" },
      { verdict: "INFEASIBLE", detail: "it is odd" },
    ],
    rows: 15,
    row: expect.arrayContaining(Object.keys(printed(box, "own").failures[0])),
    failed: ["RTE"],
    errors: [true, true],
  });
});

/** Less the columns that later releases have added after the last. */
function lessAdded(csv: string) {
  const [added] = /(,(reason|sgm_ms|p_value|gap_pct\w*))*$/.exec(csv.split("\n")[0]);
  return csv.replace(new RegExp(`(,[^,\\n]*){${added.split(",").length - 1}}$`, "gm"), "");
}

/** A wrong solver, and one that a benchmark showed to be slower, were once `inconclusive`. */
const corrected = (csv: string) => csv.replace(/^(generic,(?:zero|loop),2,.*),inconclusive$/m, "$1,worse");

/** The rankings that misled. */
const REWORDED = [
  ["against 68)", "against 68, over different tasks)"],
  ["formula leads zero", "formula wins over zero"],
  ["against 0; 4 instances are not enough to tell", "against 0; zero gives wrong answers"],
  [/("solver":"zero","rank":2,[^}]*)"inconclusive"/g, '$1"worse"'],
  [
    /leads loop: [^"]*/g,
    "wins over loop: it solves as many, and is 11,069× as fast on the average instance; the repeats are enough to tell.",
  ],
  [/("solver":"loop","rank":2,[^}]*)"inconclusive"/g, '$1"worse"'],
];

function asWordedNow({ ranking, ...report }) {
  return {
    ...report,
    ranking: JSON.parse(REWORDED.reduce((text, [old, now]) => text.replaceAll(old, now), JSON.stringify(ranking))),
  };
}

test.each([
  ["sweep", "--param v=1,2,3", 18],
  ["judged", "--fail-fast", 2],
])("the sealed %s run of 0.2.0 is rebuilt as it was, and resumed with all its results", async (run, flags, reused) => {
  const box = project("0.2.0");
  const tables = tablesOf(box, run);
  const before = tables.map((name) => box.read(name));
  for (const name of tables) rmSync(box.path(name));
  expect(await json(box, `report runs/${run}`)).toMatchObject({ code: 1, finished: true });
  expect(tables.map((name) => lessAdded(box.read(name)))).toEqual(before.map(corrected));
  expect((await json(box, `run --resume --out runs/${run} ${flags}`)).resumed).toEqual({ reused, redone: {} });
});

test.each([
  ["sweep", "run", 24, {}],
  ["measured", "run", 12, {}],
  ["bench", "bench --repeat 2", 20, {}],
  ["oracle", "run", 8, { judgedAgain: { "oracle had failed": 2 } }],
])("the %s run of 77e55d8 is rebuilt as it was, resumed and compared", async (run, command, reused, others) => {
  const box = project("77e55d8");
  const tables = tablesOf(box, run);
  const [before, runFile] = [tables.map((name) => box.read(name)), JSON.parse(box.read(`runs/${run}/run.json`))];
  for (const name of [...tables, `runs/${run}/run.json`]) rmSync(box.path(name));
  expect(await json(box, `report runs/${run}`)).toMatchObject(asWordedNow(printed(box, run)));
  expect(tables.map((name) => lessAdded(box.read(name)))).toEqual(before.map(corrected));
  expect(JSON.parse(box.read(`runs/${run}/run.json`))).toMatchObject(runFile);

  const was = outcomes(box, run);
  cpSync(box.path(`runs/${run}`), box.path("old"), { recursive: true });
  expect((await json(box, `${command} --resume --out runs/${run}`)).resumed).toEqual({ reused, redone: {}, ...others });
  expect(outcomes(box, run)).toEqual(was);
  const whole = { paired: was.length, changedVerdicts: [], onlyInOld: [], onlyInNew: [] };
  expect(await json(box, `compare old runs/${run}`)).toMatchObject(whole);
});

test("runs of 77e55d8 compare as they did", async () => {
  const box = project("77e55d8");
  expect(await json(box, "compare runs/bench runs/bench")).toMatchObject(printed(box, "compare"));
  expect(await json(box, "compare runs/killed runs/sweep")).toMatchObject(printed(box, "compare-killed"));
});

test("a run of 77e55d8 still warns of an answer that the contest's judge rejects", async () => {
  const box = project("77e55d8");
  expect((await json(box, "report runs/idle")).warnings).toEqual([expect.stringContaining("contest's judge rejects")]);
});

test("the killed run of 77e55d8 goes on, with the results that it had left out too", async () => {
  const box = project("77e55d8");
  expect(await json(box, "report runs/killed")).toMatchObject(printed(box, "killed"));
  expect(await json(box, "run --resume --param step=1,2 --out runs/killed")).toMatchObject({
    finished: true,
    results: 24,
    resumed: { reused: 7 + 12, redone: {} },
  });
});
