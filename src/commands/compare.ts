// `compare`: pairs the tasks of two run folders, and applies the gates to the new run.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { compareRuns } from "../analysis/compare.ts";
import { requestedGates } from "../analysis/gates.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isSameFile, tryStat } from "../core/files.ts";
import type { CommandOptions } from "../core/options.ts";
import { jsonText, withSeed } from "../core/words.ts";
import { BREAKDOWN_FILE, breakdownCsv, comparisonCsv } from "../export/csv/tables.ts";
import { recordCases } from "../export/junit.ts";
import { comparisonDocument } from "../export/sections/comparison.ts";
import { type ComparisonView, comparisonView } from "../export/sentences/comparison.ts";
import type { GatedComparison } from "../export/types.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { requireReplaceable, writeAtomically } from "../journal/output-files.ts";
import { readRun } from "../journal/read.ts";
import { matchOlderChecker } from "../journal/upgrade.ts";
import { currentFileState } from "../plan/read-set.ts";
import type { RunRecord } from "../record/record.ts";
import { Exports } from "./exports.ts";
import { withFeatures } from "./later-features.ts";
import { listRuns, tooFewRunsError } from "./run-index.ts";

function readComparableRun(folder: string, exports: Exports): RunRecord {
  const record = readRun(folder);
  if (record.start.tuning)
    throw new SolvepoolError(
      `${folder} was made by tune, whose tasks pair with no other run's; run the command in its best.json, and compare that`,
    );
  if (record.results.size === 0) throw new SolvepoolError(`the run in ${folder} is unfinished, and has no result yet`);
  exports.requireNoInputOverwritten(record);
  return record;
}

/** One program runs other instructions on another processor, and that may differ by more than any change to its code. */
function requireOneProcessor(runs: RunRecord[], folders: string[]): void {
  const [old, current] = runs.map(({ plan }) => plan.counter?.processor);
  if (old && current && old !== current)
    throw new SolvepoolError(
      `the instructions were counted on different processors: ${folders[0]} on ${old}, and ${folders[1]} on ${current}; count both sides on one machine, as bench --against does`,
    );
}

/** Says why no task of one run pairs with a task of the other. */
function noSharedTaskError({ onlyInOld, onlyInNew }: GatedComparison, changedInstances: string[]): SolvepoolError {
  if (changedInstances.length > 0)
    return new SolvepoolError(
      `the runs share no task: their instances have changed in between, such as ${changedInstances[0]}, and are not paired`,
    );
  const [before, after] = [onlyInOld, onlyInNew].map(([task]) =>
    task ? `${task.instance} by ${withSeed(task.solver, task.seed)}` : "nothing",
  );
  const seedsDiffer = onlyInOld[0]?.seed !== onlyInNew[0]?.seed;
  const advice = seedsDiffer ? "both need the same --seeds, or neither" : "--label can give solvers one name";
  return new SolvepoolError(`the runs share no task: the old has ${before}, the new ${after}; ${advice}`);
}

/** The last two runs, or the one that is named and the last. A search has nothing to compare, and is passed over. */
export function chooseRunsToCompare(named: string[]): string[] {
  if (named.length === 2) return named;
  const runs = listRuns().flatMap(({ folder, isSearch }) => (isSearch ? [] : folder));
  const folders = [...named, ...runs.slice(named.length - 2)];
  if (folders.length < 2) throw tooFewRunsError(runs.length === 0 ? "no run" : "only one run, and compare needs two");
  if (isSameFile(tryStat(folders[0]), tryStat(folders[1])))
    throw new SolvepoolError(`${folders[0]} is the last run; name an earlier one, or two`);
  return folders;
}

export function compareFolders(
  oldFolder: string,
  newFolder: string,
  options: CommandOptions<"compare">,
): ComparisonView {
  const { out } = options;
  const gates = requestedGates(options);
  const exports = new Exports(options.export);
  if (out !== undefined && existsSync(join(out, JOURNAL_FILE))) {
    throw new SolvepoolError(`${out} already holds a run; choose another --out`);
  }
  const old = readComparableRun(oldFolder, exports);
  const current = withFeatures(readComparableRun(newFolder, exports), newFolder, options);
  requireOneProcessor([old, current], [oldFolder, newFolder]);
  matchOlderChecker([old, current], currentFileState);
  const differences = compareRuns(old, current, gates);
  const view = comparisonView(differences, [oldFolder, newFolder], gates);
  const { report } = view;
  if (report.paired === 0) throw noSharedTaskError(report, differences.changed);
  if (out !== undefined) {
    const files = {
      "comparison.csv": comparisonCsv(report.comparisons),
      "comparison.json": jsonText({ format: 1, ...report }),
      ...(report.breakdown && { [BREAKDOWN_FILE]: breakdownCsv(report.breakdown) }),
    };
    requireReplaceable(out, Object.keys(files));
    for (const [name, contents] of Object.entries(files)) writeAtomically(join(out, name), contents);
  }
  exports.write({ document: () => comparisonDocument(view), cases: () => recordCases(current, gates && report) });
  return view;
}
