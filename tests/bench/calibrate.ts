// usage: npm run bench:calibrate [-- BENCHMARKS]
// How often `bench`, with its defaults, calls two copies of a solver different, and 20% more work slower.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy, range } from "../../src/core/lists.ts";
import { ROOT } from "../support/paths.ts";
import { DATA, dataset, freshOut, run, solvepool, target } from "./measure.ts";

function repeating(name: string, times: number): string[] {
  const source = `import solve from ${JSON.stringify(join(ROOT, "tests/fixtures/rooks.mjs"))};
export default (input) => Array.from({ length: ${times} }, () => solve(input)).at(-1);`;
  writeFileSync(join(DATA, `${name}.mjs`), source);
  return ["--solver", `./${name}.mjs`];
}

const benchmarks = Number(process.argv[2] ?? 20);
const solvers = [...repeating("original", 10), ...repeating("copy", 10), ...repeating("heavier", 12)];
const folder = dataset("rooks", 60, 20, ["random"]);

const rows = range(benchmarks).flatMap((seed) => {
  const { comparisons, epochs } = JSON.parse(
    run(solvepool("bench", folder, ...solvers, "--seed", `${seed}`, "--out", freshOut(), "--json")),
  );
  const rivals = comparisons.filter(({ group, solver }) => group === "(all)" && solver !== "original");
  const shown = rivals.map(
    (row) =>
      `${row.solver} ${row.speedup.toFixed(3)} (${row.ciLow.toFixed(3)} to ${row.ciHigh.toFixed(3)}) ${row.conclusion}`,
  );
  console.log(`${epochs} epochs: ${shown.join(", ")}`);
  return rivals;
});

const tally = groupBy(rows, ({ solver, conclusion }) => `${solver} ${conclusion}`);
const count = (outcome: string): number => tally.get(outcome)?.length ?? 0;
for (const outcome of [...tally.keys()].sort()) console.log(`${outcome}: ${count(outcome)}`);
target(
  "copies called different",
  count("copy faster") + count("copy slower"),
  "at most",
  benchmarks / 20,
  ` of ${benchmarks}`,
);
target("20% more work called slower", count("heavier slower"), "at least", (19 * benchmarks) / 20, ` of ${benchmarks}`);
