// Results, scores, and the ranking that they lead to.
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { pigeonhole } from "../support/formulas.ts";
import { LIBRARY } from "../support/paths.ts";
import { echoTests, needs, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const SAT = ["--problem", "generic", "--ok-exit", "10,20", "--result", "^s (\\w+)"];
const SCORER = { "score.sh": 'grep -q . "$2" || { echo empty >&2; exit 1; }; echo "Score = $(cat "$2")"' };
const SCORED = ["--problem", "generic", "--checker", "score:sh score.sh"];

/** Each solver prints its own line of the instance, and crashes on a dash. */
const lineSolvers = (...labels: string[]) =>
  labels.flatMap((label, at) => ["--label", label, "--cmd", `awk 'NR == ${at + 1} { if ($0 == "-") exit 3; print }'`]);

test("real SAT solvers are checked against reference answers and each other, and may give up", {
  tags: "integration",
}, async (context) => {
  needs(context, "cadical", "picosat");
  const box = new Sandbox({
    ...{ "f/fits.cnf": pigeonhole(4, 4), "f/fits.ans": "SATISFIABLE\n" },
    ...{ "f/full.cnf": pigeonhole(7, 6), "f/full.ans": "c by hand\r\ns UNSATISFIABLE\r\n" },
    "f/open.cnf": pigeonhole(6, 5),
  });
  const solvers = ["cadical", "picosat", "cadical -c 1", "picosat -l 1"].flatMap((line) => ["--cmd", line]);
  const { code, rows, out } = await box.run(
    "f --include *.cnf",
    ...SAT,
    ...solvers,
    "--metric",
    "conflicts=^c conflicts:\\s+(\\d+)",
  );
  expect(rows.slice(4).map(({ n, verdict, result }) => `${n} ${verdict} ${result}`)).toEqual([
    ...["42 AC UNSATISFIABLE", "42 AC UNSATISFIABLE", "42 UNSOLVED ", "42 UNSOLVED UNKNOWN"],
    ...["30 UNCHECKED UNSATISFIABLE", "30 UNCHECKED UNSATISFIABLE", "30 UNSOLVED ", "30 UNSOLVED UNKNOWN"],
  ]);
  expect([code, rows[0].verdict, rows[0].result, Number(rows[4].conflicts) > 100, rows[5].conflicts]).toEqual([
    1,
    "AC",
    "SATISFIABLE",
    true,
    "",
  ]);
  expect(
    box
      .csv(`${out}/summary.csv`)
      .map(({ unsolved }) => unsolved)
      .slice(0, 3),
  ).toEqual(["0", "0", "2"]);
  expect(
    box
      .csv(`${out}/ranking.csv`)
      .slice(0, 2)
      .map(({ solved }) => solved),
  ).toEqual(["3", "3"]);

  const liar = await box.run(
    "f/open.cnf f/full.cnf --json",
    ...SAT,
    "--cmd",
    "picosat",
    "--cmd",
    "sh -c 'echo s SATISFIABLE; exit 10'",
  );
  expect([liar.code, ...liar.verdicts]).toEqual([1, "AC", "WA", "UNCHECKED", "UNCHECKED"]);
  const { disagreements, ranking } = JSON.parse(liar.stdout);
  expect([disagreements.count, disagreements.examples[0].instance]).toEqual([1, "f/open.cnf"]);
  expect(ranking.conclusion).toBe("No winner is named: the results disagree on 1 instance.");
  expect(box.read(`${liar.out}/ranking.csv`)).not.toMatch(/,(best|worse)$/m);
  expect(
    (await box.run("f/open.cnf", ...SAT, "--cmd", "picosat", "--cmd", "sh -c 'echo s SATISFIABLE; exit 10'")).code,
  ).toBe(1);
});

test("scores reach the ranking, the tables and the page, once they have a direction", async () => {
  const box = new Sandbox({ ...SCORER, "d/1.in": "10\n20\n", "d/2.in": "50\n-\n", "best.txt": "2 : 25\n" });
  const { rows, out, stdout } = await box.run(
    "d --minimize score --best best.txt --json",
    ...SCORED,
    ...lineSolvers("a", "b"),
  );
  expect(rows.map(({ score }) => score)).toEqual(["10", "20", "50", ""]);
  expect(box.csv(`${out}/ranking.csv`)[0]).toMatchObject({ solver: "a", relative: "0.75", gap_pct: "100" });
  const { conclusion } = JSON.parse(stdout).ranking;
  expect(box.read(`${out}/report.html`)).toContain(`<h1>${conclusion.replace(": it ", ':</h1>\n<p class="lead">it ')}`);
  expect(box.csv(`${out}/by-group.csv`)[0]).toMatchObject({ score_count: "2", score_total: "60", score_max: "50" });

  const undirected = await box.run("d", ...SCORED, ...lineSolvers("a"));
  expect([undirected.rows[0].score, box.has(`${undirected.out}/ranking.csv`)]).toEqual(["10", false]);
  expect(undirected.stdout).toContain("the scores are not ranked");
});

test("a scorer rejects by its exit code, and fails by printing no score", async () => {
  const box = new Sandbox({
    ...SCORER,
    "d/1.in": "-1e-9\n",
    "d/2.in": "",
    "d/3.in": "1,234\n",
    "d/4.in": "5\nBest Score = 9",
  });
  const { rows } = await box.run("d --cmd cat --maximize score", ...SCORED);
  expect(rows.map(({ verdict, score, detail }) => [verdict, score, detail])).toEqual([
    ["AC", "-1e-9", ""],
    ["WA", "", "empty"],
    ["JE", "", 'the checker failed: its score is not a plain number: "Score = 1,234"'],
    ["AC", "5", "Best Score = 9"],
  ]);
});

test("testlib's points are scores, of which 0 is no success", async () => {
  const endings = [
    "7 points 12.5 close",
    "7 points 0",
    "0 partially correct (0) ",
    "50 partially correct (50) half",
    "1 partially correct (1) ",
    "0 ok",
  ];
  const box = new Sandbox({
    "check.sh": 'read code words < "$1"; echo "$words" >&2; exit $code',
    ...Object.fromEntries(endings.map((ending, at) => [`d/${at}.in`, `${ending}\n`])),
  });
  const { rows, out } = await box.run("d --problem generic --cmd cat --checker", "testlib:sh check.sh");
  expect(rows.map(({ verdict, score }) => `${verdict} ${score}`)).toEqual([
    "AC 12.5",
    "WA 0",
    "WA 0",
    "AC 50",
    "AC 1",
    "AC ",
  ]);
  expect(box.csv(`${out}/ranking.csv`)[0].relative).toBe("0.5");
  const plain = await box.run("d/5.in --problem generic --cmd cat --checker", "testlib:sh check.sh");
  expect([Object.keys(plain.rows[0]).at(-1), box.has(`${plain.out}/ranking.csv`)]).toEqual(["detail", false]);
});

test.each([
  ["", "high"],
  ["grading:\n  objective: min\n", "low"],
])("a scoring package ranks by its validator's scores (%#)", async (settings, winner) => {
  const box = new Sandbox({
    "p/problem.yaml": `type: scoring\nvalidation: custom score\n${settings}`,
    "p/data/secret/1.in": "1.4\n94.7\n",
    "p/data/secret/1.ans": "",
    "p/graders/g.py": "",
  });
  box.write({ "p/output_validators/v/run": '#!/bin/sh\ncat > "$3/score.txt"; exit 42' }, 0o755);
  const { rows, out, stdout } = await box.run("--problem p", ...lineSolvers("low", "high"));
  expect([rows.map(({ score }) => score), box.csv(`${out}/ranking.csv`)[0].solver]).toEqual([["1.4", "94.7"], winner]);
  expect(stdout).toContain("the package's grader is not applied");
});

test("a problem's check gives scores, and compare gates on them", async () => {
  const box = new Sandbox({
    ...{ "d/1.in": "100\n119\n", "d/2.in": "1000\n1190\n", "d/3.in": "200\n238\n", "answer.txt": "7" },
    "p.mjs":
      'export default { objective: "min", check: (input, output) => ({ verdict: "AC", score: Number(output) }) };',
  });
  const runs = [];
  for (const line of range(2))
    runs.push((await box.run("d --problem p.mjs", ...lineSolvers("s", "s").slice(4 * line, 4 * line + 4))).out);
  const gate = (old: number, current: number) => box.cli(`compare ${runs[old]} ${runs[current]} --fail-worse 1%`);
  expect(await gate(0, 1)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Regression: s has a score that is 19% worse (19% to 19%)."),
  });
  expect((await gate(1, 0)).code).toBe(0);
  await box.cli(`run --resume --out ${runs[1]} --maximize score`);
  expect((await gate(0, 1)).code).toBe(2);
  expect((await box.cli("check d/1.in answer.txt --problem p.mjs")).stdout).toBe("AC with score 7\n");
  const { out } = await box.run("d --problem generic --cmd cat");
  expect(await box.cli(`compare ${out} ${out} --fail-worse 1%`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs an objective"),
  });
});

