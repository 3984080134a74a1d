import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { check, generate, InfeasibleInstanceError, solve } from "../../src/index.ts";
import { BUILTINS } from "../../src/problems/index.ts";
import { proveNoLastStroke } from "../../src/problems/painter/proof.ts";
import { gridText, paintableFloors, painterProofHolds, rowsOf, words } from "../support/oracles.ts";
import { sampled, shareOf } from "../support/soak.ts";

const { solvers, families } = BUILTINS.painter;
const problem = "painter";
const paintable = [1, 2, 3, 4].map(paintableFloors);

describe.each([...solvers.keys()])("%s", (solver) => {
  function agrees(cells: string, n: number): boolean {
    const input = gridText(rowsOf(cells, n));
    const fewest = paintable[n - 1].get(cells);
    try {
      const answer = solve(input, { problem, solver });
      const { verdict, detail } = check(input, answer, { problem });
      return (
        fewest !== undefined &&
        verdict === "AC" &&
        detail === "" &&
        (solver !== "fewest" || answer.indexOf("\n") === fewest)
      );
    } catch (error) {
      return (
        fewest === undefined &&
        error instanceof InfeasibleInstanceError &&
        painterProofHolds(error.message, rowsOf(cells, n))
      );
    }
  }

  const disagreements = (floors: Iterable<string>, n: number) => [...floors].filter((cells) => !agrees(cells, n));

  sampled("agrees with brute force on the floors up to n = 3, and makes no idle stroke", (share) => {
    for (const n of [1, 2]) expect(disagreements(words(".SV", n * n), n)).toEqual([]);
    expect(disagreements(shareOf(words(".SV", 9), share), 3)).toEqual([]);
  });

  sampled("agrees with brute force on the paintable floors with n = 4", (share) => {
    expect(disagreements(shareOf(paintable[3].keys(), share), 4)).toEqual([]);
  });

  test("paints every family without an idle stroke", () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 9 }), fc.constantFrom(...families.keys()), fc.nat(), (n, family, seed) => {
        const input = generate({ problem, n, family, seed });
        expect(check(input, solve(input, { solver }))).toEqual({ verdict: "AC", detail: "" });
        if (family === "full") expect(input).not.toContain(".");
      }),
    );
  });
});

test("an unpainted floor takes two empty lines", () => {
  expect(solve("2\n..\n..\n", { problem })).toBe("\n\n");
});

test("a false proof is not passed on", () => {
  expect(proveNoLastStroke(Buffer.from("2\nSS\n..\n"), 0b1111)).not.toBeInstanceOf(InfeasibleInstanceError);
});

test.each([
  ["3\nS\n", "there is no row 3"],
  ["0\nS\n", "there is no row 0"],
  ["1\ns\n", "not S or V"],
  ["a\nS\n", "no row or column"],
  ["12\nS\n", "2 strokes but 1 colour"],
  ["1\n", "one line"],
  ["1\nS\n1\n", "more than two lines"],
  ["", "square A1 is unpainted, should be black"],
])("the checker rejects %j", (answer, reason) => {
  expect(check("2\nSS\n..\n", answer)).toEqual({ verdict: "WA", detail: expect.stringContaining(reason) });
});
