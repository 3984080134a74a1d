// What runs under --against and --commits, and what is refused.
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { commitAll, gitIn } from "../support/git.ts";
import { echoTests, needs, runWithOneJob, Sandbox } from "../support/sandbox.ts";
import { GENERIC, link, said, TEST } from "../support/sides.ts";

runWithOneJob();

const LANGUAGES: [main: string, tool: string, files: (word: string) => Record<string, string>][] = [
  [
    "src/s.ts",
    "node",
    (word) => ({
      "src/s.ts": `import { readFileSync } from "node:fs"; import { word } from "../lib/word";
        export default () => word + readFileSync("data.txt") + readFileSync(new URL("../data.txt", import.meta.url));`,
      "lib/word.ts": `export const word: string = "${word}";`,
    }),
  ],
  [
    "src/s.c",
    "gcc",
    (word) => ({
      "src/s.c": `#include <stdio.h>\n#include "../lib/word.h"
        int main() { char data[9]; fscanf(fopen("data.txt", "r"), "%s", data); printf("%s%s%s", WORD, data, data); }`,
      "lib/word.h": `#define WORD "${word}"`,
    }),
  ],
  [
    "s.py",
    "python3",
    (word) => ({
      "s.py": 'import word\nprint(word.WORD + 2 * open("data.txt").read())',
      "word.py": `WORD = "${word}"`,
    }),
  ],
  [
    "s.rs",
    "rustc",
    (word) => ({
      "s.rs":
        'mod word; fn main() { print!("{}{}{}", word::WORD, include_str!("data.txt"), std::fs::read_to_string("data.txt").unwrap()); }',
      "word.rs": `pub const WORD: &str = "${word}";`,
    }),
  ],
  [
    "Main.java",
    "javac",
    (word) => ({
      "Main.java": `public class Main { public static void main(String[] a) throws Exception {
        System.out.print(Word.word() + java.nio.file.Files.readString(java.nio.file.Path.of("data.txt")).repeat(2)); } }`,
      "Word.java": `class Word { static String word() { return "${word}"; } }`,
    }),
  ],
  [
    "s.go",
    "go",
    (word) => ({
      "go.mod": "module m\ngo 1.18\n",
      "s.go":
        'package main\nimport ("m/word"; "os")\nfunc main() { d, _ := os.ReadFile("data.txt"); os.Stdout.WriteString(word.Word + string(d) + string(d)) }',
      "word/word.go": `package word\nconst Word = "${word}"`,
    }),
  ],
];

test.for(LANGUAGES)(
  "a revision of %s has its own imports and data",
  { tags: "integration" },
  async ([main, tool, filesWith], context) => {
    needs(context, "git", tool);
    const box = new Sandbox(TEST);
    box.commit({ ...filesWith("old"), "data.txt": "A" });
    box.write({ ...filesWith("new"), "data.txt": "B" });
    const run = await box.run(`${GENERIC} --label s --solver ${main} --against HEAD`);
    expect([run.stderr, said(run)]).toEqual(["", { "s@HEAD": "oldAA", s: "newBB" }]);
  },
);

test("the first revision is the baseline, a built-in has none, and the instances are today's", async (context) => {
  needs(context, "git");
  const box = new Sandbox();
  const first = box.commit({ "s.sh": "echo 1" });
  box.commit({ "s.sh": "echo 2" });
  box.write({ "d/1.in": "1\n.\n" });
  const words = `bench d --problem rooks --solver scan --against ${first} --against HEAD --repeat 1 --out o --label s --cmd`;
  const { solvers, changes, comparisons } = await box.json([...words.split(" "), "sh s.sh"]);
  expect(solvers.map(({ solver }) => solver)).toEqual(["scan", `s@${first}`, "s@HEAD", "s"]);
  expect(comparisons[0].baseline).toBe("scan");
  expect(changes).toMatchObject([{ baseline: `s@${first}` }, { baseline: "s@HEAD", solver: "s" }]);
  expect(JSON.parse(box.read("o/run.json")).git).toEqual({ commit: box.git("rev-parse", "HEAD"), dirty: false });
});

test("a problem module's solvers have revisions, and its checker does not", async (context) => {
  needs(context, "git");
  const problem = (word: string) =>
    `export default { check: (_, out) => out === "new", solvers: { mine: () => "${word}" } };`;
  const box = new Sandbox(TEST);
  box.commit({ "p.mjs": problem("old").replace('=== "new"', '=== "old"') });
  const { rows, out } = await box.write({ "p.mjs": problem("new") }).run("d --problem p.mjs --against HEAD");
  expect(rows).toMatchObject([
    { solver: "mine@HEAD", verdict: "WA" },
    { solver: "mine", verdict: "AC" },
  ]);
  expect(JSON.parse(box.read(`${out}/run.json`)).git.dirty).toBe(true);
});

