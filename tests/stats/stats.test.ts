import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { createRandom, type Random } from "../../src/core/random.ts";
import { Samples } from "../../src/record/samples.ts";
import { medianOfCounts, quantile, variance } from "../../src/stats/describe.ts";
import { criticalT, estimateDifference, estimateMean } from "../../src/stats/intervals.ts";
import { fitExponent, overtakingSize } from "../../src/stats/scaling.ts";
import { conclude, logSpeedup } from "../../src/stats/speedup.ts";
import { isSteady } from "../../src/stats/stopping.ts";

const normal = (random: Random) => Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());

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

test("intervals match known values", () => {
  expect(estimateMean([1, 2, 3, 4, 5]).interval).toEqual([expect.closeTo(1.0368, 3), expect.closeTo(4.9632, 3)]);
  expect(estimateDifference([3, 4, 5, 6, 7], [1, 2, 3, 4, 5]).interval).toEqual([
    expect.closeTo(-0.306, 3),
    expect.closeTo(4.306, 3),
  ]);
  expect(estimateMean([1]).interval).toBeUndefined();
});

test.each([
  [1.04, 1.2, "faster"],
  [0.8, 0.96, "slower"],
  [0.98, 1.02, "tie"],
  [1.01, 1.2, "inconclusive"],
  [0.9, 1.1, "inconclusive"],
])("an interval from %f to %f is %s", (low, high, conclusion) => {
  expect(conclude({ value: 0, interval: [Math.log(low), Math.log(high)] })).toBe(conclusion);
});

/** Six epochs on a machine that drifts, with compilation luck and occasional stalls. */
function simulate(seed: number, extraWork: number) {
  const random = createRandom(seed);
  const samples = new Samples();
  const instances = range(10);
  for (const _epoch of range(6)) {
    const drift = Math.exp(0.3 * normal(random));
    const rows = [1, extraWork].flatMap((work, solver) => {
      const luck = Math.exp(0.04 * normal(random));
      const time = (instance: number) =>
        1e5 * (instance + 1) * work * drift * luck * Math.exp(0.05 * normal(random)) * (random.next() < 0.05 ? 10 : 1);
      return instances.flatMap((instance) => range(5).map((round) => [instance, solver, round, time(instance)]));
    });
    samples.addEpoch(rows, drift);
  }
  return logSpeedup(
    samples.logTimes(instances.map((instance) => ({ instance, variant: 0 }))),
    samples.logTimes(instances.map((instance) => ({ instance, variant: 1 }))),
  );
}

test("on synthetic timings, equal solvers are rarely told apart and 20% more work nearly always is", () => {
  const [equal, heavier] = [1, 1.2].map((work) => range(300).map((seed) => simulate(seed, work)));
  expect(equal.filter((estimate) => ["faster", "slower"].includes(conclude(estimate))).length).toBeLessThanOrEqual(15);
  expect(equal.filter(({ interval: [low, high] = [1, 1] }) => low <= 0 && high >= 0).length).toBeGreaterThanOrEqual(
    280,
  );
  expect(heavier.filter((estimate) => conclude(estimate) === "slower").length).toBeGreaterThanOrEqual(285);
});

test("stopping once steady keeps an interval's coverage near 95%, at the noise that is worst for it", () => {
  const covered = range(3000).filter((seed) => {
    const random = createRandom(seed);
    const values: number[] = [];
    while (values.length < 40 && !isSteady(values)) values.push(0.027 * normal(random));
    const [low, high] = estimateMean(values).interval ?? [1, 1];
    return low <= 0 && high >= 0;
  });
  expect(covered.length / 3000).toBeGreaterThan(0.935);
});

const curve = (sizes: number[], time: (n: number) => number) => sizes.map((n) => ({ n, logMs: Math.log(time(n)) }));

test("the exponent's interval covers the truth about 95 times in 100", () => {
  const covered = range(400).filter((seed) => {
    const random = createRandom(seed);
    const fit = fitExponent(curve([10, 20, 40, 80, 160], (n) => n ** 2 * Math.exp(0.1 * normal(random))));
    return "interval" in fit && fit.interval && fit.interval[0] < 2 && fit.interval[1] > 2;
  });
  expect(covered.length / 400).toBeCloseTo(0.95, 1);
});

test("a fit is declined for sizes that are too few or too close", () => {
  expect(fitExponent(curve([10, 100], Number))).toBe("too few sizes");
  expect(fitExponent(curve([90, 95, 100], Number))).toBe("too close");
});

test("an overtaking is found between measured sizes, and only there", () => {
  const [linear, square] = [(n: number) => 50 * n, (n: number) => n * n];
  expect(overtakingSize(curve([10, 30, 100], linear), curve([10, 30, 100], square))).toBeCloseTo(50);
  expect(overtakingSize(curve([10, 30, 100], square), curve([10, 30, 100], linear))).toBeUndefined();
  expect(overtakingSize(curve([5, 10, 30], linear), curve([5, 10, 30], square))).toBeUndefined();
});
