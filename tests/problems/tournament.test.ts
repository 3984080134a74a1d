import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { check, generate, InfeasibleInstanceError, solve } from "../../src/index.ts";
import { BUILTINS } from "../../src/problems/index.ts";
import { proveOverfull } from "../../src/problems/tournament/proof.ts";
import { reachableTotals, tableOf, totalsOf, tournamentProofHolds, words } from "../support/oracles.ts";
import { formatSeason, infeasibleSeason, playSeason } from "../support/seasons.ts";
import { soakAfter } from "../support/soak.ts";

const { solvers, families } = BUILTINS.tournament;

/** Verifies whichever certificate the solver gives, an answer or a proof, and says which it was. */
function isFeasible(solver: string, input: string): boolean {
  const [, ...lines] = input.trim().split("\n");
  const totals = (lines.pop() ?? "").split(" ").map(Number);
  let answer: string[];
  try {
    answer = solve(input, { solver }).trim().split("\n");
  } catch (error) {
    if (error instanceof InfeasibleInstanceError && tournamentProofHolds(error.message, lines, totals)) return false;
    throw new Error(`${error} on\n${input}`);
  }
  const keepsGames = lines.every((row, a) => new RegExp(`^${row}$`).test(answer[a]));
  const mirrored = tableOf(answer.map((row, a) => row.slice(a + 1)).join(""), lines.length);
  if (keepsGames && `${mirrored}` === `${answer}` && `${totalsOf(answer)}` === `${totals}`) return true;
  throw new Error(`a wrong answer to\n${input}`);
}

test("simd is the default", () => {
  expect([...solvers.keys()].slice(0, 2)).toEqual(["simd", "bitset"]);
});

describe.each([...solvers.keys()])("%s", (solver) => {
  function expectOracle(upper: string, n: number, everyTotal: Iterable<number[]>): void {
    const reachable = reachableTotals(upper, n);
    const rows = tableOf(upper, n);
    const wrong = [...everyTotal].filter(
      (totals) => isFeasible(solver, formatSeason({ rows, totals })) !== reachable.has(totals.join(" ")),
    );
    expect(wrong, upper).toEqual([]);
  }

  const totalsThatAddUp = (n: number): number[][] =>
    [...words("0123456789".slice(0, 3 * n - 2), n)]
      .map((digits) => [...digits].map(Number))
      .filter((totals) => totals.reduce((a, b) => a + b) === (3 * n * (n - 1)) / 2);

  test("agrees with brute force on every table up to n = 3", () => {
    for (const n of [1, 2, 3])
      for (const upper of words("LlwW.", (n * (n - 1)) / 2)) expectOracle(upper, n, totalsThatAddUp(n));
  });

  test("agrees with brute force on all totals of tables with n = 4", () => {
    for (const upper of ["......", "W.....", ".l..w.", "..L...", "W....W", "w.l.L."])
      expectOracle(upper, 4, totalsThatAddUp(4));
  });

  test("gives a true answer or a true proof when points are moved between totals", () => {
    const outcomes = new Set<boolean>();
    const share = fc.double({ min: 0, max: 1, noNaN: true });
    const moves = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.integer({ min: 1, max: 6 })), { maxLength: 3 });
    fc.assert(
      fc.property(
        fc.integer({ min: 2, max: 40 }),
        fc.nat(),
        share,
        share,
        fc.boolean(),
        moves,
        (n, seed, open, upsets, shuffled, moved) => {
          const season = playSeason(
            n,
            seed,
            (random) => (random.next() < upsets ** 3 ? random.int(0, 3) : 3),
            (random) => random.next() < open,
            shuffled,
          );
          for (const [from, to, points] of moved) {
            season.totals[from % n] -= points;
            season.totals[to % n] += points;
          }
          outcomes.add(isFeasible(solver, formatSeason(season)));
        },
      ),
    );
    expect(outcomes.size).toBe(2);
  });

  const quick = solver === "simd" || solver === "bitset";
  test.each(quick ? [1, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257] : [1, 16, 33])(
    "solves every family, and refutes an infeasible season, at n = %i",
    (n) => {
      for (const family of families.keys())
        expect(isFeasible(solver, generate({ problem: "tournament", n, family })), family).toBe(true);
      if (n > 1) expect(isFeasible(solver, infeasibleSeason(n, n))).toBe(false);
    },
  );

  test.each([
    ["65539 -65536", "team 1 can have at most 3 points"],
    ["-1 4", "team 1 cannot have fewer than 0 points"],
    ["4294967299 0", "team 1 can have at most 3 points"],
    [`0 ${"9".repeat(400)}`, "team 2 can have at most 3 points"],
  ])("finds a total out of reach before it can overflow (%#)", (totals, proof) => {
    expect(() => solve(`2\n#.\n.#\n${totals}\n`, { solver })).toThrow(proof);
  });
});

