import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { CASES } from "../support/paths.ts";
import { needs, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const doubling = (files: Record<string, string>) => new Sandbox({ "d/1.in": "21\n", "d/1.ans": "42\n", ...files });

const TS_FILES = {
  "src/mine.ts":
    'import { twice } from "./twice";\nexport default (input: string): string => String(twice(Number(input)));',
  "src/twice.ts": "enum Factor { Two = 2 }\nexport const twice = (x: number): number => x * Factor.Two;",
};

test.each<[string, string, Record<string, string>]>([
  ["TypeScript with no package.json", "src/mine.ts", TS_FILES],
  ["TypeScript in an ES module project", "src/mine.ts", { ...TS_FILES, "package.json": '{"type":"module"}' }],
  [
    "TypeScript with path aliases",
    "src/alias.ts",
    {
      ...TS_FILES,
      "src/alias.ts": 'export { default } from "@/mine";',
      "src/tsconfig.json": '{"compilerOptions":{"paths":{"@/*":["./*"]}}}',
    },
  ],
  [
    "module syntax in a CommonJS project",
    "mine.js",
    { "package.json": '{"type":"commonjs"}', "mine.js": "export default (input) => String(2 * input);" },
  ],
  [
    "CommonJS with a dependency",
    "mine.cjs",
    {
      "mine.cjs": 'module.exports = (input) => String(require("two") * input);',
      "node_modules/two/index.js": "module.exports = 2;",
    },
  ],
  [
    "asynchronous solveBytes",
    "a b#c.mts",
    {
      "a b#c.mts":
        "export async function solveBytes(input: Uint8Array) { return Buffer.from(String(2 * Number(Buffer.from(input)))); }",
    },
  ],
  [
    "top-level await with no package.json",
    "mine.ts",
    {
      "mine.ts":
        "const two: number = await Promise.resolve(2);\nexport default (input: string) => String(two * +input);",
    },
  ],
  [
    "top-level await beside a package, JSON and a file of its own",
    "src/mine.ts",
    {
      "src/mine.ts": `import { readFile } from "node:fs/promises"; import one from "one"; import table from "./table.json";
        const text = await readFile(new URL("./one.txt", import.meta.url), "utf8");
        export default (input: string) => String((one + +text) * table.factor * +input);`,
      "src/one.txt": "1",
      "src/table.json": '{"factor": 1}',
      "node_modules/one/index.js": "module.exports = 1;",
    },
  ],
  ...["ts", "mjs", "cjs"].map((extension): [string, string, Record<string, string>] => [
    `a .${extension} helper that imports solvepool, which is not installed`,
    `mine.${extension === "ts" ? "ts" : "mjs"}`,
    {
      [`mine.${extension === "ts" ? "ts" : "mjs"}`]: `import two from "./helper.${extension}"; export default async (input) => String((await two) * input);`,
      [`helper.${extension}`]:
        extension === "cjs"
          ? 'module.exports = import("solvepool").then(({ solve }) => solve("1\\nW\\n").length);'
          : 'import { solve } from "solvepool"; export default solve("1\\nW\\n").length;',
    },
  ]),
  [
    "a tsconfig.json that extends a missing package",
    "src/mine.ts",
    { ...TS_FILES, "tsconfig.json": '{"extends":"@tsconfig/gone/tsconfig.json"}' },
  ],
  [
    "CommonJS TypeScript with that tsconfig.json",
    "src/old.ts",
    {
      ...TS_FILES,
      "src/old.ts": 'module.exports = require("./mine").default;',
      "tsconfig.json": '{"extends":"@tsconfig/gone/tsconfig.json"}',
    },
  ],
  [
    "a type that is exported again, and a guard for running as a script",
    "src/all.ts",
    {
      ...TS_FILES,
      "src/types.ts": "export type N = number;",
      "src/all.ts":
        'export { N } from "./types"; export { default } from "./mine"; if (require.main === module) throw 1;',
    },
  ],
  ...["{}", '{"type":"commonjs"}', '{"type":"module"}'].map((project): [string, string, Record<string, string>] => [
    `all ways to import, where package.json is ${project}`,
    "src/all.ts",
    {
      "package.json": project,
      "tsconfig.json": '{"compilerOptions":{"paths":{"@/*":["./src/*"]}}}',
      "src/all.ts": `// We require n > 0, and never call import("this") or set module.exports.
        import { equal } from "node:assert/strict";
        import { hidden } from "opaque";
        import * as whole from "opaque";
        import { esm } from "modern";
        import table, { factor } from "./table.json" with { type: "json" };
        import { fromCommonJs } from "./old.cjs";
        import { count, add } from "@/state";
        import fs = require("node:fs");
        const { dirname, url } = import.meta;
        equal(\`\nimport x from "y";\nimport("z")\`.length, 31);
        equal(url, new URL("./all.ts", import.meta.resolve("./state.ts")).href);
        equal(dirname, fs.realpathSync("src"));
        export default async (input: string) => {
          const module = await import("./state.js");
          const computed = await import(\`./\${"late"}.ts\`);
          const missing = await import("absent").catch((error) => error.code);
          add();
          equal(\`\${[count, module.count, computed.seen(), missing]}\`, "1,1,1,ERR_MODULE_NOT_FOUND");
          return \`\${hidden * whole.hidden * esm * table.factor * factor * (await fromCommonJs()) * +input}\`;
        };`,
      "src/state.ts": "export let count: number = 0; export function add(): void { count++; }",
      "src/late.ts": 'import { count } from "./state"; export const seen = (): number => count;',
      "src/old.cjs":
        'sloppy = require("@/one.js").one; exports.fromCommonJs = async () => 2 * sloppy * (await import("./one.ts")).one;',
      "src/one.ts": "export const one: number = 1;",
      "src/table.json": '{"factor": 1}',
      "node_modules/opaque/index.js": 'Object.assign(module.exports, { ["hid" + "den"]: 1 });',
      "node_modules/modern/package.json": '{"type":"module","exports":{"import":"./m.js"}}',
      "node_modules/modern/m.js": "export const esm = 1;",
    },
  ]),
  [
    "a compiled package's default export, in a CommonJS project",
    "mine.ts",
    {
      "mine.ts": 'import twice from "compiled"; export = (input: string) => String(twice(+input));',
      "node_modules/compiled/index.js": "exports.__esModule = true; exports.default = (x) => 2 * x;",
    },
  ],
  [
    "TypeScript among CommonJS files, barrels and tsc's old output",
    "mine.ts",
    {
      "mine.ts": `import { list } from "./list.js"; import { a, b } from "./barrel"; import * as U from "./class"; import { f } from "./mixed";
        export default (input: string) => String(list.length * a * b * U.one() * f() * +input);`,
      "list.ts": "export const list: number[] = [1];",
      "list.js": "exports.list = [0, 0, 0];",

      "barrel.ts": 'export * from "./empty"; export * from "./a"; export * from "opaque";',
      "empty.ts": "// Nothing yet.",
      "a.js": "module.exports = { a: 2 };",
      "class.js": "module.exports = class { static one() { return 1; } };",
      "mixed.ts": 'import { sep } from "node:path"; module.exports = { f: () => sep.length };',
      "node_modules/opaque/index.js": 'Object.assign(module.exports, { ["b"]: 1 });',
    },
  ],
  [
    "plain JavaScript, which keeps its names and its text",
    "mine.mjs",
    {
      "mine.mjs": `import { once } from "node:events"; import { Worker } from "node:worker_threads";
        const Two = class Two {};
        const body = () => require("node:worker_threads").parentPort.postMessage(14);
        const [{ default: one }, [sent]] = [await import("data:text/javascript,export default 1"), await once(new Worker(\`(\${body})()\`, { eval: true }), "message")];
        export default () => String(one * sent * Two.name.length);`,
    },
  ],
  [
    "recursion to a depth of 200,000",
    "mine.mjs",
    {
      "mine.mjs":
        "const down = (n) => (n ? 1 + down(n - 1) : 0); export default () => String(down(200_000) - 199_958);",
    },
  ],
  [
    "solveBytes in CommonJS TypeScript",
    "mine.cts",
    { "mine.cts": 'export function solveBytes(): Uint8Array { return Buffer.from("42"); }' },
  ],
])("a module: %s", async (_, solver, files) => {
  const { rows, stderr } = await doubling(files).run("d --problem generic --solver", solver);
  expect([stderr, rows]).toMatchObject(["", [{ verdict: "AC", n: "21" }]]);
});

test.each(["ts", "cts"])(
  "the log of a .%s module that throws has the user's own frames and lines",
  async (extension) => {
    const box = doubling({
      [`mine.${extension}`]: `type N = number;\n\nfunction inner(n: N): never {\n  throw new Error("no " + n);\n}\nconst middle = (n: N) => [inner(n)];\n${extension === "ts" ? "export default" : "module.exports ="} (input: string) => \`\${middle(+input)}\`;`,
    });
    const { rows, out } = await box.run(`d --problem generic --solver mine.${extension}`);
    expect(rows[0].detail).toBe(`Error: no 21 at inner (${box.path(`mine.${extension}`)}:4:9)`);
    const lines = [...box.read(`${out}/logs/mine/1.in.stderr`).matchAll(/mine\.c?ts:(\d+)/g)].map(([, line]) => line);
    expect(lines).toEqual(["4", "6", "7"]);
  },
);

test.each([
  ['import { x } from "./gone"; export default x;', /cannot find \.\/gone, which .*mine\.mts imports/],
  ['import { y } from "./other.mts"; export default y;', /other\.mts.* does not provide an export named 'y'/],
  ["\nexport default (;", /mine\.mts:2:17: Unexpected ";"/],
])("a module that cannot load is refused in terms of its own files: %s", async (source, message) => {
  const { stderr } = await doubling({ "mine.mts": source, "other.mts": "export const x = 1;" }).run(
    "d --problem generic --solver mine.mts",
  );
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\.mjs/);
});

