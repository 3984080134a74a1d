// A contestant's own tests: how answers are compared, the oracle, --fail-fast, and what the summary says.
import { expect, test } from "vitest";
import { runBatch } from "../../src/index.ts";
import { echoTests, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const GENERIC = "d --problem generic";

/** Scripts that note each call in the file calls. */
function scripts(box: Sandbox, bodies: Record<string, string>): Sandbox {
  const entries = Object.entries(bodies).map(([name, body]) => [
    name,
    `#!/bin/sh\nread n\necho "${name} $n" >> calls\n${body}\n`,
  ]);
  return box.write({ calls: "" }).write(Object.fromEntries(entries), 0o755);
}

const callsOf = (box: Sandbox, name: string) =>
  box
    .read("calls")
    .split("\n")
    .filter((line) => line.startsWith(`${name} `)).length;

const json = async (box: Sandbox, words: string) => JSON.parse((await box.cli(`${words} --json`)).stdout);

const NEAR = {
  "d/1.in": "0.3333333",
  "d/1.ans": "0.333333333",
  "d/2.in": "yes",
  "d/2.ans": "YES",
  "d/3.in": "1 2",
  "d/3.ans": "1\n2",
};

test.each([
  ["", ["WA", "WA", "AC"]],
  [" --tolerance 1e-6", ["AC", "WA", "AC"]],
  [" --tolerance 1e-9 --ignore-case", ["WA", "AC", "AC"]],
  [" --match-lines", ["WA", "WA", "WA"]],
])("with%j, run, check, solve and a module's problem agree", async (flags, verdicts) => {
  const box = new Sandbox({ ...NEAR, "plain.mjs": "export default { validate() {} };" });
  for (const problem of ["generic", "plain.mjs"]) {
    expect((await box.run(`d --problem ${problem} --cmd cat${flags}`)).verdicts).toEqual(verdicts);
  }
  for (const [at, verdict] of verdicts.entries()) {
    const file = `d/${at + 1}.in`;
    expect((await json(box, `check ${file} ${file} --problem generic${flags}`)).verdict).toBe(verdict);
    expect((await box.cli(`solve ${file} --problem generic --cmd cat${flags}`)).code).toBe(verdict === "AC" ? 0 : 1);
  }
});

test("the comparison is a batch file key and a library option, and counts in --resume", {
  tags: "integration",
}, async () => {
  const batch = { paths: ["../d"], problem: "generic", solvers: [{ cmd: "cat" }], tolerance: 1e-6, ignoreCase: true };
  const box = new Sandbox({ ...NEAR, "b/batch.json": JSON.stringify(batch) });
  expect((await box.run("b/batch.json")).verdicts).toEqual(["AC", "AC", "AC"]);
  const options = { paths: [box.path("d")], problem: "generic", solvers: [{ cmd: "cat" }], out: box.path("o") };
  expect((await runBatch({ ...options, matchLines: true })).verdicts).toMatchObject({ WA: 3 });
  expect(await runBatch({ ...options, tolerance: 1e-6, resume: true })).toMatchObject({
    verdicts: { AC: 2, WA: 1 },
    resumed: { reused: 0, redone: {}, judgedAgain: { "comparison changed": 3 } },
  });
  await expect(runBatch({ ...options, out: box.path("p"), tolerance: -1 })).rejects.toThrow("tolerance: ");
});

test.each([
  ["samples --tolerance 1", "only the comparison with reference answers can take --tolerance: add --problem generic"],
  ["samples --problem rooks --ignore-case", "--ignore-case: here a checker decides"],
  [`${GENERIC} --cmd cat --match-lines --checker testlib:true`, "--match-lines: here a checker decides"],
  [`${GENERIC} --cmd cat --tolerance tight`, '--tolerance: "tight" is not a number'],
  [`${GENERIC} --cmd cat --oracle gone.cpp`, "--oracle: cannot read the solver gone.cpp"],
  ["samples --oracle all", "--oracle takes one solver"],
  ["words", "give a solver for them"],
  [
    `${GENERIC} --solver sols/a.mjs sols/b.mjs`,
    "sols/b.mjs is a source file, and would run as an instance; each solver needs its own --solver",
  ],
  ["samples sols/a.mjs", "sols/a.mjs is a source file"],
  ["samples --solver sols/*.mjs", "repeat the flag"],
])("run %s is refused in one line", async (words, message) => {
  const sols = { "sols/a.mjs": "export default (x) => x;", "sols/b.mjs": "export default (x) => x;" };
  const box = new Sandbox({ ...echoTests(20), ...sols, "words/in1.txt": "a b", "words/out1.txt": "b" }).withSamples();
  const { code, stdout, stderr, out } = await box.run(words);
  expect([code, stdout, stderr, box.has(out)]).toEqual([2, "", expect.stringContaining(message), false]);
  expect(stderr).toMatch(/^.+\n$/);
});

test("a source file is still an instance for a command, or where --include names it", async () => {
  const box = new Sandbox({ "a.mjs": "export default (x) => x;", "b.py": "1" });
  expect((await box.run("b.py --problem generic --cmd cat")).verdicts).toEqual(["UNCHECKED"]);
  expect((await box.run("b.py --problem generic --solver a.mjs --include *.py")).verdicts).toEqual(["UNCHECKED"]);
});

const INPUTS = { "d/1.in": "1\n", "d/2.in": "2\n", "d/3.in": "3\n", "d/4.in": "4\n", "d/4.ans": "8\n" };
const DOUBLE = "echo $((2 * n))";
const WRONG_ON_2 = `[ $n = 2 ] && n=0; ${DOUBLE}`;

test("the oracle is asked once for each instance without a reference answer", async () => {
  const box = scripts(new Sandbox(INPUTS), { brute: DOUBLE, a: DOUBLE, b: WRONG_ON_2 });
  const words = `${GENERIC} --cmd ./a --cmd ./b --oracle ./brute`;
  const { rows, code } = await box.run(words);
  expect([code, rows.filter(({ verdict }) => verdict !== "AC"), callsOf(box, "brute")]).toMatchObject([
    1,
    [{ instance: "d/2.in", solver: "./b", verdict: "WA", detail: expect.stringContaining('should be "4"') }],
    3,
  ]);
  const { repeats, verdicts } = await json(box, `bench ${words} --repeat 4`);
  expect([repeats, verdicts.AC, callsOf(box, "brute")]).toEqual([4, 7, 6]);
});

test("an oracle can be a module or a built-in, and stands in for check and solve too", async () => {
  const box = new Sandbox({ ...INPUTS, "twice.mjs": "export default (n) => String(2 * n);" }).withSamples();
  expect((await box.run(`${GENERIC} --cmd cat --oracle twice.mjs`)).verdicts).toEqual(["WA", "WA", "WA", "WA"]);
  expect((await box.cli("check d/1.in d/2.in --problem generic --oracle twice.mjs")).stdout).toBe("AC\n");
  expect((await box.cli("solve d/1.in --problem generic --cmd cat --oracle twice.mjs")).stderr).toContain(
    'should be "2"',
  );

  await box.cli("gen rooks --n 5 --out r");
  box.write({ "same.sh": 'cmp -s "$2" "$3"' });
  expect((await box.run("r --oracle naive", "--checker", "testlib:sh same.sh")).verdicts).toEqual(["AC"]);
});

test("an oracle's failure is JE, even where the solver fails too, and --resume mends it", async () => {
  const box = scripts(new Sandbox(INPUTS), {
    brute: `[ $n = 1 ] || exit 3; ${DOUBLE}`,
    a: `[ $n = 3 ] && exit 1; ${DOUBLE}`,
  });
  await box.cli(`run ${GENERIC} --cmd ./a --oracle ./brute --out o`);
  expect(box.csv("o/results.csv").map(({ verdict, detail }) => `${verdict} ${detail}`)).toEqual([
    "AC ",
    ...["JE the oracle failed: exit code 3", "JE the oracle failed: exit code 3"],
    "AC ",
  ]);
  scripts(box, { brute: DOUBLE });
  expect((await json(box, "run --resume --out o")).resumed).toMatchObject({
    reused: 1,
    judgedAgain: { "oracle changed: brute": 2 },
  });
  expect([box.csv("o/results.csv").map(({ verdict }) => verdict), callsOf(box, "a")]).toEqual([
    ["AC", "AC", "RTE", "AC"],
    1,
  ]);
});

test("--resume takes the oracle's kept answers, but not that to an instance which has changed", async () => {
  const box = scripts(new Sandbox(INPUTS), { brute: DOUBLE, a: DOUBLE, b: DOUBLE });
  await box.cli(`run ${GENERIC} --cmd ./a --oracle ./brute --out o`);
  box.write({ "d/1.in": "11\n", calls: "" });
  expect((await json(box, "run --resume --out o --cmd ./a --cmd ./b")).verdicts.AC).toBe(8);
  expect(box.read("calls").match(/^brute.*/gm)).toEqual(["brute 11"]);

  box.write({ "d/2.in": "22\n" });
  await box.cli("run --resume --out o --no-answers");
  expect((await json(box, `run ${GENERIC} --cmd ./a --oracle ./brute --out o --resume`)).verdicts).toMatchObject({
    AC: 4,
    WA: 0,
  });
});

test("a batch file's oracle is found from that file's folder", async () => {
  const batch = { paths: ["../d"], problem: "generic", solvers: [{ cmd: "cat" }], oracle: "same.mjs", failFast: true };
  const box = new Sandbox({
    ...INPUTS,
    "b/batch.json": JSON.stringify(batch),
    "b/same.mjs": "export default (x) => x;",
  });
  expect((await box.run("b/batch.json")).verdicts).toEqual(["AC", "AC", "AC", "WA"]);
});

test("--fail-fast stops a solver at its first failure, says so, and lets the others go on", async () => {
  const box = scripts(new Sandbox(echoTests(60)), { good: "echo $n", bad: "[ $n -lt 30 ] && echo $n" });
  const { rows, stdout, code, out } = await box.run(`${GENERIC} --cmd ./good --cmd ./bad --fail-fast --jobs 1`);
  expect([code, callsOf(box, "bad"), callsOf(box, "good"), rows.length]).toEqual([1, 30, 60, 90]);
  expect(stdout).toContain("--fail-fast left out 30 tasks of ./bad after d/30.in");
  expect(box.csv(`${out}/ranking.csv`)[1]).toMatchObject({ solver: "./bad", tasks: "60", solved: "29" });
  expect((await box.cli(`show ${out} 31 --solver bad`)).stderr).toContain("--fail-fast stopped the solver before it");

  expect((await json(box, `run --resume --out ${out}`)).results).toBe(90);
  expect((await json(box, `run ${GENERIC} --cmd ./good --cmd ./bad --resume --out ${out}`)).results).toBe(120);
  expect(callsOf(box, "bad")).toBe(60);
});

test("with several jobs, --fail-fast still finds the first failure", async () => {
  const box = scripts(new Sandbox(echoTests(400)), { bad: "[ $n = 77 -o $n -gt 90 ] || echo $n" });
  const { failures, verdicts, results } = await json(box, `run ${GENERIC} --cmd ./bad --fail-fast --jobs 3`);
  expect([failures[0].instance, verdicts.AC >= 76, results < 100]).toEqual(["d/77.in", true, true]);
});

test("a run with failures says which groups each solver passed, and ends with the command that shows the first", async () => {
  const files = {
    "d/a/1.in": "1",
    "d/a/1.ans": "1",
    "d/b/2.in": "2",
    "d/b/2.ans": "2",
    "d/c/3.in": "3",
    "d/e/4.in": "4",
    "d/e/4.ans": "4",
  };
  const box = scripts(new Sandbox(files), { bad: "[ $n = 2 ] || echo $n; true" });
  const { stdout, out } = await box.run(`${GENERIC} --cmd cat --cmd ./bad`);
  expect(stdout).toContain(
    "\ncat passed 3 of 4 groups: a, b and e; not fully judged: c\n./bad passed 2 of 4 groups: a and e; failed: b; not fully judged: c\n",
  );
  expect(stdout.endsWith(`\nsolvepool show ${out} d/b/2.in --solver ./bad\n`)).toBe(true);
  expect((await box.run(`${GENERIC} --cmd ./bad --fail-fast --jobs 1`)).stdout).toContain(
    "passed 1 of 4 groups: a; failed: b; not fully judged: c and e\n",
  );
  expect((await box.run(`${GENERIC} --cmd cat`)).stdout).not.toMatch(/passed|solvepool show/);
});

test("where nothing checks the answers, the run says so, and whether the solvers agree", async () => {
  const box = scripts(new Sandbox({ ...INPUTS, "d/4.ans": "" }), {
    a: DOUBLE,
    b: WRONG_ON_2,
    c: 'printf " %s" $((2 * n))',
  });
  const words = "d/1.in d/2.in d/3.in --problem generic --cmd ./a";
  const { stdout, code, out } = await box.run(`${words} --cmd ./c`);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/give --oracle or --checker.*All 6 tasks solved in .*; no answer could be checked/s),
  ]);
  expect(stdout).not.toMatch(/accepted|differ/);
  const warning = expect.stringContaining(
    "answers differ on 1 instance where nothing checks them, such as those of ./a and ./b on d/2.in",
  );
  expect((await json(box, `run ${words} --cmd ./b --resume --out ${out}`)).warnings).toContainEqual(warning);
  expect((await json(box, `bench ${words} --cmd ./b --repeat 2`)).warnings).toContainEqual(warning);
});

