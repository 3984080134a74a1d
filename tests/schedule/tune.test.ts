import { expect, test } from "vitest";
import { analyseTuning } from "../../src/analysis/tuning/tuning.ts";
import { range } from "../../src/core/lists.ts";
import { costing, noiseOf, searchWith } from "../support/searches.ts";

const K = { k: "0.0..1" };
const slope = ({ k }) => costing(1 + Number(k));
const scaleOf = ({ instance }) => 10 ** (instance % 4);

const BOWL = { a: "0.0..1", b: "1..1000:log", mode: "x,y,z", idle: "0.0..1", spare: "on,off" };
const bowl = (setting, item) =>
  (1 + (setting.a - 0.2) ** 2 + 0.1 * (Math.log10(setting.b) - 2) ** 2 + (setting.mode === "z" ? 0 : 0.1)) *
  Math.exp(0.02 * noiseOf(setting, item.instance, item.seed));

test.for([
  ["a cost", "min", (cost) => cost],
  ["a score", "max", (cost) => 1 / cost],
  ["a score below zero", "max", (cost) => -cost],
])("a search finds the optimum of %s on instances of all scales, and the parameters that matter", async (row) => {
  const [, direction, shown] = row;
  const solver = (setting, item) => costing(scaleOf(item) * shown(bowl(setting, item)));
  const { best, search, parameters, test: final } = await searchWith(BOWL, solver, { tasks: 200, direction });
  expect([+best.params.a, Math.log10(best.params.b) / 3, best.params.mode]).toEqual([
    expect.closeTo(0.2, 0.6),
    expect.closeTo(2 / 3, 0.6),
    "z",
  ]);
  expect(parameters.flatMap(({ name, matters }) => (matters ? name : [])).sort()).toEqual(["a", "b", "mode"]);
  expect([search.tasks, final.conclusion, final.instances]).toEqual([200, "better", 10]);
});

test("the start is first, no task runs twice, and the test's instances come only when the budget is spent", async () => {
  const { items, record } = await searchWith(K, slope, { tasks: 60, start: "k=0.90", capacity: 4 });
  const tasks = items.flatMap(({ instance, seed, variants }) =>
    variants.map((variant) => `${instance} ${seed} ${variant}`),
  );
  expect([record.variants[0].params, items[0].variants, new Set(tasks).size]).toEqual([{ k: "0.90" }, [0], 80]);
  expect(items.map(({ instance }) => instance >= 40)).toEqual(range(70).map((at) => at >= 60));
  expect(items.slice(60).map(({ variants }) => variants.length === 2 && variants.includes(0))).not.toContain(false);
  // Settings are compared on the same instances and seeds.
  expect(new Set(items.slice(0, 60).map(({ instance, seed }) => `${instance} ${seed}`)).size).toBeLessThan(30);
});

test("a seed fixes the search", async () => {
  const settingsFor = async (seed) => (await searchWith(K, slope, { tasks: 30, seed })).record.variants;
  expect(await settingsFor(1)).toEqual(await settingsFor(1));
  expect(await settingsFor(2)).not.toEqual(await settingsFor(1));
});

test("a search ends before its budget when every setting has had every instance and seed", async () => {
  const { search, best } = await searchWith({ k: "2,1" }, slope, { seeds: 1, tasks: 500 });
  expect([search.tasks, best.params]).toEqual([80, { k: "1" }]);
});

test("a setting that gave a wrong answer is never chosen, though it seems the best", async () => {
  const solver = (setting, { instance }) => (setting.k === "0" && instance % 2 ? { verdict: "WA" } : slope(setting));
  const { best, rejected } = await searchWith({ k: "3,2,1,0" }, solver);
  expect([best.params, rejected.map(({ params }) => params)]).toEqual([{ k: "1" }, [{ k: "0" }]]);
});

const saying = (result, setting) => ({ notes: { ...slope(setting).notes, result } });

test.for([
  ["is wrong", (setting, isBad) => (isBad ? { verdict: "WA" } : slope(setting)), /^WA on \d+.in/],
  [
    "contradicts the start",
    (setting, isBad) => saying(isBad ? "NO" : "YES", setting),
    /says "NO", and the start says "YES"/,
  ],
])("where the best region %s on one instance in five, the search leaves it", async ([, solver, reason]) => {
  for (const seed of [1, 2, 3]) {
    const isBad = ({ k }, { instance }) => k < 0.3 && instance < 40 && instance % 5 === 0;
    const options = { seed, tasks: 200, start: "k=0.9", plan: { patterns: { result: "(.)" } } };
    const { best, rejected, record } = await searchWith(
      K,
      (setting, item) => solver(setting, isBad(setting, item)),
      options,
    );
    expect([best.params.k >= 0.3 && best.params.k < 0.45, rejected[0].reason]).toEqual([
      true,
      expect.stringMatching(reason),
    ]);
    const wrong = record.results.all().filter(({ verdict }) => verdict === "WA");
    expect(new Set(wrong.map(({ variant }) => variant)).size).toBe(wrong.length);
  }
});

