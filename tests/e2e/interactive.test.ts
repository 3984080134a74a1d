// An interactor in each command. tests/integration/interactors.test.ts has who is blamed.
import { beforeEach, expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { DOUBLING, doubling } from "../support/doubling.ts";
import { LIBRARY } from "../support/paths.ts";
import { needs, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();
beforeEach((context) => needs(context, "cc"));

const TWO = { ...DOUBLING, "d/1.in": "2 fair fair", "d/2.in": "3 errs fair" };

/** Tells the solver a number, and scores its reply. */
const TESTER = 'read n; reply=$(echo $n | "$@"); echo "$reply"; echo "steps = 4" >&2; echo "Score = $reply" >&2';
const CONTEST = { "tester.sh": TESTER, ...Object.fromEntries(range(6).map((k) => [`in/${k}.in`, `${k + 10}\n`])) };
const TESTED = ["--interactor", "score:sh tester.sh", "--maximize", "score"];
const adding = (amount: string) => `read n; echo $((n + ${amount}))`;

test("show prints who said what, and its replay fails alike", async () => {
  const box = new Sandbox(TWO);
  const { out, verdicts } = await box.run(`d ${doubling("testlib")}`);
  expect([verdicts, box.read(`${out}/answers/solver/1.in.out`)]).toEqual([["AC", "WA"], "4\n"]);
  const { sections, replay } = await box.json(`show ${out}`);
  expect(sections[1].lines.map((line) => line.replace(/ +/, " "))).toEqual([
    ...["interactor: 3 errs", "interactor: 1", "solver: 2", "interactor: 2", "solver: 4"],
    ...["interactor: 3", "solver: -1"],
  ]);
  expect((await box.shell(replay)).stdout).toContain("WA d/2.in (solver): wrong in round 3");
});

test("a checker judges what a testlib interactor wrote, once that has accepted", async () => {
  const box = new Sandbox({ ...TWO, "d/3.in": "3 fair fair", "check.sh": 'grep -q 4 "$2" || { echo no 4; exit 1; }' });
  const { rows } = await box.run(`d ${doubling("testlib")} --checker`, "testlib:sh check.sh");
  expect(rows.map(({ verdict, detail }) => `${verdict} ${detail}`)).toEqual(["AC ", "WA wrong in round 3", "WA no 4"]);
});

test.each([
  ["read x < $3; exit 1", "", "JE"],
  ["read x < $3; exit 1", " --no-reference", "WA"],
  ["read x < $3; echo ok fine >&2", "", "JE"],
  ["read x < $3; exit 0 # TESTLIB %s", "", "AC"],
])("without a reference answer, the interactor `%s`%s gives %s", async (script, flag, verdict) => {
  const box = new Sandbox({ "1.in": "1" }).write({ judge: `#!/bin/sh\n${script}` }, 0o755);
  expect((await box.run(`1.in --cmd true${flag} --interactor testlib:./judge`)).verdicts).toEqual([verdict]);
});

test.each([
  ['"$@"; echo "Score = 0" >&2', "WA", "a score of 0"],
  ['"$@"; echo "Score = 5" >&2; exit 1', "WA", "Score = 5"],
  ['"$@"; exit 1', "JE", "exit code 1"],
  ['"$@"', "JE", 'no "Score = N"'],
  ['echo "Score = 5" >&2', "JE", "did not start the solver"],
  ['"$@"; "$@"; echo "Score = 5" >&2', "JE", "once"],
  ['"$@" more; echo "Score = 5" >&2', "JE", "no further arguments"],
])("the tester `%s` gives %s, whatever score the solver prints", async (script, verdict, detail) => {
  const box = new Sandbox({ "1.in": "1", "tester.sh": script, "s.sh": "echo Score = 9; echo Score = 9 >&2" });
  const { rows } = await box.run("1.in --cmd", "sh s.sh", ...TESTED);
  expect(rows).toMatchObject([{ verdict, detail: expect.stringContaining(detail) }]);
});

test.each(["type: interactive\nproblem_format_version: 2025-09", "validation: custom interactive"])(
  "a package with %j needs no flag, and has no answer to check",
  async (yaml) => {
    const validator = yaml.startsWith("type") ? "output_validator" : "output_validators/v";
    const box = new Sandbox({
      ...DOUBLING,
      "p/problem.yaml": yaml,
      [`p/${validator}/interactor.c`]: DOUBLING["interactor.c"],
      "p/data/sample/1.interaction": "<1\n>2\n",
      ...{ "p/data/secret/1.in": "2 fair fair", "p/data/secret/1.ans": "" },
      ...{ "p/data/secret/2.in": "2 crashes fair", "p/data/secret/2.ans": "" },
    });
    const { verdicts, out } = await box.run("p --solver solver.c");
    expect(verdicts).toEqual(["AC", "RTE"]);
    expect(await box.json(`run --resume --out ${out}`)).toMatchObject({ resumed: { reused: 2 } });
    expect((await box.cli("check p/data/secret/1.in p/data/secret/1.ans")).stderr).toContain("no answer to check");
  },
);

test("--resume runs a task again when the interactor, a file that it reads, or a reference answer has changed", async () => {
  const box = new Sandbox({
    ...{ "1.in": "1", "1.ans": "1", wanted: "a\n" },
    "i.sh": 'read wanted < wanted; read reply; [ "$reply" = "$wanted" ]',
    "s.sh": "echo ran >> ran.log; echo a",
  });
  const words = ["run", "1.in", "--cmd", "sh s.sh", "--interactor", "testlib:sh i.sh", "--out", "o", "--resume"];
  const after = async (files = {}) => {
    await box.write(files).cli(words);
    return `${box.csv("o/results.csv")[0].verdict} ${box.read("ran.log").split("\n").length - 1}`;
  };
  expect([await after(), await after()]).toEqual(["AC 1", "AC 1"]);
  expect(await after({ wanted: "b\n" })).toBe("WA 2");
  expect(await after({ "i.sh": "read reply" })).toBe("AC 3");
  expect(await after({ "1.ans": "22" })).toBe("AC 4");
  await box.cli([...words.slice(0, 4), ...words.slice(6), "--interactor", "kattis:sh i.sh"]);
  expect(await after()).toBe("AC 6");
});

test("--resume follows --invalid-score, even where a crash has hidden the score", async () => {
  const box = new Sandbox({ ...DOUBLING, "1.in": "2 errs-then-reads fair" });
  const verdictWith = async (score: string) => {
    await box.cli(`run 1.in ${doubling("score")} --invalid-score ${score} --out o --resume`);
    return box.csv("o/results.csv")[0].verdict;
  };
  expect([await verdictWith("none"), await verdictWith("0")]).toEqual(["RTE", "WA"]);
});

test("a project with a tester is ranked, set against a revision, and starts afresh with another tester", async () => {
  const box = new Sandbox({ ...CONTEST, "s.sh": adding("0") });
  await box.cli(["init", "in", "--cmd", "sh s.sh", "--metric", "steps", ...TESTED]);
  box.commit();
  await box.cli("run");
  const { past } = await box.write({ "s.sh": adding("n") }).json("run");
  expect(past).toMatchObject({ runs: 1, newBest: 6 });
  await box.cli("bench --against HEAD --repeat 2 --out out");
  expect(box.csv("out/results.csv").slice(0, 2)).toMatchObject([
    { score: "10", steps: "4" },
    { score: "20", steps: "4" },
  ]);
  expect((await box.write({ "tester.sh": `${TESTER}\n` }).json("run")).past).toMatchObject({ runs: 0 });
});

test("shards merge with their dialogues, unless their interactors differ", async () => {
  const box = new Sandbox({ ...CONTEST, "s.sh": adding("0") });
  const runShard = (k: number, out: string) =>
    box.cli([
      "run",
      "in",
      "--cmd",
      "sh s.sh",
      "--label",
      "s",
      "--cmd",
      "cat",
      ...TESTED,
      "--shard",
      `${k}/2`,
      "--out",
      out,
    ]);
  await runShard(1, "a");
  await runShard(2, "b");
  expect(await box.json("merge a b --out all")).toMatchObject({ verdicts: { AC: 12 } });
  expect(box.read("all/logs/s/5.in.dialogue")).toMatch(/^interactor: 15\nsolver: +15\n$/);
  box.write({ "tester.sh": `${TESTER}\n` });
  await runShard(2, "c");
  expect((await box.cli("merge a c --out other")).stderr).toContain("their interactor");
});

test("tune seeks a tester's best score", async () => {
  const box = new Sandbox({ ...CONTEST, "s.sh": adding("$1") });
  await box.cli(["tune", "in", "--cmd", "sh s.sh {k}", "--param", "k=1,50", "--budget", "20", "--out", "o", ...TESTED]);
  const scores = box.csv("o/results.csv").map(({ k, score, n }) => Number(score) - Number(n) - Number(k));
  expect([new Set(scores), new Set(box.csv("o/results.csv").map(({ k }) => k))]).toEqual([
    new Set([0]),
    new Set(["1", "50"]),
  ]);
});

test("stress needs no oracle, and the library and solve take an interactor", async () => {
  const box = new Sandbox({ ...TWO, "gen.sh": 'echo 2 $([ $1 = 3 ] && echo errs || echo "fair$1") fair' });
  const words = [
    "stress",
    "--gen",
    "sh gen.sh {seed}",
    "--seed",
    "1",
    "--time",
    "20s",
    ...doubling("kattis").split(" "),
  ];
  expect((await box.json(words)).failure).toMatchObject({
    verdict: "WA",
    instance: "2 errs fair\n",
    dialogue: expect.stringMatching(/solver: +-1\n$/),
  });
  expect(await box.cli(`solve d/1.in ${doubling("score")}`)).toMatchObject({ code: 0, stdout: "4\n" });
  box.write({
    "use.mjs": `import { runBatch } from "${LIBRARY}";
      const report = await runBatch({ paths: ["d"], solvers: ["solver.c"], interactor: "kattis:interactor.c" });
      console.log(report.verdicts.AC, report.verdicts.WA);`,
  });
  expect((await box.spawn([process.execPath, "use.mjs"]).done).stdout).toBe("1 1\n");
});

test("a batch file's interactor runs in that file's folder", async () => {
  const settings = { paths: ["in"], solvers: [{ cmd: "cat" }], interactor: "score:sh tester.sh" };
  const files = Object.entries({ ...CONTEST, "b.json": JSON.stringify(settings) });
  const box = new Sandbox(Object.fromEntries(files.map(([name, text]) => [`contest/${name}`, text])));
  expect((await box.run("contest/b.json")).rows.map(({ score }) => score)).toEqual(range(6).map((k) => `${k + 10}`));
});

test.each([
  ["--solver s.mjs", "it is a module"],
  ["--problem rooks --cmd cat", "built-in problem"],
  ["--timeout 1s", "needs a solver of yours"],
  ["--cmd cat --checker testlib:true", "--checker"],
  ["--cmd cat --oracle cat", "--oracle"],
  ["--cmd cat --result (.)", "--result"],
  ["--cmd cat --tolerance 1e-6", "--tolerance"],
  ["--cmd cat --input-file a --output-file b --grace 1s", "--input-file, --output-file and --grace"],
  ["--cmd cat~{}", "{} would show it the instance"],
])("%s is refused beside an interactor", async (flags, cause) => {
  const box = new Sandbox({ "1.in": "1", "s.mjs": "export default (x) => x;" });
  const { code, stderr } = await box.run(
    "1.in --interactor kattis:true",
    ...flags.split(" ").map((word) => word.replace("~", " ")),
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test("without a C compiler, an interactor is refused", async () => {
  const box = new Sandbox({ "1.in": "1" });
  const { code, stderr } = await box.runWith({ CC: "no-such-compiler" }, "1.in --cmd cat --interactor kattis:true");
  expect([code, stderr]).toEqual([2, expect.stringMatching(/interactor.*needs a C compiler/)]);
});
