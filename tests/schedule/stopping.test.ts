import { expect, test } from "vitest";
import { areEstimatesSteady } from "../../src/schedule/bench/stopping.ts";
import { recordOf } from "../support/views.ts";

/** Three solvers on two groups of one instance. `swingOf` is the share by which a time is off, in turns up and down. */
function steadyAfter(epochs: number, baseline: string, swingOf: (instance: number, solver: number) => number): boolean {
  const repeatMs = ({ instance, variant }, epoch) => Math.exp((-1) ** epoch * swingOf(instance, variant));
  const record = recordOf(
    ["x/1.in", "y/1.in"],
    ["a", "b", "c"],
    () => ({}),
    { command: "bench", baseline },
    {},
    { epochs, repeatMs },
  );
  return areEstimatesSteady(record, record.results.all());
}

test("a benchmark is steady once its intervals have stayed narrow", () => {
  expect([9, 10].map((epochs) => steadyAfter(epochs, "a", () => 0))).toEqual([false, true]);
});

test("those are the intervals against the baseline", () => {
  const swings = [0, 0.01, -0.01];
  expect(["a", "b"].map((baseline) => steadyAfter(10, baseline, (_, solver) => swings[solver]))).toEqual([true, false]);
});

test("and those of each group, though they cancel overall", () => {
  expect(steadyAfter(10, "a", (instance, solver) => (solver === 1 ? 0.1 - 0.2 * instance : 0))).toBe(false);
});
