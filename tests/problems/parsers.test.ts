import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  check,
  generate,
  InfeasibleInstanceError,
  InvalidInstanceError,
  SolvepoolError,
  solve,
} from "../../src/index.ts";
import { NOT_CLEAN } from "../../src/problems/clean-grid.ts";
import { BUILTIN_IDS, BUILTINS } from "../../src/problems/index.ts";
import { tidyPainter } from "../../src/problems/painter/parse.ts";
import { tidyRooks } from "../../src/problems/rooks/parse.ts";
import { tidyTournament } from "../../src/problems/tournament/parse.ts";
import { runsFor, sampled } from "../support/soak.ts";

const TIDY = { tournament: tidyTournament, rooks: tidyRooks, painter: tidyPainter };

const ENCODINGS: ((text: string) => Buffer)[] = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
];

const habits = fc.record({
  title: fc.constantFrom("", "# Round 2", "Säsong 2026, omgång 3", "n:"),
  indent: fc.constantFrom("", "  ", "\t"),
  gap: fc.constantFrom("", " ", "\t", ",", ";", ", "),
  trail: fc.constantFrom("", " ", ",,", "\u00a0"),
  lineEnd: fc.constantFrom("\n", "\r\n", "\r", "\n\n", "\r\n;;\r\n"),
  ending: fc.constantFrom("", "\n", "\n\n \n"),
  lowerCase: fc.boolean(),
  wrapTotals: fc.boolean(),
  encode: fc.constantFrom(...ENCODINGS),
});

const byte = fc.oneof(fc.constantFrom(...Buffer.from("WwLlSVs.#0129- \n\r")), fc.integer({ min: 0, max: 255 }));
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.array(byte, { maxLength: 1 })), { minLength: 1, maxLength: 3 });

function edited(text: string, changes: [number, number, number[]][]): Buffer {
  const bytes = [...Buffer.from(text)];
  for (const [at, removed, added] of changes) bytes.splice(at % (bytes.length + 1), removed, ...added);
  return Buffer.from(bytes);
}

function resultOrRefusal<T>(work: () => T): T | Error {
  try {
    return work();
  } catch (error) {
    if (error instanceof InvalidInstanceError || error instanceof InfeasibleInstanceError) return error;
    throw error;
  }
}

