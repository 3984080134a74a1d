// The gates' one rule, and how often it errs. `npm run bench:changes` and `bench:gates` do the same with real runs.
import { expect, test } from "vitest";
import { applyRunGates, createComparer } from "../../src/analysis/gates.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { hasGateDecided } from "../../src/schedule/bench/stopping.ts";
import { costing } from "../support/searches.ts";
import { compared, exitCodeOf, lowest, normal, numbered, recordOf, viewFor } from "../support/views.ts";

const [WORSE, SLOWER, BENCH] = [{ failWorse: "1%" }, { failSlower: "10%" }, { command: "bench" }];
const repeated = (count, value) => range(count).map(() => value);

const scored = (costs, plan = {}, fields = {}) =>
  recordOf(
    numbered(costs.length),
    ["s"],
    (at) => ({ ...costing(costs[at]), ...fields }),
    {},
    { ...lowest("cost"), ...plan },
  );

test.each([
  ["the same costs", [5, 6, 7], [5, 6, 7], 0, "The gate passes."],
  ["a loss of just the threshold", [100, 200, 300], [101, 202, 303], 0, "1% worse"],
  ["a loss past it", [100, 200, 300], [102, 204, 306], 1, "Regression: s has a cost that is 2% worse (2% to 2%)."],
  ["a cost whose square overflows", [0, 5, 5], [1e308, 5, 5], 2, "cannot judge"],
  ["two instances", [100, 200], [100, 200], 2, "2 instances are too few for an interval; add more"],
  ["swapped costs", [100, 200, 5], [200, 100, 5], 2, "add instances, or --seeds"],
  [
    "ten losses and one large gain",
    [...repeated(10, 65), 50],
    [...repeated(10, 100), 10],
    2,
    "allows a loss in cost of 93.2%",
  ],
  ["one cost that leaves zero", [0, ...repeated(119, 100)], [1e6, ...repeated(119, 100)], 2, "the threshold is 1;"],
  [
    "losses beside a zero and a huge cost",
    [0, 1e9, ...repeated(10, 65)],
    [1, 1e9, ...repeated(10, 100)],
    1,
    "worse by 29.25",
  ],
])("--fail-worse 1%% on %s", (_, old, current, code, words) => {
  expect(compared(scored(old), scored(current), WORSE)).toMatchObject({
    code,
    conclusion: expect.stringContaining(words),
  });
});

test.each([
  ["another checker", scored([1, 1, 1], { checker: { protocol: "score", fingerprint: "new" } }), "different checkers"],
  ["another tolerance", scored([5, 5, 5], { tokens: { tolerance: 1 } }), "different checkers"],
  ["fewer instances", scored([5, 5]), "not the same in both runs, such as 2.in"],
  ["more instances", scored([5, 5, 5, 5]), "not the same in both runs, such as 3.in"],
  ["instances that were written again", scored([5, 5, 5], {}, { modified: 2 }), "nothing shows that 0.in is the same"],
  ["another direction", scored([5, 5, 5], { objective: { name: "cost", direction: "max" } }), "needs an objective"],
  ["starved tasks", scored([5, 5, 5], {}, { notes: { metrics: { cost: 9 }, waitedMs: 100 } }), "starved of a core"],
])("no gate passes or fails a run with %s", (_, current, words) => {
  expect(compared(scored([5, 5, 5]), current, WORSE)).toMatchObject({
    code: 2,
    undecided: expect.stringContaining(words),
  });
});

const benchmark = (labels = ["a"], resultOf = () => ({}), timing = {}, instances = numbered(3)) =>
  recordOf(instances, labels, resultOf, BENCH, {}, timing);

test("a solver that the old run lacks is checked and named, and one that the new run lacks is missed", () => {
  expect(compared(benchmark(), benchmark(["a", "b"]), SLOWER)).toMatchObject({
    code: 0,
    newSolvers: ["b"],
    conclusion: expect.stringContaining("b is new"),
  });
  const wrong = benchmark(["a", "b"], (_, variant) => (variant ? { verdict: "WA" } : {}));
  expect(compared(benchmark(), wrong, SLOWER).regressions).toEqual([
    expect.stringContaining("3 tasks that only the new run has failed"),
  ]);
  expect(compared(benchmark(["a", "b"]), benchmark(), SLOWER).code).toBe(2);
});

