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

/**
 * Sentences, and what a release concludes from the stored results, may improve. Such a field must stay, and any other
 * must keep its value.
 */
const JUDGED =
  /^(conclusion|reason|warnings|remark|note|changed|regressions|undecided|untimed|p_?value|ci_?(low|high)|objectiveChange|change|exponent|estimate|effect|matters|status|best|test)$/i;

const PRESENT = { asymmetricMatch: (value) => value !== undefined };

const judgedOr = (other?: string) => (name: string) => JUDGED.test(name) || name === other;

function factsOf(value, isLoose = judgedOr()) {
  if (Array.isArray(value)) return value.map((item) => factsOf(item, isLoose));
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).filter(([name]) => name !== "reason");
  return Object.fromEntries(fields.map(([name, field]) => [name, isLoose(name) ? PRESENT : factsOf(field, isLoose)]));
}

const printed = (box: Sandbox, name: string) => JSON.parse(box.read(`printed/${name}.json`));

async function json(box: Sandbox, words: string) {
  const { code, stdout } = await box.cli(`${words} --json`);
  return { code, ...JSON.parse(stdout) };
}

const outcomes = (box: Sandbox, run: string) =>
  box
    .csv(`runs/${run}/results.csv`)
    .map(({ instance, solver, verdict, answer }) => [instance, solver, verdict, answer]);

test.each([
  ...["mixed", "own", "bench"].map((run) => ["0.1.0", run]),
  ...["sweep", "judged"].map((run) => ["0.2.0", run]),
  ...["sweep", "measured", "bench", "oracle", "idle"].map((run) => ["77e55d8", run]),
  ...["tuned", "commits", "against", "sweep"].map((run) => ["c0af886", run]),
])("of %s, report rebuilds every column, cell and field of the %s run", async (release, run) => {
  const box = project(release);
  const tables = readdirSync(box.path(`runs/${run}`)).flatMap((name) =>
    name.endsWith(".csv") ? `runs/${run}/${name}` : [],
  );
  // A search lists its chosen setting first.
  const rowsOf = (name: string) => box.csv(name).sort((a, b) => (name.endsWith("trials.csv") ? a.k - b.k : 0));
  const [before, runFile] = [tables.map(rowsOf), JSON.parse(box.read(`runs/${run}/run.json`))];
  for (const name of [...tables, `runs/${run}/run.json`]) rmSync(box.path(name));
  // Results that disagree had a rank, and a commit's speed-up had an estimate of its own.
  const isLoose = judgedOr({ measured: "rank", commits: "speedup" }[run]);

  const report = await json(box, `report runs/${run}`);
  expect(report).toMatchObject({ code: report.ok ? 0 : 1, finished: true });
  if (release !== "0.2.0") expect(report).toMatchObject(factsOf(printed(box, run), isLoose));
  expect(tables.length).toBeGreaterThanOrEqual(4);
  expect(tables.map(rowsOf)).toMatchObject(factsOf(before, isLoose));
  expect(JSON.parse(box.read(`runs/${run}/run.json`))).toMatchObject(runFile);
  expect(box.has(`runs/${run}/report.html`)).toBe(true);
});

test("a killed run is reported as far as it got, and resumed from there", async () => {
  const box = project();
  expect(await json(box, "report runs/killed")).toMatchObject(factsOf(printed(box, "killed")));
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
])("%s --resume accounts for every result of the %s run", { tags: "integration" }, async (command, run, count) => {
  const box = project();
  const before = outcomes(box, run);
  const { reused, redone } = (await json(box, `${command} --resume --out runs/${run}`)).resumed;
  expect(Object.values<number>(redone).reduce((sum, more) => sum + more, reused)).toBe(count);
  // `--solver all` takes the solvers that were added since, too.
  expect(outcomes(box, run).filter(([, solver]) => solver !== "simd-scan")).toEqual(before);
});

