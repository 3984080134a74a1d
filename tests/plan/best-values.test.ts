import { expect, test } from "vitest";
import { parseBestValues } from "../../src/plan/best-values.ts";

const INSTANCES = ["tsp/eil51.tsp", "tsp/my tour 2.tsp.gz", "a/1.in", "b/1.in"];

test.each([
  ["eil51 : 426", [[0, 426]]],
  ["eil51:426 (proved in 1991)", [[0, 426]]],
  ["tsp/eil51.tsp,426,optimal", [[0, 426]]],
  ['"eil51";"-4.5e2"', [[0, -450]]],
  ["elsewhere\\eil51.tsp\t0", [[0, 0]]],
  ["| eil51 | 426 |", [[0, 426]]],
  ["eil51 -> 426.", [[0, 426]]],
  ["my tour 2 = 17 18", [[1, 17]]],
  [
    "name,best\r\nb/1 5\r\na/1.in 6",
    [
      [3, 5],
      [2, 6],
    ],
  ],
  ["eil5 : 1\neil51 : [400,426]\neil51 : unknown\neil51 : 426km\n# eil51 : 3", []],
])("best values are read from %j", (text, best) => {
  expect(parseBestValues(text, INSTANCES, "/w")).toEqual({ best, unclear: [] });
});

test("a name that fits several instances is given to none", () => {
  expect(parseBestValues("1 5", INSTANCES, "/w")).toEqual({ best: [], unclear: ["1"] });
});