test.for([
  [
    "gcc",
    "mine.c",
    '#include <stdio.h>\n#include <math.h>\nint main() { double x; scanf("%lf", &x); printf("%.0f", sqrt(4 * x * x)); }',
  ],
  ["g++", "mine.cc", "#include <iostream>\nint main() { int x; std::cin >> x; std::cout << 2 * x; }"],
  [
    "rustc",
    "my solver.v2.rs",
    'fn main() { let line = std::io::stdin().lines().next().unwrap().unwrap(); println!("{}", 2 * line.parse::<i32>().unwrap()); }',
  ],
  ["python3", "mine.py", "print(2 * int(input()))"],
  ["go", "mine.go", 'package main\nimport "fmt"\nfunc main() { var x int; fmt.Scan(&x); fmt.Println(2 * x) }'],
])("a source file for %s is run and measured", async ([tool, name, source], context) => {
  needs(context, tool, "gcc");
  const { rows } = await doubling({ [name]: source }).run("d --problem generic --solver", name);
  expect(rows).toMatchObject([
    { verdict: "AC", solver: name.replace(/\.\w+$/, ""), cpu_ms: expect.stringMatching(/\d/) },
  ]);
  // Node's own memory would be several times this.
  expect(Number(rows[0].peak_kb)).toSatisfy((kb) => kb > 100 && kb < 30_000);
});

