// --export, the gate's exit codes, and history, through the command.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, type TestContext, test } from "vitest";
import { ROOT } from "../support/paths.ts";
import { echoTests, needs, needsPython, runWithOneJob, Sandbox, SYSTEM_PYTHON } from "../support/sandbox.ts";

runWithOneJob();

const READER = `import json, sys, junitparser
suites = junitparser.JUnitXml.fromfile(sys.argv[1])
stated = [suites.tests, suites.failures, suites.errors]
suites.update_statistics()
assert stated == [suites.tests, suites.failures, suites.errors]
print(json.dumps([[suite.name, case.name] + [part for own in case.result for part in (type(own).__name__, own.text)]
  for suite in suites for case in suite]))`;

/** Each case's suite and name, and for one that did not pass, its kind and text. */
async function casesIn(box: Sandbox, file: string, context: TestContext): Promise<string[][]> {
  needsPython(context, "junitparser");
  const { stdout, stderr } = await box.spawn([SYSTEM_PYTHON, "-c", READER, file]).done;
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("a JUnit reader gets each task once, with labels and output as text", async (context) => {
  const label = `<a> & "b" ]]>`;
  const box = new Sandbox({
    ...echoTests(2),
    "s.mjs": 'export default (x) => { if (x == 2) throw new Error("</failure>\\u0001\\ud800&"); return x; };',
  });
  await box.run("d --problem generic --seeds 2 --export new/j.xml --export c.MD --label", label, "--solver", "s.mjs");
  const failure = ["Failure", expect.stringMatching(/^RTE, .*<\/failure>\\u\{1}.*&/)];
  expect(await casesIn(box, "new/j.xml", context)).toEqual([
    [label, "d/1.in with seed 1"],
    [label, "d/1.in with seed 2"],
    [label, "d/2.in with seed 1", ...failure],
    [label, "d/2.in with seed 2", ...failure],
  ]);
  expect(box.read("c.MD")).toMatch(/^2 of 4 tasks accepted.*\| &lt;a&gt; &amp; "b" \\]\\]&gt; \|.*- RTE d\/2\.in/s);
  await box.cli("report out1 --export again.xml");
  expect(box.read("again.xml")).toBe(box.read("new/j.xml"));
});

test("a gate gives the exit code and a case, and a revision's own failure is skipped", {
  tags: "integration",
}, async (context) => {
  needs(context, "git");
  const solver = (ms: number, wrongOn = 0) => `#!/bin/sh\nsleep ${ms / 1000}; sed s/${wrongOn}//`;
  const box = new Sandbox(echoTests(2));
  box.write({ s: solver(30, 2) }, 0o755).commit();
  const gate = (words: string) =>
    box.json(`bench d --problem generic --label s --cmd ./s --against HEAD --export j.xml ${words}`);
  box.write({ s: solver(1) });
  expect(await gate("--repeat 4 --fail-slower 1000%")).toMatchObject({
    code: 0,
    changes: [{ newlySolved: 1, speedup: expect.any(Number) }],
  });
  expect((await casesIn(box, "j.xml", context)).map((own) => own.slice(0, 3))).toEqual([
    ["s@HEAD", "d/1.in"],
    ["s@HEAD", "d/2.in", "Skipped"],
    ["s", "d/1.in"],
    ["s", "d/2.in"],
    ["(solvepool)", "gate"],
  ]);
  box.write({ s: solver(1, 1) });
  expect(await gate("--repeat 2 --fail-slower 10%")).toMatchObject({
    code: 1,
    regressions: ["s no longer solves 1 task"],
  });
  expect((await casesIn(box, "j.xml", context)).at(-1)).toEqual([
    "(solvepool)",
    "gate",
    "Failure",
    expect.stringContaining("s no longer solves 1 task"),
  ]);
  box.write({ s: solver(1) });
  expect(await gate("--repeat 2 --metric k --minimize k --fail-worse 1%")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot judge"),
  });
  expect((await casesIn(box, "j.xml", context)).at(-1)?.[2]).toBe("Error");
});

