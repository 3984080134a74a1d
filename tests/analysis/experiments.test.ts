// The figures of a paper, worked out from their definitions.

import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.ts";
import { EXPORTERS } from "../../src/export/index.ts";
import { tex } from "../../src/export/render/tex.ts";
import { runDocument } from "../../src/export/sections/run.ts";
import { gapPercent } from "../../src/record/known-values.ts";
import { numbered, recordOf, rowsIn, viewFor } from "../support/views.ts";

const textOf = (view, name: string) => [...(EXPORTERS[name](view) ?? [])].join("");
const csvOf = (view, name: string) => parse(textOf(view, name), { columns: true });
const LIMITS = { timeoutMs: 10_000, memoryBytes: 1e9, outputBytes: 1e6 };

const TIMES = [
  [10, 30, 70, 150, "TLE"],
  [30, 10, "TLE", 150, "TLE"],
  [20, 80, 35, "WA", "RTE"],
];
const timed = (at: number, variant: number) => {
  const own = TIMES[variant][at];
  return typeof own === "number" ? { solveMs: own } : { verdict: own, solveMs: 1 };
};
const timedView = () => viewFor(numbered(5), ["a", "b", "c"], timed, {}, { limits: LIMITS });

test("the shifted geometric mean is exp(mean(ln(t + s))) - s, with a thousandth of the limit as s", () => {
  const [a, b, , virtual] = timedView().report.ranking.rows.map(({ sgmMs }) => sgmMs);
  expect(a).toBeCloseTo((20 * 40 * 80 * 160 * 20_010) ** (1 / 5) - 10, 9);
  expect(b).toBeCloseTo((40 * 20 * 20_010 * 160 * 20_010) ** (1 / 5) - 10, 9);
  expect(virtual).toBeCloseTo((20 * 20 * 45 * 160 * 20_010) ** (1 / 5) - 10, 9);
});

test("a profile has the share of all instances within each factor of the best, and no unsolved one", () => {
  // The best times are 10, 10, 35 and 150. The quick failures are no rivals.
  const points = rowsIn(timedView(), "Performance profile");
  // Each curve's last point only carries it on to the end of the axis.
  const steps = ["a", "b", "c"].map((name) =>
    points
      .filter(({ solver }) => solver === name)
      .slice(0, -1)
      .map((point) => `${point["factor from the best time"]}: ${point["share of instances"]}`)
      .join(", "),
  );
  expect(steps).toEqual(["1: 0.4, 2: 0.6, 3: 0.8", "1: 0.4, 3: 0.6", "1: 0.2, 2: 0.4, 8: 0.6"]);
});

test("by-instance.csv has a time or a verdict for each solver, and under --cpu-limit the processor time", () => {
  expect(textOf(timedView(), "by-instance.csv").split("\n").slice(0, 5)).toEqual([
    "instance,a,b,c",
    "d/0.in,10,30,20",
    "d/1.in,30,10,80",
    "d/2.in,70,TLE,35",
    "d/3.in,150,150,WA",
  ]);
  const used = (_, variant) => ({ solveMs: 9 - variant, notes: { metrics: { cpu_ms: 2 + 2 * variant } } });
  const view = viewFor(numbered(1), ["instance", "=b"], used, {}, { limits: { ...LIMITS, cpuLimitMs: 5000 } });
  expect(textOf(view, "by-instance.csv")).toBe("instance,instance_,'=b\nd/0.in,2,4\n");
  const cactus = rowsIn(view, "Solved within a time").filter((point) => point["tasks solved"] === 1);
  const profile = rowsIn(view, "Performance profile").filter((point) => point["share of instances"] === 1);
  expect(
    cactus.map((point) => [
      point["processor time"],
      profile.find(({ solver }) => solver === point.solver)["factor from the best processor time"],
    ]),
  ).toEqual([
    [2, 1],
    [4, 2],
  ]);
  expect(EXPORTERS["by-instance.csv"](viewFor(numbered(2), ["a"], () => ({})))).toBeUndefined();
});

test("a gap is in percent of the listed value's size, and positive where it is worse", () => {
  const cases = [
    [110, 100, "min", 10],
    [90, 100, "min", -10],
    [90, 100, "max", 10],
    [-90, -100, "min", 10],
    [-110, -100, "max", 10],
    [10.1, 10, "min", 1],
    [0, 0, "min", 0],
    [1, 0, "min", null],
  ];
  expect(cases.map(([value, known, direction]) => gapPercent(value, known, direction))).toEqual(
    cases.map((own) => own[3]),
  );
});

