import fc from "fast-check";
import { expect, test } from "vitest";
import { VariantComparer } from "../../src/analysis/changes.ts";
import { computeContrast, contrastGain } from "../../src/analysis/contrast.ts";
import { buildHistory } from "../../src/analysis/history.ts";
import { REPEATED_TIME, SINGLE_TIME } from "../../src/analysis/measures.ts";
import { digestRun } from "../../src/analysis/run-digest.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { historyView } from "../../src/export/sentences/history.ts";
import { median } from "../../src/stats/describe.ts";
import { costing } from "../support/searches.ts";
import { compared, lowest, normal, numbered, recordOf, viewFor } from "../support/views.ts";

const COST = { name: "cost", unit: "", direction: "min", margin: 0 };
const OPPOSITE = { better: "worse", worse: "better", tie: "tie", inconclusive: "inconclusive" };
const near = (value) => (Number.isNaN(value) ? Number.NaN : expect.closeTo(value, 8));

test("swapping the sides only turns a contrast round", () => {
  const value = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 1e6 }));
  const log = fc.integer({ min: -50, max: 50 }).map((steps) => steps / 100);
  const given = fc.record({
    tasks: fc
      .array(fc.tuple(fc.nat(11), value, value), { maxLength: 20 })
      .map((tasks) => tasks.sort(([a], [b]) => a - b)),
    // The values are positive, reach zero, cross it, or are negative.
    shift: fc.constantFrom(0, 0, 1, 5, 2e6),
    factor: fc.constantFrom(1, 1, 3),
    measure: fc.constantFrom(COST, { ...COST, direction: "max" }, SINGLE_TIME, REPEATED_TIME),
    epochs: fc.option(fc.array(fc.tuple(log, log), { minLength: 1, maxLength: 9 }), { nil: undefined }),
    isSeparate: fc.boolean(),
    bias: fc.option(log, { nil: undefined }),
  });
  const seen = new Set();
  fc.assert(
    fc.property(given, ({ tasks, shift, factor, measure, epochs, isSeparate, bias }) => {
      const sides = [1, factor].map((times, side) => tasks.map((task) => times * task[side + 1] - shift));
      const logs = epochs && [1, factor].map((times, side) => epochs.map((epoch) => epoch[side] + Math.log(times)));
      const [there, back] = [1, -1].map((way) => {
        const turned = (both) => (way > 0 ? both : both?.toReversed());
        const readings = {
          instances: tasks.map(([instance]) => instance),
          values: turned(sides),
          epochs: turned(logs),
        };
        return computeContrast(measure, {
          ...readings,
          isSeparate,
          biases: bias === undefined ? undefined : [way * bias],
        });
      });
      seen.add(`${there.conclusion} ${there.sign}`);
      expect([back.estimate, back.interval, back.pValue, back.conclusion, back.reason]).toEqual([
        near(-there.estimate),
        there.interval?.map((end) => near(-end)).reverse(),
        near(there.pValue),
        OPPOSITE[there.conclusion],
        there.reason,
      ]);
    }),
    { numRuns: 1000 },
  );
  expect([...seen]).toEqual(expect.arrayContaining(["better 1", "worse 1", "worse 0", "inconclusive -1"]));
});

const between = (old, current, measure = COST) =>
  computeContrast(measure, { instances: range(old.length), values: [old, current] });

test.each([
  ["swapped values", [100, 200, 50], [200, 100, 50], 1, 0],
  ["instances of any scale", [1, 10, 1e6], [2, 20, 2e6], 1, -1],
  ["a zero on both sides", [0, 1, 1], [0, 8, 1], 1, -1],
  ["negative values", [-10, -10, -10], [-11, -11, -11], -1, 0.1],
  ["a value that leaves zero", [0, 5, 5], [6, 5, 5], 0, -2],
  ["values on both sides of zero", [-2, 5, 5], [-5, 2, 2], 0, 3],
])("the gain for %s", (_, old, current, sign, gain) => {
  expect([between(old, current).sign, contrastGain(between(old, current)).value]).toEqual([sign, near(gain)]);
});

test("an interval takes three instances, whatever their seeds", () => {
  const on = (instances) =>
    computeContrast(COST, { instances, values: [instances.map(() => 2), instances.map(() => 1)] });
  expect(on([0, 0, 0, 1, 1, 1])).toMatchObject({ interval: undefined, reason: "too few instances" });
  expect(on([0, 1, 2])).toMatchObject({ conclusion: "better", pValue: 1 / 32 });
});

test.each([
  [1.04, 1.2, "worse", undefined],
  [0.8, 0.96, "better", undefined],
  [0.98, 1.02, "tie", "within the margin"],
  [1.01, 1.2, "inconclusive", "within the margin"],
  [0.9, 1.1, "inconclusive", "noisy timings"],
])("repeats that take from %f to %f times as long are %s", (low, high, conclusion, reason) => {
  const epochs = [
    [0, 0],
    [Math.log(low), Math.log(low)],
  ];
  const readings = { instances: [0], values: [[1], [1]], epochs, biases: [Math.log(low / high)] };
  expect(computeContrast(REPEATED_TIME, readings)).toMatchObject({ conclusion, reason });
});

/** Six epochs on a machine that drifts, with compilation luck and occasional stalls. */
function simulate(seed: number, extraWork: number) {
  const random = createRandom(seed);
  const levels = range(6)
    .map(() => 0.3 * normal(random))
    .map((drift) => [0, 1].map(() => drift + 0.04 * normal(random)));
  const noise = () => Math.exp(0.05 * normal(random)) * (random.next() < 0.05 ? 10 : 1);
  const repeatMs = ({ instance, variant }, epoch) =>
    (instance + 1) * (variant ? extraWork : 1) * Math.exp(levels[epoch][variant]) * median(range(5).map(noise));
  return new VariantComparer(
    recordOf(numbered(10), ["a", "b"], () => ({}), { command: "bench" }, {}, { repeatMs }),
  ).between(0, 1).time;
}

test("on synthetic timings, equal solvers are rarely told apart and 20% more work nearly always is", () => {
  const [equal, heavier] = [1, 1.2].map((work) => range(300).map((seed) => simulate(seed, work)));
  expect(equal.filter(({ reason }) => reason === undefined).length).toBeLessThanOrEqual(15);
  expect(equal.filter(({ interval: [low, high] }) => low <= 0 && high >= 0).length).toBeGreaterThanOrEqual(280);
  expect(heavier.filter(({ conclusion }) => conclusion === "worse").length).toBeGreaterThanOrEqual(285);
});

test("a change has one figure in the ranking, the gate, compare and history", () => {
  const costOf = (instance, side) => costing((instance + 1) ** 3 * (side ? 1.1 + (instance % 3) / 10 : 1));
  const { report } = viewFor(numbered(9), ["a", "b"], costOf, { request: { failWorse: "1%" } }, lowest("cost"));
  const runs = [0, 1].map((side) =>
    recordOf(numbered(9), ["s"], (at) => costOf(at, side), { startedAt: `202${side}-01-01` }, lowest("cost")),
  );
  const history = historyView(buildHistory(runs.map((run, side) => digestRun(`run${side}`, run))), []).report;
  const sentences = [report.ranking, { conclusion: report.regressions[0] }, compared(...runs), history];
  for (const { conclusion } of sentences)
    expect(conclusion).toContain("has a cost that is 19.7% worse (13.2% to 26.6%)");
});
