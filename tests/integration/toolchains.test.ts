/** @module-tag integration */
// Source files are built and run as their own tools would have it.
import { expect, test } from "vitest";
import { needs, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const GENERIC = "d --problem generic";
const answering = (answer: string, files: Record<string, string>) =>
  new Sandbox({ "d/1.in": "1\n", "d/1.ans": answer, ...files });
const printing = (expression: string) => `#include <stdio.h>\nint main() { printf("%d", (int)(${expression})); }`;

test.for<[string, string, string, string, Record<string, string>]>([
  [
    "g++",
    "s.cpp",
    `#ifdef __OPTIMIZE__\n#error\n#endif\n${printing("__cplusplus / 100")}`,
    "2017",
    { CXX: "g++ -O0 -std=c++17" },
  ],
  ["g++", "s.cpp", printing("K + L"), "7", { CXX: "nice -n 5 g++", CXXFLAGS: "-DK=3", CPPFLAGS: "-DL=4" }],
  ["gcc", "s.c", `int other;\n${printing("K")}`, "3", { CFLAGS: "-DK=3 -Werror -Wall -Dstatic=!" }],
  [
    "rustc",
    "s.rs",
    'fn main() { let async = 5; print!("{}", async); }',
    "5",
    { RUSTC: "rustc --edition 2015 -C opt-level=1" },
  ],
  [
    "javac",
    "s.java",
    'class A { static String word = "main"; void main(int x) {} }\nclass Solution { static final long BIG = 1L << 40; public static void main(String[] x) { System.out.println("å"); } }',
    "å",
    { LANG: "", LC_ALL: "C" },
  ],
])("%s builds %s as its user says (%#)", async ([tool, name, source, answer, env], context) => {
  needs(context, tool);
  const { rows, stderr } = await answering(answer, { [name]: source }).runWith(env, `${GENERIC} --solver ${name}`);
  expect([stderr, rows]).toMatchObject(["", [{ verdict: "AC", cpu_ms: expect.stringMatching(/\d/) }]]);
});

test("LDFLAGS and LDLIBS bring a library in, and a command's own variables give each variant its build", async (context) => {
  needs(context, "gcc", "ar");
  const box = answering("12", { "k.c": "int k(void) { return 10; }", "s.c": `int k(void);\n${printing("k() + K")}` });
  await box.shell("gcc -c k.c && mkdir lib && ar rc lib/libk.a k.o");
  const { verdicts } = await box.runWith(
    { LDFLAGS: "-Llib", LDLIBS: "-lk" },
    `${GENERIC} --param k=1,2 --cmd`,
    'CC="gcc -DK={k}" s.c',
  );
  expect(verdicts).toEqual(["WA", "AC"]);
});

test.for([
  ["gcc", "--solver s.c", 'exec /usr/bin/env -u PATH $(command -pv gcc) -B/usr/bin -DK=$(cat version) "$@"'],
  ["python3", "--cmd python3", "cat version"],
])("another %s behind the same path is noticed by its version", async ([tool, solver, body], context) => {
  needs(context, "gcc");
  const box = answering("2", { "s.c": printing("K"), version: "1" });
  box.write({ [`bin/${tool}`]: `#!/bin/sh\n[ "$1" = --version ] && exec cat version\n${body}` }, 0o755);
  const verdict = async () => {
    await box.cli(`run ${GENERIC} ${solver} --out o --resume`, {
      env: { PATH: `${box.path("bin")}:${process.env.PATH}` },
    });
    return box.csv("o/results.csv")[0].verdict;
  };
  expect(await verdict()).toBe("WA");
  box.write({ version: "2" });
  expect(await verdict()).toBe("AC");
});

test("Go builds again for any file that it compiles", { tags: "soak" }, async (context) => {
  needs(context, "go", "gcc");
  const box = answering("", {
    "go.mod": "module m\ngo 1.18\n",
    "s.go":
      'package main\n// #include "own.h"\nimport "C"\nimport ("fmt"; "m/p")\nfunc main() { fmt.Print(int(C.OWN) + p.K() + p.More) }',
    "own.h": "#define OWN 1",
    "p/p.go": 'package p\n// int k(void);\nimport "C"\nvar More = 0\nfunc K() int { return int(C.k()) }',
    "p/k.c": "int k(void) { return 10; }",
  });
  const edits = [
    {},
    { "p/k.c": "int k(void) { return 20; }" },
    { "own.h": "#define OWN 2" },
    { "p/new.go": "package p\nfunc init() { More += 100 }" },
    { "p/p.go": 'package p\nimport "C"\nvar More = 200\nfunc K() int { return 0 }' },
  ];
  const answers = [];
  for (const files of edits)
    answers.push(box.read(`${(await box.write(files).run(`${GENERIC} --solver s.go`)).out}/answers/s/1.in.out`));
  expect(answers).toEqual(["11", "21", "22", "122", "302"]);
});

test("a script for Python 2 does not run under Python 3", async () => {
  const box = answering("0", { "s.py": "#!/usr/bin/env python2\nprint(1 / 2)" });
  expect((await box.runWith({ PYTHON2: "no-python2" }, `${GENERIC} --solver s.py`)).stderr).toMatch(
    /no interpreter for .*s\.py.*PYTHON2/,
  );
});
