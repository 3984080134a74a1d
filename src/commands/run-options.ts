// What the library's calls take: a command's flags, and what only a program can give.
import type { TaskResult } from "../analysis/types.ts";
import type { OptionsOf } from "../core/options.ts";
import type { Following } from "../core/progress.ts";

/** After its `signal`, the reports are written, and the summary has `finished: false`. */
interface Batch extends Following {
  /** Files, folders, globs and batch files. */
  paths?: string[];
  /** `false` is `--no-answers`, and a pattern is `--answers`. */
  answers?: boolean | string;
  /** Called for each new result as it arrives, in no fixed order. */
  onResult?(result: TaskResult): void;
}

export interface RunOptions extends Omit<OptionsOf<"run">, "answers">, Batch {}

export interface BenchOptions extends OptionsOf<"bench">, Batch {}

export interface TuneOptions extends Omit<OptionsOf<"tune">, "answers">, Batch {}

export interface CompareOptions extends Omit<OptionsOf<"compare">, "solvers"> {}

export interface StressOptions extends OptionsOf<"stress">, Following {
  /** A failing instance to start from, in place of the hunt. */
  file?: string;
}
