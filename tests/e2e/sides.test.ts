// What a side has read proves that it is the code which it claims to be, or the comparison is refused.
import { beforeEach, describe, expect, test } from "vitest";
import { commitAll, gitIn } from "../support/git.ts";
import { needs, RUNNERS, runWithOneJob, Sandbox } from "../support/sandbox.ts";
import { compare, GENERIC, link, said, snapshotOf, TEST } from "../support/sides.ts";

runWithOneJob();
beforeEach((context) => needs(context, "git"));

const UNOBSERVED = RUNNERS[1][1];

test("a side that reads nothing of its own copy is refused, also when its results are reused or reported", async () => {
  const box = new Sandbox(TEST);
  box.commit({ "s.sh": "cat" });
  const refusal = /s@HEAD starts \S+cat and reads nothing of its own copy.*--build/;
  const { sides, out } = await compare(box, "cat");
  expect(sides).toMatch(refusal);
  expect(sides).not.toContain("--resume");
  expect(await box.cli(`run --resume --out ${out}`)).toMatchObject({ code: 2, stderr: expect.stringMatching(refusal) });
  expect(await box.json(`report ${out}`)).toMatchObject({ finished: false, ok: false });
  expect((await compare(box, "sh s.sh", ["--keep", "s.sh"])).sides).toContain("reads nothing of its own copy");
  expect((await compare(box, "cat .gitignore")).sides).toMatch(refusal);
  expect((await compare(box, "cat", [], UNOBSERVED)).sides).toContain(
    "must name a program or a script of the repository",
  );
  expect((await compare(box, "sh s.sh", [], UNOBSERVED)).sides).toEqual(["1", "1"]);
});

