import { expect, test } from "vitest";
import { compact } from "../../src/core/words.ts";
import { parseBestValues } from "../../src/plan/best-values.ts";

const INSTANCES = ["tsp/eil51.tsp", "tsp/my tour 2.tsp.gz", "a/1.in", "b/1.in", "a.vrp", "b.vrp", "b.mps"];

const read = (text: string, column?: string) =>
  parseBestValues(text, INSTANCES, "/w", { column, objective: "length" })
    .map(([instance, value, unit, isOptimum]) => compact(`${instance} ${value}`, unit, isOptimum && "proven").join(" "))
    .join(", ");

test.each([
  ["eil51 : 426", "0 426"],
  ["eil51:426 (proved in 1991)", "0 426"],
  ["tsp/eil51.tsp,426,optimal", "0 426"],
  ['"eil51";"-4.5e2"', "0 -450"],
  ["elsewhere\\eil51.tsp\t0", "0 0"],
  ["| eil51 | 426 |", "0 426"],
  ["eil51 426\neil51 426.0", "0 426"],
  ["a : unknown", ""],
  ["# name n best\na 31 784", "4 784"],
  ["my tour 2 = 17", "1 17"],
  ["b/1 5\r\na/1.in 6", "3 5, 2 6"],
  ["name,n,best\na,31,784", "4 784"],
  ["best,instance\n784,a", "4 784"],
  ["instance\tn\tlength\na\t31\t784", "4 784"],
  ["Best known values, as of 2020\n\nname;n;BKS\n;;\na;31;784\n\nb;32;12.5\n", "4 784, 5 12.5, 6 12.5"],
  ["| name | n | optimum |\n|---|---|---|\n| a | 31 | 784 |", "4 784 proven"],
  ["=opt= a 784\n=best= b.vrp 12.5\n=unkn= eil51", "4 784 proven, 5 12.5"],
  ["=best= a 784\n=bestdual= a 700\n=best dual= a 700", "4 784"],
  ["name,time,best\na,5,", ""],
  ["a;784,5", "4 784.5"],
  ["a,1.5s", "4 1.5 s"],
  ["# eil51 : 3\neil5 : 1", ""],
])("best values are read from %j", (text, best) => {
  expect(read(text)).toBe(best);
});

test.each([
  ['b,5\na,"1,784"', "no plain number"],
  ["b;5\na;259 045", "no plain number"],
  ["b : 5\na : [400,426]", "no plain number"],
  ["b,5\na,1.2k", "no plain number"],
  ["b;5\na;1,784", "no plain number"],
  ["name,best\na,1,784", "no plain number"],
  ['name,best,cost\na,"$784",5', "no plain number"],
  ["a 5\na.vrp 50", "a second value"],
  ["b 5\n1 5", "several folders"],
  ["b,5\na 6\neil51,7", "a different layout"],
])("%j is refused at its second line", (text, cause) => {
  expect(() => read(text)).toThrow(new RegExp(`^line 2, .*${cause}`));
});

test.each(["a,31,784", "a 31 784", "name,n\na,31", "name,time\na,31", "name,lower,upper\na,700,784"])(
  "%j leaves the column open",
  (text) => {
    expect(() => read(text)).toThrow("--best-column");
  },
);

test("--best-column takes a heading or a number", () => {
  const text = "name,lower,upper\na,700,784";
  expect(["Upper", "2"].map((column) => read(text, column))).toEqual(["4 784", "4 700"]);
  expect(() => read(text, "best")).toThrow("is neither a heading");
});
