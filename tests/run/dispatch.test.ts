import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Backend, ChunkReply } from "../../src/backends/backend.ts";
import { range, sum } from "../../src/core/lists.ts";
import type { Item, Plan } from "../../src/engine/protocol.ts";
import { type Dispatch, dispatch } from "../../src/run/dispatch.ts";

/** A backend whose items take `itemMs` each by its own account, and which does at most `mostDone` of a chunk. */
function scripted({ capacity = 2, itemMs = 1, mostDone = Number.POSITIVE_INFINITY } = {}) {
  const seen = { sizes: [] as number[], done: [] as number[], inFlight: 0, mostInFlight: 0 };
  const backend: Backend = {
    capacity,
    chunkMs: 25,
    async run({ items }): Promise<ChunkReply> {
      seen.sizes.push(items.length);
      seen.mostInFlight = Math.max(seen.mostInFlight, ++seen.inFlight);
      await nextTurn();
      seen.inFlight--;
      const done = items.slice(0, mostDone).map(({ instance }) => instance);
      seen.done.push(...done);
      return { results: "[]", answers: [], passedOver: [], rest: items.slice(mostDone), busyMs: done.length * itemMs };
    },
    close: async () => {},
  };
  return { backend, seen };
}

function feed(backend: Backend, count: number, more: Partial<Dispatch> = {}): Promise<void> {
  const items = range(count).map((instance): Item => ({ instance, source: "" }));
  return dispatch({ backend, settings: { plan: {} as Plan }, items: items.values(), count, onOutcome() {}, ...more });
}

test("every item is done and counted once, within the backend's capacity", async () => {
  const backends = fc.record({
    capacity: fc.integer({ min: 1, max: 5 }),
    itemMs: fc.constantFrom(0, 0.1, 5, 500),
    mostDone: fc.integer({ min: 1, max: 30 }),
  });
  await fc.assert(
    fc.asyncProperty(backends, fc.nat(120), async (settings, count) => {
      const { backend, seen } = scripted(settings);
      const counts: number[] = [];
      await feed(backend, count, { onOutcome: (_, done) => counts.push(done) });
      expect([seen.done.sort((a, b) => a - b), sum(counts)]).toEqual([range(count), count]);
      expect(seen.mostInFlight).toBe(Math.min(settings.capacity, count));
    }),
  );
});

test("chunks start at one item, grow to the backend's time, and shrink at the end", async () => {
  const { backend, seen } = scripted({ itemMs: 1 });
  await feed(backend, 1000);
  expect([seen.sizes[0], Math.max(...seen.sizes), seen.sizes.at(-1)]).toEqual([1, 25, 1]);
});

test.each([
  [500, 1],
  [0, 1024],
])("items of %d ms travel at most %d at a time", async (itemMs, largest) => {
  const { backend, seen } = scripted({ itemMs });
  await feed(backend, 8000);
  expect(Math.max(...seen.sizes)).toBe(largest);
});

test("an item that is no longer wanted is dropped, even one that was handed back", async () => {
  const { backend, seen } = scripted({ capacity: 1, mostDone: 1 });
  await feed(backend, 5, { revise: (item) => (item.instance === 3 ? undefined : item) });
  expect(seen.done).toEqual([0, 1, 2, 4]);
});

test("after the signal nothing more is sent or reported", async () => {
  const { backend, seen } = scripted();
  const stop = new AbortController();
  let outcomes = 0;
  const onOutcome = () => {
    outcomes++;
    stop.abort();
  };
  await feed(backend, 100, { signal: stop.signal, onOutcome });
  await nextTurn();
  await feed(backend, 100, { signal: stop.signal, onOutcome });
  expect([seen.sizes, outcomes]).toEqual([[1, 1], 1]);
});

test("a failure of the backend, or of whoever takes the outcomes, ends it", async () => {
  const { backend } = scripted();
  await expect(feed({ ...backend, run: () => Promise.reject(new Error("lost")) }, 5)).rejects.toThrow("lost");
  const onOutcome = () => {
    throw new Error("full");
  };
  await expect(feed(backend, 5, { onOutcome })).rejects.toThrow("full");
});
