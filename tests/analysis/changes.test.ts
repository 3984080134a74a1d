// What is concluded from revisions, on records whose times are made up.
import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { runView } from "../../src/export/report.ts";
import { madeUpRecord, resultWith } from "../support/runs.ts";

const INSTANCES = range(6).map((at) => `/d/${at}.in`);

/** A label with @ is a revision. `timeOf` makes it a benchmark. */
function reportOf(
  labels,
  request,
  { timeOf = undefined, resultOf = () => ({}), epochs = 5, plan = {}, unbuilt = undefined } = {},
) {
  const record = madeUpRecord(INSTANCES, labels, { command: timeOf ? "bench" : "run", request, unbuilt }, plan);
  for (const [place, spec] of record.variants.entries()) {
    const [solver, name] = spec.label.split("@");
    if (name) spec.revision = { solver, name, commit: name, subject: `Commit ${name}`, place };
  }
  const results = labels.flatMap((label, variant) =>
    INSTANCES.map((_, instance) => resultWith({ instance, variant, notes: {}, ...resultOf(label, instance) })),
  );
  record.apply({ type: "results", ...packResults(results) });
  for (const epoch of timeOf ? range(epochs) : []) {
    const times = labels.map((label, variant) => timeOf(label, epoch, variant));
    const solved = results.filter(({ verdict }) => verdict === "AC" || verdict === "UNCHECKED");
    const samples = solved.map(({ instance, variant }) => [
      instance,
      variant,
      epoch,
      1e6 * (instance + 1) * times[variant],
    ]);
    record.apply({ type: "epoch", samples, probeMs: 1 });
  }
  return runView("o", analyse(record)).report;
}

const GATE = { against: ["A"], failSlower: "10%", repeat: 5 };
const codeOf = ({ ok, undecided }) => (ok ? 0 : undecided ? 2 : 1);
const slowed =
  (factor, noise = 0) =>
  (label, epoch) =>
    label.includes("@") ? 1 : factor * (1 + (epoch % 2 ? noise : -noise));
const failing =
  (wanted, count, verdict = "WA") =>
  (label, instance) =>
    wanted.includes(label) && instance < count ? { verdict } : {};

test.each([
  ["equal code", { timeOf: slowed(1, 0.05) }, 0],
  ["a slowdown within the threshold", { timeOf: slowed(1.08) }, 0],
  ["a slowdown past it", { timeOf: slowed(1.3, 0.02) }, 1],
  ["one that noise may explain", { timeOf: slowed(1.3, 0.3) }, 2],
  ["timings that rule nothing out", { timeOf: slowed(1, 0.9) }, 2],
  ["a wrong answer", { timeOf: slowed(0.5), resultOf: failing(["s"], 1) }, 1],
  ["a wrong answer on both sides", { timeOf: slowed(1), resultOf: failing(["s", "s@A"], 1) }, 1],
  ["a wrong answer of the revision alone", { timeOf: slowed(1), resultOf: failing(["s@A"], 1) }, 0],
  ["a slowdown that comes with the fix", { timeOf: slowed(2), resultOf: failing(["s@A"], 1) }, 1],
  ["a revision that solved nothing", { timeOf: slowed(2), resultOf: failing(["s@A"], 6, "RTE") }, 2],
  ["a checker that failed on the revision", { timeOf: slowed(1), resultOf: failing(["s@A"], 1, "JE") }, 1],
  [
    "other answers that nothing checks",
    { timeOf: slowed(0.5), resultOf: (label) => ({ verdict: "UNCHECKED", notes: { answerDigest: label.length } }) },
    2,
  ],
])("the gate's exit code for %s", (_, making, code) => {
  expect(codeOf(reportOf(["s@A", "s"], GATE, making))).toBe(code);
});

test("a gate with nothing to compare says so, and a solver that the revision lacks is only checked", () => {
  const { undecided } = reportOf(["s@A", "s"], GATE, { timeOf: slowed(1), resultOf: failing(["s@A"], 6) });
  expect(undecided).toContain("there is nothing to compare; see why s@A has none");
  const making = { timeOf: (label) => (label === "b" ? 9 : 1), unbuilt: [{ solver: "b", name: "A", isMissing: true }] };
  const added = reportOf(["s@A", "s", "b"], GATE, making);
  expect([codeOf(added), added.conclusion]).toEqual([0, expect.stringContaining("Against A, b is new")]);
  expect(codeOf(reportOf(["s@A", "s", "b"], GATE, { ...making, resultOf: failing(["b"], 1) }))).toBe(1);
});

test("each solver is held against its own first revision, or else against the baseline", () => {
  const times = { "a@A": 1, "a@B": 0.5, a: 1, "b@A": 5, "b@B": 9, b: 7 };
  const timeOf = (label) => times[label];
  expect(reportOf(Object.keys(times), GATE, { timeOf }).regressions).toEqual([
    "b takes 1.40× as long (1.40× to 1.40×)",
  ]);
  expect(codeOf(reportOf(["a", "b"], { failSlower: "10%" }, { timeOf }))).toBe(1);
  expect(codeOf(reportOf(["b", "a"], { failSlower: "10%" }, { timeOf }))).toBe(0);
});

