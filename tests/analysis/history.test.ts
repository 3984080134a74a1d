import { expect, test } from "vitest";
import { buildHistory } from "../../src/analysis/history.ts";
import { digestRun } from "../../src/analysis/run-digest.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { historyView } from "../../src/export/sentences/history.ts";
import { madeUpRecord, resultWith } from "../support/runs.ts";

/** A null cost is a failure. */
function runOf(
  day: number,
  costs: (number | null)[],
  { folder = "/d", direction = "min", unit = "", notes = {}, ...facts } = {},
) {
  const instances = costs.map((_, at) => `${folder}/${at}.in`);
  const record = madeUpRecord(
    instances,
    ["s"],
    { startedAt: `2020-01-0${day}T00:00:00Z` },
    { objective: { name: "cost", direction } },
  );
  const results = costs.map((cost, instance) =>
    resultWith({
      ...{ instance, verdict: cost === null ? "WA" : "AC", ...facts },
      notes: { metrics: { cost: cost ?? 0 }, ...(unit && { values: { cost: { unit } } }), ...notes },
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
  expect(conclusion).toMatch(/best cost is s in day1\. Against s in day1, s in day2 .* 100% worse.* 1 run was starved/);
  expect(sets[0].rows.map(({ starved }) => starved)).toEqual([undefined, undefined, true]);
  runs[1].judge.rules = "another";
  expect(historyView(buildHistory(runs), []).report.conclusion).not.toContain("closest");
});

test("times are converted to one unit", () => {
  const [{ rows }] = buildHistory([runOf(1, [900], { unit: "ms" }), runOf(2, [1.8], { unit: "s" })]);
  expect(rows).toMatchObject([{ relative: 1 }, { mean: 1800, relative: 0.5 }]);
});

test.each([
  ["instances", [1], {}],
  ["instances", [1, 1], { folder: "/e", modified: 2, notes: {} }],
  ["contents", [1, 1], { bytes: 2 }],
  ["contents", [1, 1], { notes: { digest: 2 } }],
  ["objective", [1, 1], { direction: "max" }],
  ["unit", [1, 1], { unit: "%" }],
  ["problem", [1, 1], { problem: "other" }],
])("a run that differs in its %s is set apart, and sets no best for the others", (difference, costs, own) => {
  const usual = { notes: { digest: 1 } };
  const sets = buildHistory([
    runOf(1, [10, 10], usual),
    runOf(2, [10, 10], usual),
    runOf(3, costs, { ...usual, ...own }),
  ]);
  expect(sets).toMatchObject([{ rows: [{ relative: 1 }, { relative: 1 }] }, { difference, rows: [{ run: "day3" }] }]);
});

test("copies are known by their digests, and files that were written again without one are said", () => {
  const [digested, later] = [{ notes: { digest: 1 } }, { modified: 2 }];
  expect(buildHistory([runOf(1, [1], digested), runOf(2, [1], { ...digested, ...later, folder: "/e" })])).toMatchObject(
    [{ unverified: undefined }],
  );
  expect(buildHistory([runOf(1, [1]), runOf(2, [1], later)])).toMatchObject([{ unverified: "/d/0.in" }]);
});
