// `solve` and `check`: a single task, on an instance that is in memory.

import { basename, resolve } from "node:path";
import { openPool } from "../backends/open.ts";
import { withoutArchiveSuffix } from "../core/archives.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isSameFile, tryStat } from "../core/files.ts";
import type { CommandOptions, Request } from "../core/options.ts";
import type { Content, Item } from "../engine/items.ts";
import { closePipeline, openPipeline } from "../engine/open.ts";
import type { Pipeline } from "../engine/parts.ts";
import { type Plan, takesPath, type VariantSpec } from "../engine/protocol.ts";
import { fixedAnswerSolver } from "../engine/solvers/local.ts";
import { type InstanceDetails, runTask, type TaskOutcome } from "../engine/task.ts";
import type { ChosenProblem } from "../plan/chosen-problem.ts";
import { companionFinder, findTestFiles } from "../plan/discover/companions.ts";
import { recogniseFileProblem } from "../plan/discover/problem-of-files.ts";
import { References, requireAnswersAgree } from "../plan/discover/references.ts";
import { packageLayout } from "../plan/discover/test-groups.ts";
import { makePlan, type Planned } from "../plan/plan.ts";
import { Driver } from "../schedule/driver.ts";
import { runTrial } from "../schedule/trial.ts";
import { type FileOptions, type Operand, readNamedFile } from "./operands.ts";

type Concluded = TaskOutcome & { warnings: string[] };

/** Undefined for standard input and pipes. */
export function nameOf({ path, isUnpacked }: Operand): string | undefined {
  return /^\/(dev\/(stdin|fd\/)|proc\/)/.test(path)
    ? undefined
    : basename(isUnpacked ? withoutArchiveSuffix(path) : path);
}

/** With the problem that `run` would take the file for. */
export function requestFor(instance: Operand, options: Omit<Request, "cwd">): Request {
  return { ...options, problem: options.problem ?? recogniseFileProblem(instance, options), cwd: process.cwd() };
}

/** The reference answer, the group and the companions that `run` would find. An answer is no evidence for itself. */
export function detailsOf(
  file: string,
  problem: ChosenProblem,
  isOutput: (path: string) => boolean = () => false,
): { reference?: string } & Pick<Item, "testGroup" | "companions"> {
  const [path, places] = [resolve(file), packageLayout(problem)];
  const answers = new References({ cwd: "" }).answersTo(path).filter((other) => !isOutput(other));
  if (problem.spec.kind !== "builtin") requireAnswersAgree(answers, "");
  const [reference] = answers;
  return {
    reference,
    testGroup: places?.findTestGroup(path),
    companions: places ? findTestFiles(path, "") : companionFinder("")(path, reference),
  };
}

export function readReferenceFile(path: string | undefined, options: FileOptions): Content | undefined {
  return path === undefined ? undefined : readNamedFile(path, { ...options, decompress: true });
}

async function runHere(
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

/** Its folder may be huge, and is listed only for a part that can use what is there. */
function detailsFor(
  { checker }: Pipeline,
  { path }: Operand,
  { problem, variants }: Planned,
  isOutput: (path: string) => boolean,
): ReturnType<typeof detailsOf> {
  return checker.reference === "unused" && !variants.some(takesPath) ? {} : detailsOf(path, problem, isOutput);
}

function inspected(spec: VariantSpec, { timeoutMs, cpuLimitMs }: CommandOptions<"solve">): VariantSpec {
  if (spec.kind !== "module") throw new SolvepoolError(`--inspect is for a JS or TS module, and ${spec.label} is none`);
  if ((timeoutMs ?? cpuLimitMs) !== undefined)
    throw new SolvepoolError(`--inspect has no time limit, so it takes no ${timeoutMs ? "--timeout" : "--cpu-limit"}`);
  return { ...spec, inspect: true };
}

export async function solveOne(instance: Operand, options: CommandOptions<"solve">): Promise<Concluded> {
  const planned = await makePlan(requestFor(instance, options), ["default"]);
  const plan: Plan = { ...planned.plan, oracle: planned.plan.oracle ?? "default" };
  const variants = options.inspect ? [inspected(planned.variants[0], options)] : planned.variants;
  const pipeline = await openPipeline(plan, new Map(variants.entries()));
  // In `solve 1.in > 1.out`, the shell has just made an empty file that looks like the reference answer.
  const { reference: paired, ...others } = detailsFor(pipeline, instance, planned, (path) => tryStat(path)?.size === 0);
  const details = { reference: readReferenceFile(paired, options), ...others, name: nameOf(instance) };
  // Only a thread of its own can stop a built-in solver. It takes long to start, so a plain `solve` has no time limit.
  const isBuiltin = variants[0].kind === "builtin";
  const limits = isBuiltin || options.inspect ? { ...plan.limits, timeoutMs: Number.POSITIVE_INFINITY } : plan.limits;
  const pool = isBuiltin && (options.timeoutMs ?? plan.checker) !== undefined && (await openPool(1));
  const outcome: TaskOutcome | undefined = await (pool
    ? runTrial({ driver: new Driver(pool), plan, variants }, instance.bytes, details).finally(() => pool.close())
    : runHere({ ...pipeline, limits }, instance, details));
  if (!outcome) throw new SolvepoolError("the instance belongs to another problem than the solver");
  return {
    ...outcome,
    warnings: planned.warnings,
  };
}

/** `readReference` gives the reference answer that the user named. */
export async function checkOne(
  instance: Operand,
  answer: Operand,
  options: CommandOptions<"check">,
  readReference: (path: string) => Promise<Operand>,
): Promise<Concluded> {
  const planned = await makePlan(requestFor(instance, options), []);
  const pipeline = {
    ...(await openPipeline(planned.plan, new Map())),
    solvers: new Map([[0, fixedAnswerSolver(answer.bytes)]]),
  };
  const named = pipeline.checker.reference === "unused" ? undefined : options.referenceFile;
  const isOutput = (path: string): boolean => named !== undefined || isSameFile(tryStat(path), tryStat(answer.path));
  const { reference: paired, testGroup } = detailsFor(pipeline, instance, planned, isOutput);
  const reference = named === undefined ? readReferenceFile(paired, options) : await readReference(named);
  const outcome = (await runHere(pipeline, instance, { reference, testGroup })) as TaskOutcome;
  return { ...outcome, warnings: planned.warnings };
}
