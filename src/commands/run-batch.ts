import type { BatchOptions } from "../plan/options.ts";
import type { RunSummary, TaskResult } from "../report/types.ts";

export interface RunOptions extends BatchOptions {
  /** The run folder. Default: a new one under reports/. */
  out?: string;
  resume?: boolean;
  /** Default: the number of cores. */
  jobs?: number;
  /** The URL of a Redis server whose workers are to do the solving. */
  redis?: string;
  /** Ends the run early: the reports are written, and the summary has `finished: false`. */
  signal?: AbortSignal;
  /** Called for each new result as it arrives, in no fixed order. */
  onResult?(result: TaskResult): void;
}

/** What `solvepool run` does. Rejects with a SolvepoolError where the command would exit with 2. */
export async function runBatch(options: RunOptions): Promise<RunSummary> {
  return (await import("./batch.ts")).conduct("run", options);
}
