// The copies of a comparison's sides: how git makes them, that they are made alike, and when they are used again.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { commitAll, GIT_AUTHOR, gitIn } from "../support/git.ts";
import { needs, RUNNERS, runWithOneJob, Sandbox, until } from "../support/sandbox.ts";
import { compare, GENERIC, link, said, snapshotOf, TEST } from "../support/sides.ts";

runWithOneJob();
beforeEach((context) => needs(context, "git", "make"));

/** A project that `make` builds from two parts. `built` gives what it has made since the last call. */
function project() {
  const [box, outside] = [new Sandbox(TEST), new Sandbox({ log: "" })];
  const makefile = `K ?= 1\nsol: a.part b.part\n\tcat $^ > sol\n%.part: %.txt\n\t! grep -q typo $<\n\techo $@ >> ${outside.path("log")}\n\tcat $< extra 2>/dev/null | sed s/K/$(K)/ > $@\n`;
  box.commit({ Makefile: makefile, "a.txt": "aK", "b.txt": "bK" });
  const built = () => {
    const names = outside.read("log").match(/^\w+/gm) ?? [];
    outside.write({ log: "" });
    return names.join("");
  };
  const sides = async (env = {}) => (await compare(box, "cat sol", ["--build", "make -s"], env)).sides;
  return { box, makefile, built, sides };
}

test("both sides are built in copies, and a later run builds only what an edit touched", async () => {
  const { box, built, sides } = project();
  // Built by hand with other settings, and not even ignored.
  await box.shell("make -s K=9");
  const before = snapshotOf(box.root);
  built();
  expect([await sides(), built(), snapshotOf(box.root)]).toEqual([["a1b1", "a1b1"], "abab", before]);
  expect([await sides(), built()]).toEqual([["a1b1", "a1b1"], ""]);
  box.write({ "a.txt": "AK", "notes.md": "" });
  expect([await sides(), built()]).toEqual([["a1b1", "A1b1"], "a"]);
  box.write({ "b.txt": "BK" });
  expect([await sides(), built()]).toEqual([["a1b1", "A1B1"], "b"]);
  expect([await sides({ K: "2" }), built()]).toEqual([["a2b2", "A2B2"], "abab"]);
});

test.for(RUNNERS)("with %s, an edit that the build passes over makes today's copy anew", async ([, env]) => {
  const { box, makefile, sides } = project();
  box.commit({ extra: "x" });
  expect(await sides(env)).toEqual(["a1xb1x", "a1xb1x"]);
  box.write({ extra: "y", "a.txt": "AK" });
  expect((await sides(env))[1]).toBe("A1yb1y");
  rmSync(box.path("extra"));
  expect((await sides(env))[1]).toBe("A1b1");
  box.write({ Makefile: makefile.replace("1", "3") });
  expect((await sides(env))[1]).toBe("A3b3");
});

test.for([
  ["a wildcard finds", "parts/b", "B", "aB"],
  ["the Makefile looked for", "local.mk", "END = z", "az"],
  ["hides another", "first/word", "w", "aw"],
])("a new file that %s is built into today's copy", async ([, name, text, expected]) => {
  const box = new Sandbox(TEST);
  const Makefile = "-include local.mk\nsol: $(wildcard parts/*)\n\t(cat $^; cat first/word || true; echo $(END)) > sol";
  box.commit({ Makefile, "parts/a": "a" });
  const sides = async () => (await compare(box, "cat sol", ["--build", "make"])).sides;
  expect(await sides()).toEqual(["a", "a"]);
  box.write({ [name]: text });
  expect(await sides()).toEqual(["a", expected]);
});

test("a program that the user has built by hand does not pass for today's", async () => {
  const box = new Sandbox(TEST);
  box.commit({ Makefile: "all:\n\techo old > word", "s.sh": "cat word" });
  box.write({ Makefile: "sol: source\n\tcp source sol", source: "new", "s.sh": "cat sol" }).git("add", "source");
  expect((await compare(box.write({ sol: "stale" }), "sh s.sh", ["--build", "make"])).sides).toEqual(["old", "new"]);
});

test("a failed build of today's code loses neither what was built nor the edit that it missed", async () => {
  const { box, makefile, built, sides } = project();
  await sides();
  box.write({ "a.txt": "AK", "b.txt": "typo" });
  expect(await sides()).toContain("b.part] Error 1");
  built();
  box.write({ "b.txt": "bK" });
  expect([await sides(), built()]).toEqual([["a1b1", "A1b1"], "b"]);
  box.write({ "b.txt": "typo", Makefile: makefile.replace("1", "4") });
  expect(await sides()).toContain("b.part] Error 1");
  box.write({ "b.txt": "bK" });
  expect(await sides()).toEqual(["a1b1", "A4b4"]);
});