test.each([
  ["AC", "RTE", 1, "a no longer solves 1 task"],
  ["AC", "UNCHECKED", 1, "such as UNCHECKED for AC"],
  ["TLE", "WA", 1, "such as WA for TLE"],
  ["TLE", "TLE", 2, "it is disqualified by TLE on 0.in; with --allow-timeouts"],
])("a verdict that goes from %s to %s", (old, current, code, words) => {
  const runs = [old, current].map((verdict) => benchmark(["a"], (at) => (at === 0 ? { verdict } : {})));
  expect(compared(...runs, SLOWER)).toMatchObject({ code, conclusion: expect.stringContaining(words) });
});

test("no gate passes unchecked results that differ, or a speed-up that may come of remembering", () => {
  const saying = (notes) => benchmark(["a"], () => ({ verdict: "UNCHECKED", notes }));
  for (const key of ["result", "answerDigest"])
    expect(compared(saying({ [key]: 1 }), saying({ [key]: 2 }), SLOWER).undecided).toContain("the answers differ");
  const quick = benchmark(["a"], () => ({ solveMs: 0.01 }));
  quick.apply({ type: "remembers", variant: 0, gain: 100 });
  expect(compared(benchmark(), quick, SLOWER).undecided).toContain("seems to remember");
});

test.each([
  [1, 1, "tie", 0],
  [1.09, 1, "slower", 2],
  [1.065, 1, "slower", 0],
  [1.3, 1, "slower", 1],
  [1, 1.3, "inconclusive", 2],
  [1.3, 1 / 1.3, "inconclusive", 2],
  [0.5, 1, "faster", 0],
])("a solver that takes %d times as long, on a machine that takes %d, is %s", (solver, machine, conclusion, code) => {
  const current = benchmark(["a"], () => ({ solveMs: solver * machine }), { probeMs: () => machine });
  const row = { conclusion, speedup: expect.closeTo(1 / solver / machine) };
  expect(compared(benchmark(), current, SLOWER)).toMatchObject({ code, comparisons: [row, row] });
});

test("an interval that allows more than the threshold does not pass, wherever its estimate is", () => {
  const repeatMs = ({ variant }, epoch) => (variant ? 0.92 * 1.13 ** (epoch % 2 ? 1 : -1) : 1);
  const request = { failSlower: "1%", repeat: 6 };
  const { report } = viewFor(numbered(3), ["a", "b"], () => ({}), { ...BENCH, request }, {}, { repeatMs });
  expect(report.comparisons[2]).toMatchObject({ ciLow: expect.closeTo(0.944, 3), ciHigh: expect.closeTo(1.251, 3) });
  expect(report.undecided).toContain(
    "allows a slowdown of 5.88%, and the threshold is 1%; give it a --time in place of --repeat",
  );
});

test.each([
  [0, 1, "b on slow takes 2.00× as long"],
  [0.5, 2, "cannot judge b on slow"],
])("one slow group of twenty keeps the gate from passing, with noise of %d", (noise, code, words) => {
  const instances = [...range(19).map((at) => `${at}/1.in`), "slow/1.in"];
  const repeatMs = ({ instance, variant }, epoch) => (variant && instance === 19 ? 2 * (1 + noise * (-1) ** epoch) : 1);
  const { report } = viewFor(
    instances,
    ["a", "b"],
    () => ({}),
    { ...BENCH, request: { ...SLOWER, repeat: 6 } },
    {},
    { repeatMs },
  );
  expect([exitCodeOf(report), report.conclusion]).toEqual([code, expect.stringContaining(words)]);
});

const RUNS = 2000;

