/** @module-tag integration */
// Building source files.
import { randomInt } from "node:crypto";
import { expect, test } from "vitest";
import { echoTests, needs, processesWith, runWithOneJob, Sandbox, until } from "../support/sandbox.ts";
import { soakAfter } from "../support/soak.ts";

runWithOneJob();

const GENERIC = "d --problem generic";

const PRINT_ANSWER = '#include <stdio.h>\nint main() { printf("%d", ANSWER); }';

test.for<[string, string, string, (answer: number) => Record<string, string>, Record<string, string>]>([
  [
    "a header on the include path",
    "g++",
    "s.cpp",
    (n) => ({ "s.cpp": `#include <lib.h>\n${PRINT_ANSWER}`, "my inc/lib.h": `#define ANSWER ${n}` }),
    { CXX: "g++ '-Imy inc'" },
  ],
  [
    "a system header of the user's",
    "gcc",
    "s.c",
    (n) => ({ "s.c": `#include <lib.h>\n${PRINT_ANSWER}`, "inc/lib.h": `#define ANSWER ${n}` }),
    { C_INCLUDE_PATH: "inc" },
  ],
  [
    "a folder that comes first on the include path",
    "gcc",
    "s.c",
    (n) => ({ "s.c": `#include <lib.h>\n${PRINT_ANSWER}`, [`inc${n}/lib.h`]: `#define ANSWER ${n}` }),
    { CC: "gcc -Iinc2 -I inc1" },
  ],
  [
    "a header that a .tpp includes",
    "g++",
    "s.cpp",
    (n) => ({ "s.cpp": `#include "a.tpp"\n${PRINT_ANSWER}`, "a.tpp": '#include "b.h"', "b.h": `#define ANSWER ${n}` }),
    {},
  ],
  [
    "a file that Rust includes",
    "rustc",
    "s.rs",
    (n) => ({ "s.rs": 'fn main() { print!("{}", include_str!(concat!("a", ".txt"))); }', "a.txt": `${n}` }),
    {},
  ],
  [
    "another Java class",
    "javac",
    "Sol.java",
    (n) => ({
      "Sol.java": "class Sol { public static void main(String[] a) { System.out.print(Lib.N); } }",
      "Lib.java": `class Lib { static final int N = ${n}; }`,
    }),
    {},
  ],
  [
    "a package of a Go module",
    "go",
    "s.go",
    (n) => ({
      "go.mod": "module mine\n",
      "s.go": 'package main\nimport ("fmt"; "mine/lib")\nfunc main() { fmt.Print(lib.N) }',
      "lib/lib.go": `package lib\nconst N = ${n}`,
    }),
    {},
  ],
])("an edit to %s builds the solver again, and counts in --resume", async ([, tool, solver, files, env], context) => {
  needs(context, tool);
  const box = new Sandbox({ ...echoTests(1), ...files(1) });
  const resume = async () =>
    JSON.parse((await box.cli(`run ${GENERIC} --solver ${solver} --out o --resume --json`, { env })).stdout);
  expect((await resume()).verdicts.AC).toBe(1);
  expect((await resume()).resumed.reused).toBe(1);
  box.write(files(2));
  const { verdicts, resumed } = await resume();
  const edited = Object.keys(files(2)).filter((name) => files(1)[name] !== files(2)[name]);
  expect([verdicts.WA, resumed.redone]).toEqual([1, { [`solver changed: ${edited}`]: 1 }]);
});

test.for(["k.o", "-L. -Wl,--whole-archive -lk -Wl,--no-whole-archive"])(
  "a change to what %s links builds the solver again",
  async (flags, context) => {
    needs(context, "gcc", "ar");
    const box = new Sandbox({ ...echoTests(1), "s.c": `int k();\n#define ANSWER k()\n${PRINT_ANSWER}` });
    for (const [n, verdict] of ["WA", "AC"].entries()) {
      await box.write({ "k.c": `int k() { return ${n}; }` }).spawn(["sh", "-c", "gcc -c k.c && ar rcs libk.a k.o"])
        .done;
      expect((await box.runWith({ CC: `gcc ${flags}` }, `${GENERIC} --solver s.c`)).verdicts).toEqual([verdict]);
    }
  },
);