describe.each(BUILTIN_IDS)("%s", (problem) => {
  const { families, solvers, sizes, clean } = BUILTINS[problem];
  const instances = fc
    .record({
      n: fc.integer({ min: sizes.min, max: Math.min(sizes.max, 20) }),
      family: fc.constantFrom(...families.keys()),
      seed: fc.nat(),
    })
    .map((recipe) => generate({ problem, ...recipe }));

  test("generated instances are clean and in bounds", () => {
    fc.assert(
      fc.property(
        instances,
        (text) => `${TIDY[problem](Buffer.from(text))}` === text && BUILTINS[problem].inBounds?.(Buffer.from(text)),
      ),
    );
  });

  test("a re-saved instance gives the same answer", () => {
    fc.assert(
      fc.property(instances, habits, (text, habit) => {
        const [n, ...rows] = (habit.lowerCase && problem !== "tournament" ? text.toLowerCase() : text)
          .trim()
          .split("\n");
        const totals = problem === "tournament" ? (rows.pop() ?? "").split(" ") : [];
        const totalLines = habit.wrapTotals ? totals : [totals.join(habit.gap || " ")];
        const lines = [habit.title, n, ...rows.map((row) => [...row].join(habit.gap)), ...totalLines];
        const saved = lines.map((line) => habit.indent + line + habit.trail).join(habit.lineEnd) + habit.ending;
        expect(Buffer.from(solve(habit.encode(saved))).toString()).toBe(solve(text));
      }),
    );
  });

  sampled("on damaged bytes every fast parser accepts exactly what the tolerant reader leaves unchanged", (share) => {
    fc.assert(
      fc.property(instances, edits, (text, changes) => {
        const bytes = edited(text, changes);
        const tidied = resultOrRefusal(() => TIDY[problem](bytes));
        const isClean = !(tidied instanceof Error) && bytes.equals(tidied);
        expect(resultOrRefusal(() => clean(bytes)) === bytes).toBe(isClean);
        for (const solver of solvers.values()) {
          expect(resultOrRefusal(() => solver(bytes)) !== NOT_CLEAN).toBe(isClean);
          if (!(tidied instanceof Error)) expect(resultOrRefusal(() => solver(tidied))).not.toBe(NOT_CLEAN);
        }
      }),
      runsFor(5 * share),
    );
  });

  test("damaged bytes are refused with a reason, or read symbol for symbol", () => {
    const symbols = (text: string) => text.replace(/[^wlsv.#]/gi, "").toUpperCase();
    fc.assert(
      fc.property(instances, edits, (text, changes) => {
        const bytes = edited(text, changes);
        const answer = resultOrRefusal(() => solve(bytes));
        expect(answer).not.toBe(NOT_CLEAN);
        if (!(answer instanceof Error)) expect(check(bytes, answer).verdict).toBe("AC");
        const tidied = resultOrRefusal(() => TIDY[problem](bytes));
        // What stands above n is a title.
        if (!(tidied instanceof Error)) expect(symbols(`${bytes}`.replace(/^\D*/, ""))).toBe(symbols(`${tidied}`));
      }),
    );
  });

  test("a changed symbol in an answer is rejected, and a re-saved answer is not", () => {
    fc.assert(
      fc.property(instances, fc.nat(), fc.constantFrom(..."WwlLSV.#x1A"), habits, (text, position, symbol, habit) => {
        // In a shortest answer every stroke shows.
        const answer = solve(text, { solver: problem === "painter" ? "fewest" : undefined });
        expect(check(text, habit.encode(`\n ${answer.replaceAll("\n", " \r\n")}\n`)).verdict).toBe("AC");
        const at = position % answer.length;
        // Another line in a stroke can make another right answer.
        fc.pre(answer[at] !== symbol && !(problem === "painter" && "1A".includes(symbol)));
        expect(check(text, answer.slice(0, at) + symbol + answer.slice(at + 1)).verdict).toBe("WA");
      }),
    );
  });

  test("every neighbour of an instance is solvable, and no larger", () => {
    fc.assert(
      fc.property(instances, (text) => {
        for (const neighbour of [...(BUILTINS[problem].shrink?.(Buffer.from(text)) ?? [])].slice(0, 60)) {
          expect(check(neighbour, solve(neighbour, { problem }), { problem }).verdict).toBe("AC");
          expect(`${neighbour}`).not.toBe(text);
          expect(neighbour.length).toBeLessThanOrEqual(text.length);
        }
      }),
      { numRuns: 30 },
    );
  });
});

test("any bytes at all get a verdict", () => {
  fc.assert(fc.property(fc.uint8Array(), (bytes) => check(bytes, bytes).verdict === "INVALID"));
});

test.each([
  ["2\n#.\n.#\n1.5 1.5\n", 'line 4, column 1: the total "1.5" is not an integer'],
  ["2\n#.\n.#\n1 2 3\n", "line 4, column 5: more than 2 totals"],
  ["2\n. .\n. #\n1 2\n", "line 2, column 1: the diagonal"],
  ["2\n##\n.#\n1 2\n", "diagonal only"],
  ["2\n#w\nw#\n1 2\n", "w on one side and w on the other"],
  ["2001\n#.\n", "over the limit of 2,000"],
  ["0\n", "at least 1"],
  ["3\n1 2 3\n", "use --problem"],
  ["W.\n..\n", "no line holds n"],
])("%j is invalid", (input, reason) => {
  expect(check(input, "")).toEqual({ verdict: "INVALID", detail: expect.stringContaining(reason) });
});

test("bytes that solve returns are the caller's to keep", () => {
  for (const problem of BUILTIN_IDS) {
    const [first, second] = [1, 2].map((seed) => Buffer.from(generate({ problem, n: 9, seed })));
    const kept = solve(first);
    solve(second);
    expect(check(first, kept).verdict).toBe("AC");
  }
});

test("solve writes into the caller's buffer, or says how large that must be", () => {
  for (const problem of BUILTIN_IDS) {
    const input = generate({ problem, n: 9 });
    const { length } = solve(input);
    const memory = Buffer.alloc(200, "?");
    for (const given of [input, Buffer.from(input)]) {
      const answer = solve(given, { into: memory.subarray(1) });
      expect([answer.buffer === memory.buffer, answer.byteOffset, answer.length]).toEqual([true, 1, length]);
      expect(memory.toString()).toBe(`?${solve(input)}`.padEnd(200, "?"));
    }
    expect(() => solve(input, { into: new Uint8Array(length - 1) })).toThrow(`the answer needs ${length} bytes`);
  }
  const board = Buffer.from("2\nW.\n..\n");
  expect(`${solve(board, { into: board })}`).toBe("W.\n.W\n");
  expect(() => solve(board, { into: [] })).toThrow(TypeError);
});

test("a seed fixes an instance, and wrong names are explained", () => {
  const make = (seed: number) => generate({ problem: "tournament", n: 10, seed });
  expect(new Set([5, 5, 6, 5 + 2 ** 32].map(make)).size).toBe(3);
  expect(() => generate({ problem: "painter", n: 10 })).toThrow("from 1 to 9");
  expect(() => generate({ problem: "constructor", n: 1 })).toThrow(SolvepoolError);
  expect(() => solve(make(1), { solver: "scan" })).toThrow("it has simd");
});
