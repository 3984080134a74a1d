import { expect, test } from "vitest";
import { buildHistory } from "../../src/analysis/history.ts";
import { gatherPast } from "../../src/analysis/past.ts";
import { digestRun } from "../../src/analysis/run-digest.ts";
import { range } from "../../src/core/lists.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { historyView } from "../../src/export/sentences/history.ts";
import { madeUpRecord, resultWith } from "../support/runs.ts";

/** A null cost is a failure. `contents` has a number for each instance, and by default its place. */
function runOf(
  day: number,
  costs: (number | null)[],
  {
    folder = "/d",
    direction = "min",
    unit = "",
    notes = {},
    contents = range(costs.length),
    plan = {},
    start = {},
    ...facts
  } = {},
) {
  const instances = costs.map((_, at) => `${folder}/${at}.in`);
  const record = madeUpRecord(
    instances,
    ["s"],
    { startedAt: `2020-01-0${day}T00:00:00Z`, ...start },
    { objective: { name: "cost", direction }, ...plan },
  );
  const results = costs.map((cost, instance) =>
    resultWith({
      ...{ instance, verdict: cost === null ? "WA" : "AC", ...facts },
      notes: {
        metrics: { cost: cost ?? 0 },
        digest: contents[instance],
        ...(unit && { values: { cost: { unit } } }),
        ...notes,
      },
    }),
  );
  record.apply({ type: "results", ...packResults(results) });
  return digestRun(`day${day}`, record);
}

test("each run is relative to the best of all, where a failure counts as 0 and sets no best", () => {
  const [{ rows, best }] = buildHistory([runOf(3, [null, 50]), runOf(1, [20, 100]), runOf(2, [10, 200])]);
  expect(rows.map(({ run, relative, solved }) => [run, relative, solved])).toEqual([
    ["day1", 0.5, 2],
    ["day2", 0.625, 2],
    ["day3", 0.5, 1],
  ]);
  expect(best).toMatchObject([
    { instance: "/d/0.in", value: 10, run: "day2" },
    { value: 50, run: "day3" },
  ]);
});

test("no conclusion rests on a starved run, or on runs with different checkers", () => {
  const runs = [runOf(1, [10, 10, 10]), runOf(2, [20, 20, 20]), runOf(3, [5, 5, 5], { notes: { waitedMs: 300 } })];
  const { conclusion, sets } = historyView(buildHistory(runs), []).report;
  expect(conclusion).toMatch(/best cost is s in day1\. Against it, s in day2 .* 100% worse.* 1 run was starved/);
  expect(sets[0].rows.map(({ starved }) => starved)).toEqual([undefined, undefined, true]);
  runs[1].judge.rules = "another";
  const apart = historyView(buildHistory(runs), []).report.conclusion;
  expect([apart.includes("day2"), apart]).toEqual([false, expect.stringContaining("set apart, for another checker")]);
});

test("times are converted to one unit", () => {
  const [{ rows }] = buildHistory([runOf(1, [900], { unit: "ms" }), runOf(2, [1.8], { unit: "s" })]);
  expect(rows).toMatchObject([{ relative: 1 }, { mean: 1800, relative: 0.5 }]);
});

const OTHER_KINDS = [
  ["instances", { contents: [7, 8] }],
  ["instances", { bytes: 2 }],
  ["instances", { notes: { referenceDigest: 5 } }],
  ["instances", { contents: [], modified: 2 }],
  ["objective", { direction: "max" }],
  ["unit", { unit: "%" }],
  ["problem", { problem: "other" }],
  ["checker", { plan: { checker: { protocol: "score", fingerprint: "other" } } }],
  ["checker", { plan: { tokens: { tolerance: 1 } } }],
  ["checker", { plan: { oracle: { kind: "builtin", label: "brute" } } }],
] as const;

