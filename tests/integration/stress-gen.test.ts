/** @module-tag integration */
// `stress` with the user's own generator and oracle.

import { expect, test } from "vitest";
import { needs, RUNNERS, Sandbox, until } from "../support/sandbox.ts";
import { soakAfter } from "../support/soak.ts";

// An instance is a line of digits, and the answer is how many there are. The solver miscounts where a 7 follows a 3.
const FILES = {
  "gen.sh": `awk -v s=$1 -v n=\${2:-0} 'BEGIN { srand(s); if (!n) n = 2 + int(rand() * 60); while (n--) printf "%d", rand() * 10; print "" }'`,
  "brute.sh": `read digits; echo \${#digits}`,
  "sol.sh": `read digits; case $digits in *37*) echo 0;; *) echo \${#digits};; esac`,
};

async function stress(
  box: Sandbox,
  gen: string,
  { oracle = "sh brute.sh", solver = "sh sol.sh", more = "--seed 1", env = {} } = {},
) {
  const words = ["stress", "--gen", gen, "--oracle", oracle, "--cmd", solver, ...more.split(" "), "--json"];
  const { code, stdout, stderr } = await box.cli(words, { env });
  return { code, stderr, ...JSON.parse(stdout || "{}") };
}

test("three source files are all that it takes", async (context) => {
  needs(context, "g++", "python3");
  const box = new Sandbox({
    "gen.py": "import random, sys\nrandom.seed(int(sys.argv[1]))\nprint(random.randint(1, 9), random.randint(1, 9))",
    "brute.cpp": '#include <cstdio>\nint main() { int a, b; scanf("%d%d", &a, &b); printf("%d\\n", a > b ? a : b); }',
    "sol.cpp": '#include <cstdio>\nint main() { int a; scanf("%d", &a); printf("%d\\n", a); }',
  });
  const { code, stdout } = await box.cli([
    "stress",
    "--gen",
    "gen.py {seed}",
    "--oracle",
    "brute.cpp",
    "--solver",
    "sol.cpp",
    "--out",
    "o",
  ]);
  const [a, b] = box.read("o/failure.in").trim().split(" ");
  expect([code, a < b, box.read("o/failure.ans")]).toEqual([1, true, `${b}\n`]);
  const seed = `${/Generated with seed (\d+), by gen.py \1\./.exec(stdout)?.[1]}`;
  expect((await box.spawn(["python3", "gen.py", seed]).done).stdout).toBe(box.read("o/failure.in"));
  const replay = `${stdout.trim().split("\n").at(-1)}`.replace("solvepool run ", "");
  expect([replay, (await box.run(replay)).verdicts]).toEqual([
    "o/failure.in --problem generic --solver sol.cpp",
    ["WA"],
  ]);
});

soakAfter(1, RUNNERS)("without {n} the hunt goes on for a shorter failure, with %s", async ([, env]) => {
  const box = new Sandbox(FILES);
  const { code, failure, warnings } = await stress(box, "sh gen.sh {seed}", { env });
  expect([code, failure, warnings]).toMatchObject([
    1,
    { verdict: "WA", shrinking: "shortest seen", answer: "0\n" },
    [],
  ]);
  const generate = async (seed: number) => (await box.spawn(["sh", "gen.sh", `${seed}`]).done).stdout;
  let first = "";
  for (let seed = 1; !first.includes("37"); seed++) first = await generate(seed);
  expect(failure.instance.length).toBeLessThan(first.length);
  expect([await generate(failure.generated.seed), box.read(failure.file.replace(/in$/, "ans"))]).toEqual([
    failure.instance,
    `${failure.instance.length - 1}\n`,
  ]);
});

test("{n} grows from the smallest that the generator takes", { tags: "soak" }, async () => {
  const box = new Sandbox({
    ...FILES,
    "two.sh": '[ $2 -ge 2 ] && sh gen.sh "$@"',
    "sol.sh": `read digits; echo $((\${#digits} % 7))`,
  });
  const { failure, tried } = await stress(box, "sh two.sh {seed} {n}");
  expect([failure.instance, failure.generated.command]).toEqual([
    expect.stringMatching(/^\d{7}\n$/),
    `sh two.sh ${failure.generated.seed} 7`,
  ]);
  expect(Object.keys(tried[0].sizes)[0]).toBe("2");
  expect(await stress(box, "sh two.sh {seed} {n}", { more: "--max-n 6 --time 1s" })).toMatchObject({
    code: 0,
    failure: null,
  });
});

test("{n} stops growing where the oracle gets slow", { tags: "soak" }, async () => {
  const box = new Sandbox({
    ...FILES,
    "slow.sh": `read digits; [ \${#digits} -ge 6 ] && sleep 1; [ \${#digits} -ge 20 ] && sleep 100; echo \${#digits}`,
  });
  const { code, tried } = await stress(box, "sh gen.sh {seed} {n}", {
    oracle: "sh slow.sh",
    solver: "sh brute.sh",
    more: "--time 6s",
  });
  expect([code, Number(Object.keys(tried[0].sizes).at(-1)) < 20, tried[0].instances > 100]).toEqual([0, true, true]);
});

