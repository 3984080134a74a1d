import { cpSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { generate } from "../../src/index.ts";
import { CASES, CLI, LIBRARY } from "../support/paths.ts";
import { needs, Sandbox, until } from "../support/sandbox.ts";
import { infeasibleSeason } from "../support/seasons.ts";

const BOARD = "2\nW.\n..\n";
const STATS =
  "instances,ac,wa,tle,mle,ole,rte,invalid,infeasible,unchecked,je,unsolved,n_min,n_median,n_max,total_ms,mean_ms,stddev_ms,min_ms,median_ms,p95_ms,p99_ms,max_ms,par2_ms";

test("a mixed folder is solved, checked and reported", async () => {
  const box = new Sandbox().withSamples();
  const { code, stdout, stderr, out, rows } = await box.run("samples");
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toContain("All 8 tasks accepted");
  expect(
    ["results", "summary", "by-size", "by-group"].map((name) => box.read(`${out}/${name}.csv`).split("\n")[0]),
  ).toEqual([
    "instance,group,problem,n,bytes,in_bounds,solver,verdict,solve_ms,check_ms,cpu_ms,peak_kb,host,answer,reference,detail",
    `problem,solver,${STATS}`,
    `problem,solver,n,${STATS}`,
    `problem,solver,group,${STATS}`,
  ]);
  expect(rows[3]).toMatchObject({
    instance: "samples/rooks/1.in",
    group: "samples/rooks",
    problem: "rooks",
    n: "8",
    bytes: "74",
    in_bounds: "true",
    solver: "simd-scan",
    verdict: "AC",
    cpu_ms: "",
    reference: "ok",
  });
  expect(box.read(`${out}/${rows[3].answer}`)).toBe(box.read("samples/rooks/1.ans"));
  const rooks = box.csv(`${out}/summary.csv`)[1];
  expect(rooks).toMatchObject({
    solver: "simd-scan",
    instances: "4",
    ac: "4",
    n_min: "2",
    n_median: "2.5000",
    n_max: "8",
  });
  expect(Number(rooks.total_ms)).toBeCloseTo(
    rows.slice(3, 7).reduce((total, row) => total + Number(row.solve_ms), 0),
    3,
  );
  expect(JSON.parse(box.read(`${out}/run.json`))).toMatchObject({
    format: 4,
    finished: true,
    limits: { timeoutMs: 10_000 },
  });
});

test("a bad file is one row, however many solvers run, and the rest goes on", async () => {
  const box = new Sandbox({ "d/huge.in": "" });
  for (const folder of ["as-saved", "invalid", "infeasible"])
    cpSync(`${CASES}/${folder}`, box.path(`d/${folder}`), { recursive: true });
  truncateSync(box.path("d/huge.in"), 2 ** 28 + 1);
  symlinkSync("nowhere", box.path("d/dangling.in"));
  const { code, rows } = await box.run("d --solver all");
  expect(code).toBe(1);
  const verdictsIn = (group: string) => [
    ...new Set(rows.filter((row) => row.group === group).map((row) => row.verdict)),
  ];
  expect(["d", "d/invalid", "d/infeasible", "d/as-saved"].map(verdictsIn)).toEqual([
    ["INVALID"],
    ["INVALID"],
    ["INFEASIBLE"],
    ["AC"],
  ]);
  expect(rows.filter((row) => row.verdict === "INVALID").map((row) => row.solver)).toEqual(new Array(13).fill(""));
  expect(rows.find((row) => row.instance === "d/huge.in")).toMatchObject({
    problem: "unknown",
    detail: expect.stringContaining("256 MiB"),
  });
  expect(new Set(rows.map((row) => row.instance)).size).toBe(28);
});

test("a built-in solver past the timeout is stopped, alone", { tags: "integration" }, async () => {
  const box = new Sandbox({ "d/50.in": generate({ problem: "tournament", n: 900 }) });
  for (let i = 0; i < 100; i++)
    if (i !== 50) box.write({ [`d/${i}.in`]: generate({ problem: "tournament", n: 5, seed: i }) });
  const { rows, out } = await box.run("d --solver edmonds-karp --solver simd --timeout 1s --no-answers");
  expect(rows).toHaveLength(200);
  expect(rows.filter((row) => row.verdict !== "AC")).toMatchObject([
    { instance: "d/50.in", solver: "edmonds-karp", verdict: "TLE", n: "900" },
  ]);
  expect(Number(box.csv(`${out}/summary.csv`)[0].par2_ms)).toBeGreaterThan(20);
  expect(box.has(`${out}/answers`)).toBe(false);
});

test("--problem and a built-in's name pass over the other problems, and say so", async () => {
  const box = new Sandbox().withSamples();
  const [named, solver] = [
    await box.run("samples --problem rooks"),
    await box.run("samples --label best --solver fewest"),
  ];
  expect([named.rows.length, named.code]).toEqual([4, 0]);
  expect(named.stdout).toContain("Passed over 4 files");
  expect(solver.rows.map((row) => row.solver)).toEqual(["best", "best", "best"]);
});

test("a bad reference is a warning, and an instance outside the contest's bounds is marked", async () => {
  const { code, stdout, rows } = await new Sandbox({ "d/1.in": "1\nW\n", "d/1.ans": ".\n" }).run("d");
  expect([code, rows[0].reference, rows[0].in_bounds]).toEqual([0, "bad", "false"]);
  expect(stdout).toContain("rejects 1 reference answer");
});

test("users' text stays text in the CSV and the terminal", async () => {
  const box = new Sandbox({ "=1+1.in": BOARD, 'a,"b"\n.in': BOARD, "\x1b[31m.in": "\x1b]0;x\x07" });
  const { rows, stdout } = await box.run(".");
  expect(rows.map((row) => row.instance)).toEqual(["\x1b[31m.in", "'=1+1.in", 'a,"b"\n.in']);
  expect(stdout).not.toContain("\x1b");
});

test("report rebuilds the same files from the journal", async () => {
  const box = new Sandbox({ "samples/bad.in": "?" }).withSamples();
  const { out } = await box.run("samples --solver all");
  const files = ["results.csv", "summary.csv", "by-size.csv", "by-group.csv", "report.html", "run.json"].map(
    (name) => `${out}/${name}`,
  );
  const before = files.map((file) => box.read(file));
  for (const file of files) rmSync(box.path(file));
  await box.cli(["report", out]);
  expect(files.map((file) => box.read(file))).toEqual(before);
});

test("a terminal gets a progress bar with rate and time left", async (context) => {
  needs(context, "script");
  const box = new Sandbox();
  await box.cli("gen tournament --n 60 --count 60 --out d");
  const command = `${process.execPath} ${CLI} run d --solver edmonds-karp`;
  const { stdout } = await box.spawn(["script", "-qec", command, "/dev/null"]).done;
  expect(stdout).toMatch(/\d+\/60 instances · [\d.,]+\/s · .* left/);
});

test.each([
  ["run gone", "gone: no such file"],
  ["run", "name at least one"],
  ["run empty", "no instance found in empty"],
  ["run d --solver dinic", "no instance of tournament"],
  ["run d --solver dinc", "there is no solver dinc"],
  ["run d --problem chess", "there is no problem or file chess"],
  ["run d --timeout 5", "--timeout"],
  ["run d --jobs 0", "--jobs"],
  ["run d --label x", "--label x must come before"],
  ["run d --resume", "--resume needs --out"],
  ["run d --out d/1.in", "d/1.in"],
  ["run d --out mine", "results.csv, which would be overwritten"],
  ["run d --frob", "unknown option"],
  ["report d", "not a run folder"],
  ["gen painter --n 10", "from 1 to 9"],
  ["gen rooks --n 5 --family odd", "it has random"],
  ["solve gone.in", "gone.in: no such file"],
])("%s is one clear message and exit code 2", async (words, message) => {
  const { code, stdout, stderr } = await new Sandbox({
    "d/1.in": BOARD,
    "empty/notes.md": "",
    "mine/results.csv": "",
  }).cli(words);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a built-in solver that runs out of time on an infeasible instance is not blamed", async () => {
  const box = new Sandbox({ "1.in": infeasibleSeason(400, 1) });
  expect((await box.run("1.in --solver edmonds-karp --timeout 200ms")).verdicts).toEqual(["INFEASIBLE"]);
});

test("time that the process stands still does not count against a solver", { tags: "integration" }, async () => {
  const box = new Sandbox();
  await box.cli("gen tournament --n 50 --count 20 --out d");
  const { child, done } = box.start("run d --solver edmonds-karp --jobs 1 --timeout 3s --out o");
  await until("the run has begun", () => box.journalled("o") > 0);
  child.kill("SIGSTOP");
  await sleep(3500);
  expect(box.journalled("o")).toBeLessThan(20);
  child.kill("SIGCONT");
  expect((await done).stdout).toContain("All 20 tasks accepted");
});

test("a caller may change its working directory while runBatch is under way", async () => {
  const box = new Sandbox({
    "elsewhere/kept": "",
    "main.mjs": `import { runBatch } from ${JSON.stringify(LIBRARY)};
      let seen = 0;
      const onResult = () => ++seen === 50 && setTimeout(() => process.chdir("elsewhere"), 5);
      const options = { paths: ["d"], solvers: ["dinic"], jobs: 1, answers: false, out: process.cwd() + "/o", onResult };
      console.log((await runBatch(options)).verdicts.AC, process.cwd().endsWith("elsewhere"));`,
  });
  await box.cli("gen tournament --n 100 --count 300 --out d");
  expect((await box.spawn([process.execPath, "main.mjs"]).done).stdout).toBe("300 true\n");
});

test.each([
  ["run samples --no-such-flag", 2],
  ["run samples/nowhere", 2],
  ["run samples/rooks/1.in --seeds 3 --out o", 0],
])("threads that were started ahead do not keep `%s` from ending", async (line, code) => {
  const { done } = new Sandbox().withSamples().spawn([process.execPath, CLI, ...line.split(" ")]);
  expect((await done).code).toBe(code);
});
