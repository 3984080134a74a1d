import fc from "fast-check";
import { expect, test } from "vitest";
import { NO_VARIANT, type Result, taskId } from "../../src/core/result.ts";
import { fromStored, packResults, toStored, unpackResults } from "../../src/core/result-columns.ts";
import { VERDICTS } from "../../src/core/verdict.ts";
import { ResultTable } from "../../src/record/result-table.ts";
import { resultWith } from "../support/runs.ts";

const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });
const time = maybe(fc.nat().map((ns) => ns / 1e6));
const metrics = fc.dictionary(fc.constantFrom("cpu_ms", "peak_kb", "score", "a b"), fc.integer(), {
  minKeys: 1,
  noNullPrototype: true,
});

const results = fc.array(
  fc.record({
    instance: fc.nat(5),
    variant: fc.integer({ min: NO_VARIANT, max: 2 }),
    seed: maybe(fc.nat(2)),
    problem: fc.constantFrom("a", "b"),
    n: maybe(fc.integer()),
    bytes: maybe(fc.nat()),
    modified: maybe(fc.maxSafeNat()),
    inBounds: maybe(fc.boolean()),
    verdict: fc.constantFrom(...VERDICTS),
    solveMs: time,
    checkMs: time,
    answered: fc.boolean(),
    notes: maybe(fc.record({ detail: fc.string(), metrics: maybe(metrics) })),
  }),
  { maxLength: 40 },
);

const inOrder = (a, b) => a.instance - b.instance || a.variant - b.variant || (a.seed ?? -1) - (b.seed ?? -1);

test("the table holds each task's latest result, in report order", () => {
  fc.assert(
    fc.property(results, results, (first, second) => {
      const table = new ResultTable();
      for (const result of first) table.put(result);
      expect(table.sortedRows).toHaveLength(table.size);
      table.append(packResults(second));
      const latest = [...new Map([...first, ...second].map((result) => [taskId(result), result])).values()].sort(
        inOrder,
      );
      const noted: Result[] = [];
      table.forEachWithNotes((result) => noted.push(result));
      expect([table.size, table.all()]).toEqual([latest.length, latest]);
      expect(latest.map((task) => table.get(task))).toEqual(latest);
      expect(noted).toEqual(latest.filter(({ notes }) => notes));
    }),
  );
});

test("a result is the same after its trip in columns, and through JSON", () => {
  const stored = (given) => JSON.parse(JSON.stringify(toStored(packResults(given))));
  fc.assert(fc.property(results, (given) => void expect(unpackResults(fromStored(stored(given)))).toEqual(given)));
});

test("the table grows past what it expected, and a task without a result has none", () => {
  const table = new ResultTable(10);
  for (let instance = 9999; instance >= 0; instance--) table.put(resultWith({ instance, n: instance }));
  expect(table.all().filter(({ instance, n }, at) => n !== instance || at !== instance)).toEqual([]);
  const others = [
    { instance: 10_000, variant: 0 },
    { instance: 0, variant: NO_VARIANT },
    { instance: 0, variant: 0, seed: 1 },
  ];
  expect([table.size, others.filter((task) => table.has(task))]).toEqual([10_000, []]);
});

test("only the first pictures are kept, and every detail", () => {
  const table = new ResultTable();
  const picture = { caption: "", rows: ["."], marks: [] };
  for (let instance = 0; instance < 300; instance++)
    table.put(resultWith({ instance, notes: { detail: "why", picture } }));
  expect(table.all().filter(({ notes }) => notes?.picture !== undefined)).toHaveLength(200);
  expect(table.all().filter(({ notes }) => notes?.detail === "why")).toHaveLength(300);
});