const costing = (name, costOf) => ({
  resultOf: (label, instance) => ({ notes: { metrics: { [name]: costOf(label, instance) } } }),
  plan: { objective: { name, direction: "min" } },
});

test.each([
  [101, 0],
  [102, 1],
  [50, 0],
])("--fail-worse of one percent, on a cost that goes from 100 to %d, exits with %d", (cost, code) => {
  const making = costing("cost", (label) => (label === "s" ? cost : 100));
  expect(codeOf(reportOf(["s@A", "s"], { against: ["A"], failWorse: "1%" }, making))).toBe(code);
});

const COMMITS = range(31).map((at) => `s@${at}`);
const namedIn = ({ commits }) => commits.flatMap(({ changed }, at) => (changed.length > 0 ? at : []));

test("of 30 commits on a drifting, noisy machine, the slow one is named, and seldom another", () => {
  const outcomes = range(60).map((seed) => {
    const random = createRandom(seed);
    const normal = () => range(12).reduce((total) => total + random.int(0, 1e6) / 1e6, -6);
    const [slow, drift, luck] = [
      1 + (seed % 30),
      range(3).map(() => 0.2 * normal()),
      COMMITS.map(() => 0.01 * normal()),
    ];
    const timeOf = (_, epoch, at) =>
      Math.exp(drift[epoch] + luck[at] + 0.04 * normal()) * (at < slow ? 1 : 1.3) * (random.int(0, 50) ? 1 : 1.5);
    const named = namedIn(reportOf(COMMITS, { commits: "a..b" }, { timeOf, epochs: 3 }));
    return { isFound: named.includes(slow), isAlone: named.every((at) => at === slow) };
  });
  expect(outcomes.filter(({ isFound }) => isFound).length).toBeGreaterThanOrEqual(58);
  expect(outcomes.filter(({ isAlone }) => isAlone).length).toBeGreaterThanOrEqual(55);
});

test("a slowdown that the next commit takes back names both, and neither bad luck nor a slow slide names any", () => {
  const along = (timeOf) =>
    reportOf(COMMITS, { commits: "a..b" }, { timeOf: (_, epoch, at) => timeOf(at) + 0.002 * ((epoch * at) % 3) });
  expect(namedIn(along((at) => (at === 7 ? 1.3 : 1)))).toEqual([7, 8]);
  const unlucky = (_, epoch, at) => (at === 7 && epoch > 0 ? 1.2 : 1) + 0.002 * ((epoch * at) % 3);
  expect(namedIn(reportOf(COMMITS, { commits: "a..b" }, { timeOf: unlucky, epochs: 3 }))).toEqual([]);
  const slide = along((at) => 1.01 ** at);
  expect([namedIn(slide), slide.conclusion]).toEqual([
    [],
    expect.stringContaining("From 0 to 30, s takes 1.35× as long"),
  ]);
});

test("a gate over commits fails where the last does not build, and not for an earlier one", () => {
  const gated = (place) =>
    reportOf(
      ["s@0", "s@1"],
      { commits: "a..b", failSlower: 10 },
      { timeOf: () => 1, unbuilt: [{ solver: "s", name: "x", subject: "", place, reason: "" }] },
    );
  expect([gated(0.5).regressions, gated(2).regressions]).toEqual([[], ["s does not build at x"]]);
  const alone = reportOf(["s@0"], { commits: "a..b", failSlower: 10 }, { timeOf: () => 1 });
  expect(alone.undecided).toContain("s builds at no earlier commit");
});

test("a commit that solves fewer tasks is not taken for faster", () => {
  const resultOf = (label, instance) => (label === "s@2" && instance > 2 ? { verdict: "WA" } : {});
  const { commits } = reportOf(COMMITS.slice(0, 5), { commits: "a..b" }, { timeOf: () => 1, resultOf });
  expect(commits.map(({ changed }) => `${changed}`)).toEqual(["", "", "verdicts", "verdicts", ""]);
});

test("any change of a score that repeats is named, and of one that varies only a sure one", () => {
  const costOf = (label, instance) => (instance + 1) * (Number(label.slice(2)) < 20 ? 100 : 150);
  const named = (name, own) => namedIn(reportOf(COMMITS, { commits: "a..b" }, costing(name, own)));
  expect(
    named("cost", (label, instance) => costOf(label, instance) + Number(label === "s@30" && instance === 0)),
  ).toEqual([20, 30]);
  const random = createRandom(1);
  for (const name of ["cpu_ms", "cost"])
    expect(named(name, (label, instance) => costOf(label, instance) * (1 + random.int(0, 100) / 1000))).toEqual([20]);
});

test("a commit has one figure, in its remark, its row and the benchmark's comparisons", () => {
  const timeOf = (_, epoch, at) => (at > 0 ? 1.3 + at / 1000 : 1) + 0.01 * ((epoch + at) % 3);
  const { commits, comparisons } = reportOf(COMMITS.slice(0, 9), { commits: "a..b" }, { timeOf });
  const { speedup, ciLow, ciHigh } = comparisons.find(({ solver }) => solver === "s@1");
  const [figure, low, high] = [speedup, ciHigh, ciLow].map((value) => (1 / value).toFixed(2));
  expect(commits[1]).toMatchObject({
    speedup,
    ciLow,
    ciHigh,
    remark: `takes ${figure}× as long (${low}× to ${high}×)`,
  });
});