test("simd gives a true answer or a true proof on both sides of each share of open games at which it changes its way", () => {
  const outcomes = new Set<boolean>();
  for (const n of [100, 150])
    for (const share of [0.01, 0.05, 0.15, 0.18, 0.24, 0.27])
      for (const [seed, upsets] of [0, 0.02, 0.2, 1].entries())
        for (const [moved, shuffled] of [
          [0, true],
          [1, true],
          [0, false],
          [1, false],
        ]) {
          const result = (random) => (random.next() < upsets ? random.int(0, 3) : 3);
          const inBand = (_, a, b) => b - a <= (share * n) / 1.9;
          const season = playSeason(n, seed, result, seed % 2 ? inBand : (random) => random.next() < share, shuffled);
          season.totals[seed] -= moved;
          season.totals[n - 1 - seed] += moved;
          outcomes.add(isFeasible("simd", formatSeason(season)));
        }
  expect(outcomes.size).toBe(2);
});

soakAfter(1, ["simd", "bitset"])("%s solves the largest tables, and long chains of single points", (solver) => {
  const chain = playSeason(
    2000,
    1,
    (_, a) => (a < 1000 ? 2 : 1),
    (_, a, b) => b - a === 1,
  );
  for (const input of [formatSeason(chain), generate({ problem: "tournament", n: 2000, family: "upsets" })]) {
    expect(check(input, solve(input, { solver })).verdict).toBe("AC");
  }
});

test("a false proof is not passed on", () => {
  expect(proveOverfull(Buffer.from("2\n#.\n.#\n2 1\n"), [2, 1], [0, 1])).not.toBeInstanceOf(InfeasibleInstanceError);
});

test("the checker accepts exactly the right tables of an instance", () => {
  const input = formatSeason({ rows: tableOf("..W...", 4), totals: [6, 4, 4, 4] });
  const answers = [...words("LlwW", 6)].map((upper) => tableOf(upper, 4));
  const accepted = answers.filter((rows) => check(input, `${rows.join("\n")}\n`).verdict === "AC");
  expect(accepted).toEqual(answers.filter((rows) => rows[0][3] === "W" && `${totalsOf(rows)}` === "6,4,4,4"));
  expect(accepted.length).toBeGreaterThan(1);
});

test("the checker takes the n line and the totals only as the input has them", () => {
  const verdictOf = (answer: string) => check("2\n#.\n.#\n2 1\n", answer).verdict;
  expect(["2\n#w\nl#\n", "#w\nl#\n2 1", "2\n#w\nl#\n2\n1\n"].map(verdictOf)).toEqual(range(3).map(() => "AC"));
  expect(
    ["3\n#w\nl#\n", "#w\nl#\n1 2", "#w\nl#\n2 1 0", "#W\nL#\n", "#w\n\nl#\n", "# w\nl #\n"].map(verdictOf),
  ).toEqual(range(6).map(() => "WA"));
});
