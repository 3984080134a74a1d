import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Backend } from "../../src/backends/backend.ts";
import { range } from "../../src/core/lists.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { Driver, oneByOne, type Work } from "../../src/schedule/driver.ts";
import { NOTHING, scripted } from "../support/runs.ts";

/** A backend whose items take `itemMs` each by its own account, and which does at most `mostDone` of a chunk. */
function paced({ capacity = 2, itemMs = 1, mostDone = Number.POSITIVE_INFINITY, starves = [] as number[] } = {}) {
  const seen = { sizes: [] as number[], done: [] as number[], events: [] as string[], inFlight: 0, mostInFlight: 0 };
  const backend: Backend = {
    capacity,
    chunkMs: 25,
    async run(chunk) {
      const { items } = chunk;
      seen.sizes.push(items.length);
      seen.mostInFlight = Math.max(seen.mostInFlight, ++seen.inFlight);
      seen.events.push(...items.map(({ instance }) => `${chunk.try} ${instance} beside ${seen.inFlight - 1}`));
      await nextTurn();
      seen.inFlight--;
      const done = items.slice(0, mostDone).map(({ instance }) => instance);
      const positions = [...items.keys()].map((position) => ({ position }));
      const starved = positions.filter(({ position }) => chunk.try === "first" && starves.includes(done[position]));
      seen.done.push(...done);
      return {
        ...NOTHING,
        results: packResults([]),
        rest: positions.slice(mostDone),
        starved,
        busyMs: done.length * itemMs,
      };
    },
    close: async () => {},
  };
  return { backend, seen };
}

function makeWork(instances: number[], more: Partial<Work> = {}): Work {
  const next = oneByOne(instances.map((instance) => ({ instance, source: "" })));
  return { settings: {}, variants: [], next, count: { unit: "", total: instances.length }, take() {}, ...more };
}

const feed = (backend: Backend, count: number, more: Partial<Work> = {}) =>
  new Driver(backend).run(makeWork(range(count), more));

const backends = fc.record({
  capacity: fc.integer({ min: 1, max: 5 }),
  itemMs: fc.constantFrom(0, 0.1, 5, 500),
  mostDone: fc.integer({ min: 1, max: 30 }),
});

test("every item is done and counted once, within the backend's capacity", async () => {
  await fc.assert(
    fc.asyncProperty(backends, fc.nat(120), async (settings, count) => {
      const { backend, seen } = paced(settings);
      const counts: number[] = [];
      await new Driver(backend, { onProgress: ({ done }) => counts.push(done) }).run(makeWork(range(count)));
      expect([seen.done.sort((a, b) => a - b), counts.at(-1)]).toEqual([range(count), count]);
      expect(seen.mostInFlight).toBe(Math.min(settings.capacity, count));
    }),
  );
});