test.for([
  ["gcc", "CC", "s.c", '#include <stdio.h>\nint main() { puts("1"); }'],
  ["javac", "JAVAC", "s.java", "class A { public static void main(String[] a) { System.out.print(1); } }"],
  ["go", "GO", "s.go", 'package main\nimport "fmt"\nfunc main() { fmt.Print(1) }'],
])("%s builds a source once, for all its solvers and later runs", async ([tool, variable, name, source], context) => {
  needs(context, tool);
  const box = new Sandbox({ ...echoTests(1), [name]: source });
  box.write(
    {
      "bin/tool": `#!/bin/sh\ncase "$*" in *${name}*) echo >>${box.path("builds")};; esac\nexec ${tool} "$@"`,
    },
    0o755,
  );
  for (let round = 0; round < 2; round++) {
    const { verdicts } = await box.runWith(
      { [variable]: box.path("bin/tool") },
      `${GENERIC} --solver ${name}`,
      "--cmd",
      `${name} fast`,
    );
    expect([verdicts, box.read("builds")]).toEqual([["AC", "AC"], "\n"]);
  }
});

test.for([
  [
    "a public class of another name",
    "my sol.java",
    "\ufeffpublic class Main { public static void main(String[] a) { System.out.print(1); } }",
  ],
  [
    "a helper class first",
    "a.java",
    "class Aid { static int one() { return 1; } } class Solution { public static void main(String[] a) { System.out.print(Aid.one()); } }",
  ],
  [
    "a package",
    "src/a/b/Sol.java",
    "package a.b; public class Sol { public static void main(String[] a) { System.out.print(1); } }",
  ],
])("Java with %s", async ([, name, source], context) => {
  needs(context, "javac");
  expect((await new Sandbox({ ...echoTests(1), [name]: source }).run(`${GENERIC} --solver`, name)).verdicts).toEqual([
    "AC",
  ]);
});

/** Each reads a depth and a number of MB to keep, makes a GB of garbage where that is collected, and prints the depth. */
const DEEP: [tool: string, name: string, depth: number, source: string][] = [
  [
    "g++",
    "s.cpp",
    1_000_000,
    `#include <cstdio>
    #include <vector>
    __attribute__((noinline)) int down(int n) { volatile char frame[140]; frame[0] = 1; return n ? down(n - 1) + frame[0] : 0; }
    int main() { int n; size_t mb; scanf("%d %zu", &n, &mb); std::vector<char> kept(mb << 20 | 1, 1); printf("%d", down(n) * kept[n % kept.size()]); }`,
  ],
  [
    "javac",
    "s.java",
    1_000_000,
    `class S { static Object junk; static int down(int n) { return n == 0 ? 0 : 1 + down(n - 1); }
      public static void main(String[] a) { var in = new java.util.Scanner(System.in); int n = in.nextInt(); byte[] kept = new byte[in.nextInt() << 20 | 1];
        java.util.Arrays.fill(kept, (byte) 1); for (int i = 0; i < 1000; i++) junk = new byte[1 << 20]; System.out.print(down(n) * kept[0]); } }`,
  ],
  [
    "go",
    "s.go",
    1_000_000,
    `package main
    import ("bytes"; "fmt")
    var junk []byte
    func down(n int) int { if n == 0 { return 0 }; return 1 + down(n-1) }
    func main() { var n, mb int; fmt.Scan(&n, &mb); kept := bytes.Repeat([]byte{1}, mb<<20|1)
      for i := 0; i < 1000; i++ { junk = bytes.Repeat([]byte{1}, 1<<20) }; fmt.Print(down(n) * int(kept[0])) }`,
  ],
];

