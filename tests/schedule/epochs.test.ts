import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.ts";
import { runView } from "../../src/export/report.ts";
import { SCHEDULES } from "../../src/schedule/index.ts";
import { follow, madeUpWorkload, scripted } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";

const INSTANCES = Array.from({ length: 10 }, (_, at) => `/d/${at}.in`);

async function bench(outcomeOf: Parameters<typeof scripted>[0], request: object = { repeat: 8 }) {
  const backend = scripted(outcomeOf, 2);
  const workload = madeUpWorkload(INSTANCES, ["a", "b"], request);
  const record = await follow(new Sandbox(), workload, { backend, schedule: SCHEDULES.bench });
  return { backend, record, report: runView("o", analyse(record)).report };
}

test("each epoch is timed on fresh threads, and the conclusion follows from its times", async () => {
  const { backend, report } = await bench((_, variant) => ({ solveMs: [40, 10][variant] }));
  const generations = new Set(backend.chunks.flatMap(({ timing }) => timing?.generation ?? []));
  // Two more are the look for remembered answers and the pilot, which are not recorded.
  expect([report.epochs, generations.size]).toEqual([8, 10]);
  expect(report.conclusion).toContain("b is 4.00× as fast as a");
});

test.each([
  ["passes", 10, 0, 3],
  ["fails", 20, 0, 3],
  ["passes a noisy solver", 10, 0.3, 96],
  ["stays undecided", 11, 0.3, 192],
])("a benchmark goes on just until its gate %s", async (_, ms, noise, epochs) => {
  const signs = new Map();
  const { report } = await bench(
    (_, variant, { timing }) => {
      if (!signs.has(timing?.generation)) signs.set(timing?.generation, (-1) ** signs.size);
      return { solveMs: 100 * (variant ? ms * Math.exp(noise * signs.get(timing?.generation)) : 10) };
    },
    { timeMs: 1e6, failSlower: "10%" },
  );
  expect([report.epochs, report.ok]).toEqual([epochs, ms === 10]);
});

test("steady times end it early, and wavering ones do not", async () => {
  const steady = await bench((_, variant) => ({ solveMs: [40, 10][variant] }), { timeMs: 1e6 });
  const levels = new Map<unknown, number>();
  const wavering = await bench(
    (_, variant, { timing }) => {
      if (!levels.has(timing?.generation)) levels.set(timing?.generation, levels.size % 2 ? 20 : 80);
      return { solveMs: variant ? 40 : levels.get(timing?.generation) };
    },
    { timeMs: 1e6 },
  );
  expect([steady.report.epochs, wavering.report.epochs]).toEqual([10, 40]);
});

/** The second variant hangs on one instance, from its second epoch on. */
function beginsToHang() {
  const [generations, seen] = [new Set(), { hangs: 0, callsAfter: 0 }];
  const outcomeOf = ({ instance }, variant, { timing }) => {
    generations.add(timing?.generation);
    if (variant === 1 && seen.hangs > 0) seen.callsAfter++;
    if (variant !== 1 || instance !== 3 || generations.size < 4) return { solveMs: 10 };
    seen.hangs++;
    return { verdict: "TLE" };
  };
  return { seen, outcomeOf };
}

test("a variant that begins to hang costs one time limit, and is timed no further", async () => {
  const { seen, outcomeOf } = beginsToHang();
  const { report } = await bench(outcomeOf);
  expect([seen, report.verdicts.TLE, report.epochs]).toEqual([{ hangs: 1, callsAfter: 0 }, 1, 8]);
  expect(report.conclusion).toContain("b is disqualified");
});

test("with --allow-timeouts only that task is timed no further", async () => {
  const { seen, outcomeOf } = beginsToHang();
  const { report } = await bench(outcomeOf, { repeat: 8, allowTimeouts: true });
  expect([seen.hangs, seen.callsAfter > 9 * 6, report.verdicts.TLE]).toEqual([1, true, 1]);
  expect(report.conclusion).not.toContain("disqualified");
});

test("a failure is tried again, and one that does not repeat is noted as that", async () => {
  let calls = 0;
  const { record } = await bench(({ instance }, variant) =>
    instance === 0 && variant === 0 && calls++ === 0 ? { verdict: "WA" } : {},
  );
  expect(record.results.get({ instance: 0, variant: 0 })).toMatchObject({
    verdict: "WA",
    notes: { varies: expect.anything() },
  });
});

test("an instance that changes meanwhile ends it", async () => {
  const changing = bench(({ instance }, _, { timing }) => ({ modified: timing && instance === 4 ? 2 : 1 }));
  await expect(changing).rejects.toThrow("/d/4.in changed between two runs of one task");
});

test.each([
  [10, 20],
  [35, 20],
  [35, 1.5],
])(
  "a module that takes %i ms, and is %d times as quick on what it has seen, is timed in fresh processes",
  async (ms, gain) => {
    const seen = new Set<string>();
    const { report } = await bench(({ instance, process }, variant, { timing }) => {
      const key = `${timing?.generation} ${instance}`;
      const isSeen = variant === 1 && !process && seen.has(key);
      if (variant === 1) seen.add(key);
      return { solveMs: isSeen ? ms / gain : ms };
    });
    expect(report.warnings).toContainEqual(expect.stringMatching(/^b is much quicker on an instance that it has seen/));
    expect(report.comparisons[2]).toMatchObject({ speedup: expect.closeTo(1), conclusion: "tie" });
  },
);

test("a solver whose answers outlast its process is named, and not called faster", async () => {
  const seen = new Set<number>();
  const { report } = await bench(({ instance }, variant) => {
    const isSeen = variant === 1 && seen.has(instance);
    if (variant === 1) seen.add(instance);
    return { solveMs: isSeen ? 1 : 20 };
  });
  expect(report.conclusion).toMatch(/; b seems to remember its answers\.$/);
  expect(report.comparisons[2]).toMatchObject({ speedup: expect.closeTo(20), conclusion: "inconclusive" });
});
