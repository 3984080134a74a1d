// What is concluded from counts of instructions, on records whose counts and times are made up.
import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.ts";
import { range } from "../../src/core/lists.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { runView } from "../../src/export/report.ts";
import { areCountsUndecided, areTimesClear, hasGateDecided } from "../../src/schedule/bench/stopping.ts";
import { madeUpRecord, resultWith } from "../support/runs.ts";
import { compared, exitCodeOf } from "../support/views.ts";

const INSTANCES = ["a", "b"].flatMap((group) => range(3).map((at) => `/d/${group}/${at}.in`));
const GATE = { against: ["A"], failSlower: "1%" };

/**
 * A counted benchmark, in which a label with @ is a revision. A side has its factors of `counts` and `times`, with one
 * for each epoch. These apply to the instances that `isChanged` accepts.
 */
function counted(sides, request = GATE) {
  const labels = Object.keys(sides);
  const plan = { counter: { valgrind: "valgrind", processor: "one" } };
  const record = madeUpRecord(INSTANCES, labels, { command: "bench", request }, plan);
  const tasks = labels.flatMap((label, variant) => {
    const [solver, name] = label.split("@");
    if (name) record.variants[variant].revision = { solver, name, commit: name, subject: name, place: variant };
    const { isChanged = () => true, notes, power = 0, ...side } = sides[label];
    return INSTANCES.map((_, instance) => {
      const n = 10 ** ((instance % 3) + 1);
      const { counts = [1, 1], times = [1, 1, 1] } = isChanged(instance) ? side : {};
      return { instance, variant, n, notes, times, counts: counts.map((factor) => 1e7 * factor * n ** power) };
    });
  });
  const results = tasks.map(({ instance, variant, n, notes, counts }) =>
    resultWith({ instance, variant, n, notes: { metrics: { instructions: counts[0] }, ...notes } }),
  );
  record.apply({ type: "results", ...packResults(results) });
  const samples = (value) => tasks.map((task) => [task.instance, task.variant, 1, value(task)]);
  for (const epoch of tasks[0].times.keys())
    record.apply({ type: "epoch", samples: samples(({ times }) => 1e7 * times[epoch]), probeMs: 1 });
  for (const epoch of tasks[0].counts.keys())
    record.apply({ type: "counts", samples: samples(({ counts }) => counts[epoch]) });
  return record;
}

const reportOf = (record) => runView("o", analyse(record)).report;
const inGroupB = (instance) => instance >= 3;

test.each([
  ["equal counts", {}, 0, "runs as many instructions (within 0.1%)"],
  ["half a percent more", { counts: [1.005, 1.005] }, 0, "runs 0.5% more instructions and"],
  ["2% more", { counts: [1.02, 1.02] }, 1, "Regression: s runs 2% more instructions"],
  ["a third of the instructions", { counts: [1 / 3, 1 / 3] }, 0, "runs 3.00× fewer instructions"],
  ["2% more in less time", { counts: [1.02, 1.02], times: [0.5, 0.5, 0.5] }, 1, "but is 2.00× as fast"],
  ["1.5% more in one group", { counts: [1.015, 1.015], isChanged: inGroupB }, 1, "s on /d/b runs 1.5% more"],
  ["noisy times", { times: [0.7, 1.4, 1.05] }, 0, "The gate passes."],
  ["times that are 2% longer", { times: [1.02, 1.02, 1.02] }, 0, "The gate passes."],
  ["a sleep", { times: [1.5, 1.5, 1.5] }, 1, "Regression: s takes 1.50× as long"],
  ["fewer instructions and a sleep", { counts: [0.5, 0.5], times: [2, 2, 2] }, 1, "but takes 2.00× as long"],
  ["times that are longer by chance", { times: [0.98, 1.17, 1.06] }, 0, "The gate passes."],
  ["a sleep that noise blurs", { times: [1.1, 1.9, 1.3] }, 2, "its times suggest a slowdown of 39.5%"],
  ["counts that differ a little", { counts: [0.999, 1.001] }, 2, "its counts vary, so give it a fixed seed"],
  ["counts that differ much", { notes: { countVaries: true } }, 2, "does not do the same work each time"],
  ["a count that explains too little", { counts: [0.01, 0.01] }, 2, "explains too little of its time"],
  [
    "a small count beside a sleep",
    { counts: [1e-4, 1e-4], notes: { metrics: { instructions: 1000, cpu_ms: 1 } } },
    0,
    "fewer",
  ],
])("a 1%% gate on %s", (_, side, code, words) => {
  const report = reportOf(counted({ "s@A": {}, s: side }));
  expect([exitCodeOf(report), report.conclusion]).toEqual([code, expect.stringContaining(words)]);
});

