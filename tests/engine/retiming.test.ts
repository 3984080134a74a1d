import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { BuiltinSolver } from "../../src/engine/solvers/builtin.ts";
import { Retiming } from "../../src/engine/solvers/retiming.ts";
import { prepareWorkload } from "../../src/plan/workload.ts";
import { follow, madeUpWorkload, scripted } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";

/** One task whose calls take these times, the last of them from then on. */
function timed(retiming, times, bytes = 10_000) {
  for (let [repeats, shortestMs] = [0, Number.POSITIVE_INFINITY]; ; repeats++) {
    const ms = times[Math.min(repeats, times.length - 1)];
    shortestMs = Math.min(shortestMs, ms);
    if (!retiming.wantsRepeat(bytes, ms, shortestMs, repeats)) return { calls: repeats + 1, ms: shortestMs };
  }
}

function warmed() {
  const retiming = new Retiming();
  for (let task = 0; task < 500; task++) timed(retiming, [0.01]);
  return retiming;
}

test("the first instance is solved until the solver is warm, and the next ones twice", () => {
  const retiming = new Retiming();
  expect(timed(retiming, [...new Array(50).fill(0.05), 0.01]).ms).toBe(0.01);
  expect(timed(retiming, [0.015, 0.011])).toEqual({ calls: 2, ms: 0.011 });
});

test("a warm solver's ordinary task is called once, and a disturbed one again", () => {
  const retiming = warmed();
  expect(timed(retiming, [0.012])).toMatchObject({ calls: 1, ms: 0.012 });
  expect(timed(retiming, [3, 0.5, 0.01])).toEqual({ calls: 3, ms: 0.01 });
});

test("a slow instance stays slow, and does not cover for the next", () => {
  const retiming = warmed();
  expect(timed(retiming, [1.2, 1, 1.1])).toMatchObject({ calls: 4, ms: 1 });
  expect(timed(retiming, [0.1, 0.01]).ms).toBe(0.01);
  expect(timed(retiming, [60])).toMatchObject({ calls: 1, ms: 60 });
});

test("a larger instance is held against others of its size", () => {
  const retiming = warmed();
  timed(retiming, [0.5], 1e6);
  timed(retiming, [0.01]);
  expect(timed(retiming, [0.5], 1e6).calls).toBe(1);
});

test("where every tenth instance is slow, repeats cost a small share", () => {
  const retiming = new Retiming();
  let [neededMs, spentMs] = [0, 0];
  for (let task = 0; task < 20_000; task++) {
    const ms = task % 10 === 9 ? 2 : 0.1;
    neededMs += ms;
    spentMs += timed(retiming, [ms]).calls * ms;
  }
  expect(spentMs / neededMs).toBeLessThan(1.03);
});

test("beside a solver of the user's, a built-in is called once too", async () => {
  const backend = scripted();
  await follow(new Sandbox(), madeUpWorkload(["1.in"], ["mine"]), { backend });
  const callsWith = async (timesOnce) => {
    let calls = 0;
    const solver = new BuiltinSolver("rooks", "naive", { enter: () => calls++, leave() {} });
    // On a busy machine one call can outlast the whole warm-up, and is then not repeated. Not all of five will.
    for (let task = 0; task < 5; task++) await solver.solve({ input: Buffer.from("2\nW.\n..\n") }, { timesOnce });
    return calls;
  };
  expect([await callsWith(backend.chunks[0].timesOnce), (await callsWith(false)) > 5]).toEqual([5, true]);
});

test("--resume times a built-in again when a solver of the user's joins it, or leaves", async () => {
  const box = new Sandbox({ "d/1.in": "2\nW.\n..\n", "mine.mjs": 'export default () => "W.\\n.W\\n";' });
  const redoneWith = async (...solvers) => {
    const workload = await prepareWorkload({ paths: ["d"], solvers, answers: false, cwd: box.root });
    const file = statSync(box.path("d/1.in"));
    const backend = scripted(() => ({ problem: "rooks", bytes: file.size, modified: Math.round(file.mtimeMs * 1000) }));
    const { start } = await follow(box, workload, { backend }).finally(workload.release);
    return start.resumed?.redone;
  };
  const again = { "the other solvers changed how it is timed": 1 };
  await redoneWith("naive");
  expect(await redoneWith("naive", "mine.mjs")).toEqual(again);
  expect(await redoneWith("naive", "mine.mjs")).toEqual({});
  expect(await redoneWith("naive")).toEqual(again);
  expect(await redoneWith("naive", "scan")).toEqual({});
});
