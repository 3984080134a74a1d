// `solve` and `check`: a single task, with no run folder. It runs in this thread wherever it can.

import { openPool } from "../backends/open.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isSameFile, tryStat } from "../core/files.ts";
import type { CommandOptions } from "../core/options.ts";
import { closePipeline, openPipeline } from "../engine/open.ts";
import type { Pipeline } from "../engine/parts.ts";
import { type Plan, takesPath, type VariantSpec } from "../engine/protocol.ts";
import { fixedAnswerSolver } from "../engine/solvers/local.ts";
import { type InstanceDetails, runTask, type TaskOutcome } from "../engine/task.ts";
import { makePlan, type Planned } from "../plan/plan.ts";
import { Driver } from "../schedule/driver.ts";
import { runTrial } from "../schedule/trial.ts";
import {
  findSurroundings,
  type Operand,
  operandName,
  readOperand,
  readReferenceFile,
  requestForOperand,
  type Surroundings,
} from "./operands.ts";

type OutcomeWithWarnings = TaskOutcome & { warnings: string[] };

async function runInThisThread(
  pipeline: Pipeline,
  { bytes }: Operand,
  details: InstanceDetails,
): Promise<TaskOutcome | undefined> {
  try {
    return await runTask(pipeline, bytes, details);
  } finally {
    closePipeline(pipeline);
  }
}

/** The instance's folder may be huge, so it is listed only if the checker or a solver can use the files there. */
function findSurroundingsIfUsed(
  { checker }: Pipeline,
  { path }: Operand,
  { problem, variants }: Planned,
  isExcluded: (path: string) => boolean,
): Surroundings {
  return checker.reference === "unused" && !variants.some(takesPath) ? {} : findSurroundings(path, problem, isExcluded);
}

/** For `--inspect`: makes the module's process wait for a debugger. */
function withInspector(spec: VariantSpec, { timeoutMs, cpuLimitMs }: CommandOptions<"solve">): VariantSpec {
  if (spec.kind !== "module")
    throw new SolvepoolError(`--inspect needs a JS or TS module, and ${spec.label} is not one`);
  if ((timeoutMs ?? cpuLimitMs) !== undefined)
    throw new SolvepoolError(`--inspect has no time limit, so it takes no ${timeoutMs ? "--timeout" : "--cpu-limit"}`);
  return { ...spec, inspect: true };
}

export async function solveOne(file: string, options: CommandOptions<"solve">): Promise<OutcomeWithWarnings> {
  const instance = await readOperand(file, options);
  const planned = await makePlan(requestForOperand(instance, options), ["default"]);
  const plan: Plan = { ...planned.plan, oracle: planned.plan.oracle ?? "default" };
  const variants = options.inspect ? [withInspector(planned.variants[0], options)] : planned.variants;
  const pipeline = await openPipeline(plan, new Map(variants.entries()));
  // In `solve 1.in > 1.out`, the shell has just made an empty file that looks like the reference answer.
  const isEmpty = (path: string): boolean => tryStat(path)?.size === 0;
  const surroundings = findSurroundingsIfUsed(pipeline, instance, planned, isEmpty);
  const reference = readReferenceFile(surroundings.reference, options);
  const details = { ...surroundings, reference, name: operandName(instance) };
  // A built-in solver can be stopped only in a pool's thread. That is slow to start, so a plain `solve` has no limit.
  const isBuiltin = variants[0].kind === "builtin";
  const limits = isBuiltin || options.inspect ? { ...plan.limits, timeoutMs: Number.POSITIVE_INFINITY } : plan.limits;
  const pool = isBuiltin && (options.timeoutMs ?? plan.checker) !== undefined && (await openPool(1));
  const outcome: TaskOutcome | undefined = await (pool
    ? runTrial({ driver: new Driver(pool), plan, variants }, instance.bytes, details).finally(() => pool.close())
    : runInThisThread({ ...pipeline, limits }, instance, details));
  if (!outcome) throw new SolvepoolError("the instance belongs to another problem than the solver");
  return { ...outcome, warnings: planned.warnings };
}

export async function checkOne(
  instanceFile: string,
  answerFile: string,
  options: CommandOptions<"check">,
): Promise<OutcomeWithWarnings> {
  const instance = await readOperand(instanceFile, options);
  const answer = await readOperand(answerFile, options);
  const planned = await makePlan(requestForOperand(instance, options), []);
  if (planned.plan.interactor)
    throw new SolvepoolError("an interactive problem has no answer to check; judge its solver with solve or run");
  const pipeline = {
    ...(await openPipeline(planned.plan, new Map())),
    solvers: new Map([[0, fixedAnswerSolver(answer.bytes)]]),
  };
  const named = pipeline.checker.reference === "unused" ? undefined : options.referenceFile;
  // A reference answer that the user named rules out all others, and the answer must not be its own reference.
  const isExcluded = (path: string): boolean => named !== undefined || isSameFile(tryStat(path), tryStat(answer.path));
  const { reference: found, testGroup } = findSurroundingsIfUsed(pipeline, instance, planned, isExcluded);
  const reference = named === undefined ? readReferenceFile(found, options) : await readOperand(named, options);
  const outcome = (await runInThisThread(pipeline, instance, { reference, testGroup })) as TaskOutcome;
  return { ...outcome, warnings: planned.warnings };
}
