import { readdirSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { naturalOrder, sortNaturally } from "../../src/core/natural-order.ts";
import { discover } from "../../src/plan/discover/discover.ts";
import { requireAnswersAgree } from "../../src/plan/discover/references.ts";
import { Sandbox } from "../support/sandbox.ts";

const BOARD = "2\nW.\n..\n";

const boards = (...paths: string[]) => new Sandbox(Object.fromEntries(paths.map((path) => [path, BOARD])));
const find = (box: Sandbox, paths: string[], more = {}) => discover(paths, { cwd: box.root, ...more }, true);

test("instances are told from notes, answers, hidden files and what a run has written", () => {
  const box = boards(
    "d/10.in",
    "d/2.IN",
    "d/a.inp",
    "d/b.txt",
    "d/c",
    "d/.e.in",
    "d/.git/f.in",
    "d/old/answers/x.in",
    "d/old/y.in",
    "d/old/journal.ndjson",
    "d/2.ans",
    "d/g.md",
  );
  box.write({ "d/notes.txt": "3\napples\n", "d/Makefile": "all:\n", "d/blob": Buffer.from([127, 69, 0, 0]) });
  const { instances, references, passedOver } = find(box, ["d"]);
  expect(instances).toEqual(["d/2.IN", "d/10.in", "d/a.inp", "d/b.txt", "d/c", "d/old/y.in"]);
  expect([...references]).toEqual([["d/2.IN", "d/2.ans"]]);
  expect(passedOver.count).toBe(4);
});

test.each([
  ["data/secret/g/x.in", "data/secret/g/x.ans"],
  ["test/x.in", "test/x.out"],
  ["tests/01", "tests/01.a"],
  ["p/in/x.in", "p/out/x.out"],
  ["input/input0.txt", "output/output0.txt"],
  ["t/in/01.txt", "t/out/01.txt"],
  ["in/small/01.txt", "ans/small/01.txt"],
  ["test_inputs/a.in", "test_outputs/a.txt"],
  ["Input/in1.txt", "Expected/out1.txt"],
  ["t/in1.txt", "t/ans1.txt"],
  ["t/in1", "t/out1"],
  ["t/I.1", "t/O.1"],
  ["t/1.in", "t/1.sol"],
  ["t/1.input", "t/1.expected"],
  ["t/big.in.txt", "t/big.out.txt"],
  ["t/sample-input-2.txt", "t/sample-output-2.txt"],
  ["t/case3.txt", "t/case3_ans.txt"],
  ["t/input.txt", "t/expected_output.txt"],
  ["t/input1.in", "t/output1.out"],
  ["t/stdin2.txt", "t/stdout2.txt"],
  ["p/tests/1.txt", "p/answers/1.txt"],
  ["t/1.txt", "t/expected/1.txt"],
])("%s is paired with %s, however it is named", (instance, reference) => {
  const box = new Sandbox({ [instance]: "words", [reference]: BOARD });
  for (const paths of [["."], [instance], [instance, reference], ["**/*"]]) {
    const { instances, references } = find(box, paths);
    expect([instances, references.get(instance)]).toEqual([[instance], reference]);
  }
});

test("no answer runs: not a second one, an orphan, or that of an excluded instance", () => {
  const box = boards(...["in1", "ans1", "out1", "in2", "out2", "out7"].map((name) => `t/${name}.txt`));
  box.write({ "t/x.in": BOARD, "t/x.ans": BOARD, "t/x.out": BOARD, "t/y.out": BOARD });
  const named = readdirSync(box.path("t")).map((name) => `t/${name}`);
  for (const [paths, include] of [[["t"]], [["t"], ["*"]], [["t/*.*"]], [named]]) {
    const { instances, references } = find(box, paths, { include, exclude: ["in2.txt"] });
    expect([instances, [...references.values()]]).toEqual([
      ["t/in1.txt", "t/x.in"],
      ["t/ans1.txt", "t/x.ans"],
    ]);
  }
  expect(find(box, ["t"]).passedOver).toEqual({ count: 4, examples: ["t/out1.txt", "t/out7.txt", "t/x.out"] });
  expect(find(box, ["t"], { include: ["*.out"] }).instances).toEqual(["t/x.out", "t/y.out"]);
});

test("a word is no mark where nothing pairs with it, and programs and folders are no answers", () => {
  const instances = ["in/1.txt", "out/1.txt", "s/in", "t/knock-out.txt", "t/sign-in.in", "t/sign-out.in", "u/in.txt"];
  const box = boards(...instances, "in/1.ans", "out/1.ans", "t/sign-out.ans");
  box.write({ "s/sol": "\x7fELF", "s/sol.cpp": "", "u/out/a.md": "" });
  const found = find(box, ["."]);
  expect([found.instances, [...found.references.keys()]]).toEqual([
    instances,
    ["in/1.txt", "out/1.txt", "t/sign-out.in"],
  ]);
});

test("a name with a mark is an instance where its twin answers it, and an unmarked folder's out/ neither runs nor judges", () => {
  const box = boards("in/no.txt", "in/no_solution.txt", "out/no.txt", "out/no_solution.txt", "t/1.txt", "t/out/1.txt");
  const { instances, references, passedOver } = find(box, ["."]);
  expect([instances, [...references.values()], passedOver.examples]).toEqual([
    ["in/no.txt", "in/no_solution.txt", "t/1.txt"],
    ["out/no.txt", "out/no_solution.txt"],
    ["t/out/1.txt"],
  ]);
});

test.each([
  [["a.cnf", "b.cnf.xz", "c.wcnf", "CREDIT.md", "LICENSE", "list.txt"], 3],
  [["a.grid", "b.grid", "optima.txt", "solve.py"], 2],
  [["a.txt", "b.txt", "z/c.txt", "a.ans", "x.log"], 3],
  [["01", "02", "01.a", "sol"], 2],
  [["a.cor", "a.tim"], 0],
])("of %j, the first %i are instances, whatever they hold, and the rest are counted", (names, count) => {
  const box = new Sandbox(Object.fromEntries(names.map((name) => [`d/${name}`, "# words"])));
  const { instances, references, passedOver } = discover(["d"], { cwd: box.root }, false);
  expect(instances).toEqual(names.slice(0, count).map((name) => `d/${name}`));
  expect(passedOver.count).toBe(names.length - count - references.size);
});

test("answers that fit one instance must agree, but an .out beside an .ans is a solver's", () => {
  const box = new Sandbox({
    "t/1.in": "",
    "t/1.out": "7",
    "t/1.expected": "2",
    "t/2.in": "",
    "t/2.ans": "4",
    "t/2.out": "7",
  });
  const { rivals, references } = find(box, ["t"]);
  expect([rivals, references.get("t/2.in")]).toEqual([[["t/1.expected", "t/1.out"]], "t/2.ans"]);
  expect(() => requireAnswersAgree(rivals[0], box.root)).toThrow("t/1.expected and t/1.out differ");
  expect(() => requireAnswersAgree(rivals[0], box.write({ "t/1.out": " 2\r\n" }).root)).not.toThrow();
});

test.each([
  ["{dir}/{stem}.res", "t/a.res"],
  ["right/{name}", "right/a.txt"],
  ["{dir}/../t/{stem}.res", "t/a.res.gz"],
])("--answers %s finds %s, and nothing else", (references, answer) => {
  const found = find(boards("t/a.txt", "t/a.ans", answer), ["."], { references });
  expect([found.instances, [...found.references.values()]]).toEqual([["t/a.txt"], [answer]]);
});

test("a list of paths starts from its folder, and may be saved as people do", () => {
  const box = boards("sets/a #1.in", "d/2.in", "d/3.in", "d/4.in", "e/5.in");
  box.write({
    "sets/s.txt": '\ufeff# small\r\na #1.in\r\n\r\n ../d/2.in  # hard\r\n"..\\d\\3.in"\r\n../e\r\n',
    "bad.txt": "d\ngone",
  });
  expect(find(box, ["@sets/s.txt"]).instances).toEqual(["d/2.in", "d/3.in", "e/5.in", "sets/a #1.in"]);
  expect(() => find(box, ["@bad.txt"])).toThrow("bad.txt, line 2: gone: no such file");
});

test.each(["a (1)", "c{x,y}", "i+(j)", "[z]", "!n"])("the folder %s is taken literally", (folder) => {
  const box = boards(`${folder}/1.in`);
  for (const path of [folder, `${folder}/*.in`, "."]) expect(find(box, [path]).instances).toEqual([`${folder}/1.in`]);
});

test("linked files count, link loops end, and a path named twice runs once", () => {
  const box = boards("d/real/1.in", "far/2.in");
  symlinkSync("real/1.in", box.path("d/link.in"));
  symlinkSync("..", box.path("d/real/loop"));
  symlinkSync("real", box.path("d/alias"));
  symlinkSync("../far", box.path("d/far"));
  const { instances } = find(box, ["d", "./d/real", "d/real/1.in", box.path("d/real/1.in")]);
  expect(instances).toEqual(["d/far/2.in", "d/link.in", "d/real/1.in"]);
});

test("--include and --exclude override which files count", () => {
  const box = boards("d/1.in", "d/2.grid", "d/slow/3.in");
  expect(find(box, ["d"], { include: ["*.grid"] }).instances).toEqual(["d/2.grid"]);
  for (const glob of ["slow", "slow/**", "**/slow/**", "3.*"])
    expect(find(box, ["d"], { exclude: [glob] }).instances).toEqual(["d/1.in"]);
});

test("a missing path and a glob without matches are errors", () => {
  expect(() => find(boards(), ["gone"])).toThrow("gone: no such file");
  expect(() => find(boards(), ["*.in"])).toThrow("matches no file");
});

test("natural order compares runs of digits as numbers", () => {
  const names = fc.uniqueArray(fc.string({ unit: fc.constantFrom(..."ab0129"), maxLength: 6 }));
  const key = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(8, "0"));
  const reference = (a: string, b: string) => (key(a) === key(b) ? (a < b ? -1 : 1) : key(a) < key(b) ? -1 : 1);
  fc.assert(fc.property(names, (list) => void expect(sortNaturally(list)).toEqual(list.toSorted(reference))));
  expect(naturalOrder("a/z", "a-b/c")).toBeLessThan(0);
});

test("a large folder of numbered names is in natural order too, with or without odd ones", () => {
  const affix = fc.string({ unit: fc.constantFrom(..."a01.-(\\"), maxLength: 3 });
  const odd = fc.array(fc.string({ unit: fc.constantFrom(..."a019.-"), maxLength: 5 }), { maxLength: 1 });
  fc.assert(
    fc.property(affix, affix, fc.nat(4), odd, (before, after, width, others) => {
      const numbered = range(150).map((k) => before + `${(k * 77) % 1201}`.padStart(k % 2 ? width : 0, "0") + after);
      const names = [...new Set([...numbered, ...others.map((other) => before + other + after)])];
      expect(sortNaturally(names)).toEqual(names.toSorted(naturalOrder));
    }),
  );
});