test("a source is compiled once, and again when a header that it includes changes", async (context) => {
  needs(context, "gcc");
  const box = doubling({
    "mine.c": '#include <stdio.h>\n#include "answer.h"\nint main() { puts(ANSWER); }',
    "answer.h": '#define ANSWER "41"',
  });
  const run = () => box.cli("run d --problem generic --solver mine.c", { env: { XDG_CACHE_HOME: box.path("cache") } });
  const cached = () =>
    readdirSync(box.path("cache/solvepool")).map((name) => statSync(box.path(`cache/solvepool/${name}`)).ino);
  expect((await run()).code).toBe(1);
  const first = cached();
  await run();
  expect(cached()).toEqual(first);
  box.write({ "answer.h": '#define ANSWER "42"' });
  expect((await run()).code).toBe(0);
});

test.for([
  ["a script that a command names", ["--cmd", "python3 mine.py"]],
  ["a shell line", ["--cmd", "sh -c 'python3 mine.py | cat'"]],
  ["a wrapper script", ["--cmd", "sh wrap.sh"]],
  ["a Python module", ["--cmd", "python3 -m mine"]],
  ["a Python source", ["--solver", "mine.py"]],
] as const)("--resume notices an edit to what %s imports", async ([, words], context) => {
  needs(context, "python3");
  const box = doubling({
    "mine.py": "from helper import answer\nprint(answer)",
    "helper.py": "answer = 1",
    "wrap.sh": 'python3 "$(dirname "$0")/mine.py" | tee -a log',
  });
  const run = () => box.cli(["run", "d", "--problem", "generic", ...words, "--out", "o", "--resume"]);
  expect((await run()).code).toBe(1);
  box.write({ "helper.py": "answer = 42" });
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining("1 (solver changed: helper.py)") });
});

