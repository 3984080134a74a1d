// What can be done with finished run folders.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { lockFolder } from "../journal/lock.ts";
import { readRun } from "../journal/read.ts";
import { writeWhole } from "../journal/whole-file.ts";
import { compareRuns, type RunComparison } from "../report/compare.ts";
import { writeComparisonCsv } from "../report/tables-csv.ts";
import type { Report } from "../report/types.ts";
import { writeReports } from "../report/write.ts";

export function rebuildReports(folder: string): { report: Report; isDamaged: boolean } {
  // A folder that holds no run is left untouched, and `readRun` says so.
  const unlock = existsSync(join(folder, JOURNAL_FILE)) ? lockFolder(folder) : undefined;
  try {
    const record = readRun(folder);
    return { report: writeReports(folder, record), isDamaged: record.damage !== undefined };
  } finally {
    unlock?.();
  }
}

export function compareFolders(oldFolder: string, newFolder: string, out: string | undefined): RunComparison {
  if (out !== undefined && existsSync(join(out, JOURNAL_FILE))) {
    throw new SolvepoolError(`${out} already holds a run; choose another --out`);
  }
  const [old, current] = [oldFolder, newFolder].map((folder) => {
    const record = readRun(folder);
    if (record.results.size === 0)
      throw new SolvepoolError(`the run in ${folder} is unfinished, and has no result yet`);
    return record;
  });
  const comparison = compareRuns(old, current);
  if (comparison.paired === 0) {
    const [before, after] = [comparison.onlyInOld, comparison.onlyInNew].map(([task]) =>
      task ? `${task.instance} by ${task.solver}${task.seed ? ` with seed ${task.seed}` : ""}` : "nothing",
    );
    const seedsDiffer = comparison.onlyInOld[0]?.seed !== comparison.onlyInNew[0]?.seed;
    const advice = seedsDiffer ? "both need --seeds, or neither" : "--label can give solvers one name";
    throw new SolvepoolError(`the runs share no task: the old has ${before}, the new ${after}; ${advice}`);
  }
  if (out !== undefined) {
    tryTo(`create the folder ${out}`, () => mkdirSync(out, { recursive: true }));
    writeComparisonCsv(out, comparison.comparisons);
    writeWhole(join(out, "comparison.json"), `${JSON.stringify({ format: 1, ...comparison }, null, 2)}\n`);
  }
  return comparison;
}
