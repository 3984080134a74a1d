// A resumed run spends no solver time twice, and ends with the rows that a fresh one would have.
import { expect, test } from "vitest";
import { runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

/** Does what the instance says, and leaves a line in ../calls. */
const SOLVER = 'read name action; echo $name $* >> ../calls; eval "$action"';

function lab(instances: Record<string, string>, files: Record<string, string> = {}) {
  const inputs = Object.entries(instances).map(([name, action]) => [`d/${name}.in`, `${name} ${action}\n`]);
  const all = [...inputs, ...Object.entries({ "s.sh": SOLVER, ...files })];
  const box = new Sandbox(Object.fromEntries(all.map(([path, text]) => [`w/${path}`, text])));
  let fresh = 0;
  const invoke = async (out: string, words: string[]) => {
    box.write({ calls: "" });
    const { stdout, stderr } = await box.cli(["run", "d", "--problem", "generic", ...words, "--out", `../${out}`], {
      cwd: "w",
    });
    expect(stderr).toBe("");
    const rows = box.csv(`${out}/results.csv`).map(({ solve_ms, check_ms, cpu_ms, peak_kb, ...row }) => row);
    return { stdout, rows, calls: box.read("calls").split("\n").filter(Boolean).sort() };
  };
  return {
    box,
    async resume(...words: string[]) {
      const resumed = await invoke("o", [...words, "--resume"]);
      expect(resumed.rows).toEqual((await invoke(`fresh${++fresh}`, words)).rows);
      return resumed;
    },
  };
}

const PLAIN = ["--label", "s", "--cmd", "sh s.sh"];

test("a changed checker, reference answer, metric, result or objective works from what was stored", async () => {
  const { box, resume } = lab(
    { a: "echo 5; echo steps = 7 >&2", b: "echo 6", crash: "echo steps = 1; exit 3", quit: "echo UNKNOWN; exit 15" },
    { "d/a.ans": "4", "score.sh": 'echo Score = $(cat "$2")' },
  );
  expect((await resume(...PLAIN)).calls).toHaveLength(4);
  const step = async (...words: string[]) => {
    const { calls, stdout, rows } = await resume(...PLAIN, ...words);
    expect(calls).toEqual([]);
    return { rows, note: /^Reused.*/m.exec(stdout)?.[0] };
  };
  box.write({ "w/d/a.ans": "5" });
  expect(await step()).toMatchObject({
    note: "Reused 3 results; judged again 1 (reference answer changed)",
    rows: { 0: { verdict: "AC" } },
  });
  const steps = ["--metric", "steps"];
  expect((await step(...steps)).rows.map((row) => row.steps)).toEqual(["7", "", "1", ""]);
  expect((await step(...steps, "--minimize", "steps")).note).toBe("Reused 4 results");
  expect((await step(...steps, "--result", "^(\\w+)$")).rows.map(({ verdict }) => verdict)).toEqual([
    "AC",
    "UNCHECKED",
    "RTE",
    "UNSOLVED",
  ]);
  expect((await step("--size", "(\\d+)")).rows.map(({ n }) => n)).toEqual(["5", "6", "1", "15"]);
  const scored = ["--checker", "score:sh score.sh"];
  expect((await step(...scored)).rows.map(({ score }) => score)).toEqual(["5", "6", "", ""]);
  box.write({ "w/score.sh": "echo oops" });
  expect((await step(...scored)).note).toBe("Reused 2 results; judged again 2 (checker changed: score.sh)");
  box.write({ "w/score.sh": 'echo Score = 1$(cat "$2")' });
  expect((await step(...scored, ...steps)).rows[0]).toMatchObject({ verdict: "AC", score: "15", steps: "7" });
  expect((await step(...scored)).note).toBe("Reused 4 results");
});

test("a task runs again only where the output that is needed was cut or not kept", async () => {
  const pad = "yes padding | head -n 9000";
  const { resume } = lab({
    middle: `{ ${pad}; echo k = 1; ${pad}; } >&2`,
    tail: `{ ${pad}; echo k = 2; } >&2`,
    answer: `echo k = 3; ${pad}; ${pad} >&2`,
    short: "echo nothing >&2",
  });
  await resume(...PLAIN);
  const { calls, stdout } = await resume(...PLAIN, "--metric", "k");
  expect([calls, stdout]).toEqual([
    ["middle"],
    expect.stringContaining("judged again 3 (metrics changed); redid 1 (metrics changed, and its log was truncated)"),
  ]);
  expect((await resume(...PLAIN, "--metric", "k", "--checker", "testlib:true")).calls).toEqual([]);

  const unkept = lab({ a: "echo k = 1", crash: "echo k = 2; exit 1" });
  await unkept.resume(...PLAIN, "--no-answers");
  expect((await unkept.resume(...PLAIN, "--no-answers", "--size", "(\\d)")).calls).toEqual([]);
  expect((await unkept.resume(...PLAIN, "--no-answers", "--metric", "k")).calls).toEqual(["a"]);
});

test("neither the order of the parameters nor another objective costs a run, or takes the old best values", async () => {
  const box = new Sandbox({ "d/1.in": "1", "best.txt": "1 1000" });
  const run = async (words: string) =>
    JSON.parse(
      (await box.cli([...`run --resume --out o --json ${words}`.split(" "), "--cmd", "printf 'x = {a}\\ny = {b}'"]))
        .stdout,
    );
  const whole = "d --problem generic --metric x --metric y --maximize x --best best.txt";
  await run(`${whole} --param a=1,2 --param b=3`);
  const swapped = await run(`${whole} --param b=3 --param a=1,2`);
  expect([swapped.resumed.reused, swapped.ranking.rows[0].relative]).toEqual([2, 0.002]);
  expect((await run("--maximize y")).ranking.rows[0].relative).toBe(1);
});

test("a new value or more seeds runs only what is new, and what is left out is named", async () => {
  const { box, resume } = lab({ a: "echo $1 $2" });
  const sweep = (values: string, seeds: string) =>
    resume("--label", "s", "--cmd", "sh s.sh {v} {seed}", "--param", `v=${values}`, "--seeds", seeds);
  await sweep("1,2", "1");
  expect((await sweep("3,2,1", "2")).calls).toEqual(["a 1 2", "a 2 2", "a 3 1", "a 3 2"]);
  expect((await resume(...PLAIN)).stdout).toMatch(
    /leaves out 6 earlier results of s\[v=3], s\[v=2] and s\[v=1]; to keep them/,
  );
  const { calls, rows } = await sweep("1,3", "2");
  expect([calls, rows.map(({ answer }) => box.read(`o/${answer}`))]).toEqual([
    [],
    ["1 1\n", "1 2\n", "3 1\n", "3 2\n"],
  ]);
  expect(JSON.parse(box.read("o/run.json"))).toMatchObject({
    format: 4,
    solvers: { 3: { params: { v: "3" }, seed: 2 } },
  });
});
