// Conclusions that could flatter a solver.
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { editJournal } from "../support/journal.ts";
import { ROOT } from "../support/paths.ts";
import { echoTests, Sandbox } from "../support/sandbox.ts";

const GENERIC = "d --problem generic";
const RIGHT = JSON.stringify(`${ROOT}/tests/fixtures/rooks.mjs`);

async function json(box: Sandbox, words: string) {
  const { code, stdout, stderr } = await box.cli(`${words} --json`);
  return { code, stderr, ...JSON.parse(stdout) };
}

/** Gives a benchmark known times, so that no conclusion depends on this machine. */
function retime(box: Sandbox, msOf: (path: string, solver: number) => number): void {
  editJournal(box, "o", "o", (entries) => {
    const { paths } = entries.find(({ type }) => type === "instances");
    for (const [epoch, { samples }] of entries.filter(({ type }) => type === "epoch").entries()) {
      for (const sample of samples)
        sample[3] = 1e6 * msOf(paths[sample[0]], sample[1]) * (1 + (sample[1] * epoch) / 1000);
    }
  });
}

const sized = (groups: Record<string, number[]>) =>
  Object.fromEntries(
    Object.entries(groups).flatMap(([group, sizes]) => sizes.map((n) => [`d/${group}/${n}.in`, `${n}`])),
  );

/** A call that is too quick is repeated thousands of times. */
const NAP = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);";

const sizeOf = (path: string) => Number(/\d+/.exec(path));

test("one table has the times and then the ranking, and says what its columns cover", async () => {
  const box = new Sandbox({ ...echoTests(3), "quitter.mjs": "export default (x) => { while (x > 1); return x; };" });
  const { stdout } = await box.run(`${GENERIC} --cmd cat --solver quitter.mjs --timeout 200ms`);
  expect(stdout).toMatch(
    /^problem +rank +solver +solved +n +median .* PAR-2 .*\n.*cat +3\/3 .*undecided\n.*quitter +1\/3 .* 26\d ms .*2 TLE +inconclusive +too few instances\n.*virtual best.*\n.*cover only the tasks that each solver solved.\nPAR-2 is the mean/,
  );
});

test.each([
  [{ cheap: [10, 20, 40], dear: [100, 200, 400] }, 1, ""],
  [{ cheap: [10, 20, 40], dear: [400] }, 1, "leaves out 1 group with too few sizes"],
  [{ cheap: [10], dear: [100, 1000] }, 1.5, expect.stringContaining("groups are pooled")],
])("a linear solver on %j grows with the exponent %d", async (groups, exponent, note) => {
  const box = new Sandbox(sized(groups));
  await box.cli(`bench ${GENERIC} --cmd cat --repeat 2 --out o`);
  retime(box, (path) => sizeOf(path) * (path.includes("dear") ? 10 : 1));
  expect((await json(box, "report o")).scaling).toMatchObject([{ exponent: expect.closeTo(exponent, 3), note }]);
});

test("the winner is set against the runner-up, and a group that reverses them is named", async () => {
  const box = new Sandbox(sized({ a: [1, 2], b: [1, 2], c: [1, 2] }));
  await box.cli(
    `bench ${GENERIC} --label old --cmd cat --label good --cmd cat --label best --cmd cat --repeat 4 --out o`,
  );
  retime(box, (path, solver) => [100, 8, path.includes("/c/") ? 16 : 2][solver]);
  expect((await json(box, "report o")).conclusion.replace(/ \(.*?\)/g, "")).toBe(
    "On generic, best is 2.00× as fast as the runner-up good; best is 24.9× as fast as the baseline old; but good is faster than best in 1 of 3 groups, most in d/c.",
  );
});

const HEAVY = `import solve from ${RIGHT}; const heavy = (input) => Array.from({ length: 100 }, () => solve(input))[0];`;
const REMEMBERING = `${HEAVY} const known = new Map(); export default (input) => known.get(input) ?? known.set(input, heavy(input)).get(input);`;

test.for([8, 1])(
  "a module that remembers its answers to %i instances is named, and still timed",
  { tags: "soak" },
  async (count) => {
    const box = new Sandbox({ "honest.mjs": `${HEAVY} export default heavy;`, "memo.mjs": REMEMBERING });
    await box.cli(`gen rooks --n 200 --count ${count} --out d`);
    const report = await json(box, "bench d --solver memo.mjs --solver honest.mjs --repeat 3 --out o");
    expect(report.conclusion).toMatch(/memo is \S+ as fast as honest .*; memo seems to remember its answers\.$/);
    expect(report.warnings).toContainEqual(
      expect.stringMatching(/^memo seems to remember .* say nothing of its speed$/),
    );
    expect((await json(box, "report o")).warnings).toEqual(report.warnings);
  },
);

test("so is a program that keeps them in files, but not a module that builds a table once", {
  tags: "soak",
}, async () => {
  const box = new Sandbox({
    ...echoTests(4),
    "memo.sh": "read n; [ -e $n.seen ] || { sleep 0.2; : > $n.seen; }; echo $n",
    "table.mjs": "let table; export default (x) => { table ??= Array.from({ length: 1e6 }, Math.random); return x; };",
  });
  const { stdout } = await box.cli([
    ...`bench ${GENERIC} --solver table.mjs --repeat 3 --label memo --cmd`.split(" "),
    "sh memo.sh",
  ]);
  expect(stdout.match(/Warning: \S+ seems to remember/g)).toEqual(["Warning: memo seems to remember"]);
});