test.each([
  ["kattis", "echo too long; exit 43", "WA", "too long"],
  ["kattis", 'echo no file > "$3judgeerror.txt"; exit 1', "JE", "the checker failed: exit code 1; stderr: no file"],
  ["kattis", 'echo close > "$3teammessage.txt"; exit 43', "WA", "close"],
  ["kattis", 'echo why > "$3judgemessage.txt"; echo noise; exit 43', "WA", "why"],
  ["kattis", 'echo hi > "$3judgemessage.txt"; echo boom >&2; exit 1', "JE", expect.stringContaining("hi; boom")],
  ["kattis", "echo all 3 found >&2; exit 42", "AC", "all 3 found"],
  ["testlib", "echo ok 3 numbers >&2", "AC", "ok 3 numbers"],
  ["testlib", "echo off by one; exit 1", "WA", "off by one"],
  ["score", "echo 2 moves; echo Score = 5", "AC", "2 moves"],
  ["score", "echo Score = 5", "AC", ""],
])("what a %s checker says in `%s` is the detail", async (protocol, script, verdict, detail) => {
  const box = new Sandbox({ ...echoTests(1), "check.sh": script });
  expect((await box.run(`${GENERIC} --cmd cat`, "--checker", `${protocol}:sh check.sh`)).rows).toMatchObject([
    { verdict, detail },
  ]);
});

