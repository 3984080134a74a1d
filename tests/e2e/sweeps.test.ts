// Metrics, parameters, seeds and compressed instances.
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { MIB } from "../../src/core/units.ts";
import { echoTests, needs, RUNNERS, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const hundred = range(101).join();

test.each([
  [["--result", "(a"], "is not a valid regular expression: Unterminated group"],
  [["--size", "n = \\d+"], "has no group"],
  [["--metric", "m=(?:a)"], "has no group"],
  [["--metric", "solve_ms"], "the metric solve_ms has the name of another column"],
  [["--metric", "=cmd"], "is not a valid name"],
  [["--metric", "a", "--param", "A=1"], "the parameter A has the name of another column"],
  [["--param", "seed=1,2"], "there is --seeds"],
  [["--param", "c=1"], "no solver takes the parameter c"],
  [["--param", "a"], "a has no values"],
  [["--minimize", "steps"], "no solver or checker reports the objective steps"],
  [["--maximize", "score"], "no solver or checker reports the objective score"],
  [["--metric", "m", "--minimize", "m", "--maximize", "m"], "not both"],
  [["--best", "d/1.in"], "--best needs an objective"],
  [["--metric", "m", "--minimize", "m", "--best", "gone.txt"], "gone.txt: no such file"],
  [["--param", `a=${hundred}`, "--param", `b=${hundred}`], "10,201 variants, over the limit of 10,000"],
])("%j is refused before any solver runs", async (flags, cause) => {
  const box = new Sandbox(echoTests(1));
  const { code, stderr, out } = await box.run(
    "d --problem generic --cmd",
    `touch ran${flags.includes(`b=${hundred}`) ? " {a} {b}" : ""}`,
    ...flags,
  );
  expect([code, stderr, box.has("ran"), box.has(out)]).toEqual([2, expect.stringContaining(cause), false, false]);
});

test.each(RUNNERS)("with %s, a metric is found anywhere in long output, and keeps its digits", async (_, env) => {
  const box = new Sandbox({
    "d/1.in": "1",
    "s.sh": `pad() { yes padding | head -n 300000; }
      echo early = 1; echo both = 1; pad; echo both = 0.000000123; echo word: many
      { pad; echo middle = -12345678901234; echo both = 3; pad; } >&2`,
  });
  const metrics = ["early", "both", "middle", "none", "word=^word: (.*)"].flatMap((metric) => ["--metric", metric]);
  const { rows, out, stdout } = await box.runWith(env, "d --problem generic --cmd", "sh s.sh", ...metrics);
  expect(Object.entries(rows[0]).slice(-5)).toEqual(
    Object.entries({ early: "1", both: "1.23e-7", middle: "-12345678901234", none: "", word: "" }),
  );
  expect(stdout).toMatch(/no output had a match for the metric none.*the metric word is left empty.*"word: many"/s);
  expect(box.csv(`${out}/by-size.csv`)[0]).toMatchObject({
    n: "1",
    both_mean: "1.23e-7",
    none_count: "0",
    none_mean: "",
  });
});

test("a regular expression that backtracks without end costs its task, and no more", {
  tags: "integration",
}, async () => {
  const { rows } = await new Sandbox({ "d/1.in": "a".repeat(60), "d/2.in": "ab" }).run(
    "d --problem generic --cmd cat --result (a+)+b",
  );
  expect(rows.map(({ verdict, detail }) => [verdict, detail])).toEqual([
    ["JE", expect.stringContaining("takes too long")],
    ["UNCHECKED", ""],
  ]);
});

test("a value stays one word, and nothing in it is taken for a placeholder", async () => {
  const values = ["a  b", "$(touch ran); 'x", "{}", "{seed}{w}", "-5", "$&"];
  const box = new Sandbox({ "d/1.in": "1" });
  const { rows, out } = await box.run(
    "d --problem generic --private-dir --seeds 1 --param w=7 --cmd cat --label p",
    ...["--cmd", "printf [%s] {v} x{v}{w} {seed}", "--param", `v=${values.join()}`],
  );
  expect(rows.map(({ answer }) => box.read(`${out}/${answer}`))).toEqual([
    "1",
    ...values.map((value) => `[${value}][x${value}7][1]`),
  ]);
  expect(rows.map(({ solver, v }) => [solver, v])).toEqual([
    ["cat", ""],
    ...values.map((value) => [`p[w=7,v=${value}]`, value]),
  ]);
});

test("a range gives each integer, with its zeros", async () => {
  const { rows } = await new Sandbox(echoTests(1)).run("d --param k=-1..0,09..10 --cmd", "echo {k}");
  expect(rows.map(({ solver }) => /k=(.*)]/.exec(solver)?.[1])).toEqual(["-1", "0", "09", "10"]);
});

