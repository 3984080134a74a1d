export type { TaskResult } from "./analysis/types.ts";
export { check, generate, solve } from "./commands/in-process.ts";
export { runBatch } from "./commands/run-batch.ts";
export type { RunOptions } from "./commands/run-options.ts";
export { InfeasibleInstanceError, InvalidInstanceError, SolvepoolError } from "./core/errors.ts";
export { defineProblem, type Problem, type ProblemDefinition, type Variant } from "./core/problem.ts";
export type { Random } from "./core/random.ts";
export type { CheckResult, Verdict } from "./core/verdict.ts";
export type { RunSummary } from "./export/types.ts";