test.each(OTHER_KINDS)("a run that differs in its %s, as by %j, is set apart and sets no best", (difference, facts) => {
  const [first, second, other] = [runOf(1, [10, 10]), runOf(2, [10, 10]), runOf(3, [1, 1], facts)];
  expect(buildHistory([first, second, other])).toMatchObject([
    { rows: [{ relative: 1 }, { relative: 1 }] },
    { difference, rows: [{ run: "day3" }] },
  ]);
  expect([...gatherPast(runOf(4, [20, 20]), [first, other], () => undefined).best]).toEqual([10, 10]);
});

test("a best value follows its instance's contents through added, removed, renamed and copied files", () => {
  const runs = [
    runOf(1, [10, 40, 70]),
    runOf(2, [50, 20, 90, 20], { folder: "/e", contents: [1, 0, 3, 0], modified: 2 }),
  ];
  const [set, ...others] = buildHistory(runs);
  expect([others, set.instances, set.best.map(({ instance, value }) => `${instance} ${value}`)]).toEqual([
    [],
    4,
    ["/e/0.in 40", "/e/1.in 10", "/e/2.in 90", "/e/3.in 10", "/d/2.in 70"],
  ]);
  const { earlierBest, best } = gatherPast(runs[1], [runs[0]], () => undefined);
  expect([[...earlierBest], [...best]]).toEqual([
    [40, 10, Number.NaN, 10],
    [40, 10, 90, 10],
  ]);
});

test("a file without a checksum is known by its path, size and time, and another file in its place is not", () => {
  const old = runOf(1, [5], { contents: [] });
  expect(buildHistory([old, runOf(2, [10]), runOf(3, [20], { contents: [9] })])).toMatchObject([
    { rows: [{ relative: 1 }, { relative: 0.5 }] },
    { rows: [{ run: "day3", relative: 1 }] },
  ]);
});

test("instances that equal their reference answers are still told apart", () => {
  const [one, other] = [1, 2].map((digest) => runOf(digest, [digest], { notes: { digest, referenceDigest: digest } }));
  expect([...gatherPast(other, [one], () => undefined).best]).toEqual([2]);
});

test("a value that today's run would reject is no best value", () => {
  const today = runOf(2, [10, 10], { plan: { scoring: { invalid: 0, metric: "cost" } } });
  const lenient = runOf(1, [0, 8], { plan: { scoring: { metric: "cost" } } });
  expect([...gatherPast(today, [lenient], () => undefined).best]).toEqual([10, 8]);
  expect(buildHistory([lenient, today])[0].best.map(({ value }) => value)).toEqual([10, 8]);
});

test("a search and an unfinished run give their best values, and have no row", () => {
  const others = (["search", "unfinished"] as const).map((whyUnlisted, at) => ({
    ...runOf(2 + at, at ? [20, 5] : [5, 20]),
    whyUnlisted,
  }));
  expect(buildHistory([runOf(1, [10, 10]), ...others])).toMatchObject([{ rows: [{ run: "day1", relative: 0.5 }] }]);
});

const MANY = range(20).map((at) => 100 + at);

test.each([
  ["a lucky run on one instance", [MANY, [50]], "day1"],
  ["that run, if it came first", [[50], MANY], "day2"],
  ["a run on a few that is surely better", [MANY, [50, 51, 52, 53]], "day2"],
  ["a run that has one more, hard instance", [MANY, [...MANY.map((cost) => cost - 1), 900]], "day2"],
])("the best run is chosen on common instances, beside %s", (_, costs, best) => {
  const [{ top }] = buildHistory(costs.map((values, at) => runOf(at + 1, values)));
  expect(top?.row.run).toBe(best);
});

test("the set of a project's latest run comes before a larger one", () => {
  const latest = runOf(3, [1], { direction: "max", start: { projectFile: "../../solvepool.json" } });
  expect(buildHistory([runOf(1, [1]), runOf(2, [1]), latest]).map(({ runs }) => runs.length)).toEqual([1, 2]);
});
