// A whole run of COUNT made-up instances on a backend that answers at once. Prints the coordinator's time for a result.
import { mkdirSync } from "node:fs";
import { runAndReport } from "../../../src/commands/batch.ts";
import { range } from "../../../src/core/lists.ts";
import { columnsOver, ROW_BYTES } from "../../../src/core/result-columns.ts";
import { madeUpWorkload, NOTHING, openingOf } from "../../support/runs.ts";

const [count, folder] = [Number(process.argv[2]), process.argv[3]];
// A folder's path and a name, as discovery joins them.
const folders = range(3).map((group) => `data/group-${group}/`);
const names = range(count).map((k) => `painter-n9-s1-${k}.in`);
const instances = JSON.parse(JSON.stringify(names)).map((name, k) => folders[Math.floor((3 * k) / count)] + name);
const workload = madeUpWorkload(instances, ["peel"]);

const backend = {
  capacity: 4,
  chunkMs: 25,
  async run({ items }) {
    const cells = new Uint8Array(items.length * ROW_BYTES);
    const { instance, seed, n, bytes, modified, solveMs, checkMs, inBounds } = columnsOver(cells);
    for (let row = 0; row < items.length; row++) {
      instance[row] = items[row].instance;
      modified[row] = 1.7e15 + instance[row];
      solveMs[row] = (900 + ((instance[row] * 7919) % 5003)) / 1e6;
      checkMs[row] = solveMs[row] / 2;
    }
    for (const [column, value] of [
      [seed, -1],
      [n, 9],
      [bytes, 92],
      [inBounds, 1],
    ] as const)
      column.fill(value);
    return { ...NOTHING, results: { cells, problems: ["generic"], notes: [] } };
  },
  close: async () => {},
};

mkdirSync(folder);
// What the lines above have left is not the coordinator's.
gc();
const start = performance.now();
const { report } = await runAndReport(folder, workload, backend, { ...openingOf(workload), resume: false });
if (report.verdicts.AC !== count) throw new Error("results are missing");
console.log((1000 * (performance.now() - start)) / count);
