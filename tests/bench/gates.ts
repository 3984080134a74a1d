// usage: npm run bench:gates [-- ROUNDS]
// How often `compare --fail-slower 10%` fails equal code, and passes slower code. The noise is that of real benchmarks
// beside busy loops. Each is compared with every other, as it is and with its times multiplied by 1.101 and by 1.3.
import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { compareRuns } from "../../src/analysis/compare.ts";
import { applyGates } from "../../src/analysis/gates.ts";
import { groupBy, range } from "../../src/core/lists.ts";
import { readRun } from "../../src/journal/read.ts";
import { Samples } from "../../src/record/samples.ts";
import { DATA, freshOut, requirePackages, run, solvepool, target } from "./measure.ts";

const sorting = (steps: number) => `export default (n) => {
  const kept = [];
  for (let step = 0, x = 0; step < n * ${steps}; step++) if ((x = (31 * x + step) % 1000003) % 16 === 0) kept.push(x);
  return String(kept.sort((a, b) => a - b)[kept.length >> 1]);
};`;

const FILES = {
  ...Object.fromEntries(range(6).map((at) => [`in/${at}.in`, `${100 * (at + 1)}\n`])),
  "quick.mjs": sorting(200),
  "long.mjs": sorting(3000),
  "loop.c": `#include <stdio.h>
int main() { long n, x = 0; scanf("%ld", &n); for (long step = 0; step < n * 4000; step++) x = (31 * x + step) % 1000003; printf("%ld", x); }`,
};

requirePackages({ gcc: "command -v gcc" });
mkdirSync(join(DATA, "gates/in"), { recursive: true });
for (const [name, text] of Object.entries(FILES)) writeFileSync(join(DATA, "gates", name), text);
const solvers = [
  ...["quick.mjs", "long.mjs", "loop.c"].flatMap((name) => ["--solver", `gates/${name}`]),
  "--cmd",
  "sleep 0.02",
];

function benchmark(round: number, busy: number) {
  const out = freshOut(`gates/out-${round}-${busy}`);
  const loops = range(busy).map(() => spawn("sh", ["-c", "while :; do :; done"], { stdio: "ignore" }));
  try {
    run(solvepool("bench", "gates/in", "--problem", "generic", ...solvers, "--out", out));
  } finally {
    for (const loop of loops) loop.kill();
  }
  return { busy, folder: join(DATA, out) };
}

function slowed(folder: string, factor: number) {
  const [record, samples] = [readRun(folder), new Samples()];
  for (const [epoch, rows] of record.samples.rows.entries()) {
    samples.addEpoch(
      rows.map((sample) => sample.map((field, at) => (at === 3 || at > 4 ? factor * field : field))),
      record.samples.probeMs[epoch],
    );
  }
  return Object.assign(record, { samples });
}

const loads = [...new Set([0, 1, availableParallelism()])];
const runs = range(Number(process.argv[2] ?? 8)).flatMap((round) => loads.map((busy) => benchmark(round, busy)));

const GATE = { failSlower: 0.1 };

for (const factor of [1, 1.101, 1.3]) {
  const [before, after] = [1, factor].map((own) => runs.map(({ folder }) => slowed(folder, own)));
  // Each solver by itself, as a gate mostly has one.
  const outcomes = before.flatMap((old, i) =>
    after.flatMap((current, j) => {
      if (i === j) return [];
      const load = runs[i].busy === runs[j].busy ? "the same load" : "another load";
      return compareRuns(old, current).changes.map((change) => ({
        load,
        code: ["within", "past", "undecided"].indexOf(applyGates(change, GATE).rulings[0].outcome),
      }));
    }),
  );
  for (const [load, own] of groupBy(outcomes, (outcome) => outcome.load)) {
    const counts = [0, 1, 2].map((code) => own.filter((outcome) => outcome.code === code).length);
    console.log(`${factor}× the time, under ${load}: exit codes 0, 1 and 2 in ${counts.join(", ")} of ${own.length}`);
    const [passed, failed] = counts.map((count) => (100 * count) / own.length);
    if (factor === 1) target("equal code fails", failed, "at most", 2.5, "%");
    else target("slower code passes", passed, "at most", factor === 1.3 ? 1 : 2.5, "%");
  }
}
