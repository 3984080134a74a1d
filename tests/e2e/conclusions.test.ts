// Conclusions that could flatter a solver.
import { expect, test } from "vitest";
import { ROOT } from "../support/paths.ts";
import { echoTests, Sandbox } from "../support/sandbox.ts";

const GENERIC = "d --problem generic";
const RIGHT = JSON.stringify(`${ROOT}/tests/fixtures/rooks.mjs`);

async function json(box: Sandbox, words: string) {
  const { code, stdout, stderr } = await box.cli(`${words} --json`);
  return { code, stderr, ...JSON.parse(stdout) };
}

/** A call that is too quick is repeated thousands of times. */
const NAP = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);";

const HEAVY = `import solve from ${RIGHT}; const heavy = (input) => Array.from({ length: 100 }, () => solve(input))[0];`;
const REMEMBERING = `${HEAVY} const known = new Map(); export default (input) => known.get(input) ?? known.set(input, heavy(input)).get(input);`;

test.for([8, 1])(
  "a module that remembers its answers to %i instances is named, and timed afresh",
  { tags: "soak" },
  async (count) => {
    const box = new Sandbox({ "honest.mjs": `${HEAVY} export default heavy;`, "memo.mjs": REMEMBERING });
    await box.cli(`gen rooks --n 200 --count ${count} --out d`);
    const report = await json(box, "bench d --solver memo.mjs --solver honest.mjs --repeat 3 --out o");
    expect(Math.abs(Math.log(report.comparisons.find(({ solver }) => solver === "honest").speedup))).toBeLessThan(
      Math.log(2),
    );
    expect(report.warnings).toContainEqual(
      expect.stringMatching(/^memo is much quicker on an instance that it has seen/),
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
  expect(stdout.match(/\S+ (seems? to remember|is much quicker)/g)).toEqual(["memo seems to remember"]);
});

/** Each begins to hang on one instance in a repeat, and notes every hang. The module begins in a used process. */
const BEGINS_TO_HANG = {
  "hang.sh": `read n; [ $n = 7 ] && printf x >> calls
    [ $n = 7 ] && [ $(wc -c < calls) -gt 4 ] && { echo fresh >> hangs; while :; do :; done; }; echo $n`,
  "hang.mjs": `import { appendFileSync, existsSync, statSync } from "node:fs";
    let served = 0;
    export default (x) => {
      ${NAP}
      const isUsed = served++ > 0;
      if (x == 7) appendFileSync("calls", "x");
      if (x == 7 && statSync("calls").size > 4 && (isUsed || existsSync("hangs"))) {
        appendFileSync("hangs", isUsed ? "used\\n" : "fresh\\n");
        for (;;);
      }
      return x;
    };`,
};

test.each([
  [["--cmd", "sh hang.sh"], "fresh\n", 1],
  [["--solver", "hang.mjs"], "used\nfresh\n", 1],
  [["--solver", "hang.mjs", "--allow-timeouts"], "used\nfresh\n", 0],
])(
  "in bench %j, a solver that begins to hang is timed no further once it has hung in a fresh process",
  { tags: "integration" },
  async (words, hangs, exitCode) => {
    const box = new Sandbox({ ...echoTests(10), ...BEGINS_TO_HANG });
    const flags = "--cmd cat --repeat 4 --timeout 500ms --json".split(" ");
    const { code, stdout } = await box.cli(["bench", "d", "--label", "hang", ...words, ...flags]);
    const report = JSON.parse(stdout);
    expect({ code, ...report }).toMatchObject({ code: exitCode, verdicts: { AC: 19, TLE: 1 }, epochs: 4 });
    expect(report.conclusion.includes("hang is disqualified")).toBe(exitCode === 1);
    expect(box.read("hangs")).toBe(hangs);
  },
);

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
    expect(stdout.match(/Warning: \S+ is much quicker/g)).toEqual(["Warning: s[cache=on] is much quicker"]);
  },
);
