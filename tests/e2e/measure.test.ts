// What `--measure instructions` refuses. tests/integration/counts.test.ts has the counting itself.
import { join } from "node:path";
import { expect, test } from "vitest";
import { readBatch } from "../../src/plan/batch-format.ts";
import { ROOT } from "../support/paths.ts";
import { echoTests, Sandbox } from "../support/sandbox.ts";

const COUNT = "--measure instructions";

test("a missing valgrind is named before anything is built", async () => {
  const box = new Sandbox(echoTests(1));
  const words = ["bench", "d", "--cmd", "/bin/cat", "--build", ": > built", ...COUNT.split(" ")];
  const { code, stderr } = await box.cli(words, { env: { PATH: box.root } });
  expect([code, stderr, box.has("built")]).toEqual([
    2,
    expect.stringMatching(/needs valgrind.*install.*--measure time/),
    false,
  ]);
});

test.for([
  ["bench d --cmd cat --measure cycles", "neither time nor instructions"],
  [`run d --cmd cat ${COUNT}`, "--measure is for bench and tune"],
  [`bench d --cmd cat ${COUNT} --redis redis://127.0.0.1:1`, "does not work with --redis"],
  [`bench d --cmd cat ${COUNT} --grace 1s`, "under --grace"],
  [`bench d --cmd cat ${COUNT} --metric Instructions`, "needs another name"],
  [`tune d --solver s.mjs --param k=1..9 ${COUNT} --metric cost --minimize cost`, "a search has one objective"],
])("%s is refused", async ([words, cause]) => {
  // These are refused before valgrind would start, so an empty file can stand for it.
  const box = new Sandbox({ ...echoTests(12), "s.mjs": "export default (text) => text" }).write(
    { "bin/valgrind": "" },
    0o755,
  );
  const done = await box.cli(words, { env: { PATH: `${box.path("bin")}:${process.env.PATH}` } });
  expect(done).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});

test("run passes over a batch file's measure", async () => {
  const batch = { paths: ["d"], solvers: [{ cmd: "cat" }], measure: "instructions" };
  const { code, rows } = await new Sandbox({ ...echoTests(1), "b.json": JSON.stringify(batch) }).run("b.json");
  expect([code, "instructions" in rows[0]]).toEqual([0, false]);
});

test("the module of batches/gate.json solves and checks both of its problems", async () => {
  const { solvers, problem, generate } = readBatch("batches/gate.json", ROOT);
  const module = join(ROOT, "batches", `${problem}`);
  expect(solvers).toMatchObject([{ solver: problem }]);
  const box = new Sandbox({ "wrong.mjs": "export default (text) => text" });
  for (const entry of generate) await box.cli(`gen ${entry.problem} --n ${entry.sizes} --out d`);
  const { verdicts } = await box.run("d", "--problem", module, "--solver", module, "--solver", "wrong.mjs");
  expect(verdicts).toEqual(["AC", "WA", "AC", "WA"]);
});