// Each passes the first seeds, and the hunt's own time is over before a hang is.
test.each([
  ["crashes", "exit 3", "exit code 3"],
  ["hangs", "sleep 100", "exceeded the time limit of 5 s"],
])("a generator or an oracle that %s is the culprit", async (_, fault, detail) => {
  const box = new Sandbox({
    "gen.sh": `[ $1 = 30 ] && ${fault}; echo $1`,
    "copy.sh": `read n; [ $n = 30 ] && ${fault}; echo $n`,
  });
  const more = "--seed 1 --timeout 1s --time 3s";
  const [generator, oracle] = await Promise.all([
    stress(box, "sh gen.sh {seed}", { oracle: "cat", solver: "cat", more }),
    stress(box, "echo {seed}", { oracle: "sh copy.sh", solver: "sh copy.sh", more }),
  ]);
  expect(generator).toEqual({ code: 2, stderr: `solvepool: the generator failed, as sh gen.sh 30: ${detail}\n` });
  expect(oracle).toMatchObject({
    code: 1,
    failure: { verdict: "JE", solver: "", detail: `the oracle failed: ${detail}`, instance: "30\n" },
  });
  expect(oracle.replay).toContain("--oracle 'sh copy.sh'");
});

test("a solver that hangs is caught, with the oracle's answer", async () => {
  const box = new Sandbox({ "sol.sh": "read n; [ $n = 5 ] && sleep 100; echo $n" });
  expect((await stress(box, "echo {seed}", { oracle: "cat", more: "--seed 1 --timeout 1s" })).failure).toMatchObject({
    verdict: "TLE",
    instance: "5\n",
    rightAnswer: "5\n",
  });
});

test.each([
  ["sh gen.sh 1", "--gen has no {seed}: 21 seeds gave the same instance"],
  ["sh gen.sh 1 9 {seed}", "the generator ignores its seed: 21 seeds gave the same instance"],
])("%s is refused", async (gen, cause) => {
  const { code, stderr } = await new Sandbox(FILES).cli(["stress", "--gen", gen, "--cmd", "sh brute.sh"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test("the failure of a generator that cannot repeat it is the one that is saved", async () => {
  const box = new Sandbox({
    "random.sh": "od -An -N1 -tu1 /dev/urandom",
    "sol.sh": "read n; [ $n -lt 240 ] && echo $n; true",
  });
  const { failure } = await stress(box, "sh random.sh {seed}", { oracle: "cat" });
  expect([Number(box.read(failure.file)) >= 240, box.read(failure.file.replace(/in$/, "ans"))]).toEqual([
    true,
    box.read(failure.file),
  ]);
});

test("a program's instances of a built-in problem are checked and shrunk as that problem's", async () => {
  const box = new Sandbox({ "board.sh": "echo title $1.; printf '4\\nW...\\n....\\n....\\n....\\n'" });
  const { stdout } = await box.cli([
    "stress",
    "--problem",
    "rooks",
    "--gen",
    "sh board.sh {seed}",
    "--cmd",
    "true",
    "--json",
  ]);
  expect(JSON.parse(stdout).failure).toMatchObject({ n: 2, foundAtN: 4, shrinking: "minimal" });
});

test.each([
  [
    "gen.py --problem generic --cmd cat",
    "gen.py is a program, not an instance; a generator is given as --gen 'gen.py {seed}'",
  ],
  ["gen.py brute.cpp sol.cpp", "--gen 'gen.py {seed}' --oracle brute.cpp --solver sol.cpp"],
  ["--gen true --cmd cat", "the generator printed nothing"],
  ["--gen gone --cmd cat", "--gen: cannot run gone"],
  ["--gen true --cmd cat --family a", "--family is for"],
  ["--gen true --cmd cat --max-n 5", "--max-n bounds {n}"],
  ["--gen true {seed} --cmd cat", "go in quotes"],
])("stress %s is explained", async (words, message) => {
  expect(await new Sandbox({ "gen.py": "" }).cli(`stress ${words}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test("a hang that Ctrl-C left unconfirmed is no failure", async () => {
  const box = new Sandbox({ "slow.sh": "sleep 1; : > confirming; sleep 100" });
  const { child, done } = box.start([
    "stress",
    "--gen",
    "echo {seed}",
    "--oracle",
    "cat",
    "--cmd",
    "sh slow.sh",
    "--timeout",
    "100s",
  ]);
  await until("the hang is being confirmed", () => box.has("confirming"));
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 130, stdout: expect.stringContaining("no failure confirmed") });
});

test("a checker that rejects the oracle's answer too gets a warning", async () => {
  const { warnings } = await stress(new Sandbox(), "echo {seed}", {
    oracle: "cat",
    solver: "cat",
    more: "--checker testlib:false",
  });
  expect(warnings).toEqual([expect.stringContaining("rejects the right answer too")]);
});
