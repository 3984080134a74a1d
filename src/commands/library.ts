// The library's asynchronous calls. Each returns what its command prints with `--json`. Each loads its code only when
// it is called, so that importing the library stays fast.

import type { TaskResult } from "../analysis/types.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { CommandName } from "../core/option-table.ts";
import type { BenchSummary, GatedComparison, RunSummary, TuneSummary } from "../export/types.ts";
import type { BatchOptions } from "./batch.ts";
import type {
  BenchOptions,
  CompareOptions,
  MergeOptions,
  RunOptions,
  StressOptions,
  TuneOptions,
} from "./run-options.ts";
import type { StressReport } from "./stress/report.ts";

/** The keys that every call which runs solvers takes, besides its command's flags. */
const LONG_CALL_KEYS = ["solvers", "signal", "onProgress"];

async function parseOptions<Options>(
  call: string,
  command: CommandName,
  given: Options,
  extraKeys: string[],
): Promise<Options> {
  return (await import("../plan/option-schema.ts")).parseCall(call, command, given, extraKeys);
}

async function runSchedule(call: string, command: "run" | "bench" | "tune", options: RunOptions): Promise<RunSummary> {
  const parsed = await parseOptions(call, command, options, ["paths", ...LONG_CALL_KEYS, "onResult"]);
  const [{ executeBatch }, { SCHEDULES }] = await Promise.all([import("./batch.ts"), import("../schedule/index.ts")]);
  return (await executeBatch(SCHEDULES[command], parsed as BatchOptions)).report;
}

function requireFolders(call: string, ...folders: unknown[]): void {
  if (folders.some((folder) => typeof folder !== "string"))
    throw new SolvepoolError(`${call} takes the path of a run folder, such as a summary's out`);
}

/** Does what `solvepool run` does. Rejects with a SolvepoolError where the command cannot do its job. */
export const runBatch = (options: RunOptions): Promise<RunSummary> => runSchedule("runBatch", "run", options);

/** Does what `solvepool bench` does: times solvers against each other. */
export const bench = (options: BenchOptions): Promise<BenchSummary> =>
  runSchedule("bench", "bench", options) as Promise<BenchSummary>;

/** Does what `solvepool tune` does: searches for a solver's best parameters. */
export const tune = (options: TuneOptions): Promise<TuneSummary> =>
  runSchedule("tune", "tune", options) as Promise<TuneSummary>;

/** Does what `solvepool compare` does. The gates have passed if `regressions` is empty and `undecided` is missing. */
export async function compare(oldDir: string, newDir: string, options: CompareOptions = {}): Promise<GatedComparison> {
  requireFolders("compare", oldDir, newDir);
  const parsed = await parseOptions("compare", "compare", options, []);
  return (await import("./compare.ts")).compareFolders(oldDir, newDir, parsed).report;
}

/** Does what `solvepool merge` does. If a shard is missing or unfinished, the summary has `finished: false`. */
export async function merge(dirs: string[], options: MergeOptions = {}): Promise<RunSummary> {
  if (!Array.isArray(dirs) || dirs.length === 0) throw new SolvepoolError("merge takes a list of run folders");
  requireFolders("merge", ...dirs);
  const parsed = await parseOptions("merge", "merge", options, []);
  return (await (await import("./merge/merge.ts")).mergeFolders(dirs, parsed)).report;
}

/** Does what `solvepool stress` does: hunts for an instance that breaks a solver, and shrinks it. */
export async function stress(options: StressOptions): Promise<StressReport> {
  const parsed = await parseOptions("stress", "stress", options, [...LONG_CALL_KEYS, "file"]);
  return (await import("./stress/stress.ts")).runStress(parsed);
}

/** Reads a run folder of any release, and writes nothing. The results are those of results.csv, in its order. */
export async function readRun(dir: string): Promise<{ summary: RunSummary; results: Iterable<TaskResult> }> {
  requireFolders("readRun", dir);
  return (await import("./reports.ts")).readReports(dir);
}
