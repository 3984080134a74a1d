import type { RunSummary } from "../export/types.ts";
import type { RunOptions } from "./run-options.ts";

/** What `solvepool run` does. Rejects with a SolvepoolError where the command would exit with 2. */
export async function runBatch(options: RunOptions): Promise<RunSummary> {
  const [{ executeBatch }, { SCHEDULES }] = await Promise.all([import("./batch.ts"), import("../schedule/index.ts")]);
  return (await executeBatch(SCHEDULES.run, options)).report;
}
