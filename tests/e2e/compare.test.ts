import { expect, test } from "vitest";
import { createRandom } from "../../src/core/random.ts";
import { editJournal } from "../support/journal.ts";
import { ROOT, WRONG_SOLVERS } from "../support/paths.ts";
import { Sandbox } from "../support/sandbox.ts";

/** A copy of a real benchmark's folder with known times, so that no conclusion depends on this machine. */
function retimed(box: Sandbox, out: string, solverFactor: number, machineFactor: number): void {
  const random = createRandom(out.length);
  const noisy = (value: number) => value * (0.99 + 0.02 * random.next());
  editJournal(box, "real", out, (entries) => {
    for (const entry of entries.filter(({ type }) => type === "epoch")) {
      entry.probeMs = noisy(machineFactor);
      for (const sample of entry.samples) sample[3] = Math.round(noisy(1e6 * solverFactor * machineFactor));
    }
  });
}

test("the gate fails a slowdown past the threshold, and passes none that drift may explain or hide", async () => {
  const box = new Sandbox().withSamples();
  await box.cli("bench samples/rooks --repeat 6 --out real");
  retimed(box, "old", 1, 1);
  const cases = {
    same: [1, 1, "tie", 0],
    slightly: [1.07, 1, "slower", 0],
    slower: [1.3, 1, "slower", 1],
    drifted: [1, 1.3, "inconclusive", 2],
    hidden: [1.3, 1 / 1.3, "inconclusive", 2],
    quick: [0.5, 1, "faster", 0],
  } as const;
  for (const [name, [solver, machine, conclusion, exitCode]] of Object.entries(cases)) {
    retimed(box, name, solver, machine);
    const { code } = await box.cli(`compare old ${name} --fail-slower 10% --out c`);
    const [row] = box.csv("c/comparison.csv");
    expect([name, code, row.conclusion]).toEqual([name, exitCode, conclusion]);
    expect(Number(row.speedup)).toBeCloseTo(1 / solver / machine, 1);
  }
  expect((await box.cli("compare old slower")).code).toBe(0);
});

test("runs are paired below their common folders, with changed verdicts and unmatched instances", async () => {
  const board = "3\n...\n.W.\n...\n";
  const box = new Sandbox({
    "a/1.in": board,
    "a/2.in": board,
    "a/3.in": board,
    "b/1.in": board,
    "b/2.in": "?",
    "b/4.in": board,
  });
  await box.cli(`run a --label mine --solver ${ROOT}/tests/fixtures/rooks.mjs --out old`);
  await box.cli(`run b --label mine --solver ${WRONG_SOLVERS}/rooks-from-left.mjs --timeout 5s --out new`);
  const { code, stdout } = await box.cli("compare old new --fail-slower 10% --json");
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      changedVerdicts: [
        { instance: "1.in", old: "AC", new: "WA" },
        { instance: "2.in", new: "INVALID" },
      ],
      onlyInOld: [{ instance: "3.in" }],
      onlyInNew: [{ instance: "4.in" }],
      warnings: expect.arrayContaining([expect.stringContaining("limits differ")]),
    },
  ]);
  expect(await box.cli("compare old old --fail-slower 10%")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("bench folders"),
  });
});
