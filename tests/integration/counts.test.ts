// `--measure instructions`, with the real valgrind. `npm run bench:counts` measures its cost and its errors.
import { readFileSync, writeFileSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { readSeal, sealLine } from "../../src/journal/format.ts";
import { readRun } from "../../src/journal/read.ts";
import { CLI } from "../support/paths.ts";
import { echoTests, needs, processesWith, Sandbox, SYSTEM_PYTHON, until } from "../support/sandbox.ts";

/** Prints its input after 6 million instructions, and after what its first argument asks for. */
const PROGRAM = `#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <valgrind/valgrind.h>
void work(long steps) { for (volatile long step = 0; step < steps; step++); }
double now() { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1e3 + t.tv_nsec / 1e6; }
long descend(long depth) { volatile char frame[100] = {1}; return depth ? descend(depth - 1) + frame[0] : 0; }
#define IS(name) (count > 1 && !strcmp(words[1], name))
int main(int count, char **words) {
  long n, amount = count > 2 ? atol(words[2]) : 0;
  work(1000000);
  if (IS("child")) return 0;
  if (IS("family")) {
    if (!fork()) { work(1000000); _exit(0); }
    wait(0);
    system("./p child");
    execl("./p", "p", "spawn", NULL);
  }
  if (IS("spawn")) system("./p child");
  scanf("%ld", &n);
  if (IS("more")) work(amount);
  if (IS("bowl")) work(5000 * (amount - 7) * (amount - 7));
  if (IS("sleep")) usleep(amount);
  if (IS("budget")) for (double start = now(); now() - start < 40;) work(amount);
  if (IS("clock")) while (clock() < 40000) work(1000);
  if (IS("kill") && !(amount = fork())) for (;;);
  if (IS("kill")) kill(amount, SIGKILL);
  if (IS("large")) { descend(200000); memset(malloc(10 << 20), 1, 10 << 20); }
  if (IS("unknown")) { char table[256]; __asm__ volatile("xor %%eax, %%eax; xlat" :: "b"(table) : "rax"); }
  if (IS("hang")) while (RUNNING_ON_VALGRIND);
  if (IS("wrong")) n += RUNNING_ON_VALGRIND;
  fprintf(stderr, "refs: %d\\n", 7);
  printf("%ld\\n", n);
}`;

const COUNT = ["--measure", "instructions"];
const UNSTEADY = "does not do the same work each time";
const GATE = ["--fail-slower", "1%"];

async function withProgram(instances = 3) {
  const box = new Sandbox({ ...echoTests(instances), "p.c": PROGRAM });
  expect((await box.shell("gcc -w p.c -o p")).stderr).toBe("");
  return box;
}

const versus = (...commands) => commands.flatMap((cmd, at) => ["--label", "abc"[at], "--cmd", cmd]);

async function bench(box: Sandbox, words: string[], options = {}) {
  const done = await box.json(["bench", "d", ...COUNT, ...words], options);
  const counts = done.solvers?.map(({ metrics }) => metrics?.instructions?.median);
  return { ...done, counts };
}

const moduleWith = (steps: number, more = "") => `export default function solve(input: string): string {
  let x = 1;
  for (let step = 0; step < ${steps}; step++) x = (Math.imul(x, 31) + step) | 0;
  ${more}
  return x === 3 ? "" : input;
}`;

describe("counting instructions", { tags: ["integration"], timeout: 400_000 }, () => {
  beforeEach((context) => needs(context, "valgrind", "gcc"));

  test("a gate passes equal code and fails 2% more work, against a revision and between runs", async () => {
    const box = new Sandbox(echoTests(3));
    box.commit({ "p.c": PROGRAM });
    const flags = ["--solver", "p.c", "--against", "HEAD", ...GATE];
    const equal = await bench(box, [...flags, "--out", "out1"]);
    expect(equal).toMatchObject({ code: 0, changes: [{ conclusion: "tie" }] });
    expect(box.csv("out1/results.csv").map(({ instructions }) => Math.round(+instructions / 1e6))).toEqual([
      6, 6, 6, 6, 6, 6,
    ]);
    // The times are those of ordinary runs. valgrind alone takes a quarter of a second to start.
    expect(equal.solvers[0].medianMs).toBeLessThan(100);
    box.write({ "p.c": PROGRAM.replace("work(1000000)", "work(1020000)") });
    const more = await bench(box, [...flags, "--out", "out2"]);
    expect(more).toMatchObject({
      code: 1,
      regressions: [expect.stringMatching(/^p runs 1\.9\d?% more instructions$/)],
    });
    expect(await box.json(["compare", "out1", "out2", ...GATE])).toMatchObject({
      code: 1,
      regressions: more.regressions,
    });
    expect(await box.json("report out2")).toMatchObject({ conclusion: more.conclusion });

    const lines = readFileSync(box.path("out1/journal.ndjson"), "utf8").trimEnd().split("\n");
    const elsewhere = lines.map((line) =>
      sealLine(
        line.replace(/,"seal":.*/, "}").replace('"processor":"', "$&Another "),
        readSeal(Buffer.from(line)),
      ).toString(),
    );
    writeFileSync(box.path("out1/journal.ndjson"), elsewhere.join(""));
    expect(await box.cli("compare out1 out2")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/different processors: out1 on Another .*--against/),
    });
  });

  test("descendants are counted once each, across fork, system and exec", async () => {
    const { counts } = await bench(await withProgram(), versus("./p", "./p family"));
    expect(counts[1] / counts[0]).toBeCloseTo(5, 0);
    expect(Math.abs(counts[1] - 5 * counts[0])).toBeLessThan(1e6);
  });

  test("a script counts the same wherever it lies", async (context) => {
    needs(context, SYSTEM_PYTHON);
    const far = `${"far/".repeat(40)}s.py`;
    const box = new Sandbox({ ...echoTests(3), "s.py": "print(input())", [far]: "print(input())" });
    const { counts } = await bench(box, versus(`${SYSTEM_PYTHON} s.py`, `${SYSTEM_PYTHON} ${far}`));
    expect(Math.abs(counts[1] / counts[0] - 1)).toBeLessThan(0.001);
  });

  test("a module's count is that of its optimised call, and a gate finds 2% more", async () => {
    const box = new Sandbox(echoTests(3));
    // Loading takes a hundred times the call's work.
    box.commit({ "s.ts": `${moduleWith(1_000_000)}\nnew Array(1e6).fill(1).map(String);` });
    box.write({ "s.ts": moduleWith(1_020_000) });
    const { code, counts, changes } = await bench(box, ["--solver", "s.ts", "--against", "HEAD", ...GATE]);
    expect(code).toBe(1);
    expect(1 / changes[0].speedup).toBeCloseTo(1.02, 3);
    // A step takes several times as many instructions without the optimiser.
    expect(counts[0]).toBeGreaterThan(3e6);
    expect(counts[0]).toBeLessThan(15e6);
  });

  test("a module that remembers its answers is counted on instances that are new to it", async () => {
    const remembering = `const seen = new Map();
${moduleWith(10_000_000).replace("export default ", "")}
export default (input) => seen.get(input) ?? seen.set(input, solve(input)).get(input);`;
    const { counts } = await bench(new Sandbox({ ...echoTests(3), "s.ts": remembering }), ["--solver", "s.ts"]);
    expect(counts[0]).toBeGreaterThan(3e7);
  });

  test("a built-in solver is counted, with its WebAssembly", async () => {
    const box = new Sandbox();
    await box.cli("gen tournament --n 100 --count 3 --out d");
    const { code, counts } = await bench(box, []);
    expect(code).toBe(0);
    // The table has 10,000 cells, and Node's start alone takes 80 million instructions.
    expect(counts[0]).toBeGreaterThan(10_000);
    expect(counts[0]).toBeLessThan(500_000);
  });

  test("an added sleep does not pass", async () => {
    const box = await withProgram();
    const slept = await bench(box, [...versus("./p", "./p sleep 30000"), ...GATE]);
    expect(slept).toMatchObject({
      ok: false,
      conclusion: expect.stringMatching(/b takes .* as long|times suggest a slowdown/),
    });
  });

  test.for([
    ["looks at the clock often", "./p budget 1000"],
    ["always stops at its first look under valgrind", "./p budget 6000000"],
    ["has no time left once valgrind has started", "./p clock"],
  ])("a program with a deadline that %s is not judged", async ([, cmd]) => {
    const done = await bench(await withProgram(), [...versus(cmd, `${cmd} 1`), ...GATE]);
    expect(done).toMatchObject({ code: 2, undecided: expect.stringContaining(UNSTEADY) });
  });

  test.for([
    [
      "has a deadline",
      "for (const end = Date.now() + 20; Date.now() < end; ) for (let step = 0; step < 2e6; step++) x ^= step * x;",
    ],
    ["is random", "for (let step = 1e6 * SHARE; step > 0; step--) x ^= step * x;"],
  ])("a module that %s gets no certain count", async ([, more]) => {
    const box = new Sandbox({ ...echoTests(3), "s.ts": `const SHARE = Math.random();\n${moduleWith(1, more)}` });
    await bench(box, ["--solver", "s.ts", "--out", "out"]);
    const { counts, results } = readRun(box.path("out"));
    const epochs = counts.logTimes(results.all());
    const isFlagged = results.all().some(({ notes }) => notes.countVaries);
    expect(isFlagged || Math.max(...epochs) - Math.min(...epochs) > 0.001).toBe(true);
  });

  test("a program that kills its child is refused, since the child has no count", async () => {
    const { code, stderr } = await bench(await withProgram(), versus("./p kill"));
    expect([code, stderr]).toEqual([2, expect.stringContaining("is killed or left running")]);
  });

  test("an answer that nothing checks must be that of the ordinary run", async () => {
    const box = (await withProgram(0)).write({ "d/1.in": "1", "d/2.in": "2", "d/3.in": "3" });
    const done = await bench(box, [...versus("./p", "./p wrong"), ...GATE]);
    expect(done).toMatchObject({ code: 2, undecided: expect.stringContaining(UNSTEADY) });
  });

  test("valgrind meets no limit of the run's, and writes into no output", async () => {
    const limits = ["--timeout", "200ms", "--cpu-limit", "200ms", "--memory", "48MB", "--output-limit", "10B"];
    const done = await bench(await withProgram(), [...versus("./p large"), ...limits, "--metric", "refs"]);
    expect(done).toMatchObject({ code: 0, verdicts: { AC: 3 }, solvers: [{ metrics: { refs: { max: 7 } } }] });
    expect(done.counts[0]).toBeGreaterThan(6e6);
  });

  test("a counted answer is checked", async () => {
    const done = await bench(await withProgram(), versus("./p wrong"));
    expect(done).toMatchObject({ code: 1, verdicts: { WA: 3 } });
    expect(done.failures[0].detail).toContain("under valgrind");
  });

  test("a hang under valgrind is stopped, and is no TLE", async () => {
    const box = await withProgram();
    const { code, stderr } = await bench(box, [...versus(`${box.path("p")} hang`), "--out", "out"]);
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/cannot count a on d\/\d\.in.*time limit.*--measure time/s),
    ]);
    expect(box.csv("out/results.csv").map(({ verdict }) => verdict)).toEqual(["AC", "AC", "AC"]);
    expect(processesWith(box.root)).toEqual([]);
  });

  test("progress is shown, and Ctrl-C leaves no process and no pass", async () => {
    const box = await withProgram();
    const words = ["bench", "d", ...COUNT, ...versus("./p", `${box.path("p")} hang`), ...GATE, "--out", "out"];
    const { child, done } = box.spawn(["sh", "-c", 'exec "$@" 2>log', "sh", process.execPath, CLI, ...words]);
    await until("counts are shown", () => box.has("log") && /\d+\/12 counts/.test(box.read("log")));
    child.kill("SIGINT");
    expect(await done).toMatchObject({ code: 130, stdout: expect.stringContaining("The gate does not pass") });
    await until("valgrind has ended", () => processesWith(box.root).length === 0, 5000);
  });

  test.runIf(process.arch === "x64")("an instruction that valgrind does not know is refused", async () => {
    const { code, stderr } = await bench(await withProgram(), versus("./p unknown"));
    expect([code, stderr]).toEqual([2, expect.stringMatching(/valgrind does not know.*-march/)]);
  });

  test("a search goes by the counts, and keeps them when it is resumed", async () => {
    const box = await withProgram(15);
    const words = [
      "tune",
      "d",
      "--cmd",
      "./p bowl {k}",
      "--param",
      "k=7,30",
      "--start",
      "k=30",
      ...COUNT,
      "--out",
      "out",
    ];
    const done = await box.json([...words, "--budget", "8"]);
    expect(done).toMatchObject({ best: { params: { k: "7" } }, test: { conclusion: "better" } });
    expect(done.test.gain).toBeCloseTo(1 - 1 / (1 + 0.005 * 23 ** 2), 1);
    const journalled = () => box.journalled("out");
    const rows = box.csv("out/results.csv");
    expect((await box.json("tune --resume --out out")).test).toEqual(done.test);
    // A task that was counted again would be in the journal twice.
    expect([box.csv("out/results.csv"), journalled()]).toEqual([rows, rows.length]);
  });
});