test("no solver always goes first", async () => {
  const box = new Sandbox(echoTests(40));
  const [a, b] = ["a", "b"].map((name) => ["--cmd", `sh -c 'read n; echo $n ${name} >> order; echo $n'`]);
  await box.run("d --problem generic --jobs 1", ...a, ...b);
  const lines = box.read("order").trim().split("\n");
  const firsts = range(40).filter((k) => lines.indexOf(`${k + 1} a`) < lines.indexOf(`${k + 1} b`));
  expect(Math.abs(firsts.length - 20)).toBeLessThan(9);
});

test("a reference answer that gave up is none", async () => {
  const box = new Sandbox({ "d/1.in": "s SAT\n", "d/1.ans": "s UNKNOWN\n" });
  expect((await box.run("d --problem generic --cmd cat --result", "^s (\\w+)")).verdicts).toEqual(["UNCHECKED"]);
});

test("a solver's own score is unchecked, and a checker's takes its place", async () => {
  const box = new Sandbox({ ...SCORER, "d/1.in": "5\n" });
  const boastful = ["--cmd", "sh -c 'cat; echo score = 99 >&2'", "--metric", "score", "--maximize", "score"];
  const own = await box.run("d --problem generic", ...boastful);
  expect([own.rows[0].verdict, own.rows[0].score]).toEqual(["UNCHECKED", "99"]);
  expect(own.stdout).toContain("score is what the solvers themselves report");
  const checked = await box.run("d", ...SCORED, ...boastful);
  expect([checked.rows[0].verdict, checked.rows[0].score, checked.stdout.includes("themselves report")]).toEqual([
    "AC",
    "5",
    false,
  ]);
});