const INSTANCES = ["s/0.in", "s/1.in", "t/2.in", "t/3.in"];
const COSTS = [
  [12, 30, 1000, 7],
  [10, 21, 1100, 7],
];
const costly = (metrics = {}) =>
  viewFor(
    INSTANCES,
    ["a", "b"],
    (at, variant) => ({ n: at < 2 ? 10 : 1000, notes: { metrics: { cost: COSTS[variant][at], ...metrics } } }),
    { best: [10, 20, 1000].map((value, at) => [at, value]) },
    { objective: { name: "cost", direction: "min" } },
  );

test("tables and plots by group and size have the gap, which the largest instance does not rule", () => {
  const view = costly();
  expect(csvOf(view, "results.csv").map(({ gap_pct }) => gap_pct)).toEqual(["20", "0", "50", "5", "0", "10", "", ""]);
  const means = ["by-group.csv", "by-size.csv"].map((name) =>
    csvOf(view, name).map(({ gap_pct_mean }) => gap_pct_mean),
  );
  expect(means).toEqual([0, 1].map(() => ["35", "0", "2.5", "10"]));
  expect(csvOf(view, "ranking.csv").map(({ solver, mean, gap_pct }) => [solver, mean, gap_pct].join())).toEqual([
    "b,284.5,5",
    "a,262.25,23.33333333",
    "(virtual best),259.5,1.666666667",
  ]);
  const gaps = (name, label) => rowsIn(view, name).flatMap((row) => (row.solver === label ? row["mean gap"] : []));
  expect([gaps("groups-0", "a"), gaps("groups-0", "b"), gaps("Gap against n", "a")]).toEqual([
    [35, 0],
    [2.5, 10],
    [35, 0],
  ]);
  expect(view.text).toMatch(/ b .* 5\.00% /);
});

test("in a stored run, a metric of the user's keeps the name gap_pct", () => {
  const view = costly({ gap_pct: 3 });
  expect(new Set(csvOf(view, "results.csv").map(({ gap_pct }) => gap_pct))).toEqual(new Set(["3"]));
});

test("a plain run over several sizes has time by n and the exponent, from the groups that have the sizes", () => {
  const sizes = [10, 20, 40, 15];
  const square = (at) => ({ n: sizes[at], solveMs: at < 3 ? sizes[at] ** 2 / 100 : 999 });
  const view = viewFor([...numbered(3), "other/1.in"], ["a"], square);
  expect(view.text).toMatch(
    /n = 10 +n = 20 +n = 40 +time grows as.*\na +1 ms +4 ms +16 ms +n\^2\.00 .* leaves out 1 group/,
  );
  expect(Number(csvOf(view, "scaling.csv")[0].exponent)).toBe(2);
  const two = viewFor(numbered(2), ["a"], square);
  expect([EXPORTERS["scaling.csv"](two), two.text.includes("grows")]).toEqual([undefined, false]);
});

test("under --cpu-limit, a benchmark too is ranked by processor time, and says that its speed-ups are not", () => {
  const used = (_, variant) => ({ solveMs: variant ? 30 : 10, notes: { metrics: { cpu_ms: variant ? 1 : 10 } } });
  const { report } = viewFor(
    numbered(8),
    ["burns", "naps"],
    used,
    { command: "bench" },
    { limits: { ...LIMITS, cpuLimitMs: 1000 } },
  );
  expect(report.conclusion).toMatch(/^In wall time: .*burns is 3.00× as fast.* naps wins over burns/);
});

test("an unfinished run is ranked on the tasks that all have had, so running first is no lead", () => {
  const record = recordOf(numbered(3), ["slow", "fast"], (at, variant) =>
    at === 2 && variant ? null : { solveMs: 8 - 3 * variant },
  );
  record.end = undefined;
  expect(
    analyse(record)
      .standings.rankings[0].rows.map(({ solver, tasks }) => `${solver} ${tasks}`)
      .slice(0, 2),
  ).toEqual(["fast 2", "slow 2"]);
});

test("long names that end alike stay apart in LaTeX", () => {
  const paths = ["a", "b"].map((folder) => `d/${folder}/${"x".repeat(60)}.in`);
  const text = tex(
    runDocument(
      viewFor(paths, ["s"], () => ({})),
      "paper",
    ),
  );
  expect(text.match(/^\w(?=\/.* & 1 ms)/gm)).toEqual(["a", "b"]);
});