test("absolute paths and search paths lead into the revision, and other paths to where they did", async (context) => {
  needs(context, "git", "python3");
  const box = new Sandbox({ "outside.txt": "out", "r/d/1.in": "1\n" });
  const files = (word: string) => ({
    "r/s.py": "import sys, word\nprint(word.WORD + ''.join(open(name).read() for name in sys.argv[1:]))",
    "r/lib/word.py": `WORD = "${word}"`,
    "r/data.txt": word,
  });
  gitIn(box.write(files("old")).path("r"), "init", "--quiet");
  commitAll(box.path("r"), "First");
  box.write({ ...files("new"), "r/big.bin": "big" });
  const line = `python3 ${box.path("r/s.py")} ${box.path("r/data.txt")} ../outside.txt ${box.path("r/big.bin")}`;
  const env = { PYTHONPATH: box.path("r/lib") };
  await box.cli(["run", ...`${GENERIC} --label s --against HEAD --out o --cmd`.split(" "), line], { cwd: "r", env });
  expect(said({ rows: box.csv("r/o/results.csv") })).toEqual({ "s@HEAD": "oldoldoutbig", s: "newnewoutbig" });
});

test("it works from a subfolder, a linked worktree, a sparse one, a shallow clone and a hook", async (context) => {
  needs(context, "git");
  const box = new Sandbox({ "sub/d/1.in": "1\n", "sub/s.sh": "cat ../lib/word" });
  box.commit({ "lib/word": "first" });
  box.commit({ "lib/word": "old" });
  box.git("worktree", "add", "--quiet", "out-linked");
  box.git("worktree", "add", "--quiet", "out-sparse");
  gitIn(box.path("out-sparse"), "sparse-checkout", "set", "sub");
  box.git("clone", "--quiet", "--depth=1", `file://${box.root}`, "out-shallow");
  const hook = { GIT_DIR: ".git", GIT_INDEX_FILE: ".git/index" };
  for (const [tree, env] of [["."], ["out-linked"], ["out-sparse"], ["out-shallow", hook]]) {
    box.write({ [`${tree}/lib/word`]: "new" });
    await box.cli(["run", ...`${GENERIC} --label s --against HEAD --out o --cmd`.split(" "), "sh s.sh"], {
      cwd: `${tree}/sub`,
      env,
    });
    expect(said({ rows: box.csv(`${tree}/sub/o/results.csv`) })).toEqual({ "s@HEAD": "old", s: "new" });
  }
  const { stderr } = await box.cli(`run ${GENERIC} --cmd cat --against HEAD~1`, { cwd: "out-shallow/sub" });
  expect(stderr).toContain("this clone is shallow");
});

test("a submodule is at the revision's commit, or is refused by name", async (context) => {
  needs(context, "git");
  const [box, library] = [
    new Sandbox({ ...TEST, "s.mjs": 'export { default } from "./lib/word.mjs";' }),
    new Sandbox(),
  ];
  library.commit({ "word.mjs": 'export default () => "old";' });
  box.commit();
  box.git("submodule", "--quiet", "add", library.root, "lib");
  const first = box.commit();
  commitAll(box.write({ "lib/word.mjs": 'export default () => "new";' }).path("lib"), "Change");
  const second = box.commit();
  expect(said(await box.run(`${GENERIC} --solver s.mjs --commits ${first}..`))).toEqual({
    [`s@${first}`]: "old",
    [`s@${second}`]: "new",
  });
  box.git("mv", "lib", "moved");
  box.commit({ "s.mjs": 'export { default } from "./moved/word.mjs";' });
  expect(said(await box.run(`${GENERIC} --solver s.mjs --against ${first}`))).toEqual({
    [`s@${first}`]: "old",
    s: "new",
  });
  box.git("rm", "moved");
  box.commit({ "s.mjs": 'export default () => "own";' });
  expect(said(await box.run(`${GENERIC} --solver s.mjs --against ${first}`))[`s@${first}`]).toBe("old");
  rmSync(box.path(".git/modules"), { recursive: true });
  const { code, stderr } = await box.runWith({ NEW_COPY: "1" }, `${GENERIC} --solver s.mjs --against ${first}`);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/needs commit \w+ of the submodule lib/)]);
});

