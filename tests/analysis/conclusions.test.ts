// What a run and a comparison conclude, and in which words, from records with known figures.

import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { comparisonCsv, rankingCsv } from "../../src/export/csv/tables.ts";
import { runDocument } from "../../src/export/sections/run.ts";
import { compared, lowest, normal, numbered, recordOf, rowsIn, viewFor } from "../support/views.ts";

const printed = (value: number, unit?: string, name = "t") => ({
  notes: { metrics: { [name]: value }, values: { [name]: { unit } } },
});

test.each([
  [
    "within the margin",
    3000,
    (at) => ({ solveMs: 1.08 + (at % 7) / 300 }),
    "the lead over b is within the margin of 10%",
  ],
  ["too few instances", 2, () => ({ solveMs: 5 }), "2 instances are not enough to tell"],
  ["mixed results", 41, (at) => ({ solveMs: at % 2 ? 0.5 : 2 }), "the results are mixed"],
  ["wrong answers", 3, () => ({ verdict: "WA" }), "b gives wrong answers"],
])("the reason %s is the same in the terminal, the page, ranking.csv and JSON", (reason, count, second, words) => {
  const view = viewFor(numbered(count), ["a", "b"], (at, variant) => (variant ? second(at) : {}));
  const { ranking, conclusion } = view.report;
  const isWrong = reason === "wrong answers";
  expect(ranking.rows.slice(0, 2).map((row) => [row.conclusion, row.reason])).toEqual([
    ["best", isWrong ? undefined : "undecided"],
    [isWrong ? "worse" : "inconclusive", reason],
  ]);
  expect(conclusion).toContain(words);
  expect(view.text).toContain(words);
  expect(view.text).toMatch(
    isWrong ? / a .* best\n.* b .* wrong\n/ : new RegExp(` a .* undecided\\n.* b .* inconclusive +${reason}\\n`),
  );
  expect(rankingCsv(ranking).split("\n")[2].includes(`,${reason},`)).toBe(true);
  expect(rowsIn(view, "solvers").map((row) => [row.conclusion, row.reason ?? null])).toEqual([
    [isWrong ? "best" : "undecided", null],
    isWrong ? ["wrong", null] : ["inconclusive", reason],
    [null, null],
  ]);
});

test("solvers with no instance in common are not compared", () => {
  const { text } = viewFor(numbered(20), ["a", "b"], (at, variant) =>
    at % 2 === variant ? { solveMs: 1 + variant } : null,
  );
  expect(text).toContain("no instance has a figure for both a and b");
});

test("times in different units are ranked in milliseconds, and so are the best known values", () => {
  const best = [
    [0, 0.45, "s"],
    [1, 450],
  ];
  const { report, warnings } = viewFor(
    numbered(2),
    ["a", "b"],
    (_, variant) => (variant ? printed(900, "ms") : printed(1.5, "s")),
    { best },
    lowest("t"),
  );
  expect(report.ranking.rows.slice(0, 2)).toMatchObject([
    { solver: "b", mean: 900, relative: 0.75 },
    { solver: "a", mean: 1500 },
  ]);
  expect(warnings).toMatch(/1 best known value is left out/);
});

test.each(["MB", undefined])("values in seconds and in %s are not ranked", (unit) => {
  const { report, warnings } = viewFor(
    numbered(9),
    ["a", "b"],
    (_, variant) => printed(1 + variant, variant ? unit : "s"),
    {},
    lowest("t"),
  );
  expect(report.conclusion).toContain("No winner is named: the units of t differ");
  expect(report.ranking.rows.map(({ conclusion }) => conclusion)).not.toContain("best");
  expect(warnings).toContain("cannot be converted");
});

