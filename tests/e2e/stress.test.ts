import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generate } from "../../src/index.ts";
import { ROOT, WRONG_SOLVERS } from "../support/paths.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const RIGHT = JSON.stringify(join(ROOT, "tests/fixtures/rooks.mjs"));
const FROM_LEFT = join(WRONG_SOLVERS, "rooks-from-left.mjs");

/** Each wrong solver's first line declares its problem and its verdict. */
const declared = readdirSync(WRONG_SOLVERS).flatMap((name) => {
  const [, problem, verdict] = /^\/\/ (\w+) ([A-Z]+):/.exec(readFileSync(join(WRONG_SOLVERS, name), "utf8")) ?? [];
  return problem ? [[name, problem, verdict]] : [];
});

async function stress(box: Sandbox, words: string) {
  const { code, stdout } = await box.cli(`stress ${words} --json`);
  return { code, ...JSON.parse(stdout) };
}

test.each(declared)("%s is caught and shrunk to a handful of rows", async (name, problem, verdict) => {
  const box = new Sandbox();
  const { code, failure, replay } = await stress(
    box,
    `--problem ${problem} --solver ${join(WRONG_SOLVERS, name)} --seed 1 --timeout 1s`,
  );
  expect([code, failure]).toMatchObject([1, { verdict, shrinking: "minimal", rightAnswer: expect.any(String) }]);
  expect(failure.n).toBeLessThanOrEqual(5);
  expect(box.read(failure.file)).toBe(failure.instance);
  expect((await box.run(replay.replace("solvepool run ", ""))).rows).toMatchObject([{ verdict, in_bounds: "true" }]);
});

test("a large failing file is shrunk, and the report shows all that its author needs", async () => {
  const box = new Sandbox({ "big.in": generate({ problem: "rooks", n: 1000 }).replaceAll("\n", "\r\n") });
  const { code, stdout } = await box.cli(`stress big.in --solver ${FROM_LEFT} --out o`);
  expect([code, box.read("o/failure.in")]).toEqual([1, expect.stringMatching(/^3\n[.\n]*W[.\n]*$/)]);
  expect(stdout).toMatch(
    /Instance:\n3\n.*The answer of rooks-from-left:.*A right answer:.*not the smallest.*solvepool run o\/failure.in --solver/s,
  );
  expect((await box.cli(`stress big.in --solver ${FROM_LEFT} --out o`)).stderr).toContain("would be overwritten");
});

test("a seed finds the same failure with any number of jobs", async () => {
  const box = new Sandbox();
  const words = `--problem rooks --solver ${join(WRONG_SOLVERS, "rooks-crash.mjs")} --seed 5 --jobs`;
  const [one, three] = [await stress(box, `${words} 1`), await stress(box, `${words} 3`)];
  expect({ ...one.failure, file: "" }).toEqual({ ...three.failure, file: "" });
});

test("when nothing is found it says what it tried", async () => {
  const { code, stdout } = await new Sandbox().cli("stress --solver all --time 1500ms --seed 1 --max-n 30");
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /tournament: tried [\d,]+ instances: [\d,]+ with n = 2\b.*rooks: .*painter: .*No failure found/s,
  );
  // On a busy machine, the first problem may not get past its smallest size.
  expect(stdout).toMatch(/with n = \d+–\d+/);
});

test("a failure that does not repeat is reported as such", async () => {
  const box = new Sandbox({ "flaky.sh": 'echo >> calls; [ "$(wc -l < calls)" = 3 ] || cat' });
  const words = ["stress", "--gen", "echo {seed}", "--oracle", "cat", "--cmd", "sh flaky.sh", "--jobs", "1"];
  expect((await box.json(words)).failure).toMatchObject({
    verdict: "WA",
    shrinking: "not repeatable",
  });
});

test("a solver that is only slow is not taken for hung", { tags: "integration" }, async () => {
  const box = new Sandbox({
    "slow.mjs": `import solve from ${RIGHT}; export default (input) => new Promise((go) => setTimeout(() => go(solve(input)), 400));`,
  });
  expect(await stress(box, "--problem rooks --solver slow.mjs --time 4s")).toMatchObject({ code: 0, failure: null });
});

test("Ctrl-C keeps the best so far", async () => {
  const source = `import { writeFileSync } from "node:fs";
    export default (input) => { if (parseInt(input) > 50) return ""; writeFileSync("reached", ""); return new Promise((go) => setTimeout(go, 200, "")); };`;
  const box = new Sandbox({ "big.in": generate({ problem: "rooks", n: 400 }), "mine.mjs": source });
  const { child, done } = box.start("stress big.in --solver mine.mjs --out o");
  await until("shrinking is under way", () => box.has("reached"));
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 130, stdout: expect.stringContaining("smallest so far") });
  expect(Number.parseInt(box.read("o/failure.in"), 10)).toBeLessThanOrEqual(100);
});

test.each([
  ["--problem plain.mjs --cmd cat", "has no generator"],
  ["--problem generic --cmd cat", "has no generator"],
  ["--cmd cat", "say with --problem"],
  ["odd.in --cmd cat", "INFEASIBLE, so no solver is to blame"],
])("stress %s is explained", async (words, message) => {
  const box = new Sandbox({ "plain.mjs": "export default { check: () => true };", "odd.in": "2\nSV\nVS\n" });
  expect(await box.cli(`stress ${words}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("a file to start from is judged against its reference answer", async () => {
  const box = new Sandbox({ "1.in": "5", "1.ans": "5" });
  expect((await box.cli("stress 1.in --problem generic --cmd cat")).code).toBe(0);
  expect((await stress(box, "1.in --problem generic --cmd true")).failure).toMatchObject({ verdict: "WA" });
});

test("a problem with no checker is stressed against its default solver", async () => {
  const problem = `export default {
    solvers: { square: (input) => String(input ** 2) },
    families: { any: (n) => String(n) },
    *shrink(input) { if (input > 1) yield String(input - 1); },
  };`;
  const box = new Sandbox({
    "problem.mjs": problem,
    "mine.mjs": "export default (input) => String(Math.min(input ** 2, 50));",
  });
  expect((await stress(box, "--problem problem.mjs --solver mine.mjs")).failure).toMatchObject({
    instance: "8",
    answer: "50",
    rightAnswer: "64",
  });
});
