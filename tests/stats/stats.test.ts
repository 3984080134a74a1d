import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { isSteady } from "../../src/schedule/bench/stopping.ts";
import { medianOfCounts, quantile, variance } from "../../src/stats/describe.ts";
import {
  confidenceInterval,
  criticalT,
  estimateDifference,
  estimateMean,
  twoSidedPValue,
} from "../../src/stats/intervals.ts";
import { ratioToBest } from "../../src/stats/ranking.ts";
import { findCrossing, fitExponent } from "../../src/stats/scaling.ts";
import { normal } from "../support/views.ts";

test.each([
  [1, 12.706],
  [2, 4.303],
  [3, 3.182],
  [5, 2.571],
  [10, 2.228],
  [30, 2.042],
  [120, 1.98],
])("t with %i degrees of freedom is %f", (freedom, value) => {
  expect(criticalT(freedom)).toBeCloseTo(value, 2);
});

test("descriptive statistics match known values", () => {
  expect([0, 0.5, 0.95, 1].map((share) => quantile([10, 20, 30, 40, 60], share))).toEqual([
    10,
    30,
    expect.closeTo(56),
    60,
  ]);
  expect(variance([2, 4, 4, 4, 5, 5, 7, 9])).toBeCloseTo(32 / 7);
  expect(
    medianOfCounts(
      new Map([
        [9, 2],
        [1, 1],
        [5, 1],
      ]),
    ),
  ).toBe(7);
});

test("intervals and p-values match known values", () => {
  const [lower, higher] = [estimateMean([1, 2, 3, 4, 5]), estimateMean([3, 4, 5, 6, 7])];
  expect(confidenceInterval(lower)).toEqual([expect.closeTo(1.0368, 3), expect.closeTo(4.9632, 3)]);
  expect(confidenceInterval(estimateDifference(lower, higher))).toEqual([
    expect.closeTo(-0.306, 3),
    expect.closeTo(4.306, 3),
  ]);
  expect([twoSidedPValue(lower), criticalT(1, 0.001), criticalT(10, 0.01)]).toEqual([
    expect.closeTo(0.01324, 4),
    expect.closeTo(636.62, 1),
    expect.closeTo(3.169, 3),
  ]);
});

test("a ratio to the best lies from 0 to 1, whatever the signs", () => {
  const [values, bests] = [
    [8, 10, -8, -10, 0, 3, 0, 3],
    [10, 8, -10, -8, 0, 0, 3, -3],
  ];
  expect(values.map((value, at) => ratioToBest(value, bests[at]))).toEqual([0.8, 0.8, 0.8, 0.8, 1, 0, 0, 0]);
});

test("stopping once steady keeps an interval's coverage near 95%, at the noise that is worst for it", () => {
  const covered = range(3000).filter((seed) => {
    const random = createRandom(seed);
    const values: number[] = [];
    while (values.length < 40 && !isSteady(values)) values.push(0.027 * normal(random));
    const [low, high] = confidenceInterval(estimateMean(values));
    return low <= 0 && high >= 0;
  });
  expect(covered.length / 3000).toBeGreaterThan(0.935);
});

const curve = (sizes: number[], time: (n: number) => number) => sizes.map((n) => ({ n, logMs: Math.log(time(n)) }));

test("the exponent's interval covers the truth about 95 times in 100", () => {
  const covered = range(400).filter((seed) => {
    const random = createRandom(seed);
    const fit = fitExponent(curve([10, 20, 40, 80, 160], (n) => n ** 2 * Math.exp(0.1 * normal(random))));
    const [low, high] = confidenceInterval(fit);
    return low < 2 && high > 2;
  });
  expect(covered.length / 400).toBeCloseTo(0.95, 1);
});

test("a fit is declined for sizes that are too few or too close", () => {
  expect(fitExponent(curve([10, 100], Number))).toBe("too few sizes");
  expect(fitExponent(curve([90, 95, 100], Number))).toBe("too close");
});

test("an overtaking is found between measured sizes, and only there", () => {
  const [linear, square] = [(n: number) => 50 * n, (n: number) => n * n];
  expect(findCrossing(curve([10, 30, 100], linear), curve([10, 30, 100], square))).toEqual({
    n: expect.closeTo(50),
    behindAt: 10,
    aheadAt: 100,
  });
  expect(findCrossing(curve([10, 30, 100], square), curve([10, 30, 100], linear))).toBeUndefined();
  expect(findCrossing(curve([5, 10, 30], linear), curve([5, 10, 30], square))).toBeUndefined();
});