test.each([
  ["", { code: 1, verdicts: { AC: 19, TLE: 1 }, conclusion: expect.stringContaining("hang is disqualified") }],
  [
    " --allow-timeouts",
    { code: 0, verdicts: { AC: 19, TLE: 1 }, conclusion: expect.not.stringContaining("disqualified") },
  ],
])("a module that begins to hang on one instance costs one time limit in bench%s", async (flag, expected) => {
  const source = `import { appendFileSync, statSync } from "node:fs";
    export default (x) => {
      ${NAP}
      if (x == 7) appendFileSync("calls", "x");
      if (x == 7 && statSync("calls").size > 4) { appendFileSync("hangs", "x"); for (;;); }
      return x;
    };`;
  const box = new Sandbox({ ...echoTests(10), "hang.mjs": source });
  const report = await json(box, `bench ${GENERIC} --solver hang.mjs --cmd cat --repeat 4 --timeout 500ms${flag}`);
  expect(report).toMatchObject({ ...expected, epochs: 4 });
  expect(box.read("hangs")).toBe("x");
});

test("the gates fail a crash, and a renamed solver that is wrong", async () => {
  const box = new Sandbox({ ...echoTests(2), "d/3.in": "3" });
  const bench = (out: string, words: string) => box.cli(`bench ${words} --problem generic --repeat 2 --out ${out}`);
  await bench("old", "d/3.in --label a --cmd cat");
  await bench("crash", "d/3.in --label a --cmd false");
  expect(await json(box, "compare old crash --fail-slower 10%")).toMatchObject({
    code: 1,
    regressions: ["1 task is no longer solved"],
  });
  await bench("two", "d --label a --cmd cat --label b --cmd cat");
  await bench("renamed", "d --label a --cmd cat --label c --cmd true");
  for (const gate of ["--fail-slower 10000%", "--fail-worse 1%"]) {
    expect(await json(box, `compare two renamed ${gate}`)).toMatchObject({
      code: 1,
      regressions: [expect.stringContaining("2 tasks that only the new run has failed, such as 1.in by c with WA")],
    });
  }
});

test("the gate says why it cannot judge benchmarks that share a timeout", async () => {
  const box = new Sandbox({
    ...echoTests(3),
    "slow.mjs": `export default (x) => { ${NAP} while (x > 2); return x; };`,
  });
  for (const [index, flags] of ["", " --cmd cat", " --allow-timeouts"].entries()) {
    await box.cli(`bench ${GENERIC} --solver slow.mjs --timeout 200ms --repeat 2 --out o${index}${flags}`);
  }
  const answers = await Promise.all(range(3).map((index) => box.cli(`compare o${index} o${index} --fail-slower 10%`)));
  const cause = expect.stringContaining(
    "slow was not timed in the new benchmark: it is disqualified by TLE on 3.in; with --allow-timeouts",
  );
  expect(answers).toMatchObject([{ code: 2, stderr: cause }, { code: 2, stderr: cause }, { code: 0 }]);
});

test("an instance that is truly slow stays slow, although a built-in is timed again", async () => {
  const box = new Sandbox();
  await box.cli("gen tournament --n 100 --family band --count 30 --out d");
  // The same size, with 17 times as many open games.
  box.write({ "d/z.in": (await box.cli("gen tournament --n 100 --family open")).stdout });
  const { out } = await box.run("d --solver edmonds-karp --jobs 1 --timeout 1min");
  const rows = box.csv(`${out}/results.csv`).sort((a, b) => b.solve_ms - a.solve_ms);
  expect(rows[0]).toMatchObject({ instance: "d/z.in", verdict: "AC" });
  expect(rows[0].solve_ms / rows[15].solve_ms).toBeGreaterThan(5);
});

test("a user's solver runs once for each task", async () => {
  const box = new Sandbox({
    ...echoTests(3),
    "m.mjs": 'import fs from "node:fs"; export default (text) => (fs.appendFileSync("calls", "m"), text);',
  }).write({ p: "#!/bin/sh\nprintf p >> calls; cat" }, 0o755);
  expect((await box.run(`${GENERIC} --solver m.mjs --cmd ./p`)).code).toBe(0);
  expect([...box.read("calls")].sort().join("")).toBe("mmmppp");
});

test.for(["off,on", "on,off"])(
  "the variant that remembers is named among cache=%s, and no other",
  { tags: "soak" },
  async (values) => {
    const box = new Sandbox({
      "s.mjs": `${HEAVY} const known = new Map();
      export default (input, { params }) => (params.cache === "on" ? known.get(input) ?? known.set(input, heavy(input)).get(input) : heavy(input));`,
    });
    await box.cli("gen rooks --n 200 --count 8 --out d");
    const { stdout } = await box.cli(`bench d --solver s.mjs --param cache=${values} --repeat 3`);
    expect(stdout.match(/Warning: \S+ seems to remember/g)).toEqual(["Warning: s[cache=on] seems to remember"]);
  },
);