test("an unknown extension and a place that cannot be written are refused before any solver runs", async () => {
  const box = new Sandbox({ ...echoTests(1), "folder.md/x": "" });
  for (const [file, message] of [
    ["a.pdf", "its extension must be .md, .xml or .tex"],
    ["d/1.in/a.md", "d/1.in: a file is in the way"],
    ["/proc/none/a.tex", "cannot write to /proc/none"],
    ["folder.md", "it is a folder"],
  ]) {
    const { code, stderr, out } = await box.run(`d --problem generic --cmd cat --export ${file}`);
    expect([code, stderr, box.has(out)]).toEqual([2, expect.stringContaining(message), false]);
  }
});

test("history sets other runs apart, names what it cannot use, and writes a list that --best reads", async (context) => {
  needs(context, "git");
  const box = new Sandbox({ "d/1.in": "10", "d/-2.in": "20", "d/3.in": "15", "e/1.in": "5" });
  box.commit();
  const run = (folder: string, factor: number, out: string, ...more: string[]) =>
    box.json([
      ...`run ${folder} --problem generic --metric t --minimize t --out ${out} --label s --cmd`.split(" "),
      `awk '{ print "t = " $1 * ${factor} "ms" }'`,
      ...more,
    ]);
  await run("d", 2, "reports/z");
  await run("d", 1, "reports/deep/a");
  await run("e", 0.1, "reports/other");
  const lines = box.read("reports/z/journal.ndjson").split("\n");
  box.write({
    "reports/killed/journal.ndjson": `${lines.slice(0, -2).join("\n")}\n`,
    "reports/damaged/journal.ndjson": lines.toSpliced(3, 1).join("\n"),
    "reports/lost/run.json": "{}",
  });
  const report = await box.json("history reports reports/z --out progress --export h.md --export h.xml");
  expect(report).toMatchObject({ code: 0, sets: [{ runs: 2 }, { difference: "other instances" }] });
  expect(report.leftOut).toEqual([
    { folder: "reports/damaged", reason: expect.stringContaining("damaged") },
    { folder: "reports/killed", reason: "the run is unfinished" },
    { folder: "reports/lost", reason: expect.stringContaining("no run") },
  ]);
  expect(box.csv("progress/history.csv")).toMatchObject([
    {
      run: "reports/z",
      set: "1",
      commit: box.git("rev-parse", "HEAD"),
      dirty: "false",
      solved: "3",
      mean: "30",
      relative: "0.5",
    },
    { run: "reports/deep/a", relative: "1" },
    { run: "reports/other", set: "2" },
  ]);
  const again = await run("d", 4, "out", "--best", "progress/best.csv");
  expect([again.ranking.rows[0].relative, again.warnings.filter((warning) => warning.includes("best.csv"))]).toEqual([
    0.25,
    [],
  ]);
  expect(box.read("h.md")).toMatch(/Set apart, for other instances.*reports\/killed: the run is unfinished/s);
  expect(await casesIn(box, "h.xml", context)).toHaveLength(6);
  await box.cli("compare reports/deep/a reports/z --fail-worse 1% --export c.md --export c.xml");
  expect(box.read("c.md")).toMatch(/Regression: s has a t that is 100% worse/);
  expect((await casesIn(box, "c.xml", context)).at(-1)).toEqual([
    "(solvepool)",
    "gate",
    "Failure",
    "s has a t that is 100% worse (100% to 100%)",
  ]);
  expect(await box.cli("history d")).toMatchObject({ code: 2, stderr: "solvepool: no finished run is in d\n" });
});

test("history reads the folders of every release", async () => {
  const box = new Sandbox();
  cpSync(join(ROOT, "tests/released"), box.path("released"), { recursive: true });
  const { sets, leftOut } = await box.json("history released --out progress");
  const runs = new Set(sets.flatMap(({ rows }) => rows.map(({ run }) => run.replace(/released.|runs./g, ""))));
  expect([...runs].sort().join(" ")).toBe(
    "0.1.0/bench 0.1.0/mixed 0.1.0/own 0.2.0/judged 0.2.0/sweep 77e55d8/bench 77e55d8/idle 77e55d8/measured 77e55d8/oracle 77e55d8/sweep c0af886/against c0af886/commits c0af886/sweep",
  );
  expect(leftOut.map(({ folder }) => folder.replace(/released.|runs./g, "")).join(" ")).toBe(
    "0.1.0/killed 77e55d8/killed c0af886/killed c0af886/tuned",
  );
});
