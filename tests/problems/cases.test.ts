import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, InfeasibleInstanceError, InvalidInstanceError, solve } from "../../src/index.ts";
import { CASES, SAMPLES } from "../support/paths.ts";

const sample = (name: string) => readFileSync(join(SAMPLES, name));
const file = (name: string) => readFileSync(join(CASES, name));

const samples = readdirSync(SAMPLES, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".in"));

test.each(samples)("the example %s is solved, and its own answer accepted", (name) => {
  const [input, reference] = [sample(name), sample(name.replace(".in", ".ans"))];
  expect([check(input, reference).verdict, check(input, solve(input)).verdict]).toEqual(["AC", "AC"]);
  if (name.startsWith("rooks")) expect(solve(`${input}`)).toBe(`${reference}`);
});

test.each(
  Object.entries({
    "crlf.in": "tournament/1.in",
    "bom.in": "rooks/4.in",
    "utf16.txt": "painter/1.in",
    "no-final-newline.in": "tournament/1.in",
    "blank-lines.in": "rooks/4.in",
    "title.txt": "tournament/1.in",
    "lower-case.in": "painter/1.in",
    "spaced-cells.in": "rooks/4.in",
    "comma-totals.in": "tournament/1.in",
  }),
)("%s reads like %s", (saved, clean) => {
  expect(solve(file(`as-saved/${saved}`))).toEqual(solve(sample(clean)));
});

test.each(
  Object.entries({
    "invalid/empty": "the file is empty",
    "invalid/short-row": "line 3 has 2 cells, not 3",
    "invalid/missing-row": "2 rows, not 3",
    "invalid/stray-symbol": "line 3, column 2",
    "invalid/rooks-attack": "rows 1 and 3 share column 1",
    "invalid/mirror-mismatch": "the game of teams 1 and 2 is W on one side and l on the other",
    "invalid/missing-total": "3 totals, not 4",
    "invalid/huge-n": "over the limit",
    "invalid/two-instances": "text after the instance, at line 5",
    "invalid/all-dots": "could be rooks or painter: name it with --problem",
    "invalid/painter-10": "the stroke notation ends at n = 9",
    "infeasible/totals-sum": "the totals add up to 6, but the games give 3",
    "infeasible/tight-set": /teams 3 and 4 must share 3 points .* may have only 2/,
    "infeasible/lone-square": /square A1 .* each hold an unpainted square/,
    "infeasible/chessboard": "no row or column can have been painted last",
    "infeasible/stuck-after-peeling": /row 1 is not one colour; .*columns A, B and C each hold an unpainted square/,
    "infeasible/total-overflow": "team 1 can have at most 3 points",
  }),
)("%s is refused with its reason", (name, reason) => {
  const input = file(`${name}.in`);
  const invalid = name.startsWith("invalid");
  expect(() => solve(input)).toThrow(invalid ? InvalidInstanceError : InfeasibleInstanceError);
  expect(() => solve(input)).toThrow(reason);
  expect(check(input, "").verdict).toBe(invalid ? "INVALID" : "INFEASIBLE");
});

test.each([
  ["rooks/4.in", "rooks-largest", "WA", "legal but not the smallest, from row 1"],
  ["rooks/2.in", "rooks-moved", "WA", "the given rook in row 1, column 1 is gone"],
  ["rooks/4.in", "rooks-crlf", "AC", ""],
  ["tournament/1.in", "tournament-totals", "WA", "team 1 has 8 points, needs 9"],
  ["tournament/1.in", "tournament-changed", "WA", "the decided game of teams 2 and 4 was changed"],
  ["tournament/1.in", "tournament-other", "AC", ""],
  ["painter/1.in", "painter-order", "WA", "square C2 is white, should be black"],
  ["painter/1.in", "painter-twice", "WA", "column C is painted twice"],
  ["painter/1.in", "painter-off-floor", "WA", "there is no column E"],
  ["", "painter-idle", "AC", "stroke 3 changes nothing"],
])("%s with %s is %s", (instance, answer, verdict, reason) => {
  const input = instance ? sample(instance) : file("answers/white.in");
  expect(check(input, file(`answers/${answer}.out`))).toEqual({ verdict, detail: expect.stringContaining(reason) });
});
