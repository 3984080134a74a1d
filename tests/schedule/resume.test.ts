// Which earlier results `--resume` keeps, on the scripted backend. tests/e2e has the wiring, and what needs real output.
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { resolveLimits } from "../../src/core/options.ts";
import { asVariantSpec } from "../../src/engine/protocol.ts";
import { readContentStamp } from "../../src/engine/sources/file.ts";
import { follow, madeUpWorkload, scripted } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";

/** `tasks` has, for each instance by its name, what a task on it ends in under some limits. */
function lab(tasks) {
  const names = Object.keys(tasks);
  const box = new Sandbox(Object.fromEntries(names.map((name) => [name, name])));
  const resume = async ({ labels = ["s"], okExit = [0], fingerprint = "", seeds = undefined, ...options } = {}) => {
    const limits = resolveLimits(options);
    const command = { words: ["s"], env: {}, cwd: box.root };
    const workload = {
      ...madeUpWorkload(names, [], { cwd: box.root, answers: false }, { cwd: box.root, limits, seeds }),
      variants: labels.map((label) =>
        asVariantSpec({ kind: "program", label, fingerprint: label + fingerprint, command, settings: { okExit } }),
      ),
    };
    const calls = [];
    const backend = scripted(({ instance, seed }, variant) => {
      const path = box.path(names[instance]);
      calls.push([names[instance], ...(seeds ? [labels[variant], seed] : [])].join(" "));
      const file = { bytes: statSync(path).size, modified: Number(readContentStamp(path).split(":")[1]) };
      return { ...file, ...tasks[names[instance]](limits, okExit) };
    });
    const { start, end } = await follow(box, workload, { backend });
    return {
      calls: calls.sort(),
      redone: start.resumed?.redone,
      warnings: [...start.warnings, ...(end.warnings ?? [])],
    };
  };
  return { box, resume };
}

const using = (peakKb) => ({ notes: { metrics: { peak_kb: peakKb, cpu_ms: 1 } } });

const TASKS = {
  quick: () => using(1),
  slow: ({ timeoutMs }) => (timeoutMs < 1200 ? { verdict: "TLE", ...using(1) } : { solveMs: 1200, ...using(1) }),
  loud: ({ outputBytes }) => ({ verdict: outputBytes < 3000 ? "OLE" : "AC", ...using(1) }),
  large: ({ memoryBytes }) => ({ verdict: memoryBytes < 2 ** 30 ? "MLE" : "AC", ...using(2 ** 20) }),
  odd: (_, okExit) => (okExit.includes(10) ? using(1) : { verdict: "RTE", notes: { ...using(1).notes, exitCode: 10 } }),
};

const TIGHT = { timeoutMs: 600, outputBytes: 1000, memoryBytes: 2 ** 29 };
const LOOSE = { timeoutMs: 20_000, outputBytes: 10_000, memoryBytes: 2 ** 31, okExit: [0, 10] };

test.each([
  [TIGHT, {}, []],
  [TIGHT, { timeoutMs: 20_000 }, ["slow"]],
  [TIGHT, { outputBytes: 10_000 }, ["loud"]],
  [TIGHT, { memoryBytes: 2 ** 31 }, ["large"]],
  [TIGHT, { okExit: [0, 10] }, ["odd"]],
  [TIGHT, { timeoutMs: 500 }, []],
  [LOOSE, { timeoutMs: 900 }, ["slow"]],
  [LOOSE, { timeoutMs: 30_000 }, []],
  [LOOSE, { memoryBytes: 2 ** 29 }, ["large"]],
])("after a run with %j, the change %j runs only %j again", async (first, change, calls) => {
  const { resume } = lab(TASKS);
  expect((await resume(first)).calls).toHaveLength(5);
  expect((await resume({ ...first, ...change })).calls).toEqual(calls);
});

test("a changed solver or instance is run again, and the reason is named", async () => {
  const { box, resume } = lab({ a: () => ({}), b: () => ({}) });
  await resume();
  box.write({ b: "longer" });
  expect(await resume()).toMatchObject({ calls: ["b"], redone: { "instance changed": 1 } });
  expect(await resume({ fingerprint: "new" })).toMatchObject({ calls: ["a", "b"], redone: { "solver changed": 2 } });
});

test("a new solver or more seeds runs only what is new, and what is left out is named and kept", async () => {
  const { resume } = lab({ a: () => ({}) });
  await resume({ labels: ["x", "y"], seeds: 1 });
  expect((await resume({ labels: ["z", "y", "x"], seeds: 2 })).calls).toEqual(["a x 2", "a y 2", "a z 1", "a z 2"]);
  expect((await resume({ labels: ["y"], seeds: 2 })).warnings.join()).toMatch(
    /leaves out 4 earlier results of z and x/,
  );
  expect((await resume({ labels: ["x", "z"], seeds: 2 })).calls).toEqual([]);
});
