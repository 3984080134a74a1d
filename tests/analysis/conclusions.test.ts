// What a run and a comparison conclude, and in which words, from records with known figures.

import { expect, test } from "vitest";
import { compareRuns } from "../../src/analysis/compare.ts";
import { obstacleTo } from "../../src/analysis/gates.ts";
import { comparisonCsv, rankingCsv } from "../../src/export/csv/tables.ts";
import { pageDataOf } from "../../src/export/html/page-data/page-data.ts";
import { comparisonReportOf } from "../../src/export/words/comparison.ts";
import { numbered, recordOf, viewFor } from "../support/views.ts";

const lowest = (name: string) => ({ objective: { name, direction: "min" } });
const printed = (value: number, unit?: string, name = "t") => ({
  notes: { metrics: { [name]: value }, values: { [name]: { unit } } },
});

test.each([
  [
    "within the margin",
    3000,
    (at) => ({ solveMs: 1.08 + (at % 7) / 300 }),
    "its usual lead is within the margin of 10%",
  ],
  ["too few instances", 3, () => ({ solveMs: 5 }), "3 instances are not enough to tell"],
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
  expect(pageDataOf(view).ranking).toEqual(ranking);
});

test("solvers with no instance in common are not compared", () => {
  const { text } = viewFor(numbered(20), ["a", "b"], (at, variant) =>
    at % 2 === variant ? { solveMs: 1 + variant } : null,
  );
  expect(text).toContain("no instance in common with b, so nothing can be compared");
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
  expect(warnings).toMatch(/different units \(ms and s\).*milliseconds.*1 best known value is left out/s);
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
  const { report } = viewFor(numbered(1), ["a", "b"], (_, variant) => printed(2 ** 53 - variant), {}, lowest("t"));
  expect(report.conclusion).toMatch(/b leads a.*9,007,199,254,740,991 against 9,007,199,254,740,992/);
  expect(rankingCsv(report.ranking)).toContain(",9007199254740992,");
});

test("a score of 0 that beats positive ones gets a warning, in a run and against another", () => {
  const scored = (score, plan = {}) => [
    numbered(2),
    ["a"],
    (at) => printed(score(at), undefined, "score"),
    {},
    { ...lowest("score"), ...plan },
  ];
  expect(viewFor(...scored((at) => 5 * at)).warnings).toContain("add --invalid-score 0");
  expect(viewFor(...scored((at) => 5 * at, { scoring: { invalid: -1 } })).warnings).not.toContain("--invalid-score");
  const runs = [5, 0].map((score) => recordOf(...scored(() => score)));
  expect(comparisonReportOf(...runs, compareRuns(...runs)).warnings.join()).toContain("--invalid-score 0");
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
  const { names, reversals } = pageDataOf(view).problems[0].groups;
  expect(reversals.map(({ group, ahead }) => [names[group], ahead])).toEqual([["large", 0]]);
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

test.each([
  ["a tenth of the tasks", numbered(18), undefined, undefined],
  ["over a tenth", numbered(17), undefined, "gone"],
  ["a solver", numbered(20), ["b", "c", "d", "e", "f", "g", "h", "i", "j", "k"], "gone"],
])("a gate without %s", (_, instances, labels, cause) => {
  const differences = compareRuns(benchmark(numbered(20), ["a", ...(labels ?? [])]), benchmark(instances, labels));
  expect(obstacleTo({ failSlowerPercent: 10 }, differences)?.cause).toBe(cause);
});

test("neither gate passes a run that lacks a group", () => {
  const differences = compareRuns(benchmark([...numbered(20), "e/1.in"]), benchmark(numbered(20)));
  for (const gate of [{ failSlowerPercent: 10 }, { failWorsePercent: 1 }])
    expect(obstacleTo(gate, differences)).toMatchObject({ gone: { groups: ["e"] } });
});

test("no gate passes results that newly differ, or a speed-up that may come of remembering", () => {
  const saying = (result) => benchmark(numbered(1), ["a"], () => ({ verdict: "UNCHECKED", notes: { result } }));
  expect(obstacleTo({ failSlowerPercent: 10 }, compareRuns(saying("SAT"), saying("UNSAT")))).toEqual({
    cause: "other results",
  });
  const quick = benchmark(numbered(1), ["a"], () => ({ solveMs: 0.01 }));
  quick.apply({ type: "remembers", variant: 0, gain: 100 });
  expect(obstacleTo({ failSlowerPercent: 10 }, compareRuns(benchmark(numbered(1)), quick))).toMatchObject({
    cause: "remembers",
  });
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
  expect(compareRuns(...runs)).toMatchObject({
    paired: 2,
    cautions: { changed: ["0.in", "1.in"], unverified: ["2.in"] },
  });
});

test("two runs' objectives are compared in one unit, or not at all", () => {
  const against = (...value) =>
    compareRuns(
      ...[[900, "ms"], value].map((own) => recordOf(numbered(1), ["a"], () => printed(...own), {}, lowest("t"))),
    );
  expect(against(1.8, "s").objective.rows).toMatchObject([{ oldMean: 900, newMean: 1800, change: 1 }]);
  expect(obstacleTo({ failWorsePercent: 1 }, against(1, "MB"))).toEqual({ cause: "units" });
});