test("with --allow-timeouts, a benchmark compares over the instances that both solved, seeds pooled", {
  tags: "integration",
}, async () => {
  const box = new Sandbox({ ...echoTests(3), "slow.sh": 'read n; [ "$n" = 2 ] && sleep 9; sleep 0.05; echo $n' });
  const bench = [
    "bench",
    "d",
    "--problem",
    "generic",
    "--cmd",
    "cat",
    "--cmd",
    "sh slow.sh {seed}",
    "--timeout",
    "500ms",
    "--repeat",
    "3",
  ];
  const strict = await box.cli([...bench, "--seeds", "1", "--out", "strict"]);
  expect([strict.code, box.csv("strict/comparison.csv")[2].conclusion]).toEqual([1, "disqualified"]);
  const { code, stdout } = await box.cli([...bench, "--allow-timeouts", "--seeds", "2", "--out", "o"]);
  const [, , slow] = box.csv("o/comparison.csv");
  expect([code, slow.solver, slow.instances, Number(slow.speedup) < 0.5]).toEqual([0, "sh slow.sh {seed}", "2", true]);
  expect(stdout).toMatch(/over the 2 instances that both solved.*solves 6 of 6 against 4/s);
  expect(box.csv("o/samples.csv").filter(({ seed }) => seed === "2")).toHaveLength(15);
});

test("a batch file and the library take metrics and parameters as objects", async () => {
  const settings = {
    problem: "generic",
    metrics: { k: true, twice: "twice (\\d+)(?:,|$)" },
    params: { size: [1, "2,3"] },
    seeds: 2,
    maximize: "k",
  };
  const solvers = [{ label: "s", cmd: "printf 'k = {seed}\\ntwice %s\\n' {size}" }];
  const box = new Sandbox({
    "b/d/1.in": "1",
    "b/best.txt": "1 4",
    "b/job.json": JSON.stringify({ ...settings, solvers, paths: ["d"], best: "best.txt" }),
  });
  const { rows, out } = await box.run("b/job.json");
  expect(rows.map(({ solver, size, seed, k, twice }) => [solver, size, seed, k, twice].join(" "))).toEqual([
    ...["s[size=1] 1 1 1 1", "s[size=1] 1 2 2 1", "s[size=2,3] 2,3 1 1 2", "s[size=2,3] 2,3 2 2 2"],
  ]);
  expect(box.csv(`${out}/ranking.csv`).map(({ rank, relative }) => `${rank} ${relative}`)).toEqual([
    "1 0.375",
    "1 0.375",
    " 0.375",
  ]);

  const script = `import { runBatch } from ${JSON.stringify(LIBRARY)};
    const seen = [];
    const options = ${JSON.stringify({ ...settings, solvers, paths: ["b/d"], jobs: 1 })};
    const { ranking } = await runBatch({ ...options, onResult: (row) => seen.push([row.params, row.seed, row.metrics]) });
    const refused = await runBatch({ ...options, metrics: { k: "(" } }).catch((error) => error.message);
    console.log(JSON.stringify([seen.find(([{ size }, seed]) => size !== "1" && seed === 2), ranking.objective, refused]));`;
  const { stdout } = await box.spawn([process.execPath, "--input-type=module", "-e", script]).done;
  expect(JSON.parse(stdout)).toEqual([
    [{ size: "2,3" }, 2, { k: 2, twice: 2 }],
    { name: "k", direction: "max" },
    expect.stringMatching(/^metrics: .* not a valid regular expression/),
  ]);
});

