import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { overrideRequest } from "../../src/core/options.ts";
import { parseFeatureTable, readFeatures } from "../../src/plan/features.ts";
import { Sandbox } from "../support/sandbox.ts";

const byName = (features) => Object.fromEntries(features.map(({ name, values }) => [name, values]));

const INSTANCES = ["in/0001.in", "in/0002.in", "in/0010.in"];

const table = (text: string) => byName(parseFeatureTable(text, INSTANCES, "/"));

test.each([
  ["commas", "instance,size,family\n0001.in,10,a b\n0002.in,2.5,c\n"],
  ["semicolons and a decimal comma", "file;size;family\r\nin/0001.in;10;a b\r\nin/0002.in;2,5;c\r\n"],
  ["tabs, a title and empty rows", "Features\t\t\n\t\t\ngraph\tsize\tfamily\n0001\t10\ta b\n\n0002\t2.5\tc\n"],
  ["names that have lost their zeros", "seed,size,family\n1,10,a b\n2,2.5,c\n"],
  ["R's quotes and row numbers", '"","graph","size","family"\n"2","0001.in",10,"a b"\n"1","0002.in",2.5,"c"\n'],
  ["no heading over the names", ",size,family\n0001.in,10,a b\n0002.in,2.5,c\n0010.in,NA,\n"],
  ["the names last, and other instances", "size,family,name\n3,x,0777\n10,a b,0001\n2.5,c,0002\n"],
])("a table with %s", (_, text) => {
  expect(table(text)).toEqual({ size: [10, 2.5, null], family: ["a b", "c", null] });
});

test.each([
  ['name,size,share\n1,"1,200",0.5\n2,"−3,000.5",1', [1200, -3000.5]],
  ["name;size;share\n1;1.200;0,5\n2;1,200;1", [1200, 1.2]],
  ['name,size\n1,"1,736"\n2,980', [1736, 980]],
  ["name;size\n1;7,4 %\n2;12%", [7.4, 12]],
  ["name;size\n1;1 200\n2;1,000,000", [1200, 1e6]],
  ["name;size\n1;1,200\n2;1.200", ["1,200", 1.2]],
])("the numbers of %j are read by the decimal mark that the table shows", (text, sizes) => {
  expect(table(text).size).toEqual([...sizes, null]);
});

test.each([
  ["instance,size\n0001.in,1\n0002.in,2\n0001,1\n", 'line 4, "0001,1", lists in/0001.in again, after line 2'],
  ["instance,size\n0001.in,1,000\n", 'line 2, "0001.in,1,000", has more cells than there are headings'],
  ["0001.in,1\n0002.in,2\n", "no row of headings"],
  ["instance,size\nother.in,1\n", "no row names an instance of the run, such as in/0001.in"],
])("the table %j is refused", (text, cause) => {
  expect(() => table(text)).toThrow(cause);
});

function read(files: Record<string, string | Uint8Array>, options) {
  const instances = Object.keys(files).filter((name) => !name.endsWith(".csv"));
  return byName(readFeatures({ cwd: new Sandbox(files).root, ...options }, instances));
}

test("the first numbers are found behind marks, comments and words, and in archives", () => {
  const files = {
    "a.in": "\ufeff3 4.5\r\n1 2\n",
    "b.cnf": `${"c 9 9\n".repeat(2000)}p cnf 5 6\n`,
    "c.in.gz": gzipSync("7,-8"),
    "d.in": "9 x2\n",
    // The start that is read first ends within the second number.
    "e.in": `1${" ".repeat(4093)}2345`,
  };
  expect(read(files, { feature: "N M" })).toEqual({ N: [3, 5, 7, 9, 1], M: [4.5, 6, -8, null, 2345] });
});

test("a regular expression reads a number or a text, and repeated flags go on counting", () => {
  const files = { "a.in": "1 2\nkind: grid\n", "b.in": "3 4\nkind: 7\n", "c.in": "5 6\n" };
  expect(read(files, { feature: ["N", "kind=^kind: (.*)", "M"] })).toEqual({
    N: [1, 3, 5],
    kind: ["grid", 7, null],
    M: [2, 4, 6],
  });
});

test.each([
  [{ feature: "N M", by: "NN" }, 'there is no feature "NN"; there are N, M and n; did you mean N or n?'],
  [{ by: "size" }, 'there is no feature "size"; name it with --feature or --features'],
  [{ feature: "N M K" }, "--feature K: no instance starts with so many numbers"],
  [{ feature: "K=k=(\\d)" }, "--feature K: it captures nothing in any instance"],
  [{ feature: "kind", features: "t.csv" }, 'two features have the name "kind"'],
  [{ features: "t.csv", by: "kind:3" }, '--by kind:3: ranges need numbers, and a.in has "grid"'],
  [{ features: "none.csv" }, "cannot read the table of features none.csv"],
])("%j is refused", (options, cause) => {
  expect(() => read({ "a.in": "1 2\n", "t.csv": "instance,kind\na,grid\n" }, options)).toThrow(cause);
});

test("a flag adds to a file's features, and replaces those that it names again", () => {
  const merged = (feature) => overrideRequest({ feature: ["N M", "K=(a)"] }, { feature }).feature;
  expect([merged("L=(b)"), merged("K=(b)"), merged("A B")]).toEqual([
    ["N M", "K=(a)", "L=(b)"],
    ["N M", "K=(b)"],
    ["K=(a)", "A B"],
  ]);
});
