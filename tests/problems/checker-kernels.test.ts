// Each checker has a kernel for answers in clean form, and plain code for the rest. Either must do alone.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ReusedBuffer } from "../../src/core/bytes.ts";
import { range } from "../../src/core/lists.ts";
import { generate, solve } from "../../src/index.ts";
import { BUILTINS } from "../../src/problems/index.ts";
import * as rooks from "../../src/problems/rooks/check.ts";
import * as tournament from "../../src/problems/tournament/check.ts";
import { gridText, rowsOf, smallestBoard, tableOf, totalsOf, words } from "../support/oracles.ts";
import { formatSeason } from "../support/seasons.ts";

const CHECKERS = { rooks, tournament };
const WAYS = {
  kernel: (checker, input, answer) => checker.kernelAccepts(input, answer),
  "plain code": (checker, input, answer) => checker.checkWithoutKernel(input, answer).verdict === "AC",
};

const textOf = (rows: string[]) => `${rows.join("\n")}\n`;

describe.each(Object.entries(WAYS))("the %s", (_, way) => {
  const accepts = (checker, input: string, answer: string) => way(checker, Buffer.from(input), Buffer.from(answer));

  test("accepts one grid out of all for every 3 × 3 board", () => {
    const grids = [...words(".W", 9)].map((cells) => rowsOf(cells, 3));
    const boards = grids.filter(smallestBoard);
    expect(boards).toHaveLength(34);
    for (const rows of boards) {
      const accepted = grids.map(textOf).filter((answer) => accepts(rooks, gridText(rows), answer));
      expect(accepted).toEqual([smallestBoard(rows)]);
    }
  });

  test("accepts exactly the right tables of a tournament", () => {
    const input = formatSeason({ rows: tableOf("..W...", 4), totals: [6, 4, 4, 4] });
    const tables = [...words("LlwW", 6)].map((upper) => tableOf(upper, 4));
    const accepted = tables.filter((rows) => accepts(tournament, input, textOf(rows)));
    expect(accepted).toEqual(tables.filter((rows) => rows[0][3] === "W" && `${totalsOf(rows)}` === "6,4,4,4"));
    expect(accepted.length).toBeGreaterThan(1);
  });
});

function solved(problem: string, n: number, family: string, seed = 1) {
  const input = Buffer.from(generate({ problem, n, family, seed }));
  return { input, answer: solve(input, { problem }) };
}

test.each([
  ["tournament", 35, "half"],
  ["rooks", 70, "random"],
])("the %s kernel notices any one changed byte", (problem, n, family) => {
  const { input, answer } = solved(problem, n, family);
  const missed = range(answer.length).flatMap((at) =>
    [...Buffer.from("WwlL.#\n\x00\xd7", "latin1")]
      .filter((symbol) => symbol !== answer[at] && CHECKERS[problem].kernelAccepts(input, answer.with(at, symbol)))
      .map((symbol) => [at, symbol]),
  );
  expect([CHECKERS[problem].kernelAccepts(input, answer), missed]).toEqual([true, []]);
});

test("the tournament kernel notices two results swapped in a row, which keeps its total", () => {
  const n = 35;
  const { input, answer } = solved("tournament", n, "open");
  for (let at = 0; at < answer.length; at++) {
    const row = at - (at % (n + 1));
    const other = row + ((at - row + 17) % n);
    const swapped = answer.with(at, answer[other]).with(other, answer[at]);
    expect(tournament.kernelAccepts(input, swapped)).toBe(answer[at] === answer[other]);
  }
});

test.each([
  ["tournament", 200],
  ["rooks", 400],
])("both ways agree on %s answers to other instances, wherever the bytes are", (problem, largest) => {
  const [inputs, answers] = range(2).map(() => new ReusedBuffer({ forKernels: true }));
  const moved = (bytes: Uint8Array, memory: ReusedBuffer) => memory.take(bytes.length).fill(bytes);
  const families = fc.constantFrom(...BUILTINS[problem].families.keys());
  const checker = CHECKERS[problem];
  fc.assert(
    fc.property(fc.integer({ min: 1, max: largest }), families, fc.nat(), (n, family, seed) => {
      const [first, second] = [seed, seed + 1].map((instanceSeed) => solved(problem, n, family, instanceSeed));
      expect(checker.kernelAccepts(moved(first.input, inputs), moved(first.answer, answers))).toBe(true);
      expect(WAYS.kernel(checker, first.input, second.answer)).toBe(
        WAYS["plain code"](checker, first.input, second.answer),
      );
    }),
    { numRuns: 40 },
  );
});
