import { expect, test } from "vitest";
import { parseBestValues } from "../../src/plan/best/values.ts";

const INSTANCES = ["tsp/eil51.tsp", "tsp/my tour 2.tsp.gz", "a/1.in", "b/1.in", "a.vrp", "b.vrp"];

function read(text: string, column?: string) {
  const { best, warnings } = parseBestValues(text, INSTANCES, "/w", { column, objective: "length" });
  return { best: best.map((entry) => entry.join(" ")).join(", "), warnings };
}

test.each([
  ["eil51 : 426", "0 426"],
  ["eil51:426 (proved in 1991)", "0 426"],
  ["tsp/eil51.tsp,426,optimal", "0 426"],
  ['"eil51";"-4.5e2"', "0 -450"],
  ["elsewhere\\eil51.tsp\t0", "0 0"],
  ["| eil51 | 426 |", "0 426"],
  ["eil51 -> 426.", "0 426"],
  ["my tour 2 = 17", "1 17"],
  ["name,best\r\nb/1 5\r\na/1.in 6", "3 5, 2 6"],
  ["name,n,best\na,31,784", "4 784"],
  ["best,instance\n784,a", "4 784"],
  ["instance\tn\tlength\na\t31\t784", "4 784"],
  ["Best known values, as of 2020\n\nname;n;BKS\n;;\na;31;784\n\nb;32;12.5\n", "4 784, 5 12.5"],
  ["| name | n | optimum |\n|---|---|---|\n| a | 31 | 784 |", "4 784"],
  ["=opt= a 784\n=best= b 12.5\n=unkn= eil51", "4 784, 5 12.5"],
  ["=opt= a 784\n=bestdual= a 700", "4 784"],
  ["name,time,best\na,5,", ""],
  ["a;784,5", "4 784.5"],
  ["a,1.5s", "4 1.5 s"],
  ["# eil51 : 3\neil5 : 1", ""],
])("best values are read from %j", (text, best) => {
  expect(read(text)).toEqual({ best, warnings: [] });
});

test.each(['a,"1,784"', "a;259 045", "a : [400,426]", "a : unknown", "a,1.2k", "a;1,784"])(
  "%j is left out, and its line is quoted",
  (line) => {
    const separator = /[,;:]/.exec(line)[0];
    expect(read(`b${separator}5\n${line}`)).toEqual({
      best: "5 5",
      warnings: [expect.stringContaining(`line 2, ${JSON.stringify(line)}`)],
    });
  },
);

test.each(["a,31,784", "a 31 784", "name,n\na,31", "name,lower,upper\na,700,784"])(
  "%j leaves the column open",
  (text) => {
    expect(() => read(text)).toThrow("--best-column");
  },
);

test.each(["name,best\na,1,784", 'name,best,cost\na,"$784",5'])(
  "no other cell stands in for the value in %j",
  (text) => {
    expect(read(text)).toEqual({ best: "", warnings: [expect.stringContaining("line 2")] });
  },
);

test("--best-column takes a heading or a number", () => {
  const text = "name,lower,upper\na,700,784";
  expect(["Upper", "2"].map((column) => read(text, column).best)).toEqual(["4 784", "4 700"]);
  expect(() => read(text, "best")).toThrow("is no heading");
});

test("a name that fits several instances is given to none", () => {
  expect(read("1 5")).toEqual({ best: "", warnings: [expect.stringContaining("several instances")] });
});
