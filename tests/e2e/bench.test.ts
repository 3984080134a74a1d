import { expect, test } from "vitest";
import { median } from "../../src/stats/describe.ts";
import { ROOT, WRONG_SOLVERS } from "../support/paths.ts";
import { Sandbox } from "../support/sandbox.ts";

const RIGHT = JSON.stringify(`${ROOT}/tests/fixtures/rooks.mjs`);

const overall = (box: Sandbox, out: string) =>
  Object.fromEntries(
    box
      .csv(`${out}/comparison.csv`)
      .filter((row) => row.group === "(all)")
      .map((row) => [row.solver, row]),
  );

test("a benchmark's figures follow from its samples", async () => {
  const box = new Sandbox();
  await box.cli("gen tournament --n 10,20,40 --count 2 --family open,half --out d");
  const { code } = await box.cli(
    "bench d --solver simd --solver edmonds-karp --baseline edmonds-karp --repeat 5 --out o",
  );
  const [samples, results] = [box.csv("o/samples.csv"), box.csv("o/results.csv")];
  expect([code, samples.length, results.length, box.has("o/answers")]).toEqual([0, 120, 24, false]);
  for (const { instance, solver, solve_ms } of results) {
    const own = samples.filter((row) => row.instance === instance && row.solver === solver);
    expect(own.map((row) => row.round).sort()).toEqual(["1", "2", "3", "4", "5"]);
    expect(Number(solve_ms)).toBeCloseTo(median(own.map((row) => Number(row.solve_ms))), 3);
  }
  const signed = samples.map((row) => Math.log(Number(row.solve_ms)) * (row.solver === "simd" ? -1 : 1));
  const logRatio = signed.reduce((sum, value) => sum + value) / 60;
  const { simd } = overall(box, "o");
  expect(Math.log(Number(simd.speedup))).toBeCloseTo(logRatio, 1);
  expect([
    simd.baseline,
    Number(simd.ci_low) < Number(simd.speedup),
    Number(simd.speedup) < Number(simd.ci_high),
  ]).toEqual(["edmonds-karp", true, true]);
  expect(box.csv("o/comparison.csv").map((row) => row.group)).toEqual([
    "(all)",
    "d/half",
    "d/open",
    "(all)",
    "d/half",
    "d/open",
  ]);
  expect(box.csv("o/scaling.csv")[1]).toMatchObject({ sizes: "3", exponent: expect.stringMatching(/\d/) });

  const before = box.read("o/comparison.csv");
  await box.cli("report o");
  expect(box.read("o/comparison.csv")).toBe(before);
});

test("wrong and flaky solvers are disqualified, and a process beside a call gets a warning", {
  tags: "integration",
}, async () => {
  const box = new Sandbox({
    "flaky.mjs": `import solve from ${RIGHT}; import fs from "node:fs";
      export default (input) => (fs.appendFileSync("calls", "."), fs.statSync("calls").size >= 10 ? "" : solve(input));`,
  }).withSamples();
  const solvers = [
    "--solver",
    `${WRONG_SOLVERS}/rooks-from-left.mjs`,
    "--solver",
    "scan",
    "--solver",
    "flaky.mjs",
    "--label",
    "cat",
    "--cmd",
    "cat samples/rooks/4.ans",
  ];
  const { code, stdout } = await box.cli(["bench", "samples/rooks/4.in", ...solvers, "--repeat", "12", "--out", "o"]);
  const rows = overall(box, "o");
  expect([
    code,
    rows.flaky.conclusion,
    rows["rooks-from-left"].conclusion,
    rows.flaky.speedup,
    rows.cat.baseline,
  ]).toEqual([1, "disqualified", "disqualified", "", "scan"]);
  expect(stdout).toMatch(/the verdict varies between repeats.*whole process/s);
  expect(box.csv("o/scaling.csv")[1].note).toContain("too few sizes");
});

test("repeats are spread over fresh processes, and rotate through the instances", { tags: "integration" }, async () => {
  const source = `import solve from ${RIGHT}; import { appendFileSync } from "node:fs"; export default (input) => (appendFileSync("pids", process.pid + "\\n"), solve(input));`;
  const box = new Sandbox({ "mine.mjs": source }).withSamples();
  await box.cli("bench samples/rooks --solver mine.mjs --repeat 4 --out o");
  expect(new Set(box.read("pids").trim().split("\n")).size).toBeGreaterThanOrEqual(5);
  expect(
    new Set(
      box
        .csv("o/samples.csv")
        .slice(0, 4)
        .map((row) => row.instance),
    ).size,
  ).toBe(4);
});

const BATCH = {
  version: 1,
  paths: ["extra"],
  generate: [{ problem: "rooks", families: ["sparse", "dense"], sizes: [5, 9], count: 2, seed: 3 }],
  solvers: ["naive", { label: "own", cmd: "cat answer" }],
  timeout: "3s",
};

test("a batch file works from any folder, as Windows saves it, and flags override it", async () => {
  const saved = Buffer.from(`\ufeff${JSON.stringify(BATCH, null, 2).replaceAll("\n", "\r\n")}`, "utf16le");
  const box = new Sandbox({ "b/job.json": saved, "b/extra/1.in": "2\nW.\n..\n", "b/answer": "W.\n.W\n" });
  const { rows, out } = await box.run("b/job.json");
  expect([rows.length, rows[1]]).toMatchObject([18, { instance: "b/extra/1.in", solver: "own", verdict: "AC" }]);
  expect(JSON.parse(box.read(`${out}/run.json`)).limits.timeoutMs).toBe(3000);
  expect((await box.cli(`run b/job.json --out ${out} --resume`)).stdout).toContain("Reused 18 results");
  expect((await box.run("b/job.json --solver scan")).verdicts).toEqual(new Array(9).fill("AC"));
});

test.each([
  [{ solver: ["scan"] }, '"solver"'],
  [{ timeout: "3" }, "timeout:"],
  [{ version: 2 }, "version:"],
  [{ paths: ["gone"] }, "paths[0]:"],
  [{ solvers: ["scam"] }, "solvers: there is no solver scam"],
  [{ solvers: [{ label: "x" }] }, "solvers[0]:"],
  [{ baseline: "x" }, "baseline:"],
  [{ generate: [{ problem: "rooks", sizes: [5, "x"] }] }, "generate[0].sizes[1]:"],
  [{ generate: [{ problem: "rooks", sizes: [5], families: ["odd"] }] }, "generate[0]: rooks has no family odd"],
])("the mistake in %j is named with its key", async (mistake, message) => {
  const { code, stderr } = await new Sandbox({ "job.json": JSON.stringify({ ...BATCH, paths: [], ...mistake }) }).cli(
    "bench job.json",
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining("job.json: ")]);
  expect(stderr).toContain(message);
});
