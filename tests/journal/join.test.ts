import { expect, test } from "vitest";
import { VariantComparer } from "../../src/analysis/changes.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom, type Random } from "../../src/core/random.ts";
import { PartJoiner } from "../../src/journal/join.ts";
import { madeUpRecord, resultWith } from "../support/runs.ts";

const namesOf = (count: number) => range(count).map((instance) => `d/${instance}.in`);

/** Roughly normal, with a standard deviation of 1. */
const noise = (random: Random) => 2 * (random.next() + random.next() + random.next() - 1.5);

/** Two instances on a machine with its own speed and noise. In each epoch, each solver is slowed on all its tasks alike. */
function timedPart(random: Random, ratio: number) {
  const part = madeUpRecord(namesOf(2), ["old", "new"], { command: "bench" });
  const [speed, spread] = [1 + 3 * random.next(), 0.01 + 0.1 * random.next()];
  const tasks = range(4).map((at) => ({ instance: at >> 1, variant: at & 1 }));
  for (const task of tasks) part.results.put(resultWith(task));
  for (const epoch of range(random.int(4, 14))) {
    const factors = [1, ratio].map((factor) => factor * speed * Math.exp(spread * noise(random)));
    const samples = tasks.map(({ instance, variant }) => [
      instance,
      variant,
      epoch + 1,
      1e6 * (instance + 1) * factors[variant],
    ]);
    part.apply({ type: "epoch", samples, probeMs: speed });
  }
  return part;
}

test("the interval of a merged benchmark misses the truth 1 time in 20, and uses every repeat", () => {
  const random = createRandom(1);
  const misses = range(1000).filter(() => {
    const whole = madeUpRecord(namesOf(8), ["old", "new"], { command: "bench" });
    const joiner = new PartJoiner(whole);
    const parts = range(4).map(() => timedPart(random, 1.2));
    for (const [at, part] of parts.entries()) joiner.add(part, { findInstance: (instance) => at + 4 * instance });
    joiner.addEpochs();
    expect(whole.samples.rows.flat().length).toBe(parts.flatMap(({ samples }) => samples.rows.flat()).length);
    const { interval, tasks } = new VariantComparer(whole).between(0, 1).time;
    expect(tasks).toBe(8);
    return interval[0] > Math.log(1.2) || interval[1] < Math.log(1.2);
  });
  expect(misses.length).toBeGreaterThan(25);
  expect(misses.length).toBeLessThan(70);
});

test.for([
  { hosts: ["a", "a"], conclusion: "better" },
  { hosts: ["a", "b"], conclusion: "inconclusive" },
])("a solver that is 1.5 times as fast on the hosts $hosts is $conclusion", ({ hosts, conclusion }) => {
  const whole = madeUpRecord(namesOf(20), []);
  const joiner = new PartJoiner(whole);
  for (const [at, host] of hosts.entries()) {
    const part = madeUpRecord(namesOf(20), [`solver${at}`], { machine: { host } });
    for (const instance of range(20))
      part.results.put(resultWith({ instance, solveMs: (at ? 100 : 150) + instance / 10 }));
    joiner.add(part, { findInstance: (instance) => instance });
  }
  expect(new VariantComparer(whole).between(0, 1).time.conclusion).toBe(conclusion);
});

test("counts from several processors compare only with the same mix", () => {
  const processorOf = (...processors: string[]) => {
    const joiner = new PartJoiner(madeUpRecord([], []));
    for (const [at, processor] of processors.entries())
      joiner.add(madeUpRecord([], [], { shard: { index: at + 1, count: 2 } }, { counter: { processor } }), {
        findInstance: () => 0,
      });
    return joiner.processor;
  };
  expect(processorOf("x", "x")).toBe("x");
  expect(processorOf("x", "y")).toBe(processorOf("x", "y"));
  expect(processorOf("x", "y")).not.toBe(processorOf("y", "x"));
});
