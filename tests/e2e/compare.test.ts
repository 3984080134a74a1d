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
