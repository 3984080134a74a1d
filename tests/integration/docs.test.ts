/** @module-tag integration */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, type TestContext, test } from "vitest";
import { parse } from "yaml";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { pigeonhole } from "../support/formulas.ts";
import { ROOT } from "../support/paths.ts";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";
import { blocksIn, TOOL } from "../support/tutorial.ts";

const blocksOf = (page: string, languages: string): string[] =>
  blocksIn(`docs/${page}`).flatMap(({ language, text }) => (languages.split("|").includes(language) ? [text] : []));

const scriptOf = (page: string): string => `set -e; ${blocksOf(page, "sh").join("\n")}`;

/** A project with each source file that the page shows. */
function projectOf(page: string, installed = false): Sandbox {
  const box = new Sandbox(Object.fromEntries(blocksOf(page, "ts|js|cpp").map((code) => [code.split(/\s/)[1], code])));
  if (!installed) return box;
  mkdirSync(box.path("node_modules"));
  symlinkSync(ROOT, box.path("node_modules/solvepool"));
  return box;
}

async function expectToWork(page: string, output: RegExp, context: TestContext) {
  needs(context, "g++");
  const box = projectOf(page).write({ "mine.cpp": readFileSync(join(ROOT, "tests/fixtures/rooks.cpp")) });
  expect(await box.shell(scriptOf(page))).toEqual({
    code: 0,
    stdout: expect.stringMatching(output),
    stderr: "",
  });
}

test("the commands of your-code.md work as they stand", (context) =>
  expectToWork("your-code.md", /All 10 tasks.*All 30 tasks.*All 6 tasks.*No failure found/s, context));

test("the commands of benchmarking.md work as they stand", { tags: "soak" }, (context) =>
  expectToWork("benchmarking.md", /Against dinic.*30 tasks paired/s, context),
);

test("the commands of experiments.md work as they stand", { tags: "soak" }, async (context) => {
  needs(context, "g++", "python3", "cadical", "picosat", "xz");
  const random = createRandom(1);
  const box = new Sandbox({
    "length.py": blocksOf("experiments.md", "python")[0],
    "anneal.cpp": readFileSync(join(ROOT, "tests/fixtures/anneal.cpp")),
    "optima.txt": "0 : 1000\n",
  });
  for (const k of range(8)) {
    const cities = range(40 + k).map((city) => `${city + 1} ${random.int(0, 999)} ${random.int(0, 999)}\n`);
    box.write({
      [`cnf/ph${k}.cnf.xz`]: execFileSync("xz", { input: pigeonhole(3 + (k >> 1), 2 + ((k + 1) >> 1)) }),
      [`tsp/${k}.tsp`]: `DIMENSION : ${cities.length}\nNODE_COORD_SECTION\n${cities.join("")}EOF\n`,
    });
  }
  const { code, stdout, stderr } = await box.shell(scriptOf("experiments.md"));
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout.match(/^(Reused|anneal\S* (wins|leads|and)).*/gm)).toEqual([
    "Reused 0 results; judged again 16 (metrics changed)",
    expect.stringMatching(/^anneal\[moves=1e5] wins over anneal\[moves=1e3]: .* has a score that is \S+ better \(/),
    "Reused 48 results",
    expect.stringMatching(/^anneal\[moves=1e[45]] (wins|leads|and .* tie)/),
    "Reused 0 results; judged again 16 (metrics changed)",
  ]);
  expect(box.csv("sat/results.csv").map(({ result }) => result)).toEqual(
    range(16).map((row) => (row & 2 ? "SATISFIABLE" : "UNSATISFIABLE")),
  );
});

test("the commands of tuning.md work as they stand", { tags: "soak" }, async () => {
  const box = new Sandbox(Object.fromEntries(range(20).map((k) => [`${k < 15 ? "train" : "test"}/${k}.in`, `${k}`])));
  box.write({ "anneal.txt": blocksOf("tuning.md", "text")[0], anneal: "#!/bin/sh\necho cost = $3" }, 0o755);
  expect(await box.shell(scriptOf("tuning.md"))).toEqual({
    code: 0,
    stdout: expect.stringMatching(/improves cost.*is moves=10\d cooling=geometric.*in 150 tasks/s),
    stderr: "",
  });
});

test("the library's example works as it stands", async () => {
  const { stdout } = await projectOf("library.md", true).spawn([process.execPath, "example.mjs"], {
    env: { FORCE_COLOR: "0" },
  }).done;
  expect(stdout).toMatch(/verdict: 'AC'.*\ntrue 23 reports/);
});

/** A pull request, as a runner checks it out. The solver pauses for as long as a package says, which comes as a tarball. */
async function runWorkflow([script, pause]: string[]) {
  const [{ steps }] = Object.values(parse(blocksOf("changes.md", "yaml")[0]).jobs);
  const box = new Sandbox({ ...echoTests(2), Makefile: "solver: solver.sh\n\tinstall solver.sh solver\n" });
  const install = (version: string, seconds: string) =>
    box
      .write({ "out-pause/package.json": JSON.stringify({ name: "pause", version }), "out-pause/seconds": seconds })
      .shell("npm install --offline --package-lock-only ./$(npm pack --offline --silent ./out-pause)");
  box.write({ "package.json": '{ "devDependencies": { "solvepool": "file:tool" } }' }).write(TOOL, 0o755);
  await box.shell("mv d tests");
  await install("1.0.0", "0.2");
  box.commit({ "solver.sh": `#!/bin/sh\n${PAUSING}` });
  box.git("checkout", "--quiet", "-b", "proposal");
  if (pause) await install("2.0.0", pause);
  box.commit({ "solver.sh": `#!/bin/sh\n${script}` });
  box.git("checkout", "--quiet", "main");
  box.git("merge", "--quiet", "--no-ff", "-m", "Merge", "proposal");
  box.git("clone", "--quiet", `--depth=${steps[0].with["fetch-depth"]}`, `file://${box.root}`, "out");
  const env = { GITHUB_STEP_SUMMARY: box.path("summary"), npm_config_offline: "true" };
  const codes = [];
  for (const { run } of steps.filter((step) => step.run))
    codes.push((await box.spawn(["bash", "-ec", run], { cwd: "out", env }).done).code);
  return { codes, summary: box.read("summary"), hasJunit: box.has("out/junit.xml") };
}

const PAUSING = "sleep $(cat node_modules/pause/seconds); cat";

test("the workflow of changes.md passes a faster solver, and fails a wrong one and a slower dependency", async (context) => {
  needs(context, "git", "make");
  const failing = (summary: RegExp) => ({ codes: [0, 1, 0], summary: expect.stringMatching(summary), hasJunit: true });
  expect(await Promise.all([["sleep 0.05; cat"], ["echo 1"], [PAUSING, "0.6"]].map(runWorkflow))).toEqual([
    { codes: [0, 0, 0], summary: expect.stringMatching(/as fast .*The gate passes\./s), hasJunit: true },
    failing(/Regression: .\/solver no longer solves 1 task\./),
    failing(/Regression: .\/solver takes \S+ as long/),
  ]);
});