test("a module gets its variant only in a sweep, and may return metrics", async () => {
  const box = new Sandbox({
    "d/1.in": "1",
    "m.mjs": `export default (...given) => {
      console.log("x".repeat(40_000) + "\\nlogged = 4\\n" + "x".repeat(40_000));
      return { answer: JSON.stringify(given.slice(1)), metrics: { steps: 2 * (given[1]?.seed ?? 0.5), spare: 1 } };
    };`,
  });
  const answers = ({ rows, out }) => rows.map(({ answer }) => JSON.parse(box.read(`${out}/${answer}`)));
  const plain = await box.run("d --problem generic --solver m.mjs");
  expect([answers(plain), Object.keys(plain.rows[0]).at(-1)]).toEqual([[[]], "detail"]);
  const swept = await box.run(
    `d --problem generic --solver m.mjs --metric steps --metric logged --seeds 2 --param k=${range(20).join()}`,
  );
  expect(answers(swept).slice(0, 3)).toEqual([
    [{ params: { k: "0" }, seed: 1 }],
    [{ params: { k: "0" }, seed: 2 }],
    [{ params: { k: "1" }, seed: 1 }],
  ]);
  expect(box.csv(`${swept.out}/summary.csv`)[19]).toMatchObject({
    solver: "m[k=19]",
    instances: "2",
    steps_mean: "3",
    logged_max: "4",
  });
});

test("compressed files count as the file inside, and a bad one is one row", async (context) => {
  needs(context, "xz", "bzip2", "zstd");
  const packers = { gz: "gzip", xz: "xz", bz2: "bzip2", zst: "zstd" };
  const files = Object.entries(packers).flatMap(([suffix, program]) => {
    const pack = (input) => execFileSync(program, ["-c"], { input });
    return [
      [`d/${suffix}/a.in.${suffix}`, pack("c 9\np cnf 5 0\n")],
      [`d/${suffix}/a.ans.${suffix}`, pack("a.in")],
      [`d/${suffix}/bomb.in.${suffix}`, pack(Buffer.alloc(3 * MIB))],
      [`d/${suffix}/cut.in.${suffix}`, pack("1 2 3\n".repeat(100)).subarray(0, -9)],
    ];
  });
  const box = new Sandbox(Object.fromEntries(files));
  const { rows } = await box.run("d --problem generic --decompress --input-limit 1MB --seeds 2 --cmd", "basename {}");
  expect(rows.map(({ verdict, n, bytes, detail }) => [verdict, n, bytes, detail.split(/[:;]/)[0]].join())).toEqual(
    range(4).flatMap(() => [
      "AC,5,14,",
      "AC,5,14,",
      "INVALID,,,it unpacks to more than the limit of 1 MiB",
      "INVALID,,,the archive is damaged",
    ]),
  );
  expect((await box.run("d/gz/a.in.gz --no-decompress --cmd cat")).rows[0].bytes).not.toBe("14");
  const packed = await box.run("d/gz --exclude bomb* --exclude cut* --no-decompress --cmd", "echo a.in");
  expect(packed.verdicts).toEqual(["AC"]);
  expect((await box.cli("solve d/gz/a.in.gz --cmd cat")).stdout).toHaveLength(14);
  const missing = await box.runWith({ PATH: "/nowhere" }, "d/xz --decompress");
  expect([missing.code, missing.stderr]).toEqual([2, "solvepool: cannot unpack d/xz/a.in.xz: xz is not on the PATH\n"]);
});

test("an instance of any extension finds its reference answer, and --size its n", async () => {
  const box = new Sandbox({
    "d/x.max": "7 nodes: 12 nodes: 13",
    "d/x.ans": "7",
    "d/y.cnf.gz": gzipSync("8 nodes: 3"),
    "d/y.ans": "9",
    "d/z.cnf.gz": gzipSync("4"),
    "d/z.cnf.gz.ans": "4",
  });
  const { rows } = await box.run("d --cmd", "cut -c1", "--size", "nodes: (\\d+)");
  expect(rows.map(({ verdict, n }) => `${verdict} ${n}`)).toEqual(["AC 12", "WA 3", "AC "]);
});

test("a backslash keeps a comma in a value, seeds come from a range, and units of time become milliseconds", async () => {
  const box = new Sandbox({ "d/1.in": "1" });
  const { rows } = await box.run(
    "d --problem generic --metric t --seeds 101..102 --param v=900ms\\,,1.5s --cmd",
    "echo t = {v} seed {seed}",
  );
  expect(rows.map(({ v, seed, t }) => `${v} ${seed} ${t}`)).toEqual([
    "900ms, 101 900",
    "900ms, 102 900",
    "1.5s 101 1500",
    "1.5s 102 1500",
  ]);
});
