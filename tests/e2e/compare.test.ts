import { expect, test } from "vitest";
import { ROOT, WRONG_SOLVERS } from "../support/paths.ts";
import { Sandbox } from "../support/sandbox.ts";

test("runs are paired below their common folders, with changed verdicts and unmatched instances", async () => {
  const board = "3\n...\n.W.\n...\n";
  const box = new Sandbox({
    "a/1.in": board,
    "a/2.in": board,
    "a/3.in": board,
    "b/1.in": board,
    "b/2.in": "?",
    "b/4.in": board,
  });
  await box.cli(`run a --label mine --solver ${ROOT}/tests/fixtures/rooks.mjs --out old`);
  await box.cli(`run b --label mine --solver ${WRONG_SOLVERS}/rooks-from-left.mjs --timeout 5s --out new`);
  const { code, stdout } = await box.cli("compare old new --fail-slower 10% --out c --json");
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      changedVerdicts: [
        { instance: "1.in", old: "AC", new: "WA" },
        { instance: "2.in", new: "INVALID" },
      ],
      onlyInOld: [{ instance: "3.in" }],
      onlyInNew: [{ instance: "4.in" }],
      warnings: expect.arrayContaining([expect.stringContaining("limits differ")]),
    },
  ]);
  expect(box.csv("c/comparison.csv")[0]).toMatchObject({ solver: "mine", conclusion: "disqualified" });
  expect((await box.cli("compare old new")).code).toBe(0);
  expect(await box.cli("compare old old --fail-slower 10%")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("bench folders"),
  });
});

test("two runs have the same checker while it reads the same, in the project or outside it", async () => {
  const box = new Sandbox({
    "p/d/1.in": "1",
    "check.sh": ". ../more.sh; . ./rule.sh",
    "more.sh": "",
    "p/rule.sh": "exit 0",
  });
  const run = (out: string) =>
    box.cli(
      [..."run d --problem generic --cmd cat --out".split(" "), out, "--checker", `testlib:sh ${box.path("check.sh")}`],
      { cwd: "p" },
    );
  const differ = async (edit: Record<string, string>, old: string, out: string) => {
    box.write(edit);
    await run(out);
    return (await box.json(`compare p/${old} p/${out}`)).warnings.filter((text) => text.includes("checkers"));
  };
  await run("a");
  expect(await differ({ "p/README.md": "" }, "a", "b")).toEqual([]);
  expect(await differ({ "p/rule.sh": "true" }, "b", "c")).toEqual(["the checkers differ in rule.sh"]);
  expect(await differ({ "more.sh": "true" }, "c", "m")).toEqual(["the checkers differ in ../more.sh"]);
  expect(await differ({ "check.sh": ". ./rule.sh # edited" }, "m", "e")).toEqual([
    "the checkers differ in ../check.sh",
  ]);
});
