import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { rankSolvers, ratioToBest, Tally } from "../../src/stats/ranking.ts";
import { signedRankChance, twoSidedChance } from "../../src/stats/signed-rank.ts";

test("the signed-rank chance is the share of all sign patterns that lean as far", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -4, max: 4 }), { maxLength: 9 }), (differences) => {
      const sizes = differences.filter(Boolean).map(Math.abs);
      const ranks = sizes.map(
        (size) =>
          sizes.filter((other) => other < size).length + (sizes.filter((other) => other === size).length + 1) / 2,
      );
      const sumOf = (isPositive) => ranks.reduce((total, rank, at) => total + (isPositive(at) ? rank : 0), 0);
      const observed = sumOf((at) => differences.filter(Boolean)[at] > 0);
      const asFar = range(2 ** sizes.length).filter((signs) => sumOf((at) => (signs >> at) & 1) >= observed);
      expect(signedRankChance(differences)).toBeCloseTo(asFar.length / 2 ** sizes.length, 12);
    }),
  );
});

test("beyond the counted sizes the chance errs a little on the safe side", () => {
  // 65 or more heads in 100 throws have a chance of 0.00176.
  const chance = signedRankChance(range(100).map((throwNumber) => (throwNumber < 65 ? 1 : -1)));
  expect(chance / 0.00176).toBeGreaterThan(1);
  expect(chance / 0.00176).toBeLessThan(1.3);
});

test("the two-sided chance is twice the smaller tail, and keeps its digits far out", () => {
  // Of the 32 sign patterns, those with the negative ranks {}, {1} and {2} lean as far.
  expect([twoSidedChance([1, -2, 3, 4, 5]), twoSidedChance([-1, 2, -3, -4, -5]), twoSidedChance([0])]).toEqual([
    6 / 32,
    6 / 32,
    1,
  ]);
  // With equal ranks, z is (heads - 50.5) / 5. The normal tails above 0.5 and 9.5 are 0.3085375 and 1.049452e-21.
  const withHeads = (heads) => twoSidedChance(range(100).map((at) => (at < heads ? 1 : -1)));
  expect(withHeads(53) / 2).toBeCloseTo(0.3085375, 6);
  expect(withHeads(98) / 2 / 1.049452e-21).toBeCloseTo(1, 5);
});

test("a ratio to the best lies from 0 to 1, whatever the signs", () => {
  const pairs = [
    [8, 10],
    [10, 8],
    [-8, -10],
    [-10, -8],
    [0, 0],
    [3, 0],
    [0, 3],
    [3, -3],
  ];
  expect(pairs.map(([value, best]) => ratioToBest(value, best))).toEqual([0.8, 0.8, 0.8, 0.8, 1, 0, 0, 0]);
});

/** The conclusions for solvers whose values are these multiples of an instance's own, with noise. */
function simulate(random, factors: number[], instances: number, kind: "objective" | "time") {
  const noise = () =>
    Math.exp(0.25 * Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next()));
  const tallies = factors.map(() => new Tally(instances));
  for (const at of range(instances)) {
    const hardness = 1000 ** random.next();
    const values = factors.map((factor) => hardness * factor * noise());
    for (const [solver, tally] of tallies.entries()) {
      const solved = kind === "objective" || values[solver] < 300;
      tally.tasks[at] = tally.timed[at] = 1;
      tally.solved[at] = tally.valued[at] = Number(solved);
      tally.par2Ms[at] = solved ? values[solver] : 600;
      tally.values[at] = values[solver];
      tally.ratios[at] = ratioToBest(values[solver], Math.min(...values));
    }
  }
  const contest = { direction: kind === "objective" ? "min" : undefined, margin: 0 };
  return rankSolvers(tallies, contest).map(({ conclusion }) => conclusion);
}

test.each([
  ["objective", 25],
  ["time", 25],
  ["objective", 100],
])(
  "by %s on %i instances, ten equals are seldom told apart, and one that is clearly worse nearly always",
  (kind, instances) => {
    const random = createRandom(instances);
    const equals = range(10).map(() => 1);
    const falseAlarms = range(400).filter(() => simulate(random, equals, instances, kind).includes("worse"));
    const found = range(100).filter(() => simulate(random, [2, ...equals.slice(1)], instances, kind)[0] === "worse");
    expect(falseAlarms.length).toBeLessThanOrEqual(400 / 20);
    expect(found.length).toBeGreaterThanOrEqual(97);
  },
);

test.each([
  [2, 6],
  [10, 11],
])("%i solvers need %i instances", (solvers, fewest) => {
  const factors = range(solvers).map((solver) => 100 ** solver);
  const lastOn = (instances: number) => simulate(createRandom(1), factors, instances, "objective")[solvers - 1];
  expect([fewest - 1, fewest].map(lastOn)).toEqual(["inconclusive", "worse"]);
});