test("bad input is refused by name before any solver runs", async (context) => {
  needs(context, "git");
  const box = new Sandbox({ ...TEST, "late.mjs": "export default (x) => x;" });
  const expectRefusal = async (words: string, message: string, ...more: string[]) => {
    const { code, stderr, out } = await box.run(`d --problem generic ${words}`, ...more);
    expect([words, code, stderr, box.has(out)]).toEqual([words, 2, expect.stringContaining(message), false]);
  };
  await expectRefusal("--solver late.mjs --against HEAD", `--against: ${box.root} is in no git repository`);
  box.git("init", "--quiet");
  box.git("commit", "--quiet", "--allow-empty", "-m", "Empty");
  box.commit();
  box.write({ "untracked.mjs": "export default (x) => x;" }).write({ program: "#!/bin/sh\ncat" }, 0o755);
  const outside = new Sandbox({ "s.mjs": "export default (x) => x;" }).path("s.mjs");
  await expectRefusal("--solver late.mjs --against nope", 'git knows no revision "nope"');
  await expectRefusal("--solver late.mjs --against=--output=x", 'git knows no revision "--output=x"');
  await expectRefusal("--solver late.mjs --commits=--output=x..HEAD", 'git knows no revision "--output=x"');
  await expectRefusal("--solver late.mjs --against HEAD:d", 'git knows no revision "HEAD:d"');
  await expectRefusal("--solver late.mjs --against HEAD~1", "at HEAD~1: the revision lacks late.mjs");
  await expectRefusal("--against HEAD~1 --cmd", "the revision lacks late.mjs", "node late.mjs");
  await expectRefusal("--solver untracked.mjs --against HEAD", "git does not track untracked.mjs");
  await expectRefusal("--cmd ./program --against HEAD", "git does not track program");
  await expectRefusal(`--solver ${outside} --against HEAD`, `git does not track ${outside}`);
  await expectRefusal("--cmd ./program --against HEAD --build true", "--build does not make it there");
  await expectRefusal("--cmd cat --build", "ended with exit code 3:\nwhy", "echo why >&2; exit 3");
  await expectRefusal("--cmd cat --against HEAD~1 --build", "at HEAD~1: --build 'ls late.mjs' ended", "ls late.mjs");
  await expectRefusal("--solver late.mjs --keep late.mjs", "--keep needs --against or --commits");
  await expectRefusal("--solver late.mjs --against HEAD --keep nope", "cannot keep nope: no such file");
  await expectRefusal("--solver late.mjs --against HEAD --keep .", "would make all sides the same");
  box.git("tag", "twice", "HEAD~1");
  box.git("branch", "twice");
  await expectRefusal("--solver late.mjs --against twice~0", "write it in full, as tags/twice or heads/twice");
  await expectRefusal("--problem rooks --against HEAD", "a built-in has no revisions");
  await expectRefusal("--cmd cat --commits HEAD", "is not a range");
  await expectRefusal("--cmd cat --commits HEAD..HEAD~1", "holds no commit");
  await expectRefusal("--cmd cat --commits HEAD~1..HEAD --against HEAD", "not both");
  await expectRefusal("--cmd cat --against HEAD --fail-slower 10%", "--fail-slower needs bench");
  await expectRefusal("--cmd cat --fail-worse 1%", "needs something to compare with");
  await expectRefusal("--cmd cat --against HEAD --fail-worse 1%", "needs an objective");
  for (const flag of ["--against HEAD", "--commits HEAD~1..HEAD", "--keep late.mjs", "--profile", "--watch"])
    await expectRefusal(
      `--solver late.mjs ${flag} --redis redis://127.0.0.1:1`,
      `${flag.split(" ")[0]} does not work with --redis`,
    );
  const commit = "commit refs/heads/long\ncommitter t <t@example.com> 1 +0000\ndata 1\nx\n\n";
  await box.spawn(["git", "fast-import", "--quiet"], { input: commit.repeat(202) }).done;
  await expectRefusal("--cmd cat --commits long~201..long", "has 201 commits, over the limit of 200");
  expect(box.has("x")).toBe(false);
});

