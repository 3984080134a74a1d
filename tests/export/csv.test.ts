import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { csvCell, csvLines, exact } from "../../src/export/csv/cells.ts";

const texts = fc.string({ unit: fc.constantFrom(...'ab1./ #()+-=@,"\n\r\tå') });

test("the shortcut for one cell writes what csv-stringify would", () => {
  const others = fc.oneof(fc.double(), fc.boolean(), fc.constantFrom(null, undefined), fc.double().map(exact));
  fc.assert(
    fc.property(fc.oneof(texts, others), (cell) => `${csvCell(cell)},x\n` === csvLines([[cell, "x"]])),
    { numRuns: 3000 },
  );
});

test("text reads back whole, and never as a formula", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const [[cell]] = parse(`${csvCell(text)},x\n`);
      expect([text, `'${text}`]).toContain(cell);
      expect(cell).not.toMatch(/^[=+@-]/);
    }),
  );
});

test("numbers have at most four decimals, and what is not measured is empty", () => {
  const values = [0, 12, 0.0001, 0.00249, 1.5, 0.99999, -2.25, 1e-9, Number.NaN, null];
  expect(values.map(csvCell)).toEqual(["0", "12", "0.0001", "0.0025", "1.5000", "1.0000", "-2.2500", "0.0000", "", ""]);
});
