// The bulk loop is only a short cut: it gives the rows and the answers that the general pipeline gives.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { generate, solve } from "../../src/commands/in-process.ts";
import { computeChecksum } from "../../src/core/digest.ts";
import { Tasks } from "../../src/engine/task.ts";
import { prepareWorkload } from "../../src/plan/workload.ts";
import { BUILTIN_IDS, BUILTINS } from "../../src/problems/index.ts";
import { CASES } from "../support/paths.ts";
import { follow } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";
import { runsFor, sampled } from "../support/soak.ts";
import { thisThread } from "../support/this-thread.ts";

/** Patterns that look for nothing change no result, and keep a chunk from the bulk loop. */
const generalOnly = {
  ...thisThread,
  run: (chunk) => thisThread.run({ ...chunk, plan: { ...chunk.plan, patterns: {} } }),
};

/** Also counts the tasks that met the general pipeline. */
async function runIn(box: Sandbox, backend, request = {}) {
  rmSync(box.path("o"), { recursive: true, force: true });
  const general = vi.spyOn(Tasks.prototype, "run").mockClear();
  onTestFinished(() => general.mockRestore());
  const record = await follow(box, await prepareWorkload({ paths: ["d"], cwd: box.root, ...request }), { backend });
  const [results, files] = [record.results.all(), record.taskFiles("o")];
  // Only a task that takes long gets digests, or a note of its waits.
  const rows = results.map(
    ({ solveMs, checkMs, notes: { digest, referenceDigest, waitedMs, ...notes } = {}, ...row }) => ({
      ...{ ...row, notes, isTimed: [solveMs > 0, checkMs !== undefined] },
      answer: row.answered && box.read(files.fullPath(files.answerPath(record.taskName(row)))),
    }),
  );
  return { results, seen: { rows, passedOver: record.end.otherProblems.count }, inGeneral: general.mock.calls.length };
}

const clean = fc
  .record({
    problem: fc.constantFrom(...BUILTIN_IDS),
    n: fc.integer({ min: 1, max: 9 }),
    seed: fc.nat(),
    kind: fc.nat(),
  })
  .map(({ kind, ...recipe }) => {
    const families = [...BUILTINS[recipe.problem].families.keys()];
    return generate({ ...recipe, family: families[kind % families.length] });
  });

const casesIn = (folder: string) =>
  fc.constantFrom(...readdirSync(`${CASES}/${folder}`).map((name) => readFileSync(`${CASES}/${folder}/${name}`)));

/** One symbol in the place of another leaves an instance clean, infeasible or invalid. */
const damaged = fc
  .tuple(clean, fc.nat(), fc.constantFrom(..."WwlLSV.#1 \n"))
  .map(([text, at, symbol]) => text.slice(0, at % text.length) + symbol + text.slice((at % text.length) + 1));

const file = fc.oneof(
  { weight: 4, arbitrary: clean.map((text) => ({ ".in": text })) },
  { weight: 3, arbitrary: damaged.map((text) => ({ ".in": text })) },
  clean.map((text) => ({ ".in": text.replaceAll("\n", "\r\n") })),
  clean.map((text) => ({ ".in": text.trim() })),
  clean.map((text) => ({ ".in": text, ".ans": "wrong" })),
  clean.map((text) => ({ ".in.gz": gzipSync(text) })),
  clean.map((text) => ({ ".in.gz": text })),
  ...["infeasible", "invalid", "as-saved"].map((folder) => casesIn(folder).map((bytes) => ({ ".in": bytes }))),
);

const request = fc.constantFrom(
  {},
  { answers: false },
  { solvers: ["all"] },
  { solvers: ["dinic", "peel"] },
  { problem: "rooks", solvers: ["all"] },
  { solvers: ["all"], failFast: true },
  { timeoutMs: 1e-9 },
  { inputBytes: 60 },
);

sampled("both paths give the same rows, on folders of clean, untidy, invalid and infeasible files", async (share) => {
  const [box, verdicts] = [new Sandbox(), new Set<string>()];
  let inBulk = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(file, { maxLength: 20, size: "max" }), request, async (files, options) => {
      rmSync(box.path("d"), { recursive: true, force: true });
      box.write({ "d/first.in": "2\nW.\n..\n" });
      for (const [at, parts] of files.entries())
        for (const [ending, content] of Object.entries(parts)) box.write({ [`d/${at % 2}/${at}${ending}`]: content });
      const [both, general] = [await runIn(box, thisThread, options), await runIn(box, generalOnly, options)];
      expect(both.seen).toEqual(general.seen);
      inBulk += general.inGeneral - both.inGeneral;
      for (const { verdict } of both.results) verdicts.add(verdict);
    }),
    runsFor(share),
  );
  expect([[...verdicts].sort(), inBulk > 100]).toEqual([["AC", "INFEASIBLE", "INVALID", "TLE"], true]);
});

test("a task in the bulk loop that takes long has its instance's digest", async () => {
  const text = generate({ problem: "tournament", n: 100, family: "ladder" });
  const { results, inGeneral } = await runIn(new Sandbox({ "d/1.in": text }), thisThread, { solvers: ["dinic"] });
  expect([inGeneral, results[0].notes?.digest]).toEqual([0, computeChecksum(Buffer.from(text))]);
});

test.each([
  ["wrong", "..\n..\n", "WA"],
  ["right", solve("2\nW.\n..\n"), "AC"],
])("the bulk loop checks a built-in's answer that is %s", async (_, answer, verdict) => {
  const { solvers } = BUILTINS.rooks;
  const naive = solvers.get("naive");
  solvers.set("naive", () => Buffer.from(answer));
  onTestFinished(() => void solvers.set("naive", naive));
  const { results } = await runIn(new Sandbox({ "d/1.in": "2\nW.\n..\n" }), thisThread, { solvers: ["naive"] });
  expect(results).toMatchObject([{ verdict }]);
});
