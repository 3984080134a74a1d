import type { RunSummary } from "../report/types.ts";
import type { RunOptions } from "./run-options.ts";

/** What `solvepool run` does. Rejects with a SolvepoolError where the command would exit with 2. */
export async function runBatch(options: RunOptions): Promise<RunSummary> {
  return (await import("./batch.ts")).executeBatch("run", options);
}
