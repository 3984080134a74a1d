import type { TaskResult } from "../analysis/types.ts";
import type { OptionsOf } from "../core/options.ts";

/** The flags of `solvepool run`, and what only a program can give. */
export interface RunOptions extends OptionsOf<"run"> {
  /** Files, folders, globs and batch files. */
  paths?: string[];
  /** Ends the run early: the reports are written, and the summary has `finished: false`. */
  signal?: AbortSignal;
  /** Called for each new result as it arrives, in no fixed order. */
  onResult?(result: TaskResult): void;
}
