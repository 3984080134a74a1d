// The library's asynchronous calls. Each gives what its command prints with `--json`, and loads its code when it is called.

import type { TaskResult } from "../analysis/types.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { CommandName } from "../core/option-table.ts";
import type { BenchSummary, GatedComparison, RunSummary, TuneSummary } from "../export/types.ts";
import type { BatchOptions } from "./batch.ts";
import type { BenchOptions, CompareOptions, RunOptions, StressOptions, TuneOptions } from "./run-options.ts";
import type { StressReport } from "./stress/report.ts";

const LONG_CALL = ["solvers", "signal", "onProgress"];

async function soundOptions<Options>(
  call: string,
  command: CommandName,
  given: Options,
  keys: string[],
): Promise<Options> {
  return (await import("../plan/option-schema.ts")).parseCall(call, command, given, keys);
}

async function batch(call: string, command: "run" | "bench" | "tune", options: RunOptions): Promise<RunSummary> {
  const sound = await soundOptions(call, command, options, ["paths", ...LONG_CALL, "onResult"]);
  const [{ executeBatch }, { SCHEDULES }] = await Promise.all([import("./batch.ts"), import("../schedule/index.ts")]);
  return (await executeBatch(SCHEDULES[command], sound as BatchOptions)).report;
}

function requireFolders(call: string, ...folders: unknown[]): void {
  if (folders.some((folder) => typeof folder !== "string"))
    throw new SolvepoolError(`${call} takes the path of a run folder, such as a summary's out`);
}

/** What `solvepool run` does. Rejects with a SolvepoolError where the command cannot do its job. */
export const runBatch = (options: RunOptions): Promise<RunSummary> => batch("runBatch", "run", options);

/** What `solvepool bench` does. */
export const bench = (options: BenchOptions): Promise<BenchSummary> =>
  batch("bench", "bench", options) as Promise<BenchSummary>;

/** What `solvepool tune` does. */
export const tune = (options: TuneOptions): Promise<TuneSummary> =>
  batch("tune", "tune", options) as Promise<TuneSummary>;

/** What `solvepool compare` does. A gate has passed where there are no `regressions`, and nothing is `undecided`. */
export async function compare(oldDir: string, newDir: string, options: CompareOptions = {}): Promise<GatedComparison> {
  requireFolders("compare", oldDir, newDir);
  const sound = await soundOptions("compare", "compare", options, []);
  return (await import("./compare.ts")).compareFolders(oldDir, newDir, sound).report;
}

/** What `solvepool stress` does. */
export async function stress(options: StressOptions): Promise<StressReport> {
  const sound = await soundOptions("stress", "stress", options, [...LONG_CALL, "file"]);
  return (await import("./stress/stress.ts")).runStress(sound);
}

/** Reads a run folder of any release, and writes nothing. The results are those of results.csv, in its order. */
export async function readRun(dir: string): Promise<{ summary: RunSummary; results: Iterable<TaskResult> }> {
  requireFolders("readRun", dir);
  return (await import("./reports.ts")).readReports(dir);
}