test("an instance on which every setting is wrong is named, and none is chosen", async () => {
  const solver = (setting, { instance }) => (instance % 3 ? slope(setting) : { verdict: "WA" });
  const { best, said } = await searchWith(K, solver, { tasks: 60 });
  expect([best, said]).toEqual([null, expect.stringMatching(/Every setting that ran on \d+.in was wrong there/)]);
});

test("a right setting is chosen over a start that is cheaper and wrong", async () => {
  const solver = (setting, { instance }) => (setting.k === "0" && instance < 40 ? { verdict: "WA" } : slope(setting));
  const { best, said } = await searchWith({ k: "0,2,1" }, solver, { tasks: 30 });
  expect([best.params, said]).toEqual([{ k: "1" }, expect.stringMatching(/^The start failed, though/)]);
});

test("a setting that is quick by being wrong stops no other, and one that only hangs is not chosen", async () => {
  let calls = 0;
  const solver = ({ k }, { capMs }) => {
    if (k === "quick") return ++calls > 3 ? { verdict: "WA" } : { solveMs: 1 };
    return k === "hangs" || capMs < 900 ? { verdict: "TLE", notes: { capMs } } : { solveMs: 900 };
  };
  const bestOf = async (k) => (await searchWith({ k }, solver, { direction: null, tasks: 30 })).best?.params.k;
  expect(await bestOf("quick,hangs")).toBeUndefined();
  calls = 0;
  expect(await bestOf("quick,hangs,slow")).toBe("slow");
});

test("the largest number as a cost is only a bad cost", async () => {
  const solver = (setting) => (setting.k > 0.8 ? costing(Number.MAX_VALUE) : slope(setting));
  const { best, parameters } = await searchWith(K, solver, { tasks: 60 });
  expect([best.params.k < 0.1, Number.isFinite(parameters[0].effect)]).toEqual([true, true]);
});

test.for([
  ["WA", "WA on 43.in"],
  ["RTE", "it solved 9 of 10 tasks in the final test, and the start 10; RTE on 43.in"],
])("a finalist with a %s in the final test makes way for the next", async ([verdict, reason]) => {
  const solver = (setting, { instance }) => (setting.k === "0" && instance === 43 ? { verdict } : slope(setting));
  const { best, rejected, test: final } = await searchWith({ k: "3,2,1,0" }, solver);
  expect([best.params, final.gain]).toEqual([{ k: "1" }, expect.closeTo(0.5)]);
  expect(rejected).toEqual([{ params: { k: "0" }, reason, command: expect.stringContaining("43.in") }]);
});

test("crashes and timeouts count against a setting, and the search goes on", async () => {
  const solver = (setting, item) => {
    if (setting.k < 0.2) return { verdict: "RTE" };
    return setting.k < 0.4 && noiseOf(setting, item.instance) > 0 ? { verdict: "TLE" } : slope(setting);
  };
  const { best, search } = await searchWith(K, solver, { tasks: 150, start: "k=1" });
  expect([search.tasks, search.failed > 0, best.params.k >= 0.4 && best.params.k < 0.6]).toEqual([150, true, true]);
});

test("when the first 20 tasks all fail, it stops", async () => {
  const { search, best, said } = await searchWith(K, () => ({ verdict: "RTE" }), { capacity: 4 });
  expect([search.tasks, best, said]).toEqual([20, null, expect.stringContaining("its first 20 tasks all failed")]);
});

test("under a time objective a task is stopped once it cannot win, but never in the final test", async () => {
  const solver = ({ k }, { capMs, instance }) => {
    const solveMs = (1 + (instance % 3)) * 100 ** Number(k) * 20;
    return solveMs > capMs ? { verdict: "TLE", solveMs: capMs, notes: { capMs } } : { solveMs };
  };
  const { best, search, items } = await searchWith(K, solver, { direction: null });
  expect([+best.params.k, search.failed, search.stoppedEarly > 0]).toEqual([expect.closeTo(0, 1), 0, true]);
  expect(items.filter(({ instance, capMs }) => instance >= 40 && capMs)).toEqual([]);
  expect((await searchWith(K, slope, { tasks: 20 })).items.filter(({ capMs }) => capMs)).toEqual([]);
});