test("--commits takes those that changed a solver or its data, and goes on past one that does not build", async (context) => {
  needs(context, "git");
  const solver = (word: string) =>
    `import { readFileSync } from "node:fs"; export default () => "${word}" + readFileSync("data.txt");`;
  const box = new Sandbox({ "d/1.in": "1", "d/1.ans": "b2" });
  const first = box.commit({ "s.mjs": solver("a"), "data.txt": "1" });
  box.commit({ "README.md": "words", "other.mjs": "" });
  const data = box.commit({ "data.txt": "2" });
  const broken = box.commit({ "s.mjs": "export default (" }, "Break it");
  box.git("checkout", "--quiet", "-b", "side");
  box.commit({ "s.mjs": solver("side") });
  box.commit({ "s.mjs": solver("b") });
  box.git("checkout", "--quiet", "main");
  box.git("merge", "--quiet", "--no-ff", "-m", "Merge the fix", "side");
  const merge = box.git("rev-parse", "--short", "HEAD");
  rmSync(box.path("s.mjs"));
  const report = await box.json(`run d --problem generic --solver s.mjs --commits ${first}..HEAD --out o`);
  expect(report.commits).toMatchObject([
    { shortHash: first, solved: 0, changed: [] },
    { shortHash: data, solved: 0, changed: [] },
    { shortHash: broken, subject: "Break it", buildError: expect.stringContaining("s.mjs:1") },
    { shortHash: merge, solved: 1, changed: ["verdicts"] },
  ]);
  expect(report.conclusion).toContain(`At ${merge}, "Merge the fix", s newly solves 1 task.`);
  expect(report.warnings).toEqual([expect.stringContaining("1 commit is left out")]);
  expect((await box.json("report o")).commits).toEqual(report.commits);
});

test("with --build, a commit counts where its program differs or its build fails", async (context) => {
  needs(context, "git");
  const box = new Sandbox(TEST);
  const first = box.commit({ "source.txt": "echo a" });
  box.commit({ "README.md": "words" });
  const [failing, last] = [box.commit({ stop: "" }), box.git("rm", "stop") && box.commit({ "source.txt": "echo b" })];
  const report = await box.json([
    ...`run ${GENERIC} --commits ${first}..HEAD --cmd`.split(" "),
    ...["sh out.sh", "--build", "test ! -e stop && cp source.txt out.sh"],
  ]);
  expect(report.commits.map(({ shortHash, buildError }) => [shortHash, buildError !== null])).toEqual([
    [first, false],
    [failing, true],
    [last, false],
  ]);
});

test("a batch file has revisions, --resume follows them, and show replays one", async (context) => {
  needs(context, "git");
  const box = new Sandbox(echoTests(2));
  const batch = { problem: "generic", paths: ["../d"], solvers: [{ label: "s", cmd: "sh out.sh" }], against: ["HEAD"] };
  box.commit({
    "b/batch.json": JSON.stringify({ ...batch, build: "cp s.sh out.sh", export: ["out.md"] }),
    ...{ "b/s.sh": "cat $(cat mode)", "b/mode": "-n" },
  });
  const first = await box.write({ "b/mode": "-" }).json("run b/batch.json --out out");
  expect([first.changes[0].newlySolved, box.read("b/out.md")]).toEqual([
    2,
    expect.stringContaining("newly solves 2 tasks"),
  ]);
  const { replay } = await box.json("show out");
  expect((await box.shell(replay)).stdout).toContain(`WA ../d/1.in (sh out.sh@${box.git("rev-parse", "HEAD")})`);
  expect((await box.json("run --resume --out ../out", { cwd: "d" })).resumed).toEqual({ reused: 4, redone: {} });
  box.commit();
  expect(await box.json("run --resume --out out")).toMatchObject({
    code: 0,
    resumed: { reused: 2, redone: { "solver changed": 2 } },
  });
});

test("paths of the working tree lead into the copy through a link, a variable, PWD and a build's output", async (context) => {
  needs(context, "git");
  const [box, other] = [new Sandbox(TEST), new Sandbox()];
  link(other, "alias", box.root);
  const script =
    'import { readFileSync as read } from "node:fs"; export default () => ["HERE", "PWD"].map((name) => read(process.env[name] + "/word")).join("") + read("out.txt");';
  box.commit({ word: "a", "s.mjs": script });
  const env = { PWD: other.path("alias"), HERE: other.path("alias") };
  const run = await box
    .write({ word: "b" })
    .runWith(
      env,
      `${GENERIC} --solver s.mjs --label p --against HEAD --cmd`,
      "node -e \"import('./s.mjs').then((s) => console.log(s.default()))\"",
      "--build",
      `cp $HERE/word ${box.root}/out.txt`,
    );
  expect(said(run)).toEqual({ "s@HEAD": "aaa", s: "bbb", "p@HEAD": "aaa", p: "bbb" });
});

