/** @module-tag integration */
// Who is blamed in a dialogue, and whose time and memory are counted.
import { describe, expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { DOUBLING, doubling, PROTOCOLS } from "../support/doubling.ts";
import { CLI, ROOT } from "../support/paths.ts";
import { needs, processesWith, Sandbox, SYSTEM_PYTHON, until } from "../support/sandbox.ts";

/** How the solver and the interactor behave, and the verdict. An interactor that lags loses every race. */
const BLAME = {
  "fair fair": "AC",
  "then-remarks fair": "AC",
  "errs fair": "WA",
  "errs-then-floods fair": "WA",
  "errs-then-reads fair": "WA",
  "errs-then-hangs fair": "WA",
  "errs-then-crashes fair": "WA",
  "errs-then-crashes lags": "WA",
  "quits fair": "WA",
  "crashes fair": "RTE",
  "crashes lags": "RTE",
  "crashes trusts": "RTE",
  "then-crashes fair": "RTE",
  "then-crashes lags": "RTE",
  "buffers fair": "TLE",
  "then-hangs fair": "TLE",
  "grows fair": "MLE",
  "fair crashes": "JE",
  "quits trusts": "JE",
  "fair hangs": "JE",
};

async function countVerdicts(box: Sandbox, protocol: string, copies: number) {
  const names = Object.keys(BLAME);
  const instances = names.flatMap((name) => range(copies).map((copy) => [`d/${name}/${copy}.in`, `2 ${name}`]));
  box.write({ ...DOUBLING, ...Object.fromEntries(instances) });
  const { rows } = await box.run(`d ${doubling(protocol)} --timeout 1s --memory 64MB --jobs 8 --no-answers`);
  const counts = Object.fromEntries(names.map((name) => [name, {}]));
  for (const { instance, verdict } of rows) {
    const count = counts[instance.split("/")[1]];
    count[verdict] = (count[verdict] ?? 0) + 1;
  }
  expect(counts).toEqual(Object.fromEntries(names.map((name) => [name, { [BLAME[name]]: copies }])));
  return rows;
}

describe.for(PROTOCOLS)("%s", (protocol) => {
  test("the first fault in the order of the dialogue decides", async (context) => {
    needs(context, "cc");
    const rows = await countVerdicts(new Sandbox(), protocol, 2);
    const hinted = rows.filter(({ detail }) => detail.includes("flush")).map(({ group }) => group);
    expect(hinted).toEqual(Array(2).fill(expect.stringContaining("buffers")));
  });

  // `npm run test:soak` runs this file alone, since these loops would starve the benchmarks of other tests.
  test("it does so 200 times in 200, on a busy machine", { tags: "soak", timeout: 1_800_000 }, async (context) => {
    needs(context, "cc", "setsid");
    const box = new Sandbox();
    for (const _ of range(4)) box.spawn(["setsid", "sh", "-c", "while :; do :; done"]);
    await countVerdicts(box, protocol, 200);
  });

  test("each side has its own time and memory", async (context) => {
    needs(context, "cc");
    const instances = { "d/1.in": "3 fair sleeps", "d/2.in": "3 fair computes", "d/3.in": "3 sleeps fair" };
    const box = new Sandbox({ ...DOUBLING, ...instances });
    const { rows, verdicts } = await box.run(`d ${doubling(protocol)} --timeout 1s --cpu-limit 300ms --memory 64MB`);
    expect(verdicts).toEqual(["AC", "AC", "AC"]);
    expect(rows.map((row) => [row.solve_ms > 300, row.check_ms > 600, row.cpu_ms < 200, row.peak_kb < 20_000])).toEqual(
      [
        [false, true, true, true],
        [false, true, true, true],
        [true, false, true, true],
      ],
    );
  });

  test("a long dialogue has the same verdicts, and only a failed one is recorded", async (context) => {
    needs(context, "cc");
    const modes = ["fair", "errs-then-crashes", "crashes", "then-crashes", "then-remarks"];
    const box = new Sandbox({
      ...DOUBLING,
      ...Object.fromEntries(modes.map((mode, at) => [`d/${at}.in`, `20000 ${mode} fair`])),
    });
    const { out, verdicts } = await box.run(`d ${doubling(protocol)} --jobs 1`);
    expect(verdicts).toEqual(["AC", "WA", "RTE", "RTE", "AC"]);
    const dialogue = box.read(`${out}/logs/solver/1.in.dialogue`);
    expect(dialogue).toMatch(/^interactor: 1\nsolver: +2\n.*bytes left out.*interactor: 20000\nsolver: +-1\n$/ms);
    expect(dialogue.length).toBeLessThan(33_000);
    const limited = await box.run(`d/0.in ${doubling(protocol)} --output-limit 64KB`);
    expect(limited.verdicts).toEqual(["OLE"]);
  });

  test("the output limit covers what the interactor never reads, and a wrong move comes first", async (context) => {
    needs(context, "cc");
    const instances = range(60).map((k) => [`d/${k % 2}/${k}.in`, `2 ${k % 2 ? "errs-" : ""}then-rambles fair`]);
    const box = new Sandbox({ ...DOUBLING, ...Object.fromEntries(instances) });
    const { verdicts } = await box.run(`d ${doubling(protocol)} --output-limit 1KB`);
    expect(verdicts).toEqual([...Array(30).fill("OLE"), ...Array(30).fill("WA")]);
  });

  test.for(["an end", "SIGINT", "SIGKILL"])("no process is left after %s", async (ending, context) => {
    needs(context, "cc");
    const box = new Sandbox({ ...DOUBLING, "1.in": `2 forks ${ending === "an end" ? "fair" : "hangs"}` });
    await box.shell("cc solver.c -o solver && cc interactor.c -o interactor");
    const [solver, interactor] = ["solver", "interactor"].map((name) => box.path(name));
    const { child, done } = box.start(["run", "1.in", "--cmd", solver, "--interactor", `${protocol}:${interactor}`]);
    const started = () => processesWith(box.root).filter((pid) => pid !== `${child.pid}`);
    if (ending !== "an end") {
      await until("both sides and the daemon run", () => started().length >= 3);
      child.kill(ending);
    }
    expect((await done).code).toBe({ "an end": 0, SIGINT: 130, SIGKILL: null }[ending]);
    await until("they have ended", () => started().length === 0, 10_000);
  });
});

/** Interactors that take 1.2 s over an answer, and wait in each of the ways that there are. */
const SLOW_INTERACTORS = {
  "read.sh": "echo 1; read reply; sleep 1.2; echo 2; exit 42",
  "selecting.py":
    "import select, sys, time\nprint(1, flush=True)\nselect.select([0], [], [])\ntime.sleep(1.2)\nprint(2, flush=True)\nsys.exit(42)",
  "polling.py":
    "import select, sys, time\nprint(1, flush=True)\np = select.poll()\np.register(0, select.POLLIN)\np.poll(60000)\ntime.sleep(1.2)\nprint(2, flush=True)\nsys.exit(42)",
  "threads.py":
    "import sys, threading, time\nprint(1, flush=True)\ninput()\nthreading.Thread(target=sys.stdin.buffer.raw.readall, daemon=True).start()\ntime.sleep(1.2)\nprint(2, flush=True)\nsys.exit(42)",
  "events.cjs":
    'console.log("1"); process.stdin.once("data", () => setTimeout(() => { console.log("2"); process.exit(42); }, 1200));',
};

test.for([
  ["sh read.sh", "node solver.cjs"],
  [`${SYSTEM_PYTHON} selecting.py`, "sh -c 'cat | sh solver.sh'"],
  [`${SYSTEM_PYTHON} polling.py`, "sh solver.sh"],
  [`${SYSTEM_PYTHON} threads.py`, "sh solver.sh"],
  ["node events.cjs", "sh solver.sh"],
])("under `%s`, `%s` is not charged for its waits, and a silent solver is", async ([interactor, solver], context) => {
  needs(context, "cc", SYSTEM_PYTHON);
  const box = new Sandbox({
    ...SLOW_INTERACTORS,
    "1.in": "1",
    "solver.sh": "read first; echo a; read second",
    "solver.cjs": 'process.stdin.on("data", () => console.log("a"));',
  });
  const solvers = ["--label", "a", "--cmd", solver, "--label", "b", "--cmd", "sort"];
  const { rows } = await box.run("1.in --timeout 1s", ...solvers, "--interactor", `kattis:${interactor}`);
  expect(rows).toMatchObject([{ verdict: "AC" }, { verdict: "TLE", detail: expect.stringContaining("flush") }]);
});

/** Asks for one move, which must be 1. It then runs the first of its arguments, and has `score` printed last. */
const TESTER = `import subprocess, sys, time
p = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
score = f"Score = {int(p.stdout.readline() == b'1' + bytes([10]))}"
exec(sys.argv[1])
if score: print(score, file=sys.stderr)`;

test.for([
  "p.kill(); p.communicate()",
  "p.stdin.close(); p.stdout.close(); p.wait()",
  "print(score, file=sys.stderr); score = None; p.communicate()",
  "while score[-1] == '1' and p.poll() is None: time.sleep(0.001)",
])("a tester that ends with `%s` blames a wrong move, and else the crash", async (ending, context) => {
  needs(context, "cc", SYSTEM_PYTHON);
  const box = new Sandbox({ "1.in": "1", "tester.py": TESTER });
  const solvers = ["2", "1"].flatMap((move) => ["--cmd", `sh -c 'echo ${move}; exit 3'`]);
  const { verdicts } = await box.run("1.in --interactor", `score:${SYSTEM_PYTHON} tester.py "${ending}"`, ...solvers);
  expect(verdicts).toEqual(["WA", "RTE"]);
});

test.for([
  [`${SYSTEM_PYTHON} batch.py`, "sh -c 'yes | head -n 100000; head -c 200000 > /dev/null'"],
  ["node sockets.cjs", "sh -c 'echo 1; sleep 0.3; echo late'"],
])("the repeats under `%s`, which have plain pipes, end as the first run does", async ([tester, solver], context) => {
  needs(context, "cc", SYSTEM_PYTHON);
  const box = new Sandbox({
    "1.in": "1",
    "batch.py": `import subprocess, sys
p = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
for _ in range(100000): p.stdin.write(p.stdout.readline())
p.stdin.flush()
print("Score = 1", file=sys.stderr)`,
    "sockets.cjs":
      'require("node:child_process").spawn(process.argv[2]).stdout.once("data", () => { console.error("Score = 1"); process.exit(); });',
  });
  const words = ["bench", "1.in", "--repeat", "2", "--cmd", solver, "--interactor", `score:${tester}`];
  expect(await box.json(words)).toMatchObject({ verdicts: { AC: 1 } });
});

test("a dialogue is judged where files cannot be observed, and where a side prevents that", async (context) => {
  needs(context, "cc");
  const ticking = DOUBLING["solver.c"]
    .replace("#include", "#include <sys/time.h>\n#include")
    .replace("int rounds, number;", "$& setitimer(ITIMER_VIRTUAL, &(struct itimerval){{9}, {9}}, 0);");
  const box = new Sandbox({ ...DOUBLING, "ticking.c": ticking, "d/1.in": "2 fair fair", "d/2.in": "2 errs fair" });
  const flags = "--interactor kattis:interactor.c --no-reference";
  expect((await box.run(`d --solver ticking.c ${flags}`)).verdicts).toEqual(["AC", "WA"]);
  expect((await box.cli(`solve d/1.in --solver ticking.c ${flags}`)).code).toBe(0);
  await box.shell(`cc ${ROOT}/tests/fixtures/unobservable.c -o refusing`);
  await box.shell(`./refusing ${process.execPath} ${CLI} run d --solver solver.c ${flags} --out hidden`);
  expect(box.csv("hidden/results.csv").map(({ verdict }) => verdict)).toEqual(["AC", "WA"]);
});

test("instructions are counted for the solver alone", async (context) => {
  needs(context, "cc", "valgrind");
  const box = new Sandbox({ ...DOUBLING, "d/1.in": "2 fair fair", "d/2.in": "2 fair computes" });
  await box.cli(`bench d ${doubling("score")} --measure instructions --repeat 2 --out o`);
  const [plain, heavy] = box.csv("o/results.csv").map((row) => Number(row.instructions));
  expect(plain).toBeGreaterThan(10_000);
  expect(heavy / plain).toBeCloseTo(1, 1);
});
