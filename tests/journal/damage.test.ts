import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { rebuildReports } from "../../src/commands/reports.ts";
import { SolvepoolError } from "../../src/core/errors.ts";
import { range } from "../../src/core/lists.ts";
import { readSeal, sealLine } from "../../src/journal/format.ts";
import { readRun } from "../../src/journal/read.ts";
import { prepareWorkload } from "../../src/plan/workload.ts";
import { everyTask } from "../../src/schedule/every-task.ts";
import { damaged, damages } from "../support/damage.ts";
import { follow, madeUpWorkload, openRun, scripted } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";
import { runsFor, sampled } from "../support/soak.ts";

const JOURNAL = "o/journal.ndjson";

function project(): Sandbox {
  const boards = range(12).map((k) => [`d/${k}.in`, k % 5 === 3 ? "2\nWW\n..\n" : "2\nW.\n..\n"]);
  return new Sandbox({ ...Object.fromEntries(boards), "o/.keep": "" });
}

async function invoke(box: Sandbox, solvers: string[], paths = ["d"]) {
  const request = { paths, problem: "rooks", solvers, answers: false, cwd: box.root };
  return (await follow(box, await prepareWorkload(request))).start;
}

/** Without times, which a task that runs again does not repeat. */
const untimed = (rows) => rows.map(({ solve_ms, check_ms, ...row }) => row);

function report(box: Sandbox) {
  try {
    return { ...rebuildReports(box.path("o")).report, rows: box.csv("o/results.csv") };
  } catch (error) {
    if (error instanceof SolvepoolError) return { error: error.message };
    throw error;
  }
}

async function damageAndMend(share: number) {
  const box = project();
  await invoke(box, ["naive", "scan"], ["d/1.in", "d/2.in"]);
  await invoke(box, ["scan"]);
  const truth = report(box).rows;
  const whole = readFileSync(box.path(JOURNAL));
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(damages, async (some) => {
      const bytes = damaged(whole, some);
      box.write({ [JOURNAL]: bytes });
      const { rows = [], finished, warnings, error } = report(box);
      const isCut = whole.subarray(0, bytes.length).equals(bytes) || !`${bytes}`.match(/\n\{"type":"end".*\n/);
      if (finished) expect(rows).toEqual(truth);
      else if (error) expect(error).toMatch(/is damaged|has no run/);
      else if (!isCut) expect(warnings[0]).toContain("the journal is damaged");
      expect(truth).toEqual(expect.arrayContaining(rows));
      seen.add(finished ? "whole" : error ? "refused" : rows.length < truth.length ? "rows lost" : "noticed");

      await invoke(box, ["scan"]);
      const mended = report(box);
      expect([mended.finished, untimed(mended.rows)]).toEqual([true, untimed(truth)]);
    }),
    runsFor(share),
  );
  expect([...seen].sort()).toEqual(["noticed", "refused", "rows lost", "whole"]);
}

sampled(
  "after any damage, report gives true rows or says what is lost, and --resume ends with the true ones",
  damageAndMend,
);

test("the results of a variant go with the line that added it, and the loss is noticed", async () => {
  const box = new Sandbox();
  const run = openRun(box, madeUpWorkload(["/d/1.in"], ["a"]), { backend: scripted() });
  for (const k of ["1", "2"]) await run.addVariant("a", { k });
  await everyTask(run);
  run.end(true);
  expect(report(box).rows.map(({ solver }) => solver)).toEqual(["a", "a[k=1]", "a[k=2]"]);
  box.write({ [JOURNAL]: box.read(JOURNAL).replace(/\{"type":"variant".*\n/, "") });
  expect(report(box)).toMatchObject({ finished: false, rows: [{ solver: "a" }] });
});

test("no changed byte of a line goes unnoticed", () => {
  const line = sealLine('{"type":"results","rows":[[1,"é"]]}', { invocation: 7, number: 3 }).subarray(0, -1);
  expect(readSeal(line)).toEqual({ invocation: 7, number: 3 });
  const unnoticed = range(line.length).flatMap((at) =>
    range(255).filter(
      (step) => typeof readSeal(Buffer.from(line).fill((line[at] + step + 1) % 256, at, at + 1)) === "object",
    ),
  );
  expect(unnoticed).toEqual([]);
});

test("a seal holds the standard CRC-32, also on a Node that has no function for it", () => {
  const line = () => `${sealLine('{"a":1}', { invocation: 7, number: 3 })}`;
  const expected = '{"a":1,"seal":"7.3.d9c2443b"}\n';
  expect(line()).toBe(expected);
  const zlib = createRequire(import.meta.url)("node:zlib");
  const original = Object.getOwnPropertyDescriptor(zlib, "crc32");
  Object.defineProperty(zlib, "crc32", { value: undefined, configurable: true });
  onTestFinished(() => void (original && Object.defineProperty(zlib, "crc32", original)));
  expect(line()).toBe(expected);
});

test("a journal with CRLF line ends and a byte-order mark is whole", async () => {
  const box = project();
  await invoke(box, ["scan"]);
  const { rows } = report(box);
  box.write({ [JOURNAL]: `\ufeff${box.read(JOURNAL).replaceAll("\n", "\r\n")}\r\n` });
  expect(report(box)).toMatchObject({ finished: true, rows });
});

test("resumes that add nothing do not grow the journal, and lose no result that was left out", async () => {
  const box = project();
  const turns = [[["scan"]], [["naive"]], [["scan", "naive"], ["d/1.in"]]];
  for (const turn of [...turns, ...turns]) await invoke(box, ...turn);
  const { size } = statSync(box.path(JOURNAL));
  for (const turn of range(7).flatMap(() => turns)) expect((await invoke(box, ...turn)).resumed.redone).toEqual({});
  expect(statSync(box.path(JOURNAL)).size).toBeLessThan(1.01 * size);
  expect((await invoke(box, ["scan", "naive"])).resumed).toEqual({ reused: 22, redone: {} });
  expect(readRun(box.path("o")).results.size).toBe(22);
});