const REACHES: [what: string, solver: string, files: Record<string, string>, change: Record<string, string>][] = [
  [
    "a workspace",
    "s.cjs",
    { "s.cjs": 'module.exports = require("own");', "own/index.js": 'module.exports = () => "old";' },
    { "own/index.js": 'module.exports = () => "new";' },
  ],
  [
    "a relative import",
    "s.py",
    { "s.py": "import p.q.a", "p/q/a.py": "from ..util import *", "p/util.py": "print('old')" },
    { "p/util.py": "print('new')" },
  ],
  [
    "a path that the code adds",
    "s.py",
    { "s.py": "import sys\nsys.path.append('lib')\nimport word", "lib/word.py": "print('old')" },
    { "lib/word.py": "print('new')" },
  ],
  [
    "tsconfig.json",
    "s.ts",
    {
      "s.ts": 'export { default } from "@w";',
      "a.ts": 'export default () => "old";',
      "b.ts": 'export default () => "new";',
      "tsconfig.json": '{ "compilerOptions": { "paths": { "@w": ["./a"] } } }',
    },
    { "tsconfig.json": '{ "compilerOptions": { "paths": { "@w": ["./b"] } } }' },
  ],
];

test.for(REACHES)("--commits sees a change through %s", async ([, solver, files, change], context) => {
  needs(context, "git", "python3");
  const box = new Sandbox(TEST);
  link(box, "node_modules/own", "../own");
  const first = box.commit(files);
  box.commit(change);
  expect(Object.values(said(await box.run(`${GENERIC} --solver ${solver} --commits ${first}..`)))).toEqual([
    "old",
    "new",
  ]);
});

test("a solver that the base lacks is checked, and named as new", async (context) => {
  needs(context, "git");
  const solver = "export default (x) => ({ answer: x, metrics: { k: 5 } });";
  const box = new Sandbox(echoTests(3));
  box.commit({ "a.mjs": solver });
  box.commit({ "b.mjs": solver });
  const words = `run ${GENERIC} --solver a.mjs --solver b.mjs --metric k --minimize k --fail-worse 1%`;
  expect(await box.json(`${words} --against HEAD^`)).toMatchObject({
    code: 0,
    verdicts: { AC: 9 },
    conclusion: expect.stringContaining("b is new"),
  });
  expect(await box.json(`${words} --commits HEAD^..HEAD`)).toMatchObject({
    code: 0,
    conclusion: expect.stringContaining("b is not there yet"),
  });
});

test("a gate runs the last commit whatever it changed, and with --build any source counts, also for --resume", async (context) => {
  needs(context, "git");
  const box = new Sandbox({ ...TEST, "d/2.in": "2", "d/3.in": "3", "s.sh": "sh l*" });
  const first = box.commit({ "lib.sh": "echo k = 1" });
  box.commit({ "lib.sh": "echo k = 2" });
  const run = (words: string) =>
    box.json([...`run d --problem generic --metric k --minimize k ${words} --cmd`.split(" "), "sh s.sh"]);
  expect((await run(`--commits ${first}.. --fail-worse 1%`)).code).toBe(1);
  expect((await run(`--commits ${first}.. --build true`)).commits).toHaveLength(2);
  await run("--build true --out out");
  expect((await box.json("run --resume --out out")).resumed.reused).toBe(3);
  expect((await box.write({ "lib.sh": "echo k = 3" }).json("run --resume --out out")).resumed.reused).toBe(0);
});

test.for(["python3 -m pkg", "PYTHONPATH=src python3 -m pkg"])(
  "the imports of %s are its code",
  { tags: "integration" },
  async (line, context) => {
    needs(context, "git", "python3");
    const [box, root] = [new Sandbox(TEST), line.includes("src") ? "src/" : ""];
    const first = box.commit({
      [`${root}pkg/__main__.py`]: "from pkg import core",
      [`${root}pkg/core.py`]: "print('old')",
      ".gitignore": "out*\n*.pyc",
    });
    const { out } = await box.run(`${GENERIC} --cmd`, line);
    box.commit({ [`${root}pkg/core.py`]: "print('newer')" });
    expect((await box.json(`run --resume --out ${out}`)).resumed.reused).toBe(0);
    const report = await box.json([...`run d --problem generic --commits ${first}.. --cmd`.split(" "), line]);
    expect(report.commits.map(({ changed }) => changed)).toEqual([[], ["answers"]]);
  },
);

test("a batch file in a repository may be started from outside it", async (context) => {
  needs(context, "git");
  const box = new Sandbox(TEST);
  const batch = { problem: "generic", paths: ["d"], solvers: ["s.mjs"], against: ["HEAD"], result: "(.+)" };
  box.commit({ "b.json": JSON.stringify(batch), "s.mjs": 'export default () => "old";' });
  box.write({ "s.mjs": 'export default () => "new";' });
  expect(said(await new Sandbox().run(box.path("b.json")))).toEqual({ "s@HEAD": "old", s: "new" });
});
