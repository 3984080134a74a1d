import { describe, expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { check, generate, InvalidInstanceError, solve } from "../../src/index.ts";
import { BUILTINS } from "../../src/problems/index.ts";
import { gridText, rowsOf, smallestBoard, words } from "../support/oracles.ts";

const { solvers, families, inBounds } = BUILTINS.rooks;

function* boards(n: number): Generator<string[]> {
  for (const columns of words("-012345".slice(0, n + 1), n)) {
    if (!/(\d).*\1/.test(columns))
      yield [...columns].map((column) =>
        range(n)
          .map((c) => (`${c}` === column ? "W" : "."))
          .join(""),
      );
  }
}

describe.each([...solvers.keys()])("%s", (solver) => {
  const options = { problem: "rooks", solver };

  test("agrees with brute force on every board up to n = 5", () => {
    for (const n of [1, 2, 3, 4, 5])
      for (const rows of boards(n)) expect(solve(gridText(rows), options)).toBe(smallestBoard(rows));
  });

  test("refuses every 3 × 3 board with attacking rooks", () => {
    const attacking = [...words(".W", 9)].map((cells) => rowsOf(cells, 3)).filter((rows) => !smallestBoard(rows));
    expect(attacking).toHaveLength(512 - 34);
    for (const rows of attacking) expect(() => solve(gridText(rows), options)).toThrow(InvalidInstanceError);
  });

  test.each([255, 256, 257, 1000])("solves boards of several strips, n = %i, and finds a stray byte anywhere", (n) => {
    for (const family of families.keys()) {
      const input = generate({ problem: "rooks", n, family });
      for (const at of [5, 65_535, 65_540, input.length >> 1, input.length - 2].filter((at) => at < input.length)) {
        expect(() => solve(`${input.slice(0, at)}x${input.slice(at + 1)}`, options)).toThrow(InvalidInstanceError);
      }
      // With CRLF the answer takes the checker's other path.
      const answer = solve(input, options);
      expect([answer, answer.replaceAll("\n", "\r\n")].map((form) => check(input, form).verdict)).toEqual(["AC", "AC"]);
    }
  });
});

test("the checker accepts one grid out of all for every 3 × 3 board", () => {
  const answers = [...words(".W", 9)].map((cells) => `${rowsOf(cells, 3).join("\n")}\n`);
  for (const rows of boards(3)) {
    const accepted = answers.filter((answer) => check(gridText(rows), answer, { problem: "rooks" }).verdict === "AC");
    expect(accepted).toEqual([smallestBoard(rows)]);
  }
});

test("a board is in bounds with 1 to n − 1 rooks", () => {
  for (const rows of boards(4)) {
    const rooks = rows.filter((row) => row.includes("W")).length;
    expect(inBounds?.(Buffer.from(gridText(rows)))).toBe(rooks >= 1 && rooks <= 3);
  }
});

test("an empty board is rooks from n = 10", () => {
  expect(solve(gridText(range(10).map(() => ".........."))).slice(0, 11)).toBe(".........W\n");
});
