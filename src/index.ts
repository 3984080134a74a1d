export type { TaskResult } from "./analysis/types.ts";
export { check, generate, solve } from "./commands/in-process.ts";
export { bench, compare, merge, readRun, runBatch, stress, tune } from "./commands/library.ts";
export type {
  BenchOptions,
  CompareOptions,
  MergeOptions,
  RunOptions,
  StressOptions,
  TuneOptions,
} from "./commands/run-options.ts";
export { InfeasibleInstanceError, InvalidInstanceError, SolvepoolError } from "./core/errors.ts";
export {
  defineProblem,
  type ModuleSolver as Solver,
  type Problem,
  type ProblemDefinition,
  type Variant,
} from "./core/problem.ts";
export type { Progress } from "./core/progress.ts";
export type { Random } from "./core/random.ts";
export type { CheckResult, Verdict } from "./core/verdict.ts";
export type { BenchSummary, RunSummary, TuneSummary } from "./export/types.ts";