test("among few settings too, a slow one never runs to its end", async () => {
  const solver = ({ k }, { capMs }) => (k > capMs ? { verdict: "TLE", notes: { capMs } } : { solveMs: Number(k) });
  const { record } = await searchWith({ k: "20,10,9000" }, solver, { direction: null });
  expect(Math.max(...record.results.all().map(({ solveMs }) => solveMs))).toBe(20);
});

test("an instance that no setting solves gets few tasks, but more than the leader's", async () => {
  const solver = ({ k }, { instance }) => (instance % 2 ? { verdict: "TLE" } : { solveMs: 1 + Number(k) });
  const { items } = await searchWith(K, solver, { direction: null, tasks: 200, tests: 0 });
  const hard = items.filter(({ instance }) => instance % 2).map(({ instance, seed }) => `${instance} ${seed}`);
  expect(hard.length / new Set(hard).size).toBeCloseTo(3, 0);
});

test("what helps only on the training instances is no gain", async () => {
  const solver = ({ k }, item) => costing(item.instance < 40 ? 1 + Number(k) : 2 - k + 0.01 * noiseOf(k, item.seed));
  const { best, start, said } = await searchWith(K, solver, { tasks: 40 });
  expect([best.params, said]).toEqual([start, expect.stringMatching(/^Keep the start: .* is worse on 10 instances/)]);
});

test.for([0, 2])("with %i test instances the gain is unconfirmed, and the start is offered", async (tests) => {
  const { best, start, said } = await searchWith(K, slope, { tasks: 30, tests });
  expect([best.params, said]).toEqual([start, expect.stringMatching(/^Keep the start: .* k=0, is unconfirmed/)]);
});

test("a gain that the final test cannot tell from luck is not offered", async () => {
  const solver = ({ k }, { instance }) =>
    costing(k === "a" ? 100 : instance < 40 ? 95 : 99 * 1.2 ** ((-1) ** instance));
  const { best, test: final, said } = await searchWith({ k: "a,b" }, solver, { tasks: 20 });
  expect([best.params, final.gain > 0, said]).toEqual([
    { k: "a" },
    true,
    expect.stringContaining("k=b, shows no sure gain"),
  ]);
});

test.for([
  ["never varies", () => 0, 120, 140],
  ["varies with its seed", (seed) => seed % 3, 400, 400],
])("a solver that %s gets repeats only while they can differ", async ([, extra, fewest, most]) => {
  const { search } = await searchWith({ k: "3,1,2" }, ({ k }, { seed }) => costing(10 + Number(k) + extra(seed)), {
    tasks: 400,
  });
  expect([search.tasks >= fewest, search.tasks <= most]).toEqual([true, true]);
});

test("without noise, no setting that won on the same tasks is passed over", async () => {
  const solver = ({ k }, { instance }) => costing(1000 * (instance + 5) - (k - 40) ** 2);
  const searches = range(6).map((seed) => searchWith({ k: "1..200" }, solver, { tasks: 100, seed, direction: "max" }));
  for (const { record, test: final } of await Promise.all(searches)) {
    const roundsOf = (k) =>
      record.results
        .all()
        .flatMap(({ variant, instance, seed }) =>
          record.variants[variant].params.k === k ? `${instance} ${seed}` : [],
        );
    const [chosen, peak] = [roundsOf(final.params.k), roundsOf("40")];
    expect(final.params.k === "40" || !peak.some((round) => chosen.includes(round))).toBe(true);
  }
});

test("estimates and effects stay within what was measured", async () => {
  const costOf = ({ a, b }) => 100 + (a - 17) ** 2 + (b - 3) ** 2;
  const { record, parameters } = await searchWith({ a: "1..50", b: "1..9" }, (setting) => costing(costOf(setting)), {
    tasks: 200,
  });
  const offBy = analyseTuning(record).trials.map(({ variant, estimate }) =>
    Math.abs(Math.log(estimate / costOf(record.variants[variant].params))),
  );
  expect(Math.max(...offBy)).toBeLessThan(0.2);
  expect(parameters[0]).toMatchObject({ name: "a", effect: expect.toSatisfy((effect) => effect > 8 && effect < 12) });
});
