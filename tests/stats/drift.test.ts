// The gate on times, by simulation. `npm run bench:gates` does the same with real benchmarks.
import { expect, test } from "vitest";
import { doubtAboutTimes } from "../../src/analysis/gates.ts";
import { ALL_GROUPS } from "../../src/analysis/types.ts";
import { range, sum } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { speedupAcross } from "../../src/stats/drift.ts";

const RUNS = 1000;

/** The share of comparisons that `--fail-slower 10%` passes. `follows` is how much of the machine's load the solver feels. */
function passing(factor: number, follows: number, { epochs = 12, noise = 0.06 } = {}): number {
  const random = createRandom(1);
  const normal = (spread: number) => spread * (sum(range(12).map(() => random.next())) - 6);
  const benchmark = (work: number) => {
    const drift = normal(0.1);
    const loads = range(epochs).map(() => drift + normal(0.12) + (random.next() < 0.1 ? 0.4 : 0));
    return {
      times: loads.map((load) => Math.log(work) + follows * load + normal(noise)),
      probes: loads.map((load) => load + normal(0.03)),
    };
  };
  const passes = () =>
    !doubtAboutTimes([{ row: { group: ALL_GROUPS }, drifting: speedupAcross(benchmark(1), benchmark(factor)) }], 10);
  return range(RUNS).filter(passes).length / RUNS;
}

test.each([0, 0.5, 1])(
  "on a busy machine, equal code passes and 30%% slower code does not, where it feels %d of the load",
  (follows) => {
    expect(passing(1, follows)).toBeGreaterThanOrEqual(0.95);
    expect(passing(1.3, follows)).toBeLessThanOrEqual(0.01);
  },
);

test("timings that say next to nothing pass no code", () => {
  expect(passing(9, 0, { epochs: 2, noise: 1 })).toBeLessThanOrEqual(0.01);
  expect(passing(1, 0, { epochs: 2, noise: 1 })).toBeLessThan(0.1);
});