test("a build is done again when a tool or a file outside has changed, and from the start if it edits its sources", async () => {
  const [box, outside] = [new Sandbox(TEST), new Sandbox({ word: "a" })];
  box.commit({ source: "1" });
  const line = `echo + >> source; cat ${outside.path("word")} source | tr -d '\\n' > sol`;
  const sides = async () => (await compare(box, "cat sol", ["--build", line])).sides;
  expect(await sides()).toEqual(["a1+", "a1+"]);
  box.write({ other: "" });
  expect(await sides()).toEqual(["a1+", "a1+"]);
  outside.write({ word: "b" });
  expect(await sides()).toEqual(["b1+", "b1+"]);
});

test("parts that a build keeps outside its copy are not taken from another side", async () => {
  const [box, parts] = [new Sandbox(TEST), new Sandbox().root];
  const makefile = `sol: ${parts}/a ${parts}/b\n\tcat $^ > sol\n${parts}/%: %.txt\n\tcp $< $@\n`;
  box.commit({ Makefile: makefile, "a.txt": "a", "b.txt": "b" });
  const sides = async () => (await compare(box, "cat sol", ["--build", "make"])).sides;
  box.write({ "b.txt": "B" });
  expect(await sides()).toEqual(["ab", "aB"]);
  box.write({ "a.txt": "1" }).git("commit", "--message", "Change a", "a.txt");
  box.write({ "a.txt": "2" });
  expect(await sides()).toEqual(["1b", "2B"]);
});

test("today's copy has staged, unstaged and new files, and no deleted or ignored one", async () => {
  const box = new Sandbox(TEST);
  box.commit({ "p/1": "a", "p/2": "b", "p/3": "c", "p/4": "d", ".gitignore": "out*\np/7\n" });
  box.write({ "p/1": "A" }).git("add", "p/1");
  box.git("update-index", "--assume-unchanged", "p/2");
  box.git("rm", "p/3");
  rmSync(box.path("p/4"));
  box.write({ "p/2": "B", "p/4/5": "E", "p/6": "F", "p/7": "G" });
  const build = ["--build", "find p -type f | sort | xargs cat > sol"];
  expect((await compare(box, "cat sol", build)).sides).toEqual(["abcd", "ABEF"]);
  rmSync(box.path("p/4"), { recursive: true });
  expect((await compare(box.write({ "p/4": "D" }), "cat sol", build)).sides).toEqual(["abcd", "ABDF"]);
});

test("git works in a copy, and nothing that is done there reaches the repository, not even with a kill", async () => {
  const [box, outside] = [new Sandbox(TEST), new Sandbox()];
  box.commit({ word: "old", ".gitattributes": "word export-ignore\n" });
  box.git("tag", "--annotate", "--message", "First", "v1");
  box.git("config", "core.splitIndex", "true");
  box.write({ word: "stashed" }).git("stash");
  box.write({ word: "new" }).git("add", "word");
  const [before, env] = [snapshotOf(box.root), { XDG_CACHE_HOME: outside.root, ...GIT_AUTHOR }];
  const harm = "git tag -f v1; git branch -f other; git config a.b c; git stash -q; git stash clear; git gc -q";
  const wait = `touch ${outside.path("began")}; test -e ${outside.path("go")} || sleep 60`;
  const build = ["--build", `echo $(git describe --dirty)-$(cat word) > sol; ${harm}; ${wait}`];
  const killed = box.start([...`run ${GENERIC} --against HEAD --out out9 --cmd`.split(" "), "cat sol", ...build], {
    env,
  });
  await until("the copy is being built", () => outside.has("began"));
  killed.child.kill("SIGKILL");
  await killed.done;
  outside.write({ go: "" });
  for (const run of await Promise.all([1, 2].map(() => compare(box, "cat sol", build, env))))
    expect(run.sides).toEqual(["v1-old", "v1-dirty-new"]);
  expect(snapshotOf(box.root)).toEqual(before);
});

test("a filter works though it is a script of the repository, and one that fails is refused", async () => {
  const box = new Sandbox(TEST).write({ "tools/unpack": "#!/bin/sh\ntr a-j 0-9\n" }, 0o755);
  box.commit();
  for (const [key, value] of Object.entries({ clean: "tr 0-9 a-j", smudge: "tools/unpack", required: "true" }))
    box.git("config", `filter.pack.${key}`, value);
  box.commit({ ".gitattributes": "data filter=pack\n", data: "42" });
  expect((await compare(box, "cat data")).sides).toEqual(["42", "42"]);
  box.git("config", "filter.pack.smudge", "false");
  expect((await compare(box, "cat data")).sides).toMatch(/git cannot make a copy.*filter/s);
});