test("two reference answers that differ are refused, until --answers says which counts", async () => {
  const box = new Sandbox({
    "d/1.in": "1",
    "d/1.out": "1",
    "d/1.expected": "1\n",
    "d/2.in": "2",
    "d/2.out": "2",
    "d/2.ok": "3",
  });
  expect((await box.run("d --cmd cat")).stderr).toMatch(/d\/2\.o\w+ and d\/2\.o\w+ differ/);
  box.write({ "b.json": '{ "paths": ["d"], "answers": "{dir}/{stem}.out" }' });
  for (const words of ["b.json", "d --answers {dir}/{stem}.out --no-answers"])
    expect((await box.run(`${words} --cmd cat`)).verdicts).toEqual(["AC", "AC"]);
});

test("painter takes both words on one line, and an idle stroke gets a warning", async () => {
  const box = new Sandbox({ "one.in": "1\nS\n", "white.in": "2\nVV\nVV\n" });
  expect((await box.run("one.in", "--cmd", "echo 1 S")).verdicts).toEqual(["AC"]);
  const { stdout, code } = await box.run("white.in --label mine", "--cmd", "echo 12A VVV");
  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining(
      "Warning: mine has a stroke that changes nothing in 1 accepted answer, such as that to white.in; the contest's judge rejects those",
    ),
  ]);
});