test("a command is split like a shell line, run without a shell, and labelled uniquely", async () => {
  const box = doubling({ "d/1.ans": "a b $HOME 21" });
  const command = `WORDS='a b' sh -c 'echo "$WORDS" "$0"; cat "$1"' $HOME {}`;
  const { rows } = await box.run(
    "d --problem generic",
    "--label",
    "x",
    "--cmd",
    command,
    "--label",
    "x",
    "--cmd",
    "cat",
    "--cmd",
    "cat",
  );
  expect(rows.map((row) => `${row.solver} ${row.verdict}`)).toEqual(["x AC", "x-2 WA", "cat WA"]);
});

test("with no compiler the cells are empty, and the run says why", async () => {
  const box = doubling({});
  const { stdout } = await box.cli(["run", "d", "--problem", "generic", "--cmd", "echo 42", "--out", "o"], {
    env: { CC: "no-such-compiler" },
  });
  expect(box.csv("o/results.csv")).toMatchObject([{ verdict: "AC", cpu_ms: "", peak_kb: "" }]);
  expect(stdout).toContain("needs a C compiler");
});

test("outside solvers receive the clean form of a built-in problem", async () => {
  const box = new Sandbox();
  const { rows, out } = await box.run(`${CASES}/as-saved/utf16.txt --cmd cat`);
  expect(box.read(`${out}/${rows[0].answer}`)).toBe("4\n..S.\nVVSV\n..S.\n..S.\n");
});

test.for([
  ["--solver gone.cpp", "gone.cpp: no such file"],
  ["--solver broken.c", "undeclared", "gcc"],
  ["--solver broken.py", "SyntaxError", "python3"],
  ["--solver broken.ts", "broken.ts:1"],
  ["--solver empty.mjs", "exports no solver"],
  ["--solver throws.mjs", "at import time"],
  ["--solver needy.mjs", "no-such-package"],
  ["--solver mine.rs", "no compiler for"],
  ["--cmd no-such-program", "not on the PATH"],
  ["--cmd ./empty.mjs", "not executable"],
  ["--cmd ./crlf.sh", "ends in CRLF"],
  ["--cmd cat", "mix painter"],
  ["--problem empty.mjs --cmd cat", "exports no problem"],
  ["--problem generic", "give --solver or --cmd"],
  ["--checker diff", "kattis:COMMAND"],
])("%s fails once, before the run starts", async ([flags, message, tool], context) => {
  needs(context, tool ?? "sh");
  const sources = {
    "broken.c": "int main() { return x; }",
    "broken.py": "def",
    "broken.ts": "let = = ;",
    "mine.rs": "",
  };
  const modules = {
    "empty.mjs": "export const x = 1;",
    "throws.mjs": 'throw new Error("at import time");',
    "needy.mjs": 'import "no-such-package";',
  };
  const box = new Sandbox({ ...sources, ...modules }).write({ "crlf.sh": "#!/bin/sh\r\ncat\r\n" }, 0o755).withSamples();
  const { code, stderr } = await box.cli(`run samples ${flags} --out o`, { env: { RUSTC: "no-such-compiler" } });
  expect([code, box.has("o")]).toEqual([2, false]);
  expect(stderr).toContain(message);
});

test("a file that is both imported and required is one module", async (context) => {
  if (!process.features.require_module) context.skip("needs Node 20.19, 22.12 or newer");
  const box = doubling({
    "mine.ts": 'import { list } from "./list"; import "./adds"; export default () => String(list);',
    "list.ts": "export const list: number[] = [];",
    "adds.js": 'require("./list.ts").list.push(42);',
  });
  expect((await box.run("d --problem generic --solver mine.ts")).verdicts).toEqual(["AC"]);
});

test.for([
  ["uses all of its buffer", "(input) => new Uint8Array(input.buffer)"],
  ["takes its buffer away", "(input) => structuredClone(input, { transfer: [input.buffer] })"],
  [
    "keeps it for later",
    `(input) => {
      const isKept = (globalThis.kept ??= []).every(([bytes, text]) => Buffer.from(bytes).toString() === text);
      kept.push([input, Buffer.from(input).toString()]);
      return isKept ? input : "changed";
    }`,
  ],
])("small and large instances are a module's own, when it %s", async ([, solve]) => {
  const sizes = [3, 65_535, 65_536, 5, 65_537, 300_000, 300_000, 40_000, 40_000, 1];
  const files = sizes.flatMap((size, at) => ["in", "ans"].map((kind) => [`d/${at}.${kind}`, `${at}`.repeat(size)]));
  const box = new Sandbox({ ...Object.fromEntries(files), "m.mjs": `export const solveBytes = ${solve};` });
  expect((await box.run("d --problem generic --solver m.mjs")).verdicts).toEqual(sizes.map(() => "AC"));
});
