import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeResults, encodeResults, NO_SOLVER, type Result } from "../../src/core/result.ts";
import { VERDICTS } from "../../src/core/verdict.ts";
import { ResultTable } from "../../src/journal/result-table.ts";

const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });
const time = maybe(fc.nat().map((ns) => ns / 1e6));
const metrics = fc.dictionary(fc.constantFrom("cpu_ms", "peak_kb", "score", "a b"), fc.integer(), {
  minKeys: 1,
  noNullPrototype: true,
});

const results = fc.array(
  fc.record({
    instance: fc.nat(5),
    solver: fc.integer({ min: NO_SOLVER, max: 2 }),
    problem: fc.constantFrom("a", "b"),
    n: maybe(fc.integer()),
    bytes: maybe(fc.nat()),
    modified: maybe(fc.maxSafeNat()),
    inBounds: maybe(fc.boolean()),
    verdict: fc.constantFrom(...VERDICTS),
    solveMs: time,
    checkMs: time,
    answered: fc.boolean(),
    extras: maybe(fc.record({ detail: fc.string(), metrics: maybe(metrics) })),
  }),
  { maxLength: 40 },
);

const plain = (instance: number, extras?: Result["extras"]): Result => ({
  ...{ instance, solver: 0, problem: "a", n: instance, bytes: 1, modified: 1, inBounds: true },
  ...{ verdict: "AC", solveMs: 1, checkMs: 1, answered: false, extras },
});

test("the table holds each task's latest result, in report order", () => {
  fc.assert(
    fc.property(results, (given) => {
      const table = new ResultTable(6, 3);
      for (const result of given) table.put(result);
      const latest = [...new Map(given.map((result) => [`${result.instance} ${result.solver}`, result])).values()];
      latest.sort((a, b) => a.instance - b.instance || a.solver - b.solver);
      const annotated: Result[] = [];
      table.forEachAnnotated((result) => annotated.push(result));
      expect([table.size, table.filter(() => true)]).toEqual([latest.length, latest]);
      expect(latest.map(({ instance, solver }) => table.get(instance, solver))).toEqual(latest);
      expect(annotated).toEqual(latest.filter(({ extras }) => extras));
    }),
  );
});

test("a result is the same after its trip as text", () => {
  fc.assert(fc.property(results, (given) => void expect(decodeResults(encodeResults(given))).toEqual(given)));
});

test("rows past the first page are kept, and a task without a result has none", () => {
  const table = new ResultTable(10_001, 1);
  for (let instance = 9999; instance >= 0; instance--) table.put(plain(instance));
  expect(table.filter(({ instance, n }) => n !== instance)).toEqual([]);
  expect([table.size, table.get(10_000, 0), table.get(0, NO_SOLVER)]).toEqual([10_000, undefined, undefined]);
});

test("only the first pictures are kept, and every detail", () => {
  const table = new ResultTable(300, 1);
  const picture = { caption: "", rows: ["."], marks: [] };
  for (let instance = 0; instance < 300; instance++) table.put(plain(instance, { detail: "why", picture }));
  expect(table.filter(({ extras }) => extras?.picture !== undefined)).toHaveLength(200);
  expect(table.filter(({ extras }) => extras?.detail === "why")).toHaveLength(300);
});
