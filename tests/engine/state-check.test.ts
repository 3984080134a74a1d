import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { StateCheck } from "../../src/engine/state-check.ts";
import { resultWith } from "../support/runs.ts";

/** Tasks under a limit of 100 ms, whose results in a used process and in a fresh one are given. */
async function judged(count: number, used: object, fresh: object) {
  const check = new StateCheck();
  let freshTries = 0;
  const verdicts = [];
  for (const _ of range(count)) {
    const first = { result: resultWith(used), isUsedProcess: true };
    const tryFresh = async () => {
      freshTries++;
      return { result: resultWith(fresh), isUsedProcess: false };
    };
    verdicts.push((await check.confirm(first, { limits: { timeoutMs: 100 } }, true, tryFresh)).result.verdict);
  }
  return { verdicts: [...new Set(verdicts)], keepsState: check.keepsState, freshTries };
}

const TLE = { verdict: "TLE", solveMs: undefined };

test.each([
  ["is state where the other try is far from it", TLE, { solveMs: 10 }, "AC", true],
  ["is state also where the fresh try meets it", { solveMs: 10 }, TLE, "TLE", true],
  ["is no state where the other try is near it", TLE, { solveMs: 90 }, "AC", false],
  ["is no state where the task was starved", { ...TLE, notes: { starved: true } }, { solveMs: 10 }, "AC", false],
  ["is no state where both tries meet it", TLE, TLE, "TLE", false],
])("a time limit that is met %s", async (_, used, fresh, verdict, keepsState) => {
  expect(await judged(1, used, fresh)).toMatchObject({ verdicts: [verdict], keepsState });
});

test("only failures that a fresh process confirms make a solver simply wrong", async () => {
  expect(await judged(300, TLE, { solveMs: 90 })).toMatchObject({ verdicts: ["AC"], freshTries: 300 });
  expect(await judged(300, { verdict: "WA" }, { verdict: "WA" })).toMatchObject({ verdicts: ["WA"], freshTries: 101 });
});
