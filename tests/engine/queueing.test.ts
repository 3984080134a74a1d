import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TOO_LATE, withQueueLock } from "../../src/engine/queueing.ts";

test("requests to different queues never overlap, and one that fails gives its turn back", async () => {
  const queues = [{}, {}, {}];
  const request = fc.record({ queue: fc.nat(2), fails: fc.boolean(), comesLater: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(request), async (requests) => {
      const running: number[] = [];
      let overlaps = 0;
      const ends = requests.map(async ({ queue, fails, comesLater }) => {
        if (comesLater) await nextTurn();
        await withQueueLock(queues[queue], undefined, async () => {
          overlaps += running.filter((other) => other !== queue).length;
          running.push(queue);
          await nextTurn();
          running.splice(running.indexOf(queue), 1);
          if (fails) throw new Error("failed");
        });
      });
      const failed = (await Promise.allSettled(ends)).map(({ status }) => status === "rejected");
      expect([overlaps, failed]).toEqual([0, requests.map(({ fails }) => fails)]);
    }),
  );
});

test("a request that has waited past its time does not run, and one to the same queue does not wait", async () => {
  const [queue, ran] = [{}, [] as string[]];
  const first = withQueueLock(queue, undefined, () => nextTurn().then(() => ran.push("first")));
  const late = withQueueLock({}, 0, () => ran.push("late"));
  await withQueueLock(queue, undefined, () => ran.push("same"));
  await expect(late).rejects.toBe(TOO_LATE);
  await first;
  expect(ran).toEqual(["same", "first"]);
});
