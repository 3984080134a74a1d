import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { csvLines, csvNumber, csvText } from "../../src/report/csv.ts";

const texts = fc.string({ unit: fc.constantFrom(...'ab1./ #()+-=@,"\n\r\tå') });

test("the shortcut for plain text writes what csv-stringify would", () => {
  fc.assert(
    fc.property(texts, (text) => `${csvText(text)},x\n` === csvLines([[text, "x"]])),
    { numRuns: 3000 },
  );
});

test("text reads back whole, and never as a formula", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const [[cell]] = parse(`${csvText(text)},x\n`);
      expect([text, `'${text}`]).toContain(cell);
      expect(cell).not.toMatch(/^[=+@-]/);
    }),
  );
});

test("numbers have at most four decimals, and what is not measured is empty", () => {
  const values = [0, 12, 0.0001, 0.00249, 1.5, 0.99999, -2.25, 1e-9, Number.NaN, null];
  expect(values.map(csvNumber)).toEqual([
    "0",
    "12",
    "0.0001",
    "0.0025",
    "1.5000",
    "1.0000",
    "-2.2500",
    "0.0000",
    "",
    "",
  ]);
});
