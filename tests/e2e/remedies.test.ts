// A newcomer's mistakes. Each error has a hint, or the nearest spelling.
import { split } from "shlex";
import { expect, test } from "vitest";
import { echoTests, Sandbox } from "../support/sandbox.ts";

const OWN = "d --solver solve.ts";

test.each([
  ["run", "name at least one file"],
  ["run d", "give a solver for them with --solver or --cmd"],
  ["rn d", "Did you mean run?"],
  ["run d --solver=slove.ts", "did you mean solve.ts?"],
  ["run d --solvr solve.ts", "Did you mean --solver?"],
  ["run d --cmd solve.ts", "give a module to --solver"],
  ["run d --solver s.js", "--cmd 'node s.js'"],
  ["run d --solver 'sh s.sh'", "a command goes in --cmd"],
  ["run d --cmd sh s.sh", "put both in one pair of quotes"],
  ["run dd --solver solve.ts", "did you mean d?"],
  [`run ${OWN} --problem generc`, "did you mean generic?"],
  [`run ${OWN} --label a`, "--label a must come before"],
  [`run ${OWN} --checker testlib:a --checker testlib:b`, "takes one value"],
  [`run ${OWN} --param k=0.1..0.9`, "search the range with tune"],
  [`tune ${OWN} --param k=1..9 --param t=1-5`, "a range has two dots"],
])("%s", async (line, hint) => {
  const files = { "solve.ts": "export default (input: string) => input;", "s.js": "console.log(1);", "s.sh": "cat" };
  const { code, stderr } = await new Sandbox({ ...echoTests(2), ...files }).cli(split(line));
  expect([code, stderr]).toEqual([2, expect.stringContaining(hint)]);
});

test("through npx, the commands to paste have npx too", async () => {
  const box = new Sandbox(echoTests(1));
  const { stdout } = await box.runWith({ npm_lifecycle_script: "'solvepool'" }, "d --cmd false");
  expect(stdout).toMatch(/^npx solvepool show /m);
});
