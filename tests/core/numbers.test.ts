import fc from "fast-check";
import { expect, test } from "vitest";
import { attempt } from "../../src/core/errors.ts";
import { readQuantity } from "../../src/core/numbers.ts";
import { readOutput } from "../../src/engine/extraction.ts";
import { parseBestValues } from "../../src/plan/best-values.ts";

test.each([
  ["12", 12, ""],
  ["12.", 12, ""],
  ["1.5ms,", 1.5, "ms"],
  ["2 Seconds", 2, "s"],
  ["-3e2%", -300, "%"],
  ["12 nodes", 12, ""],
  ["12 (optimal)", 12, ""],
  ["12 after 3 restarts", 12, ""],
  ["12, steps = 4", 12, ""],
  ["12 steps=4", 12, ""],
  ["12 *", 12, ""],
  ["12 heuristic", 12, ""],
  ["12, 3 moves", 12, ""],
  ["12 steps 4", 12, ""],
  ["1.5 ± 0.1", 1.5, ""],
  ["2 (s)", 2, "s"],
  ["900 ms: done", 900, "ms"],
])("%j is %d %s", (text, value, unit) => {
  expect(readQuantity(text)).toEqual({ value, unit });
});

test.each([
  "1,234",
  "1 234",
  "1'234",
  "1_000",
  "1.2 k",
  "12k",
  "3 million",
  "0x1F",
  "1:23.5",
  "1.2.3",
  "1e999",
  "1e",
  "nan",
  "inf",
  "1/3",
  "1 / 3",
  "2^10",
  "1.5 × 10^3",
  "1m30s",
  "1 min 30 s",
  "1 h and 30 min",
  "3-4",
  "1½",
])("%j is not read", (text) => expect(readQuantity(text)).toBeUndefined());

const digits = (least: number, most: number) =>
  fc.string({ unit: fc.constantFrom(..."0123456789"), minLength: least, maxLength: most });

/** Numbers as people and programs write them, each with the value that it means. */
const written = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => [`${value}`, value + 0]),
  fc
    .tuple(
      fc.integer({ min: 1, max: 999 }),
      fc.array(digits(3, 3), { minLength: 1, maxLength: 3 }),
      fc.constantFrom(",", " ", "'", "_", "\u00a0", "\u202f", "’"),
    )
    .map(([head, groups, mark]) => [[head, ...groups].join(mark), Number([head, ...groups].join(""))]),
  fc.tuple(fc.nat(999), digits(1, 2)).map(([whole, part]) => [`${whole},${part}`, Number(`${whole}.${part}`)]),
  fc
    .tuple(
      fc.integer({ min: 1, max: 99 }),
      fc.constantFrom("", " "),
      fc.constantFrom(["k", 1e3], ["M", 1e6], ["billion", 1e9], ["x10^3", 1e3], ["* 10^3", 1e3], ["e 3", 1e3]),
    )
    .map(([head, gap, [word, factor]]) => [`${head}${gap}${word}`, head * factor]),
  fc
    .tuple(fc.integer({ min: 1, max: 99 }), fc.integer({ min: 2, max: 59 }), fc.constantFrom("/", " / "))
    .map(([a, b, bar]) => [`${a}${bar}${b}`, a / b]),
  fc
    .tuple(fc.integer({ min: 1, max: 59 }), fc.integer({ min: 10, max: 59 }), fc.constantFrom(":", "m", " min "))
    .map(([a, b, mark]) => [`${a}${mark}${b}`, 60 * a + b]),
  fc.integer({ min: 1 }).map((value) => [`0x${value.toString(16)}`, value]),
);

test("a number is never read in part: not alone, not as a metric, and not as a best known value", () => {
  fc.assert(
    fc.property(written, fc.constantFrom("", " ", "\r", " (best)", ", done", "."), ([text, meant], ending) => {
      const output = { answers: [Buffer.from(`t = 7\nt = ${text}${ending}\n`)] };
      const values = [
        readQuantity(text + ending)?.value,
        ...["", "t = (.*)"].map((source) => readOutput({ metrics: { t: source } }, output).metrics.t),
        attempt(() => parseBestValues(`name;best\na;${text}\n`, ["a.in"], "/")[0][1]),
      ];
      for (const value of values) if (value !== undefined) expect(Math.abs(value)).toBe(Math.abs(meant));
      if (text === `${meant}`) expect(values.map((value) => value + 0)).toEqual(new Array(4).fill(meant + 0));
    }),
    { numRuns: 10 * fc.readConfigureGlobal().numRuns },
  );
});