test("results that agree are said to, and show finds a seed by a part of the label", async () => {
  const box = new Sandbox({ "d/1.in": "1", "d/2.in": "2" });
  const { stdout, out } = await box.run("d --problem generic --result (.) --seeds 2 --cmd cat --label other --cmd cat");
  expect(stdout).toContain("the results agree on the 2 instances that several solvers solved");
  expect((await box.cli(`show ${out} 1 --solver oth@2`)).stdout).toContain("(other, seed 2)");
  box.write({ "e/1.in": "1" });
  const resumed = await box.cli(`run e --problem generic --cmd tac --resume --out ${out}`);
  expect(resumed.stdout).toContain("leaves out 8 earlier results");
});

test.each([
  ["echo log >&2; echo 'partially correct (0) half' >&2; exit 0", "", "WA 0 half"],
  ["echo log >&2; echo 'points 2.5 fine' >&2; exit 7", "", "AC 2.5 fine"],
  ["echo 'points points_info=3 fine' >&2; exit 7", "", "AC 3 fine"],
  ["echo 'wrong answer found: partially correct (1)' >&2; exit 1", "", "WA  wrong answer found"],
  ["echo 'points 0 fine' >&2; exit 7", " --minimize score", "AC 0 fine"],
  ["echo 'points 0 bad' >&2; exit 7", " --minimize score --invalid-score 0", "WA 0 bad"],
  ["printf 'wrong answer start %0900d' 0 >&2; exit 1", "", "WA  wrong answer start"],
])("a testlib checker that runs %s%s", async (script, flags, expected) => {
  const { rows } = await new Sandbox({ "d/1.in": "1", "c.sh": script }).run(
    `d --problem generic --cmd cat${flags} --checker`,
    "testlib:sh c.sh",
  );
  expect(`${rows[0].verdict} ${rows[0].score ?? ""} ${rows[0].detail}`.slice(0, expected.length)).toBe(expected);
});

test("a scorer's last score counts even if it is none, and a minimised 0 is a rejection", async () => {
  const box = new Sandbox({
    "d/1.in": "echo Score = 0.5; echo Score = nan",
    "d/2.in": "echo too long; echo Score = 0",
    "c.sh": 'sh "$2"',
  });
  const run = (flags: string) => box.run(`d --cmd cat ${flags} --checker`, "score:sh c.sh");
  expect((await run("--minimize score")).rows).toMatchObject([
    { verdict: "JE", score: "" },
    { verdict: "WA", detail: expect.stringMatching(/^too long; .*--invalid-score/) },
  ]);
  for (const flags of ["--minimize score --invalid-score none", "--maximize score"])
    expect((await run(flags)).verdicts).toEqual(["JE", "AC"]);
});

test("--invalid-score applies to a metric that is the objective, and a proven optimum is never beaten", async () => {
  const box = new Sandbox({
    "d/a.in": "cost = 0",
    "d/b.in": "cost = 5",
    "1.solu": "=opt= b 9",
    "2.solu": "=best= b 9",
  });
  const verdicts = async (flags: string) => {
    await box.cli(`run d --cmd cat --metric cost --minimize cost --out o --resume ${flags}`);
    return box.csv("o/results.csv").map(({ verdict }) => verdict);
  };
  expect(await verdicts("--invalid-score 0")).toEqual(["WA", "UNCHECKED"]);
  expect(await verdicts("--best 1.solu")).toEqual(["UNCHECKED", "WA"]);
  expect(await verdicts("--best 2.solu")).toEqual(["UNCHECKED", "UNCHECKED"]);
});
