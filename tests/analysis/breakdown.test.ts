import fc from "fast-check";
import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.ts";
import { splitIntoParts } from "../../src/analysis/breakdown.ts";
import { findWorstTasks } from "../../src/analysis/worst.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { compared, lowest, normal, numbered, recordOf, rowsIn, viewFor } from "../support/views.ts";

const partsOf = (values, ranges?) =>
  splitIntoParts(range(values.length), values, ranges).map(({ value, instances }) => `${value}:${instances.length}`);

test("values are in order, with texts after numbers, and what lacks one last", () => {
  expect(partsOf([10, null, "b10", 9, "b9", 10, -1.5])).toEqual(["-1.5:1", "9:1", "10:2", "b9:1", "b10:1", "(none):1"]);
});

test("ranges have about equal counts, and never split a value", () => {
  expect(partsOf([...range(12), null], 4)).toEqual(["0..2:3", "3..5:3", "6..8:3", "9..11:3", "(none):1"]);
  expect(partsOf([1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 5], 3)).toEqual(["1:7", "2..3:2", "4..5:2"]);
  const numbers = fc.array(fc.integer({ min: -5, max: 30 }), { minLength: 1, maxLength: 60 });
  fc.assert(
    fc.property(numbers, fc.integer({ min: 1, max: 12 }), (values, ranges) => {
      const parts = splitIntoParts(range(values.length), values, ranges).map(({ instances }) =>
        instances.map((instance) => values[instance]),
      );
      expect([parts.length, parts.flat().length]).toEqual([Math.min(ranges, new Set(values).size), values.length]);
      for (const [at, part] of parts.slice(1).entries())
        expect(Math.min(...part)).toBeGreaterThan(Math.max(...parts[at]));
    }),
  );
});

const withFeature = (by: string | string[], values) => ({
  request: { cwd: "/", by },
  features: [{ name: "N", values }],
});

/** Two solvers on 100 instances, whose N is their place. */
const costs = (cost, by: string | string[] = "N:10") =>
  [
    numbered(100),
    ["old", "new"],
    (instance, variant) => {
      const value = cost(instance, variant);
      return value === null ? { verdict: "TLE" } : { notes: { metrics: { cost: value } } };
    },
    withFeature(by, range(100)),
    lowest("cost"),
  ] as const;

test.each([
  ["normal noise", (random) => Math.exp(0.05 * normal(random))],
  ["rare large losses", (random) => (random.next() < 0.1 ? 2 : 1) + 0.01 * random.next()],
  ["costs that differ by one or not at all", (random) => random.int(100, 101)],
  ["random failures", (random) => (random.next() < 0.2 ? null : 1 + random.next())],
])("equal code with %s has one of ten ranges named in at most 1 run of 10", (_, noise) => {
  const random = createRandom(1);
  const isNamed = () =>
    analyse(recordOf(...costs(() => noise(random)))).breakdowns[0].rows.some(({ change }) =>
      /better|worse/.test(change?.conclusion ?? ""),
    );
  expect(range(150).filter(isNamed).length).toBeLessThanOrEqual(15);
});

test("a change that helps in one range and hurts in another is named there, through the noise", () => {
  const random = createRandom(2);
  const effect = (instance) => (instance < 10 ? 0.8 : instance >= 80 ? 1.2 : 1);
  const { report, text } = viewFor(
    ...costs((at, variant) => (variant ? effect(at) : 1) * Math.exp(0.02 * normal(random))),
  );
  expect(text).toContain("new is better than old where N is 0..9, but worse where N is 80..89 and 90..99.");
  expect(report.breakdown[1]).toMatchObject({
    ...{ feature: "N", value: "0..9", solver: "new", instances: 10, baseline: "old", measure: "cost" },
    ...{ change: expect.closeTo(-0.2, 1), conclusion: "better" },
  });
});

test("failures decide a range, and a gain on the rest does not make it better", () => {
  const fails = (instance) => instance < 10 || instance === 15;
  const { report } = viewFor(...costs((at, variant) => (variant && fails(at) ? null : 100 - variant)));
  const conclusions = report.breakdown.filter(({ solver }) => solver === "new").map(({ conclusion }) => conclusion);
  expect(conclusions.slice(0, 3)).toEqual(["worse", "inconclusive", "better"]);
});

test("a number with many values has them all in the CSV and on the page, and five ranges in the terminal", () => {
  const view = viewFor(...costs((_, variant) => 100 - variant, "N"));
  expect([view.report.breakdown.length, rowsIn(view, "by-1").length]).toEqual([200, 200]);
  expect(rowsIn(view, "by-0", "summary").map(({ N }) => N)).toEqual(["0..19", "20..39", "40..59", "60..79", "80..99"]);
  expect(view.text).toContain("new is better than old for every N.");
});

test("without an objective a breakdown goes by time, also by n and between two benchmarks", () => {
  const bench = (slow: number) =>
    recordOf(
      numbered(8),
      ["s"],
      (instance) => ({ n: instance < 4 ? 10 : 20, solveMs: instance < 4 ? 1 : slow, notes: { digest: instance } }),
      { command: "bench", request: { cwd: "/", by: "n" } },
    );
  expect(compared(bench(1), bench(2))).toMatchObject({
    conclusion: expect.stringContaining("s is worse where n is 20."),
    breakdown: [
      { value: "10", conclusion: "tie" },
      { value: "20", measure: "solve_ms", change: 1 },
    ],
  });
});

test("the worst tasks are the failures, then the furthest from the best, and among equals the slowest", () => {
  const values = [100, 200, null, 110, 100, -50, -90];
  const record = recordOf(
    numbered(7),
    ["s"],
    (at) => (values[at] === null ? { verdict: "WA" } : { solveMs: at, notes: { metrics: { cost: values[at] } } }),
    {},
    lowest("cost"),
  );
  record.addBestOfRuns(Float64Array.of(100, 100, 100, 100, 100, -100, -100));
  expect(findWorstTasks(record, 9).map(({ result }) => result.instance)).toEqual([2, 1, 5, 6, 3, 4, 0]);
});