/** The share of each outcome of the first ruling. */
function sharesOf(recordFor, runs = RUNS) {
  const random = createRandom(1);
  const outcomes = range(runs).map(() => applyRunGates(createComparer(recordFor(random)))[0].rulings[0].outcome);
  const share = (outcome) => outcomes.filter((own) => own === outcome).length / runs;
  return { passes: share("within"), fails: share("past") };
}

/** One time in 40, which is just what a gate risks at its threshold, and three standard errors of a simulation that size. */
const MOST = 0.025 + 3 * Math.sqrt(0.025 / RUNS);

const NOISES = {
  normal: (random) => Math.exp(0.05 * normal(random)),
  wide: (random) => Math.exp(2 * random.next()),
  skewed: (random) => 1 - Math.log(1 - random.next()) ** 3,
  "two-valued": (random) => 10 + random.int(0, 1),
};

test.each(Object.keys(NOISES).flatMap((noise) => [3, 12].map((count) => [noise, count])))(
  "with %s scores on %i instances, equal code seldom fails and code just past the threshold seldom passes",
  (noise, count) => {
    const withLoss = (factor) =>
      sharesOf((random) => {
        const costOf = (at, variant) => costing((at + 1) * NOISES[noise](random) * (variant ? factor : 1));
        return recordOf(numbered(count), ["a", "b"], costOf, { request: WORSE }, lowest("cost"));
      });
    expect(withLoss(1).fails).toBeLessThanOrEqual(MOST);
    expect(withLoss(1.0101).passes).toBeLessThanOrEqual(MOST);
  },
);

/** A benchmark that goes on until its gate decides, or for `most` epochs. */
const untilDecided = (factor, noise, threshold, most) => (random) => {
  const start = { ...BENCH, request: { failSlower: threshold } };
  const record = recordOf(numbered(1), ["a", "b"], () => ({}), start, {}, { epochs: 0 });
  while (record.samples.epochs < most && !hasGateDecided(record)) {
    const samples = [1, factor].map((time, variant) => [0, variant, 1, 1e6 * time * Math.exp(noise * normal(random))]);
    record.apply({ type: "epoch", samples, probeMs: 1 });
  }
  return record;
};

test.each([20, 192])(
  "looking at the gate again and again for up to %i epochs does not raise its risk",
  { tags: "integration" },
  (most) => {
    expect(sharesOf(untilDecided(1.1001, 0.05, "10%", most)).passes).toBeLessThanOrEqual(0.025);
    expect(sharesOf(untilDecided(1, 0.05, "0%", most)).fails).toBeLessThanOrEqual(0.025);
  },
);

test("where times swing by 5% from epoch to epoch, equal code passes and 30% slower code fails", () => {
  expect(sharesOf(untilDecided(1, 0.05, "10%", 30), 400).passes).toBeGreaterThanOrEqual(0.99);
  expect(sharesOf(untilDecided(1.3, 0.05, "10%", 30), 400).fails).toBeGreaterThanOrEqual(0.99);
});

test.each([0, 0.5, 1])(
  "between two runs on a drifting machine, the gate seldom errs for a solver that feels %d of that",
  (follows) => {
    const random = createRandom(1);
    const runOf = (work) => {
      const drift = 0.1 * normal(random);
      const loads = range(12).map(() => drift + 0.12 * normal(random) + (random.next() < 0.1 ? 0.4 : 0));
      const repeatMs = (_, epoch) => work * Math.exp(follows * loads[epoch] + 0.06 * normal(random));
      const probeMs = (epoch) => Math.exp(loads[epoch] + 0.03 * normal(random));
      return benchmark(["a"], undefined, { epochs: 12, repeatMs, probeMs }, numbered(1));
    };
    const count = (work, code) => range(400).filter(() => compared(runOf(1), runOf(work), SLOWER).code === code).length;
    expect(count(1, 1)).toBeLessThanOrEqual(400 / 40);
    expect(count(1.101, 0)).toBeLessThanOrEqual(400 / 40);
    expect(count(1.3, 0)).toBeLessThanOrEqual(400 / 100);
  },
);
