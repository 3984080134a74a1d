import { expect, test } from "vitest";
import { contrastGain } from "../../src/analysis/contrast.ts";
import { evaluateFinalTest } from "../../src/analysis/tuning/final-test.ts";
import { finalTestSeed } from "../../src/analysis/tuning/outcomes.ts";
import { range } from "../../src/core/lists.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { madeUpRecord, resultWith } from "../support/runs.ts";
import { costing, noiseOf } from "../support/searches.ts";

/** Each row has the start's value and the finalist's, or a verdict in its place. Without a direction they are times. */
function finalTest(rows, { direction = "min", seeds = 1 } = {}) {
  const instances = range(rows.length / seeds);
  const plan = direction ? { objective: { name: "cost", direction }, metrics: ["cost"] } : {};
  const record = madeUpRecord(
    instances.map(String),
    ["start", "own"],
    { tuning: { test: instances, leads: [], seed: 1 } },
    plan,
  );
  const fieldsOf = (value) =>
    typeof value === "string" ? { verdict: value, notes: {} } : direction ? costing(value) : { solveMs: value };
  const results = rows.flatMap((row, at) => {
    const instance = Math.floor(at / seeds);
    const seed = finalTestSeed(record, instance, at % seeds);
    return row.map((value, variant) => resultWith({ instance, seed, variant, ...fieldsOf(value) }));
  });
  record.apply({ type: "results", ...packResults(results) });
  const final = evaluateFinalTest(record, 1);
  return {
    ...final,
    ...final.contrast,
    conclusion: final.conclusion,
    gain: contrastGain(final.contrast),
    isShare: final.contrast.sign !== 0,
  };
}

const times = (count, row) => range(count).map(() => row);

test("the gain is that of the geometric means, with Student's interval on the instances' log ratios", () => {
  // The ratios are 1/2, 1/4 and 1/8: their logarithms have the mean -2 ln 2 and the deviation ln 2.
  const reach = 2 ** (4.302653 / Math.sqrt(3));
  const rows = [20, 400, 8000].map((start, at) => [start, 10 ** (at + 1)]);
  expect(finalTest(rows)).toMatchObject({
    gain: {
      value: expect.closeTo(0.75),
      ciLow: expect.closeTo(1 - reach / 4),
      ciHigh: expect.closeTo(1 - 1 / reach / 4),
    },
    levels: [expect.closeTo(400), expect.closeTo(100)],
    conclusion: "inconclusive",
  });
});

test.for([
  ["a higher score", times(5, [10, 15]), "max", 0.5, true, "better"],
  ["a higher cost", times(5, [10, 15]), "min", -0.5, true, "worse"],
  ["a score nearer to zero from below", times(5, [-10, -8]), "max", 0.2, true, "better"],
  ["a cost that reaches zero", times(5, [4, 0]), "min", 4, false, "better"],
  ["the same cost", times(5, [7, 7]), "min", 0, true, "inconclusive"],
  ["a time within the noise of measuring", times(9, [100, 98]), null, 0.02, true, "inconclusive"],
  ["two pairs, which may both be luck", times(2, [11, 10]), "min", 1 / 11, true, "inconclusive"],
  ["a single instance", [[10, 1]], "min", 0.9, true, "inconclusive"],
])("%s", ([, rows, direction, gain, isShare, conclusion]) => {
  expect(finalTest(rows, { direction })).toMatchObject({ gain: { value: expect.closeTo(gain) }, isShare, conclusion });
});

test("more seeds on one instance are no more evidence", () => {
  expect(finalTest(times(10, [10, 5]), { seeds: 10 })).toMatchObject({ instances: 1, conclusion: "inconclusive" });
});

test("a gain that only the repeats of an instance show is put down to remembering", () => {
  const rows = (first) => [30, 50, 70].flatMap((ms) => [[ms, first * ms], ...times(2, [ms, ms / 100 + 0.1])]);
  for (const direction of [null, "min"]) {
    expect(finalTest(rows(1), { direction, seeds: 3 })).toMatchObject({
      conclusion: "inconclusive",
      flaw: "remembers",
    });
    expect(finalTest(rows(0.02), { direction, seeds: 3 })).toMatchObject({ conclusion: "better", flaw: undefined });
  }
});

test.for([
  [0.1, 0.99],
  [0.3, 0.6],
  [0.6, 0.2],
])("an honest gain of 0.3 with noise of %d is seldom put down to remembering", ([noise, power]) => {
  const finals = range(400).map((trial) => {
    const rows = range(25).map((at) => [0, 1].map((side) => Math.exp(noise * noiseOf(trial, at, side) - 0.3 * side)));
    return finalTest(rows, { seeds: 5 });
  });
  expect(finals.filter(({ flaw }) => flaw).length / 400).toBeLessThanOrEqual(0.04);
  expect(finals.filter(({ conclusion }) => conclusion === "better").length / 400).toBeGreaterThan(power);
});

test.for([
  [times(8, ["TLE", 1]), "solves more", undefined],
  [[...times(2, ["TLE", 1]), ...times(6, [1, 1])], "inconclusive", undefined],
  [[[1, "TLE"], ...times(7, [2, 1])], "better", "solves fewer"],
  [[["TLE", 1], ...times(2, [1, "TLE"]), ...times(7, [2, 1])], "better", undefined],
  [times(3, ["TLE", "RTE"]), "inconclusive", "nothing solved"],
])("failures in %j", ([rows, conclusion, fault]) => {
  const final = finalTest(rows);
  expect([final.conclusion, final.fault?.kind]).toEqual([conclusion, fault]);
});

test.for([3, 20])("on %i instances, equal settings with a heavy tail and failures seldom show a gain", (count) => {
  const costOf = (...keys) => (noiseOf(keys, "fails") > 1.2 ? "TLE" : Math.exp(noiseOf(keys) ** 3));
  const gains = range(600).filter((trial) => {
    const rows = range(count).map((at) => [0, 1].map((side) => costOf(trial, at, side)));
    return ["better", "solves more"].includes(finalTest(rows).conclusion);
  });
  expect(gains.length / 600).toBeLessThanOrEqual(0.05);
});

test("on two instances, equal settings whose costs take two values seldom show a gain", () => {
  const gains = range(1000).filter((trial) => {
    const rows = range(8).map((at) => [0, 1].map((side) => (noiseOf(trial, at, side) > 0 ? 10 : 11)));
    return finalTest(rows, { seeds: 4 }).conclusion === "better";
  });
  expect(gains.length / 1000).toBeLessThanOrEqual(0.04);
});