test("times that are surely longer, but not surely past the margin, leave the gate undecided", () => {
  const times = range(12).map((epoch) => 1.02 + (epoch % 6) / 100);
  const report = reportOf(counted({ "s@A": { times: times.map(() => 1) }, s: { times } }));
  expect(report.undecided).toContain("its times suggest a slowdown of 4.49%");
});

test("a sleep in one group is not lost among the others", () => {
  const sides = { "s@A": {}, s: { times: [1.07, 1.07, 1.07], isChanged: inGroupB } };
  expect(reportOf(counted(sides, { ...GATE, failSlower: "5%" })).regressions).toEqual([
    expect.stringContaining("s on /d/b takes 1.07× as long"),
  ]);
});

test.each([
  [{ counts: [0.99, 0.99] }, "faster", "b wins over a: it runs 1% fewer instructions."],
  [{ counts: [0.99, 0.99], times: [2, 2, 2] }, "inconclusive", "the times and the counts disagree"],
  [{ counts: [2, 2], times: [0.5, 0.5, 0.5] }, "inconclusive", "the times and the counts disagree"],
  [{ times: [2, 2, 2] }, "inconclusive", "but takes 2.00× as long"],
  [{ counts: [1.0005, 1.0005] }, "tie", "within the margin of 0.1%"],
])("a rival with %j is %s", (side, conclusion, words) => {
  const report = reportOf(counted({ a: {}, b: side }, {}));
  expect(report.comparisons.find(({ solver }) => solver === "b")).toMatchObject({
    conclusion,
    measure: "instructions",
  });
  expect(report.conclusion).toContain(words);
});

test("a lone solver's counts that vary are warned of", () => {
  expect(reportOf(counted({ a: {} }, {})).warnings).toEqual([]);
  expect(reportOf(counted({ a: { notes: { countVaries: true } } }, {})).warnings).toEqual([
    expect.stringContaining("the counts of a prove nothing"),
  ]);
});

test("growth goes by the counts", () => {
  expect(reportOf(counted({ a: { power: 2 } }, {})).scaling[0].exponent).toBeCloseTo(2, 6);
});

test("along commits, every step in the count is named, and so is a step in time alone", () => {
  const factors = [1, 1, 1.004, 1.03, 1.05, 1.09, 1.12, 1.12, 1.2];
  const sides = factors.map((factor, at) => [
    `s@${at}`,
    { counts: [factor, factor], times: range(3).map(() => (at < 7 ? 1 : 2)) },
  ]);
  const { commits } = reportOf(counted(Object.fromEntries(sides), { commits: "0..8" }));
  expect(commits.map(({ remark }) => /[\d.]+[%×] \w+ \w+/.exec(remark)?.[0])).toEqual([
    ...[undefined, undefined, "0.4% more instructions", "2.59% more instructions", "1.94% more instructions"],
    ...["3.81% more instructions", "2.75% more instructions", "2.00× as long", "7.14% more instructions"],
  ]);
});

test.each([
  ["clear", {}, [true, true, false]],
  ["suspect in time", { times: [1.1, 1.9, 1.3] }, [false, false, false]],
  ["slower in three times that agree", { times: [1.05, 1.05, 1.05] }, [false, true, false]],
  ["perhaps slower in time", { times: [0.98, 1.17, 1.06] }, [false, false, false]],
  ["noisy in its counts", { counts: [0.999, 1.001] }, [false, true, true]],
])("a change that is %s gets the repeats that it needs", (_, side, wanted) => {
  const [gated, ungated] = [GATE, { against: ["A"] }].map((request) => counted({ "s@A": {}, s: side }, request));
  expect([hasGateDecided(gated), areTimesClear(ungated), areCountsUndecided(gated)]).toEqual(wanted);
  expect(areCountsUndecided(ungated)).toBe(wanted[2]);
});

test.each([
  [{}, 0],
  [{ counts: [1.02, 1.02] }, 1],
  [{ times: [1.5, 1.5, 1.5] }, 1],
  [{ times: [0.8, 1.6, 1.1] }, 0],
  [{ times: [1.2, 3, 2] }, 2],
])("compare gates two counted runs, of which the new has %j", (side, code) => {
  expect(compared(counted({ s: {} }, {}), counted({ s: side }, {}), { failSlower: "1%" }).code).toBe(code);
});