soakAfter(1, DEEP)(
  "with %s, the memory limit is there for the stack or the heap to use",
  async ([tool, name, depth, source], context) => {
    needs(context, tool, "gcc");
    const tests = {
      "d/1.in": `${depth} 0`,
      "d/1.ans": `${depth}`,
      "d/2.in": "1 150",
      "d/2.ans": "1",
      "d/3.in": "1 400",
      "d/4.in": "2000000000 0",
    };
    const { rows } = await new Sandbox({ ...tests, [name]: source }).run(
      `${GENERIC} --solver ${name} --memory 256MB --timeout 60s`,
    );
    expect(rows).toMatchObject([
      { verdict: "AC" },
      { verdict: "AC" },
      { verdict: "MLE" },
      { verdict: expect.stringMatching(/RTE|MLE/), detail: expect.stringContaining("stack") },
    ]);
  },
);

test("every solver that does not compile is named at once, with its compiler's message", async (context) => {
  needs(context, "gcc", "javac", "go");
  const box = new Sandbox({
    ...echoTests(1),
    "a.c": "int main() { return inC; }",
    "fine.c": "int main() {}",
    "b.java": "public class Main { int x = inJava; }",
    "c.go": "package main\nfunc main() { inGo() }",
    "d.java": "class NoMain {}",
  });
  const { code, stderr } = await box.run(
    `${GENERIC} --solver a.c --solver fine.c --cmd b.java --solver c.go --solver d.java`,
  );
  expect([code, stderr.includes("fine.c")]).toEqual([2, false]);
  expect(stderr).toMatch(
    /4 solvers.*a\.c does not compile.*inC.*b\.java:1: error.*inJava.*c\.go does not compile.*inGo.*d\.java has no class with a main/s,
  );
});

test.each(["run d", "stress"])("SIGTERM during a long compile ends %s, and the compiler with it", async (command) => {
  const seconds = `300.${randomInt(1e9)}`;
  const box = new Sandbox({ ...echoTests(1), "s.cpp": "" }).write({ slow: `#!/bin/sh\nsleep ${seconds}; true` }, 0o755);
  const { child, done } = box.start(`${command} --problem rooks --solver s.cpp`, { env: { CXX: "./slow" } });
  await until("the compiler runs", () => processesWith(seconds).length > 0);
  child.kill("SIGTERM");
  expect((await done).code).toBe(130);
  await until("the compiler is gone", () => processesWith(seconds).length === 0, 5000);
});

test.for([
  ["gcc", "c", (name) => `#include <stdio.h>\nint main() { puts("1"); } // ${name}`],
  ["javac", "java", (name) => `class ${name} { public static void main(String[] a) { System.out.print(1); } }`],
  ["go", "go", (name) => `package main\nimport "fmt"\nfunc main() { fmt.Print(1) } // ${name}`],
])(
  "with %s, an edit to one solver redoes it alone, also where the others are built again",
  async ([tool, ending, sourceOf], context) => {
    needs(context, tool);
    const box = new Sandbox({
      ...echoTests(1),
      [`A.${ending}`]: sourceOf("A"),
      [`B.${ending}`]: sourceOf("B"),
      "README.md": "",
    });
    const resume = (...more: string[]) =>
      box.json([...`run ${GENERIC} --solver A.${ending} --solver B.${ending} --out o --resume`.split(" "), ...more], {
        env: more.length > 0 ? { NEW: "1" } : {},
      });
    await resume();
    box.write({
      [`B.${ending}`]: `${sourceOf("B")}\n// edited`,
      [`C.${ending}`]: sourceOf("C"),
      "README.md": "edited",
    });
    expect((await resume("--assume-same", "NEW")).resumed).toEqual({
      reused: 1,
      redone: { [`solver changed: B.${ending}`]: 1 },
    });
  },
);
