import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { NO_SOLVER } from "../../src/core/result.ts";
import { RunRecord } from "../../src/journal/record.ts";
import { columnsOf } from "../../src/report/columns.ts";
import { csvLines } from "../../src/report/csv.ts";
import { ResultPass } from "../../src/report/result-pass.ts";
import { Sandbox } from "../support/sandbox.ts";

const COUNT = 2600;
const SOLVERS = [
  { kind: "builtin", problem: "rooks", label: "a" },
  { kind: "builtin", problem: "painter", label: "b" },
  { kind: "program", label: "c,d" },
];

function resultsOf(random, lateMetric: boolean) {
  return range(COUNT).flatMap((instance) => {
    const solvers = [[NO_SOLVER], [0, 2], [1, 2]][random.int(0, 2)];
    return solvers.map((solver) => ({
      ...{ instance, solver, problem: solvers[0] === 1 ? "painter" : "rooks", n: random.int(1, 2) },
      verdict: solver === NO_SOLVER ? "INVALID" : "AC",
      solveMs: random.int(1, 3) / 8,
      answered: solver !== NO_SOLVER && random.next() < 0.1,
      extras: lateMetric && instance === COUNT - 1 ? { metrics: { steps: 1 } } : undefined,
    }));
  });
}

test("results.csv has every row in order, however the results arrive while it is written", () => {
  fc.assert(
    fc.property(fc.nat(), fc.boolean(), (seed, lateMetric) => {
      const [box, random] = [new Sandbox({ "o/.keep": "" }), createRandom(seed)];
      const record = new RunRecord({ instances: COUNT, answersRoot: "/", plan: { cwd: "/", solvers: SOLVERS } });
      record.apply({ type: "instances", first: 0, paths: range(COUNT).map((k) => `${k >> 9}/${k}.in`) });
      const results = resultsOf(random, lateMetric);
      const pass = new ResultPass(box.path("o"), record);
      for (let start = 0; start < results.length; start += 301) {
        for (const result of random.shuffle(results.slice(start, start + 301))) {
          record.results.put(result);
          pass.catchUp();
        }
      }
      expect(readdirSync(box.path("o"))).toEqual([".keep", ".results.csv.draft"]);
      const series = pass.finish();

      const columns = columnsOf(record);
      const rows = results.map((result) => columns.map(({ read }) => read(result)));
      expect(box.read("o/results.csv")).toBe(csvLines([columns.map(({ name }) => name), ...rows]));
      expect(series.reduce((sum, { slice }) => sum + slice.statistics(1).instances, 0)).toBe(results.length);
      expect(readdirSync(box.path("o"))).toEqual([".keep", "results.csv"]);
    }),
    {
      numRuns: 4,
      examples: [
        [1, true],
        [1, false],
      ],
    },
  );
});