test("long integers that differ in their last digit are told apart", () => {
  const { report, text } = viewFor(
    numbered(1),
    ["a", "b"],
    (_, variant) => printed(2 ** 53 - variant),
    {},
    lowest("t"),
  );
  expect(text).toMatch(/ b .*9,007,199,254,740,991.* a .*9,007,199,254,740,992.*b leads a: it shows no sure/s);
  expect(rankingCsv(report.ranking)).toContain(",9007199254740992,");
});

test("a negative score that beats positive ones gets a warning", () => {
  const { warnings } = viewFor(
    numbered(2),
    ["a"],
    (at) => printed(5 * at - 1, undefined, "score"),
    {},
    lowest("score"),
  );
  expect(warnings).toContain("add --invalid-score -1");
});

test("results agree within the tolerance", () => {
  const given = (tokens) =>
    viewFor(
      numbered(1),
      ["a", "b"],
      (_, variant) => ({ verdict: "UNCHECKED", notes: { result: variant ? "1.0000001" : "1.0" } }),
      {},
      { tokens, patterns: { result: "(.*)" } },
    );
  expect([undefined, { tolerance: 1e-6 }].map((tokens) => given(tokens).report.disagreements.count)).toEqual([1, 0]);
});

test("a benchmark follows its speed-ups everywhere, and says where total time would choose otherwise", () => {
  const instances = [...numbered(3, "small"), ...numbered(3, "large")];
  const view = viewFor(
    instances,
    ["constant", "quadratic"],
    (at, variant) => ({ solveMs: variant ? (at < 3 ? 0.1 : 40) : 10 }),
    { command: "bench" },
  );
  expect(view.report.ranking.rows.map(({ solver, conclusion }) => `${solver} ${conclusion}`).slice(0, 2)).toEqual([
    "quadratic best",
    "constant worse",
  ]);
  expect(view.report.conclusion).toMatch(
    /quadratic is 5.00× as fast as constant.*by total time.*constant would come first, with 60 ms against 120 ms/,
  );
  const { blocks } = runDocument(view, "page").sections.find(({ id }) => id === "groups-0");
  expect(blocks.flatMap(({ text }) => text ?? [])).toEqual(["constant leads quadratic in large."]);
});

test("a large slowdown is written as one, and keeps its digits", () => {
  const { text, report } = viewFor(
    numbered(1),
    ["a", "b", "c"],
    (_, variant) => ({ solveMs: [1, 1250, 1e5][variant] }),
    { command: "bench" },
  );
  expect(text).toMatch(/b +1,250× slower.*\n.*c +100,000× slower/);
  expect(comparisonCsv(report.comparisons)).toMatch(/,0\.0008000,.*,0\.00001000,/s);
});

const benchmark = (instances: string[], labels = ["a"], resultOf = () => ({})) =>
  recordOf(instances, labels, resultOf, { command: "bench" });

test("one table has the times and then the ranking, and says what its columns cover", () => {
  const { text } = viewFor(numbered(3), ["cat", "quitter"], (at, variant) =>
    variant && at > 0 ? { verdict: "TLE" } : {},
  );
  expect(text).toMatch(
    /^rank +solver +solved +median .* PAR-2 .*\n.*cat +3\/3 .*undecided\n.*quitter +1\/3 .* 13.3 s .*2 TLE +inconclusive +too few instances\n.*virtual best.*\nPAR-2 is the mean.*\n.*cover only the tasks that each solver solved/,
  );
});

const sized = (groups) =>
  Object.entries(groups).flatMap(([group, sizes]) => sizes.map((n) => ({ path: `d/${group}/${n}.in`, n })));

/** `msOf` gets a file, a variant and an epoch. */
const sizedBenchmark = (files, labels, msOf) =>
  viewFor(
    files.map(({ path }) => path),
    labels,
    (at) => ({ n: files[at].n }),
    { command: "bench" },
    {},
    { repeatMs: ({ instance, variant }, epoch) => msOf(files[instance], variant, epoch) },
  );

