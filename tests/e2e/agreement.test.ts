// Every command takes an instance through the same pipeline, so they all give it the same verdict.
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { LIBRARY } from "../support/paths.ts";
import { runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const { check, defineProblem, solve } = await import(LIBRARY);

const PAINTER = "2\nSS\nSS\n";
const SUMS = { "t/1.in": "1 2\n", "t/1.ans": "3\n", "right.out": "3\n", "wrong.out": "4\n" };

test("another problem's instance is INVALID in solve and check, whatever the flags", async () => {
  const box = new Sandbox({ "p.in": PAINTER, "p.out": "" });
  const { verdict, detail } = check(PAINTER, "", { problem: "rooks" });
  expect(verdict).toBe("INVALID");
  expect(() => solve(PAINTER, { problem: "rooks" })).toThrow(detail);
  for (const flags of ["", " --timeout 10s", " --cmd cat"]) {
    expect(await box.cli(`solve p.in --problem rooks${flags}`)).toEqual({
      code: 1,
      stdout: "",
      stderr: `solvepool: p.in: INVALID: ${detail}\n`,
    });
  }
  for (const flags of ["", " --checker testlib:true"]) {
    expect(await box.cli(`check p.in p.out --problem rooks${flags}`)).toMatchObject({
      code: 1,
      stdout: `INVALID: ${detail}\n`,
    });
  }
});

test("a Kattis group's flags apply in check and solve, and through a link", async () => {
  const box = new Sandbox({
    "pkg/problem.yaml": "name: half\n",
    "pkg/data/secret/loose/testdata.yaml": "output_validator_flags: float_tolerance 0.01\n",
    "pkg/data/secret/loose/1.in": "0.501\n",
    "pkg/data/secret/loose/1.ans": "0.5\n",
    "pkg/data/secret/strict/1.in": "0.501\n",
    "pkg/data/secret/strict/1.ans": "0.5\n",
    "near.out": "0.501\n",
  });
  symlinkSync("pkg", box.path("link"));
  for (const [problem, data] of [
    ["pkg", "pkg"],
    ["link", "pkg"],
    ["pkg", "link"],
  ]) {
    expect((await box.run(`${data}/data --problem ${problem} --cmd cat`)).verdicts).toEqual(["AC", "WA"]);
    for (const [group, code] of Object.entries({ loose: 0, strict: 1 })) {
      const instance = `${data}/data/secret/${group}/1.in`;
      expect((await box.cli(`check ${instance} near.out --problem ${problem}`)).code).toBe(code);
      expect((await box.cli(`solve ${instance} --problem ${problem} --cmd cat`)).code).toBe(code);
    }
  }
});

test("check and solve find the reference answer that run finds", async () => {
  const box = new Sandbox(SUMS);
  const { rows } = await box.run("t --problem generic --cmd", "cat wrong.out");
  expect(rows).toMatchObject([{ verdict: "WA" }]);
  expect((await box.cli("check t/1.in wrong.out --problem generic")).stdout).toBe(`WA: ${rows[0].detail}\n`);
  expect((await box.cli("check t/1.in right.out --problem generic")).stdout).toBe("AC\n");
  expect((await box.cli("check t/1.in wrong.out --problem generic --reference wrong.out")).stdout).toBe("AC\n");
  expect(await box.cli(["solve", "t/1.in", "--problem", "generic", "--cmd", "cat wrong.out"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`WA: ${rows[0].detail}`),
  });
});

test("an answer is not its own reference answer", async () => {
  const box = new Sandbox({ "1.in": "1 2\n", "1.out": "4\n" });
  expect((await box.cli("check 1.in 1.out --problem generic")).stdout).toMatch(/^UNCHECKED/);
  box.write({ "1.out": "" });
  expect((await box.cli("solve 1.in --problem generic --cmd cat")).code).toBe(0);
});

test("a checker that opens a missing reference answer gives JE, unless it makes no use of it", async () => {
  const box = new Sandbox({ "d/1.in": "1\n", "empty.out": "", "same.sh": 'cmp "$2" "$3"', ...SUMS });
  const judged = ["--problem", "generic", "--checker", "testlib:sh same.sh"];
  const refusal = /JE.*opens the reference answer, and there is none.*--no-reference/;
  expect((await box.run("d --cmd true", ...judged)).stdout).toMatch(refusal);
  expect((await box.cli(["check", "d/1.in", "empty.out", ...judged])).stdout).toMatch(refusal);
  expect((await box.cli(["solve", "d/1.in", "--cmd", "true", ...judged])).stderr).toMatch(refusal);
  expect((await box.run("t --cmd true", ...judged)).verdicts).toEqual(["WA"]);
  expect((await box.run("d --cmd true --problem generic --checker testlib:true")).verdicts).toEqual(["AC"]);
  const resumed = async (...flags: string[]) =>
    (await box.json(["run", "d", "--cmd", "true", ...judged, "--resume", "--out", "o", ...flags])).verdicts;
  expect([await resumed("--no-reference"), await resumed()]).toMatchObject([{ AC: 1 }, { JE: 1 }]);
});

test.each([
  ['check: (input, output, reference = "") => output === reference'],
  ["check: (...operands) => operands[1] === operands[2]"],
  ["check(input, output) { return output === arguments[2]; }"],
])("stress gives a reference answer to %s", async (member) => {
  const box = new Sandbox({
    "p.mjs": `export default { ${member}, solvers: { own: (input) => input }, families: { any: (n) => String(n) } };`,
  });
  expect((await box.cli("stress --problem p.mjs --time 500ms")).code).toBe(0);
  expect((await box.cli("stress --problem p.mjs --cmd true")).code).toBe(1);
});

test("a problem's solver that returns a number is RTE, and the reason says so", async () => {
  const box = new Sandbox({ "p.mjs": "export default { solvers: { own: () => 3 } };", ...SUMS });
  const reason = "the solver returned 3, not a string or a Uint8Array";
  expect((await box.run("t --problem p.mjs")).rows).toMatchObject([{ verdict: "RTE", detail: reason }]);
  expect(await box.cli("solve t/1.in --problem p.mjs")).toMatchObject({
    code: 1,
    stderr: `solvepool: t/1.in: RTE: ${reason}\n`,
  });
  expect(() => solve("1", { problem: defineProblem({ solvers: { own: () => 3 } }) })).toThrow(reason);
});

test("an instance in JSON runs, or the error says how to run it", async () => {
  const box = new Sandbox({ "a.json": '{"edges": [[1, 2]]}', "b.json": '{"seed": 1, "edges": []}' });
  expect((await box.run("a.json --problem generic --cmd cat")).verdicts).toEqual(["UNCHECKED"]);
  expect(await box.run("b.json --problem generic --cmd cat")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("add --include '*.json'"),
  });
  expect((await box.run("b.json --problem generic --cmd cat --include *.json")).verdicts).toEqual(["UNCHECKED"]);
});