test("works that overlap share the capacity, and none of an instance's items goes out beside the one that leads", async () => {
  const works = fc.array(fc.array(fc.nat(6), { maxLength: 30 }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(backends, works, async (settings, lists) => {
      const { backend, seen } = paced(settings);
      const [driver, answered] = [new Driver(backend), new Set<number>()];
      const blocksInstance = ({ instance }) => !answered.has(instance);
      const asked: number[] = [];
      const take = ({ items, rest }) => {
        for (const item of items.slice(0, items.length - rest.length)) {
          if (item.asks) asked.push(item.instance);
          answered.add(item.instance);
        }
      };
      const revise = (item) => ({ ...item, asks: blocksInstance(item) });
      await Promise.all(lists.map((list) => driver.run(makeWork(list, { blocksInstance, revise, take }))));
      expect([seen.done.sort(), asked.sort()]).toEqual([lists.flat().sort(), [...new Set(lists.flat())].sort()]);
      expect(seen.mostInFlight).toBeLessThanOrEqual(settings.capacity);
    }),
  );
});

test("chunks start at one item, grow to the backend's time, and shrink to a twelfth at the end", async () => {
  const { backend, seen } = paced({ itemMs: 1 });
  await feed(backend, 1000);
  expect([seen.sizes[0], Math.max(...seen.sizes), seen.sizes.at(-1)]).toEqual([1, 25, 3]);
});

test.each([
  [500, 1],
  [0, 4096],
])("items of %d ms travel at most %d at a time", async (itemMs, largest) => {
  const { backend, seen } = paced({ itemMs });
  await feed(backend, 32_000);
  expect(Math.max(...seen.sizes)).toBe(largest);
});

test("timed items travel together, and so does their rest", async () => {
  const { backend, seen } = paced({ mostDone: 1500 });
  await feed(backend, 2000, { settings: { timing: { generation: "", lane: 0 } } });
  expect([seen.sizes, seen.done]).toEqual([[2000, 500], range(2000)]);
});

test("starved tasks get their second try after all others, and alone", async () => {
  const { backend, seen } = paced({ capacity: 4, starves: [1, 2] });
  await feed(backend, 6, { settings: { try: "first" } });
  expect(seen.events.slice(6)).toEqual(["second 1 beside 0", "second 2 beside 0"]);
});

test("a work that has nothing for now is asked again after each reply", async () => {
  const { backend, seen } = paced();
  const ready = [0];
  const next = () => (ready.length > 0 ? { instance: ready.pop(), source: "" } : undefined);
  await feed(backend, 0, { next, take: ({ items: [{ instance }] }) => instance < 4 && ready.push(instance + 1) });
  expect(seen.done).toEqual(range(5));
});

test("a chunk carries only the variants of its items", async () => {
  const { backend } = paced();
  const carried: unknown[] = [];
  const run = (chunk) => carried.push([...chunk.variants]) && backend.run(chunk);
  const next = oneByOne([{ instance: 0, variants: [2] }, { instance: 1 }]);
  await feed({ ...backend, run }, 2, { next, variants: ["a", "b", "c"] });
  expect(carried).toEqual([[[2, "c"]], [...["a", "b", "c"].entries()]]);
});

test("an item that is no longer wanted is dropped, even one that was handed back", async () => {
  const { backend, seen } = paced({ capacity: 1, mostDone: 1 });
  await feed(backend, 5, { revise: (item) => (item.instance === 3 ? undefined : item) });
  expect(seen.done).toEqual([0, 1, 2, 4]);
});

test("after the signal nothing more is sent or reported", async () => {
  const { backend, seen } = paced();
  const stop = new AbortController();
  let outcomes = 0;
  const take = () => {
    outcomes++;
    stop.abort();
  };
  await feed(backend, 100, { signal: stop.signal, take });
  await nextTurn();
  await new Driver(backend, { signal: stop.signal }).run(makeWork(range(100), { take }));
  expect([seen.sizes, outcomes]).toEqual([[1, 1], 1]);
});

test("a failure of the backend, of the schedule or of whoever takes the replies ends it", async () => {
  const { backend } = paced();
  const fail = () => {
    throw new Error("full");
  };
  await expect(feed({ ...backend, run: () => Promise.reject(new Error("lost")) }, 5)).rejects.toThrow("lost");
  await expect(feed(backend, 5, { take: fail })).rejects.toThrow("full");
  await expect(feed(backend, 5, { next: fail })).rejects.toThrow("full");
});

test.for(
  ["AC", "RTE"].flatMap((verdict) =>
    [{}, { pace: "unqueued" }, { pace: "alone" }, { settings: { timing: {} } }].map((how) => ({ verdict, how })),
  ),
)("in a job, $verdict just before the signal does not count, with $how", async ({ verdict, how }) => {
  const takenBefore = async (signalMs: number) => {
    let taken = 0;
    const driver = new Driver(
      scripted(() => ({ verdict })),
      { signal: AbortSignal.timeout(signalMs), isInJob: true },
    );
    await driver.run({ settings: {}, variants: [{}], ...how, next: oneByOne([{ instance: 0 }]), take: () => taken++ });
    return taken;
  };
  expect([await takenBefore(20), await takenBefore(60_000)]).toEqual([0, 1]);
});
