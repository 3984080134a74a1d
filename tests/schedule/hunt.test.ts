import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Driver } from "../../src/schedule/driver.ts";
import { hunt, recipeAt } from "../../src/schedule/stress/hunt.ts";
import { Stress } from "../../src/schedule/stress/stress.ts";
import { madeUpWorkload, scripted } from "../support/runs.ts";

const SPACE = { families: ["plain"], sizes: { min: 1, max: 50 }, seed: 7 };
const { plan, variants } = madeUpWorkload([], ["a"]);

function stress(outcomeOf: Parameters<typeof scripted>[0]) {
  const [driver, signal] = [new Driver(scripted(outcomeOf)), new AbortController().signal];
  return new Stress({ driver, plan, variants, signal, timeMs: 20, shrinks: false, onStatus() {} });
}

const isGenerated = ({ source }) => "seed" in source;

test("the hunt finds the failure with the lowest number, however the replies race", async () => {
  const failing = fc.uniqueArray(fc.nat(300), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(failing, fc.infiniteStream(fc.nat(6)), async (numbers, delays) => {
      const backend = scripted(({ instance }) => (numbers.includes(instance) ? { verdict: "WA" } : {}));
      const run = async (chunk) => {
        for (let turns = delays.next().value; turns > 0; turns--) await nextTurn();
        return backend.run(chunk);
      };
      const setup = { driver: new Driver({ ...backend, run }), plan, variants };
      const found = await hunt(setup, { space: SPACE, from: 0, hasTime: () => true, onResult() {} });
      expect(found?.recipe).toEqual(recipeAt(SPACE, Math.min(...numbers)));
    }),
    { numRuns: 50 },
  );
});

test("with no failure it ends when the time is spent, and counts apart what proves nothing", async () => {
  let [usable, unusable] = [0, 0];
  const hunter = stress(({ instance }) => (instance % 3 ? ++usable && {} : ++unusable && { verdict: "INVALID" }));
  expect(await hunter.fromGenerated(SPACE)).toBeUndefined();
  expect([hunter.tally.instances, hunter.tally.unusable, usable > 0]).toEqual([usable, unusable, true]);
});

test.each([
  ["no shrinker", "WA"],
  ["not repeatable", "AC"],
])("a catch is tried again, and stops as %j if that gives %s", async (stop, again) => {
  const hunter = stress((item) => ({ verdict: isGenerated(item) ? "WA" : again }));
  expect(await hunter.fromGenerated(SPACE)).toMatchObject({ stop, best: { result: { verdict: "WA" } } });
});

test("a solver that exceeds only the hunt's short limit is not caught", async () => {
  const limits = new Set<number>();
  const hunter = stress((_item, _variant, { plan: { limits: taskLimits } }) => {
    limits.add(taskLimits.timeoutMs);
    return taskLimits.timeoutMs < 2000 ? { verdict: "TLE" } : { solveMs: 2000 };
  });
  expect(await hunter.fromGenerated(SPACE)).toBeUndefined();
  expect(limits).toContain(plan.limits.timeoutMs);
});
