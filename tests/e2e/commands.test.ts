import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { generate } from "../../src/index.ts";
import { CLI, LIBRARY, ROOT } from "../support/paths.ts";
import { Sandbox } from "../support/sandbox.ts";

const BOARD = "2\nW.\n..\n";

test("solve prints the answer and nothing else", async () => {
  const box = new Sandbox({ "1.in": BOARD, "bad.in": "2\nSV\nVS\n" });
  const answer = { code: 0, stdout: "W.\n.W\n", stderr: "" };
  expect(await box.cli("solve 1.in")).toEqual(answer);
  expect(await box.cli("solve --solver naive", { input: BOARD })).toEqual(answer);
  expect(await box.cli(["solve", "1.in", "--solver", `${ROOT}/tests/fixtures/rooks.mjs`])).toEqual(answer);
  expect(await box.cli("solve bad.in")).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("bad.in: INFEASIBLE"),
  });
});

test("check gives one verdict, and serves as a Kattis output validator", async () => {
  const box = new Sandbox({ "1.in": BOARD, "1.out": "W.\n.W\n", "1.ans": "", "feedback/.keep": "" });
  expect(await box.cli("check 1.in 1.out")).toMatchObject({ code: 0, stdout: "AC\n" });
  expect(await box.cli("check 1.in -", { input: ".W\nW.\n" })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^WA: the given rook/),
  });
  expect((await box.cli("check 1.in 1.ans feedback/", { input: "W.\n.W\n" })).code).toBe(42);
  expect((await box.cli("check 1.in 1.ans feedback/", { input: "" })).code).toBe(43);
  expect(box.read("feedback/judgemessage.txt")).toContain("empty");
});

test("gen writes seeded instances, the first of them the library's", async () => {
  const box = new Sandbox();
  await box.cli("gen tournament --n 10,20 --count 3 --family half --seed 7 --out d");
  const files = readdirSync(box.path("d")).map((name) => box.read(`d/${name}`));
  expect(new Set(files).size).toBe(6);
  expect(files).toContain(generate({ problem: "tournament", n: 20, family: "half", seed: 7 }));
});

test("list names everything, and every command's help has examples", async () => {
  const box = new Sandbox();
  expect((await box.cli("list")).stdout).toMatch(/simd \(default\).*push-relabel[\s\S]*stripes[\s\S]*256 MB/);
  for (const command of ["run", "bench", "compare", "report", "stress", "solve", "check", "gen", "list", "worker"]) {
    expect(await box.cli([command, "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Examples:\n  solvepool ${command}`),
    });
  }
});

test("without WebAssembly the defaults are bitset and scan", async () => {
  const box = new Sandbox().withSamples();
  const { code } = await box.spawn([process.execPath, "--jitless", CLI, "run", "samples", "--out", "o"]).done;
  expect([code, ...box.csv("o/summary.csv").map(({ solver }) => solver)]).toEqual([0, "peel", "scan", "bitset"]);
});

test("where the address space is too small for WebAssembly, the plain solvers and checkers do", async () => {
  const box = new Sandbox().withSamples();
  const limited = ["sh", "-c", 'ulimit -v 8000000; exec "$@"', "sh", process.execPath, CLI];
  const { code } = await box.spawn([...limited, "run", "samples", "--jobs", "1", "--out", "o"]).done;
  expect([code, ...box.csv("o/summary.csv").map(({ solver }) => solver)]).toEqual([0, "peel", "scan", "bitset"]);
});

test("the stored bytecode fits this Node, and the command also runs without it", async () => {
  for (const name of ["cli", "pool-thread"]) {
    const cachedData = readFileSync(
      `${ROOT}/dist/${name}.${process.version}-${process.platform}-${process.arch}.cache`,
    );
    const script = `const [source, cache] = process.argv.slice(1).map((path) => fs.readFileSync(path));
      console.log(new vm.Script(String(source), { cachedData: cache }).cachedDataRejected)`;
    const box = new Sandbox({ cache: cachedData });
    const { stdout } = await box.spawn([process.execPath, "-e", script, `${ROOT}/dist/${name}.bundle.js`, "cache"])
      .done;
    expect(stdout).toBe("false\n");
  }
  const box = new Sandbox().withSamples();
  cpSync(`${ROOT}/dist`, box.path("dist"), { recursive: true, filter: (path) => !/\.cache$|types$/.test(path) });
  symlinkSync(`${ROOT}/node_modules`, box.path("node_modules"));
  expect((await box.spawn([process.execPath, "dist/cli.cjs", "run", "samples", "--out", "o"]).done).code).toBe(0);
});

test("the command runs from source", { tags: "integration" }, async () => {
  const box = new Sandbox().withSamples();
  const words = ["run", "samples/rooks", "--solver", "scan", "--solver", `${ROOT}/tests/fixtures/rooks.mjs`];
  const { stdout } = await box.spawn([`${ROOT}/node_modules/.bin/tsx`, `${ROOT}/src/cli/main.ts`, ...words]).done;
  expect(stdout).toContain("All 8 tasks accepted");
});

test("the library imports nothing heavy, runs a batch, and stops on a signal", async () => {
  const script = `
    import { createRequire } from "node:module";
    import { runBatch, SolvepoolError } from ${JSON.stringify(LIBRARY)};
    const loaded = Object.keys(createRequire(process.cwd() + "/").cache);
    const seen = [];
    const whole = await runBatch({ paths: ["samples"], out: "a", solvers: ["all"], onResult: (result) => seen.push(result.verdict) });
    const stop = new AbortController();
    const cut = await runBatch({ paths: ["samples"], out: "b", jobs: 1, signal: stop.signal, onResult: () => stop.abort() });
    const refused = await runBatch({ paths: ["samples"], out: "a" }).catch((error) => error instanceof SolvepoolError);
    console.log(JSON.stringify([loaded, seen.length, whole.verdicts.AC, whole.ok, cut.finished, cut.results, refused]));`;
  const { stdout } = await new Sandbox().withSamples().spawn([process.execPath, "--input-type=module", "-e", script])
    .done;
  expect(JSON.parse(stdout)).toEqual([[], 23, 23, true, false, 1, true]);
});

test.each([
  ["run", 24],
  ["stress", 24],
  ["solve", 24],
  ["check", 24],
  ["worker", 24],
  ["bench", 26],
  ["tune", 38],
])("all of %s --help fits %i lines, and names every flag that help explains", async (command, most) => {
  const box = new Sandbox();
  const [brief, whole] = [(await box.cli([command, "--help"])).stdout, (await box.cli(["help", command])).stdout];
  const [flags] = brief.split("Examples:");
  expect([brief.split("\n").length - 1 <= most, flags.split("\n").filter((line) => line.length > 80)]).toEqual([
    true,
    [],
  ]);
  expect(flags.split(/\s+/)).toEqual(expect.arrayContaining(whole.match(/(?<=^ {2})--[\w-]+/gm)));
});
