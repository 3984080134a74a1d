// What the library's calls take: a command's flags, and what only a program can give.
import type { TaskResult } from "../analysis/types.ts";
import type { CommandOptions } from "../core/options.ts";
import type { ProgressOptions } from "../core/progress.ts";

/** After its `signal`, the reports are written, and the summary has `finished: false`. */
interface Batch extends ProgressOptions {
  /** Files, folders, globs and batch files. */
  paths?: string[];
  /** `false` is `--no-answers`, and a pattern is `--answers`. */
  answers?: boolean | string;
  /** Called for each new result as it arrives, in no fixed order. */
  onResult?(result: TaskResult): void;
}

export interface RunOptions extends Omit<CommandOptions<"run">, "answers">, Batch {}

export interface BenchOptions extends CommandOptions<"bench">, Batch {}

export interface TuneOptions extends Omit<CommandOptions<"tune">, "answers">, Batch {}

export interface CompareOptions extends Omit<CommandOptions<"compare">, "solvers"> {}

export interface StressOptions extends CommandOptions<"stress">, ProgressOptions {
  /** A failing instance to start from, in place of the hunt. */
  file?: string;
}
