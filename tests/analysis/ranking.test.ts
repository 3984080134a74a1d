// Who ranks where, and who is surely worse than the first.
import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { rankingCsv } from "../../src/export/csv/tables.ts";
import { costing } from "../support/searches.ts";
import { lowest, normal, numbered, recordOf, viewFor } from "../support/views.ts";

/** A row for each instance, with each solver's cost or verdict. */
const ranked = (labels, table, start = {}) =>
  viewFor(
    numbered(table.length),
    labels,
    (at, variant) => {
      const cell = table[at][variant];
      return typeof cell === "string" ? { verdict: cell } : costing(cell);
    },
    start,
    lowest("cost"),
  );

test("a ranking by an objective has the values that are worked out here", () => {
  const table = [
    [10, 20, 10],
    [50, 40, "RTE"],
    ["RTE", 8, "RTE"],
    [100, 400, 200],
  ];
  const { report, warnings } = ranked(["a", "b", "c"], table, {
    best: [
      [3, 50],
      [1, 45],
    ],
  });
  // The bests are 10, 40, 8 and 50. a has 1 + 0.8 + 0 + 0.5, b has 0.5 + 1 + 1 + 0.125, and c has 1 + 0 + 0 + 0.25.
  // Against the listed 45 and 50, b has the gaps -11.1% and 700%, a 11.1% and 100%, and c 300%.
  // The logarithms of b over a have the mean 0.619 and the standard error 0.466, so t is 1.33 with 2 degrees of freedom.
  expect(
    rankingCsv(report.ranking)
      .split("\n")
      .slice(1, 5)
      .map((line) => line.split(",").toSpliced(12, 1).toSpliced(6, 1).join()),
  ).toEqual([
    "generic,b,1,4,4,1,117,0.65625,2,best,undecided,,344.4444444",
    "generic,a,2,4,3,0,53.33333333333,0.575,2,inconclusive,mixed results,0.315582,55.55555556",
    "generic,c,3,4,2,0,105,0.3125,1,inconclusive,too few instances,0.125,300",
    "generic,(virtual best),,4,4,,39.5,0.875,,,,,44.44444444",
  ]);
  expect(report.ranking.conclusion).toMatch(
    /^b leads a: it solves 4 of 4 against 3; it shows no sure change in cost \(85.7% worse, in/,
  );
  expect(warnings).toContain("beat the best known cost on 1 instance, such as d/1.in");
});

test("without an objective, a wrong answer ranks below a crash", () => {
  const verdicts = [
    ["AC", "AC", "RTE"],
    ["AC", "RTE", "RTE"],
    ["WA", "AC", "AC"],
    ["AC", "RTE", "RTE"],
  ];
  const { report } = viewFor(numbered(4), ["wrong", "two", "one"], (at, variant) => ({
    verdict: verdicts[at][variant],
  }));
  expect(
    report.ranking.rows.map(({ solver, rank, solved, onlySolver }) => [solver, rank, solved, onlySolver].join()),
  ).toEqual(["two,1,2,0", "one,2,1,0", "wrong,3,3,2", "(virtual best),,4,"]);
});

test("the sentence hides no wrong answer, crowns no idler, and sees past a best of zero", () => {
  const idle = viewFor(numbered(7), ["sloppy", "idle"], (at, variant) => ({
    verdict: variant ? "RTE" : at ? "AC" : "WA",
  }));
  expect(idle.report.ranking.conclusion).toMatch(/^No winner is named: each solver that solved/);
  const sloppy = ranked(
    ["sloppy", "dear"],
    range(7).map((at) => [at ? 1 : "WA", 9]),
  );
  expect(sloppy.report.ranking.conclusion).toContain("but sloppy also gives wrong answers");
  const nearZero = ranked(
    ["far", "near"],
    range(7).map(() => [1000, 1]),
    { best: range(7).map((at) => [at, 0]) },
  );
  expect(nearZero.report.ranking.conclusion).toMatch(/^near wins over far/);
});

test.each([
  ["a few large instances", (at) => (at < 230 ? [2, 1] : [100, 101 + (at % 2)]), "230 of the 300"],
  ["a few large ratios", (at) => (at < 230 ? [1.01, 1] : [1, 50]), "230 of the 300"],
])("where %s give the first its lower mean, and the other wins on most, the measures disagree", (_, times, counts) => {
  const scale = (at) => (at < 230 ? 1 : 1000);
  const { report } = viewFor(numbered(300), ["a", "b"], (at, variant) => ({ solveMs: scale(at) * times(at)[variant] }));
  expect(report.ranking.rows[1]).toMatchObject({
    solver: "b",
    conclusion: "inconclusive",
    reason: "measures disagree",
  });
  expect(report.conclusion).toContain(
    `the measures disagree: a ranks first on the whole, but b is better on ${counts}`,
  );
});

test.each(["run", "bench"])(
  "%s names no winner among unchecked answers that differ, unless an objective judges them",
  (command) => {
    const differing = (_, variant) => ({
      verdict: "UNCHECKED",
      solveMs: variant ? 1 : 50,
      notes: { answerDigest: variant, metrics: { cost: 2 - variant, cpu_ms: 2 - variant } },
    });
    const reportWith = (plan) => viewFor(numbered(6), ["right", "mute"], differing, { command }, plan).report;
    for (const report of [reportWith({}), reportWith(lowest("cpu_ms"))]) {
      expect(report.conclusion).toContain("No winner is named: the answers differ where nothing checks them");
      expect(report.ranking.rows.map(({ rank, conclusion }) => [rank, conclusion])).toEqual([
        [null, "inconclusive"],
        [null, "inconclusive"],
        [null, null],
      ]);
      expect(report.comparisons?.map(({ conclusion }) => conclusion) ?? []).not.toContain("faster");
    }
    expect(reportWith(lowest("cost")).ranking.conclusion).toMatch(/^mute wins over right/);
  },
);

test("accepted answers whose results disagree have no rank", () => {
  const { report } = viewFor(
    numbered(3),
    ["a", "b"],
    (_, variant) => ({ notes: { result: variant ? "SAT" : "UNSAT" } }),
    {},
    { patterns: { result: "(.*)" } },
  );
  expect(report.ranking).toMatchObject({
    conclusion: "No winner is named: the results disagree on 3 instances.",
    rows: [{ rank: null }, { rank: null }, { rank: null }],
  });
});

test.each([
  [100, /^No winner is named: the tasks were starved/, true],
  [20, /^a wins over b/, false],
])("tasks of 100 ms that each waited %i ms for a core", (waitedMs, sentence, isStarved) => {
  const { report, warnings } = viewFor(
    numbered(20),
    ["a", "b"],
    (_, variant) => ({ solveMs: 100, notes: { waitedMs, metrics: { cost: 1 + variant } } }),
    {},
    lowest("cost"),
  );
  expect([report.ranking.conclusion, warnings.includes("the run was starved")]).toEqual([
    expect.stringMatching(sentence),
    isStarved,
  ]);
});

test.each([
  ["works until a deadline is not called faster", [25, 75], "inconclusive"],
  ["is quicker with and without its waits is", [10, 10], "faster"],
])("in a starved benchmark, a solver that %s", (_, times, conclusion) => {
  const repeatMs = ({ variant }) => (variant ? times : [40, 40]);
  const { report } = viewFor(numbered(3), ["a", "b"], () => ({}), { command: "bench" }, {}, { repeatMs });
  expect([report.solvers[1].medianMs, report.comparisons[2].conclusion]).toEqual([times[0], conclusion]);
});

/** The conclusions for solvers whose values are these multiples of an instance's own, with noise. */
function simulate(random, factors: number[], instances: number, kind: "objective" | "time", noise = 0.25) {
  const hardness = range(instances).map(() => 1000 ** random.next());
  const resultOf = (at, variant) => {
    const value = hardness[at] * factors[variant] * Math.exp(noise * normal(random));
    return kind === "objective" ? costing(value) : value < 300 ? { solveMs: value } : { verdict: "TLE" };
  };
  const record = recordOf(
    numbered(instances),
    factors.map((_, at) => `${at}`),
    resultOf,
    {},
    kind === "objective" ? lowest("cost") : {},
  );
  const { rows } = analyse(record).standings.rankings[0];
  return factors.map((_, at) => rows.find(({ solver }) => solver === `${at}`).conclusion);
}

test.each([
  ["objective", 25],
  ["time", 25],
  ["objective", 100],
])(
  "by %s on %i instances, ten equals are seldom told apart, and one that is clearly worse nearly always",
  { tags: "integration" },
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
  [2, 3],
  [10, 6],
])("%i solvers need %i instances", (solvers, fewest) => {
  const factors = range(solvers).map((solver) => 100 ** solver);
  const lastOn = (instances: number) => simulate(createRandom(1), factors, instances, "objective", 0)[solvers - 1];
  expect([fewest - 1, fewest].map(lastOn)).toEqual(["inconclusive", "worse"]);
});