test("a partial clone fetches a revision's files at once, and a submodule outside a sparse one stays empty", async () => {
  const box = new Sandbox({ "src/d/1.in": "1", "src/s.sh": "cat ../data/*" });
  box.commit({ "data/1": "a", "data/2": "b", "data/3": "c" });
  box.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},docs/theme`);
  box.git("commit", "--message", "Add a theme");
  box.git("config", "uploadpack.allowFilter", "true");
  box.git("clone", "--quiet", "--filter=blob:none", "--sparse", `file://${box.root}`, "out");
  gitIn(box.path("out"), "sparse-checkout", "set", "src");
  const env = { GIT_TRACE: box.path("trace"), GIT_NO_LAZY_FETCH: "0" };
  const words = `run ${GENERIC} --label s --against HEAD --build true --out ${box.path("o")} --cmd`.split(" ");
  await box.cli([...words, "sh s.sh"], { cwd: "out/src", env });
  expect(said({ rows: box.csv("o/results.csv") })).toEqual({ "s@HEAD": "abc", s: "abc" });
  expect(box.read("trace").match(/built-in: git upload-pack/g)).toHaveLength(1);
});

test("today's copy has a submodule's edits, and git describes each part", async () => {
  const [box, library] = [new Sandbox(TEST), new Sandbox()];
  library.commit({ word: "old" });
  library.git("tag", "--annotate", "--message", "First", "v7");
  box.commit();
  box.git("submodule", "--quiet", "add", library.root, "lib");
  box.git("config", "submodule.recurse", "true");
  box.commit();
  const before = snapshotOf(box.write({ "lib/word": "new" }).root);
  const line = "git submodule -q update --init; echo $(git -C lib describe --dirty)-$(cat lib/word) > sol";
  expect((await compare(box, "cat sol", ["--build", line])).sides).toEqual(["v7-old", "v7-dirty-new"]);
  expect(snapshotOf(box.root)).toEqual(before);
  commitAll(box.path("lib"), "Move on");
  expect((await compare(box, "cat sol", ["--build", line])).sides).toEqual([
    "v7-old",
    expect.stringMatching(/^v7-1-\w+-new/),
  ]);
});

test("a link leads to where it did, a folder beside the repository is each side's, and a name may have any bytes", async () => {
  const box = new Sandbox({ "tables/t": "t", "build/sol": "stale", "r/d/1.in": "1", "r/word": "old" });
  link(box, "r/out", "../tables");
  link(box, "r/in", box.path("r/word"));
  mkdirSync(Buffer.from(`${box.path("r")}/caf\xe9`, "latin1"));
  writeFileSync(Buffer.from(`${box.path("r")}/caf\xe9/x`, "latin1"), "x");
  gitIn(box.path("r"), "init", "--quiet");
  commitAll(box.path("r"), "First");
  box.write({ "r/word": "new" });
  const words = [
    ...`run ${GENERIC} --label s --against HEAD --out ../o --cmd`.split(" "),
    "cat ../build/sol",
    "--build",
  ];
  await box.cli([...words, "mkdir ../build; cat out/t in caf*/x > ../build/sol"], { cwd: "r" });
  expect(said({ rows: box.csv("o/results.csv") })).toEqual({ "s@HEAD": "toldx", s: "tnewx" });
  expect(box.read("build/sol")).toBe("stale");
});

test.for(["echo > memo", "mkdir memo; touch memo/x; chmod 500 memo", "rm word; touch memo", "echo changed > word"])(
  "no later run finds what a solver did by: %s",
  async (deed) => {
    const box = new Sandbox(TEST);
    box.commit({ word: "clean", "s.sh": `test -e memo || cat word; ${deed}` });
    for (const _ of [1, 2])
      expect((await compare(box, "sh s.sh", ["--build", "true"])).sides).toEqual(["clean", "clean"]);
  },
);

test("--keep gives every side today's data and driver, also from a batch file and in a replay", async () => {
  const box = new Sandbox(TEST);
  const first = box.commit({ "lib.sh": "printf old", "bench/gone.sh": "printf gone", ".gitignore": "out*\ndata\n" });
  rmSync(box.path("bench/gone.sh"));
  box.commit({ "lib.sh": "printf new", "bench/main.sh": "sh lib.sh; cat data/w; ls bench | wc -l" });
  const batch = {
    problem: "generic",
    paths: ["../d"],
    result: "(.+)",
    against: [first],
    keep: ["../bench", "../data/w"],
  };
  box.write({ "data/w": "A", "b/b.json": JSON.stringify(batch) });
  const run = async () => Object.values(said(await box.run("b/b.json --cmd", "sh bench/main.sh")));
  expect(await run()).toEqual(["oldA1", "newA1"]);
  box.write({ "data/w": "B" });
  expect(await run()).toEqual(["oldB1", "newB1"]);
  const { replay } = await box.json(["show", "out2", "d/1.in", "--solver", `sh bench/main.sh@${first}`]);
  expect(replay).toContain("--keep bench --keep data/w");
  const walk = await box.run(`${GENERIC} --commits ${first}.. --keep bench --keep data --cmd`, "sh bench/main.sh");
  expect(Object.values(said(walk))).toEqual(["oldB1", "newB1"]);
});

