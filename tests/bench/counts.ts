// usage: npm run bench:counts [-- PART... [ROUNDS]]
// What `--measure instructions` costs, and how often its gate errs. The parts are `cost`, and `c`, `python` and `module`,
// which each ask a 1% gate about equal code, 2% more work and an added sleep, beside two busy loops.
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { range } from "../../src/core/lists.ts";
import { median } from "../../src/stats/describe.ts";
import { commitAll, gitIn } from "../support/git.ts";
import { chosenParts, DATA, freshOut, requirePackages, solvepool, target } from "./measure.ts";

/** Each solver prints its input, after about 5 ms of work. Python's work is larger, since its start is counted too. */
const SOLVERS = {
  c: (work: number, sleepMs: number) => ({
    "solve.c": `#include <stdio.h>
#include <unistd.h>
int main() {
  long n;
  unsigned long x = 1;
  if (scanf("%ld", &n) != 1) return 1;
  for (long step = 0; step < n * ${Math.round(22_000 * work)}; step++) { x = x * 6364136223846793005UL + 1; x ^= x >> 17; }
  ${sleepMs ? `usleep(${Math.round(1000 * sleepMs)});` : ""}
  printf("%ld", x ? n : 0);
}`,
  }),
  python: (work: number, sleepMs: number) => ({
    "solve.py": `import time
n = int(input())
seen = {}
for step in range(n * ${Math.round(400 * work)}):
    seen[str(step % 997)] = step * step
${sleepMs ? `time.sleep(${sleepMs / 1000})` : ""}
print(n)`,
  }),
  module: (work: number, sleepMs: number) => ({
    "solve.ts": `export default function solve(input: string): string {
  const size = Number(input) * ${Math.round(100 * work)};
  const edges: { to: number }[][] = Array.from({ length: size }, () => []);
  let x = 1;
  const random = (): number => ((x = (Math.imul(x, 1664525) + 1013904223) >>> 0) >>> 8) % size;
  for (let edge = 0; edge < 4 * size; edge++) edges[random()].push({ to: random() });
  const seen = new Uint8Array(size);
  const visit = (node: number, depth: number): void => {
    seen[node] = 1;
    if (depth < 500) for (const { to } of edges[node]) if (!seen[to]) visit(to, depth + 1);
  };
  for (let node = 0; node < size; node++) if (!seen[node]) visit(node, 0);
  ${sleepMs ? `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${sleepMs});` : ""}
  return edges.map((list, node) => ({ node, degree: list.length })).sort((a, b) => a.degree - b.degree).length ? input : "";
}`,
  }),
};

type Language = keyof typeof SOLVERS;

/** A repository with the solver committed, and a function that gates a change: `work` times the work, and a sleep. */
function project(language: Language, instances: number) {
  const root = join(DATA, freshOut(`counts-${language}`));
  const write = (files: Record<string, string>): void => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text);
    }
  };
  const tests = range(instances).flatMap((at) => ["in", "ans"].map((end) => [`tests/${at}.${end}`, `${100 + at}\n`]));
  write({ ...SOLVERS[language](1, 0), ...Object.fromEntries(tests), ".gitignore": "reports\n" });
  gitIn(root, "init", "--quiet");
  commitAll(root, "Solve");
  return (work: number, sleepMs = 0) => {
    const files = SOLVERS[language](work, sleepMs);
    write(files);
    const flags = "--against HEAD --measure instructions --fail-slower 1% --json".split(" ");
    const [program, ...words] = solvepool("bench", "tests", "--solver", ...Object.keys(files), ...flags);
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(program, words, { cwd: root, encoding: "utf8" });
    if (stdout === "") throw new Error(stderr);
    const { changes, solvers, conclusion } = JSON.parse(stdout);
    const seconds = (performance.now() - start) / 1000;
    return { status, conclusion, seconds, percent: 100 / changes[0].speedup - 100, medianMs: solvers[0].medianMs };
  };
}

function cost(): void {
  for (const [language, limit] of [
    ["c", 20],
    ["module", 60],
  ] as const) {
    const { seconds, medianMs } = project(language, 20)(1);
    target(`${language}: 20 instances of ${medianMs.toFixed(1)} ms on two sides`, seconds, "at most", limit, " s");
  }
}

function errors(language: Language, rounds: number): void {
  const gate = project(language, 3);
  const series = (what: string, rightCodes: number[], work: number, sleepMs = 0) => {
    const runs = range(rounds).map(() => gate(work, sleepMs));
    const wrong = runs.filter(({ status }) => !rightCodes.includes(status ?? -1));
    for (const { conclusion } of wrong) console.log(conclusion);
    const [least, most] = [Math.min, Math.max].map((pick) => pick(...runs.map(({ percent }) => percent)).toFixed(4));
    const undecided = runs.filter(({ status }) => status === 2).length;
    console.log(`${language}: the count changes by ${least}% to ${most}%, and ${undecided} runs are undecided`);
    target(`${language}: ${what}`, rounds - wrong.length, "at least", rounds, " runs");
    return runs;
  };
  const loops = range(2).map(() => spawn("sh", ["-c", "while :; do :; done"], { stdio: "ignore" }));
  try {
    const equal = series("equal code passes", [0], 1);
    const largest = Math.max(...equal.map(({ percent }) => Math.abs(percent)));
    target(`${language}: equal code differs by`, largest, "at most", 0.1, "%");
    series("2% more work fails", [1], 1.02);
    const sleepMs = median(equal.map(({ medianMs }) => medianMs)) / 5;
    series(`a sleep of ${sleepMs.toFixed(1)} ms, which adds a fifth, does not pass`, [1, 2], 1, sleepMs);
  } finally {
    for (const loop of loops) loop.kill();
  }
}

requirePackages({ gcc: "command -v gcc", python3: "command -v python3", valgrind: "command -v valgrind" });
const words = process.argv.slice(2);
const rounds = /^\d+$/.test(`${words.at(-1)}`) ? Number(words.pop()) : 20;
for (const part of chosenParts(["cost", ...Object.keys(SOLVERS)], words))
  if (part === "cost") cost();
  else errors(part as Language, rounds);
