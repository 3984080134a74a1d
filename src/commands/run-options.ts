// The options of the library's asynchronous calls: a command's flags, and what only a program can give.
import type { TaskResult } from "../analysis/types.ts";
import type { CommandOptions } from "../core/options.ts";
import type { ProgressOptions } from "../core/progress.ts";

/** What `runBatch`, `bench` and `tune` share. If `signal` fires, they write their reports with `finished: false`. */
interface Batch extends ProgressOptions {
  /** Files, folders, globs and batch files. */
  paths?: string[];
  /** `false` means `--no-answers`, and a string is the pattern of `--answers`. */
  answers?: boolean | string;
  /** Is called with each new result as it arrives, in no fixed order. */
  onResult?(result: TaskResult): void;
}

export interface RunOptions extends Omit<CommandOptions<"run">, "answers">, Batch {}

export interface BenchOptions extends CommandOptions<"bench">, Batch {}

export interface TuneOptions extends Omit<CommandOptions<"tune">, "answers">, Batch {}

export interface CompareOptions extends Omit<CommandOptions<"compare">, "solvers"> {}

export interface MergeOptions extends Omit<CommandOptions<"merge">, "solvers"> {}

export interface StressOptions extends CommandOptions<"stress">, ProgressOptions {
  /** A failing instance to shrink, in place of a hunt among generated instances. */
  file?: string;
}