test("compare pairs a released run with itself and with a new one", { tags: "integration" }, async () => {
  const box = project();
  expect(await json(box, "compare runs/bench runs/bench")).toMatchObject(factsOf(printed(box, "compare")));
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

test.each(["0.1.0", "0.2.0", "c0af886"])(
  "every command keeps its flags of %s, but for those in the changelog",
  async (release) => {
    const box = project(release);
    for (const [command, flags] of Object.entries<string[]>(printed(box, "flags"))) {
      const { stdout } = await box.cli(["help", command]);
      const gone = flags.filter((flag) => !stdout.includes(`  ${flag}  `));
      expect([command, gone]).toEqual([command, command === "bench" ? ["--no-answers"] : []]);
    }
  },
);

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

test.each([
  ["sweep", "--param v=1,2,3", 18],
  ["judged", "--fail-fast", 2],
])("the sealed %s run of 0.2.0 is resumed with all its results", async (run, flags, reused) => {
  const box = project("0.2.0");
  expect((await json(box, `run --resume --out runs/${run} ${flags}`)).resumed).toEqual({ reused, redone: {} });
});

test.each([
  ["sweep", "run", 24, {}],
  ["measured", "run", 12, {}],
  ["bench", "bench --repeat 2", 20, {}],
  ["oracle", "run", 8, { judgedAgain: { "oracle had failed": 2 } }],
])("the %s run of 77e55d8 is resumed and compared", { tags: "integration" }, async (run, command, reused, others) => {
  const box = project("77e55d8");
  const was = outcomes(box, run);
  cpSync(box.path(`runs/${run}`), box.path("old"), { recursive: true });
  expect((await json(box, `${command} --resume --out runs/${run}`)).resumed).toEqual({ reused, redone: {}, ...others });
  expect(outcomes(box, run)).toEqual(was);
  const whole = { paired: was.length, changedVerdicts: [], onlyInOld: [], onlyInNew: [] };
  expect(await json(box, `compare old runs/${run}`)).toMatchObject(whole);
});

test("runs of 77e55d8 compare as they did", async () => {
  const box = project("77e55d8");
  expect(await json(box, "compare runs/bench runs/bench")).toMatchObject(factsOf(printed(box, "compare")));
  expect(await json(box, "compare runs/killed runs/sweep")).toMatchObject(factsOf(printed(box, "compare-killed")));
});

test("a run of 77e55d8 keeps its objection to an accepted answer", async () => {
  const box = project("77e55d8");
  expect((await json(box, "report runs/idle")).warnings).toHaveLength(1);
});

test("the killed run of 77e55d8 goes on, with the results that it had left out too", async () => {
  const box = project("77e55d8");
  expect(await json(box, "report runs/killed")).toMatchObject(factsOf(printed(box, "killed")));
  expect(await json(box, "run --resume --param step=1,2 --out runs/killed")).toMatchObject({
    finished: true,
    results: 24,
    resumed: { reused: 7 + 12, redone: {} },
  });
});

test("the killed run of c0af886 is reported, compared and resumed", async () => {
  const box = project("c0af886");
  expect(await json(box, "report runs/killed")).toMatchObject(factsOf(printed(box, "killed")));
  // Its speed-ups counted each seed as an instance.
  const comparison = factsOf(printed(box, "compare"), judgedOr("speedup"));
  expect(await json(box, "compare runs/killed runs/sweep")).toMatchObject(comparison);
  const resumed = await json(box, "run --resume --out runs/killed");
  expect(resumed).toMatchObject({ finished: true, results: 48, resumed: { reused: 34, redone: {} } });
});

test("the scored sweep and the search of c0af886 go on with all their results", async () => {
  const box = project("c0af886");
  expect((await json(box, "run --resume --out runs/sweep")).resumed).toEqual({ reused: 48, redone: {} });
  const { resumed, search } = await json(box, "tune --resume --budget 70 --out runs/tuned");
  expect([resumed, search.tasks]).toEqual([{ reused: printed(box, "tuned").results, redone: {} }, 70]);
});

test("the runs of c0af886 have their history, and its benchmarks keep their findings", async () => {
  const box = project("c0af886");
  const rowsOf = ({ sets }) =>
    sets.flatMap(({ rows }) => rows.map(({ run, solver, solved, mean }) => [run, solver, solved, mean]));
  expect(rowsOf(await json(box, "history runs"))).toEqual(rowsOf(printed(box, "history")));
  expect(await json(box, "report runs/against")).toMatchObject({ code: 0, changes: [{ conclusion: "faster" }] });
  const { commits } = await json(box, "report runs/commits");
  expect(commits.map(({ changed }) => changed)).toEqual(printed(box, "commits").commits.map(({ changed }) => changed));
});

test("a released run whose solver was edited is redone, unless --assume-same vouches for it, and then rests on today's file", async () => {
  const [edited, assumed] = [project("c0af886"), project("c0af886")];
  const edit = (box: Sandbox) => box.write({ "walk.sh": `${box.read("walk.sh")}# edited\n` });
  const resume = async (box: Sandbox, flags = "") =>
    (await json(edit(box), `run --resume --out runs/killed${flags}`)).resumed;
  expect(await resume(edited)).toEqual({ reused: 0, redone: { "solver changed": 34 } });
  expect(await resume(assumed, " --assume-same walk.sh")).toEqual({ reused: 34, redone: {} });
  expect(await resume(assumed)).toEqual({ reused: 0, redone: { "solver changed: walk.sh": 48 } });
});