test.for([
  ["a tracked file", "cat ROOT/word", "reads the working tree's word, and not its own"],
  ["an ignored program", "ROOT/out/tool", /reads the working tree's out\/tool.*--keep out\/tool/],
  ["an installed copy of its code", "OUTSIDE/tool", "which is installed from one version of tool.sh"],
])("a revision that reads %s of today's is refused", async ([, script, refusal]) => {
  const [box, outside] = [new Sandbox(TEST), new Sandbox()];
  const line = `${script}`.replace("ROOT", box.root).replace("OUTSIDE", outside.root);
  box.commit({ "s.sh": line, word: "old", "tool.sh": "#!/bin/sh\necho old" });
  const tool = "#!/bin/sh\necho new";
  box.write({ word: "new", "tool.sh": tool }).write({ "out/tool": tool }, 0o755);
  outside.write({ tool }, 0o755);
  expect((await compare(box, "sh s.sh")).sides).toMatch(refusal);
});

test("ignored data and an instance's neighbours belong to no side", async () => {
  const box = new Sandbox({ ...TEST, "d/1.extra": "e", "out/big": "b" });
  box.commit({ "s.sh": `cat ${box.path("out/big")} \${1%.in}.extra` });
  expect((await compare(box, "sh s.sh {}", ["--include", "*.in"])).sides).toEqual(["be", "be"]);
});

test.for([
  ["cp word OUTSIDE/sol", "sol"],
  ["rm -rf OUTSIDE/bin; mkdir made; cp word made/sol; mv made OUTSIDE/bin", "bin/sol"],
])("what `%s` leaves outside the copies is refused, also from the cache", async ([build, file]) => {
  const [box, outside] = [new Sandbox(TEST), new Sandbox()];
  box.commit({ "s.sh": `cat ${outside.path(file)}`, word: "old" });
  for (const _ of [1, 2])
    expect((await compare(box, "sh s.sh", ["--build", build.replaceAll("OUTSIDE", outside.root)])).sides).toContain(
      `${file}, which --build wrote outside its copy`,
    );
});

test("a build that reads the working tree is refused", async () => {
  const box = new Sandbox(TEST);
  box.commit({ "b.sh": `cp ${box.path("word")} sol`, word: "old" });
  const { sides } = await compare(box.write({ word: "new" }), "cat sol", ["--build", "sh b.sh"]);
  expect(sides).toContain("--build reads the working tree's word");
});

describe("packages", () => {
  /** A solver with a package that has one of its own, and with a workspace. */
  function project() {
    const box = new Sandbox({
      ...TEST,
      "node_modules/dep/index.js": 'exports.dep = require("inner");',
      "node_modules/inner/index.js": 'module.exports = "dep";',
    });
    link(box, "node_modules/@me/own", "../../own");
    const own = (word: string) => ({ "own/index.js": `exports.own = "${word}";` });
    box.commit({
      ...{ ...own("old"), "package.json": "{}", "package-lock.json": "1", word: "plain" },
      "s.cjs": 'console.log(require("dep").dep + require("@me/own").own);',
    });
    return box.write({ ...own("new"), "package.json": '{ "scripts": {} }' });
  }

  test.for(RUNNERS)("with %s, they are shared under one lock file, and a workspace is each side's", async ([, env]) => {
    const box = project();
    const sides = async (...more: string[]) => (await compare(box, "node s.cjs", more, env)).sides;
    expect(await sides()).toEqual(["depold", "depnew"]);
    expect(await sides("--build", "node s.cjs")).toEqual(["depold", "depnew"]);
    box.write({ "package-lock.json": "2" });
    const refusal = /has another package-lock.json than the working tree.*--build 'npm ci'/;
    expect(await sides()).toMatch(refusal);
    expect(await sides("--build", "true")).toMatch(refusal);
    expect(await sides("--build", "cat node_modules/dep/index.js")).toMatch(refusal);
    expect(await sides("--keep", "package-lock.json")).toEqual(["depold", "depnew"]);
  });

  test("a lock file does not matter to a solver that reads no package, and --commits stops at one that does", async () => {
    const box = project();
    const first = box.commit();
    box.commit({ "package-lock.json": "2" });
    box.git("checkout", "--quiet", first);
    const walk = (cmd: string) => box.run(`${GENERIC} --commits ${first}..main --cmd`, cmd);
    expect(await walk("cat word")).toMatchObject({ code: 0 });
    expect((await walk("node s.cjs")).stderr).toContain("has another package-lock.json");
  });

  test("without a lock file, the dependencies of package.json count", async () => {
    const box = project();
    box.git("rm", "package-lock.json");
    box.commit();
    const sides = async (text: string) => (await compare(box.write({ "package.json": text }), "node s.cjs")).sides;
    expect(await sides('{ "version": "2" }')).toEqual(["depnew", "depnew"]);
    expect(await sides('{ "dependencies": { "dep": "2" } }')).toContain("has another package.json");
  });

  test.for(RUNNERS)("with %s, a build that changes them gets its own, and the user's stay", async ([, env]) => {
    const box = project().write({ ".venv/pyvenv.cfg": "", ".venv/bin/tool": "" });
    const before = snapshotOf(box.root);
    const line = `sed s/own/dep/ own/index.js > node_modules/dep/index.js; mkdir -p .venv/bin; echo > .venv/bin/tool; rm -r node_modules/inner/`;
    expect((await compare(box, "node s.cjs", ["--build", line], env)).sides).toEqual(["oldold", "newnew"]);
    expect(snapshotOf(box.root)).toEqual(before);
  });

  test("a build that goes to the user's own packages is stopped before it changes them", async () => {
    const box = project();
    box.commit({ "b.sh": `echo > ${box.path("node_modules/dep/index.js")}` });
    expect((await compare(box, "node s.cjs", ["--build", "sh b.sh"])).sides).toContain(
      "--build would change the working",
    );
    expect(box.read("node_modules/dep/index.js")).toContain("inner");
  });
});

test.for(RUNNERS)(
  "with %s, an editable install is refused, and a plain one is shared",
  { tags: "integration" },
  async ([, env], context) => {
    needs(context, "python3");
    const box = new Sandbox(TEST);
    box.commit({
      "src/k.py": "K = 'old'",
      "s.py": "import k, dep; print(k.K + dep.D)",
      ".gitignore": "out*\n.venv\n*.pyc",
    });
    const make = "python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages && echo D=\\'d\\' > dep.py";
    await box.write({ "src/k.py": "K = 'new'" }).shell(make);
    const sides = async (cmd: string, ...more: string[]) => (await compare(box, cmd, more, env)).sides;
    expect(await sides("PYTHONPATH=src .venv/bin/python s.py")).toEqual(["oldd", "newd"]);
    const editable = `${make} && echo $OLDPWD/src > k.pth`;
    await box.shell(editable);
    const before = snapshotOf(box.root);
    expect(await sides(".venv/bin/python s.py")).toMatch(/(src\/k\.py|k\.pth).*--build 'python3 -m venv/);
    expect(await sides(".venv/bin/python s.py", "--build", editable)).toEqual(["oldd", "newd"]);
    expect(snapshotOf(box.root)).toEqual(before);
  },
);

const LACKS: [what: string, files: Record<string, string>, words: string[], file: string][] = [
  ["a task that says why", { "s.sh": "cat gen/w" }, ["--cmd", "sh s.sh"], "gen/w"],
  ["a task that does not", { "s.sh": "test -e gen/w && cat" }, ["--cmd", "sh s.sh"], "gen/w"],
  ["a task that goes on", { "s.sh": "test -e gen/w && cat gen/w; cat" }, ["--cmd", "sh s.sh"], "gen/w"],
  [
    "a built task that goes on",
    { "s.sh": "test -e gen/w && cat gen/w; cat" },
    ["--build", "true", "--cmd", "sh s.sh"],
    "gen/w",
  ],
  ["a Python package", { "s.py": "import gen.table", "gen/__init__.py": "" }, ["--solver", "s.py"], "gen/table.py"],
  ["a module", { "s.ts": 'export { default } from "./gen/m";' }, ["--solver", "s.ts"], "gen/m.ts"],
  ["Python", { "gen/s.py": "import table" }, ["--solver", "gen/s.py"], "gen/table.py"],
  ["a compiler", { "s.c": '#include "gen/h.h"\nint main() { puts("1"); }' }, ["--solver", "s.c"], "gen/h.h"],
  ["a build", { Makefile: "sol: gen/w\n\tcp gen/w sol" }, ["--build", "make", "--cmd", "cat sol"], "gen/w"],
  [
    "a checker",
    { "c.sh": "cat gen/w || exit 3" },
    ["--build", "true", "--cmd", "cat c.sh", "--checker", "testlib:sh c.sh"],
    "gen/w",
  ],
];

test.for(LACKS)(
  "where %s lacks an ignored file, it is named, and --keep mends that",
  { tags: "integration" },
  async ([, files, words, file], context) => {
    needs(context, "python3", "gcc", "make");
    const box = new Sandbox(TEST);
    box.commit(files);
    box.write({ ".gitignore": "out*\ngen\nsol", sol: "by hand", "gen/w": "w", "gen/h.h": "int puts(const char *);" });
    box.write({ "gen/m.ts": 'export default () => "1";', "gen/table.py": "print(1)" });
    const run = (...more: string[]) => box.run(`${GENERIC} --against HEAD`, ...words, ...more);
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining(`and else --keep ${file}\n`) });
    expect((await run("--keep", file)).code).toBe(0);
  },
);

test("a revision's own failure stays its own, beside ignored files and ones that solvers make", async () => {
  const box = new Sandbox({ ...TEST, "out/unused": "" });
  box.commit({ "s.sh": "cat out-memo typo; exit 1" });
  const { verdicts, ...run } = await compare(box.write({ "s.sh": "echo 1 > out-memo; cat out-memo" }), "sh s.sh");
  expect([verdicts, said(run).s]).toEqual([["RTE", "UNCHECKED"], "1"]);
});

test("the settings of a folder above the repository are no lack", async () => {
  const box = new Sandbox({
    "package.json": "{}",
    ".tool-versions": "",
    "r/d/1.in": "1",
    "r/s.sh": "cat ../.tool-versions; node s.js",
  });
  gitIn(box.write({ "r/s.js": "console.log(1)" }).path("r"), "init", "--quiet");
  commitAll(box.path("r"), "First");
  expect(await box.cli([...`run ${GENERIC} --against HEAD --cmd`.split(" "), "sh s.sh"], { cwd: "r" })).toMatchObject({
    code: 0,
  });
});