test.each([
  [{ cheap: [10, 20, 40], dear: [100, 200, 400] }, 1, ""],
  [{ cheap: [10, 20, 40], dear: [400] }, 1, "leaves out 1 group with too few sizes"],
  [{ cheap: [10, 20], dear: [100, 200] }, 1.917, expect.stringContaining("groups are pooled")],
])("a linear solver on %j grows with the exponent %d", (groups, exponent, note) => {
  const { report } = sizedBenchmark(sized(groups), ["a"], ({ path, n }) => n * (path.includes("dear") ? 10 : 1));
  expect(report.scaling).toMatchObject([{ exponent: expect.closeTo(exponent, 3), note }]);
});

test.each([
  ["fall", [5, 4, 3, 2]],
  ["waver", [1, 3, 1, 2]],
])("times that %s with n are no growth", (_, times) => {
  const { report, text } = viewFor(numbered(4), ["a"], (at) => ({ n: 2 ** at, solveMs: times[at] }));
  expect([report.scaling, text.includes("n^")]).toMatchObject([
    [{ exponent: null, note: "no growth is shown" }],
    false,
  ]);
});

test("a solver overtakes another only where the repeats show it behind, and then ahead", () => {
  const [files, random] = [sized({ a: [10, 30, 100] }), createRandom(1)];
  const notesOf = (msOf) =>
    sizedBenchmark(files, ["a", "b"], (...given) => msOf(...given) * Math.exp(0.1 * normal(random)))
      .report.scaling.map(({ note }) => note)
      .join();
  expect(notesOf(({ n }, variant) => (variant ? 50 * n : n * n))).toMatch(/^,overtakes a at n ≈ [45]\d$/);
  expect(range(100).filter(() => notesOf(({ n }) => n).includes("overtakes"))).toEqual([]);
});

test("the winner is set against the runner-up, and a group that reverses them is named", () => {
  const files = sized({ a: [1, 2], b: [1, 2], c: [1, 2] });
  const { report } = sizedBenchmark(
    files,
    ["old", "good", "best"],
    ({ path }, variant) => [100, 8, path.includes("/c/") ? 16 : 2][variant],
  );
  expect(report.conclusion.replace(/ \(.*?\)/g, "")).toBe(
    "On generic, best is 2.00× as fast as the runner-up good; best is 25× as fast as the baseline old; but good is faster than best in 1 of 3 groups, most in d/c.",
  );
});

test("a word after one solver's value does not stand in the way of a ranking", () => {
  const { report, warnings } = viewFor(
    numbered(1),
    ["a", "b"],
    (_, variant) => (variant ? printed(12, "move") : printed(15)),
    {},
    lowest("t"),
  );
  expect([report.ranking.rows[0].solver, /unit/.test(warnings)]).toEqual(["b", false]);
});

test("an instance that has changed does not pair, and one that nothing vouches for is named", () => {
  const after = [{ notes: { digest: 2 } }, { bytes: 9 }, { modified: 9 }, { modified: 9, notes: { digest: 1 } }];
  const runs = [
    benchmark(numbered(4), ["a"], () => ({ notes: { digest: 1 } })),
    benchmark(numbered(4), ["a"], (at) => after[at]),
  ];
  expect(compared(...runs)).toMatchObject({
    paired: 2,
    warnings: [
      expect.stringMatching(/^2 instances have changed .* 0.in/),
      expect.stringMatching(/^1 instance is a copy .* 2.in/),
    ],
  });
});

test("two runs' objectives are compared in one unit, or not at all", () => {
  const against = (...value) =>
    compared(
      ...[[900, "ms"], value].map((own) => recordOf(numbered(3), ["a"], () => printed(...own), {}, lowest("t"))),
      { failWorse: "1%" },
    );
  expect(against(1.8, "s").objective.rows).toMatchObject([{ oldMean: 900, newMean: 1800, change: 1 }]);
  expect(against(1, "MB").undecided).toContain("the units of t differ");
});