test("--keep never writes through a link that a revision has", async () => {
  const [box, outside] = [new Sandbox(TEST), new Sandbox({ w: "precious" })];
  link(box, "data", outside.root);
  box.commit({ "s.sh": "cat data/w" });
  rmSync(box.path("data"));
  expect((await compare(box.write({ "data/w": "A" }), "sh s.sh", ["--keep", "data/w"])).sides).toEqual(["A", "A"]);
  expect(outside.read("w")).toBe("precious");
});

test("a checker that --build makes is today's, and --resume knows the copies in another cache", async () => {
  const [box, caches] = [new Sandbox({ ...TEST, "d/1.ans": "" }), new Sandbox()];
  box.commit({ "s.sh": "echo old", "check.sh": "#!/bin/sh\ngrep -q old $2" });
  box.write({ "s.sh": "echo new", "check.sh": "#!/bin/sh\ngrep -q new $2" });
  const more = ["--build", "install check.sh check", "--checker", "testlib:./check"];
  expect((await compare(box, "sh s.sh", more, { XDG_CACHE_HOME: caches.path("a") })).verdicts).toEqual(["WA", "AC"]);
  const resume = async () =>
    (await box.json("run --resume --out out1", { env: { XDG_CACHE_HOME: caches.path("b") } })).resumed;
  expect(await resume()).toEqual({ reused: 2, redone: {} });
  box.write({ "s.sh": "echo newer" });
  expect(await resume()).toEqual({ reused: 1, redone: { "solver changed: s.sh": 1 } });
});

test("the cache may lie in the working tree", async () => {
  const box = new Sandbox(TEST);
  box.commit({ word: "old" });
  box.write({ word: "new" });
  for (const _ of [1, 2]) {
    const run = await compare(box, "cat sol", ["--build", "test ! -e cache && cp word sol"], {
      XDG_CACHE_HOME: box.path("cache"),
    });
    expect(run.sides).toEqual(["old", "new"]);
  }
});

test("A... is the merge base", async () => {
  const box = new Sandbox(TEST);
  box.commit({ word: "base" });
  box.git("branch", "topic");
  box.commit({ word: "main" });
  box.git("checkout", "--quiet", "topic");
  box.commit({ word: "topic" });
  const run = await box.run(`${GENERIC} --label s --against main... --cmd`, "cat word");
  expect(said(run)).toEqual({ "s@main...": "base", s: "topic" });
});

test.for(RUNNERS)("with %s, a daemon that a build leaves does not hold up the run", async ([, env]) => {
  const box = new Sandbox(TEST);
  box.commit({ word: "a" });
  const more = ["--build", "sleep 600 & (setsid sleep 20 &)"];
  expect((await compare(box, "cat word", more, env)).sides).toEqual(["a", "a"]);
  expect((await box.runWith(env, `${GENERIC} --cmd cat`, ...more)).code).toBe(0);
});

test.for([
  ["/bin/echo x > /dev/full", "a disk was full"],
  ["kill -9 $$", "memory or processes ran out"],
])("a build that fails by `%s` is no commit's fault", async ([line, cause]) => {
  const box = new Sandbox(TEST);
  const first = box.commit({ word: "a", "b.sh": "true" });
  box.commit({ "b.sh": line });
  const { code, stderr } = await box.run(`${GENERIC} --commits ${first}.. --build`, "sh b.sh", "--cmd", "cat word");
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test("without a home, the cache is temporary, and goes even after a kill", async () => {
  const [box, outside] = [new Sandbox(TEST), new Sandbox({ "tmp/.keep": "" })];
  box.commit({ "s.sh": `touch ${outside.path("began")}; sleep 60` });
  const env = { HOME: "", XDG_CACHE_HOME: "", TMPDIR: outside.path("tmp") };
  const killed = box.start([...`run ${GENERIC} --against HEAD --out out --cmd`.split(" "), "sh s.sh"], { env });
  await until("a task runs", () => outside.has("began"));
  killed.child.kill("SIGKILL");
  await until("all is removed", () => readdirSync(outside.path("tmp")).length === 1);
  expect(box.git("status", "--short")).toBe("");
});

test("a run says why git gave it no commit", async () => {
  const box = new Sandbox(TEST);
  box.commit();
  const { stdout } = await box.runWith({ GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" }, `${GENERIC} --cmd cat`);
  expect(stdout).toMatch(/no commit is recorded, since git says: .*safe\.directory/);
});
