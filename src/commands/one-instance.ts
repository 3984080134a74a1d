// `solve` and `check`: a single task, on an instance that is in memory.

import { statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { openPool } from "../backends/open.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { OptionsOf, Request } from "../core/options.ts";
import type { Content, Item } from "../engine/items.ts";
import { closePipeline, openPipeline } from "../engine/open.ts";
import type { Pipeline } from "../engine/parts.ts";
import type { Plan, VariantSpec } from "../engine/protocol.ts";
import { takesPath } from "../engine/protocol.ts";
import { storedAnswer } from "../engine/solvers/local.ts";
import { readContent } from "../engine/sources/file.ts";
import { type Details, type Outcome, runTask } from "../engine/task.ts";
import { failureHints, referenceWarnings } from "../export/words/warnings.ts";
import type { ChosenProblem } from "../plan/chosen-problem.ts";
import { companionFinder } from "../plan/discover/companions.ts";
import { packageOfFile } from "../plan/discover/problem-of-files.ts";
import { References } from "../plan/discover/references.ts";
import { placesIn } from "../plan/discover/test-groups.ts";
import { makePlan, type Planned } from "../plan/plan.ts";
import { Driver } from "../schedule/driver.ts";
import { runTrial } from "../schedule/trial.ts";

export interface Operand {
  /** `/dev/stdin` for standard input. */
  path: string;
  bytes: Uint8Array;
}

type Concluded = Outcome & { warnings: string[] };

/** Undefined for standard input and pipes. */
export function nameOf({ path }: Operand): string | undefined {
  return /^\/(dev\/(stdin|fd\/)|proc\/)/.test(path) ? undefined : basename(path);
}

/** With the package that the file is in, as `run` would have it. */
export function requestFor(instance: Operand, options: Omit<Request, "cwd">): Request {
  return { ...options, problem: options.problem ?? packageOfFile(instance), cwd: process.cwd() };
}

/** The reference answer, the group and the companions that `run` would find for the file. */
export function detailsOf(
  file: string,
  problem: ChosenProblem,
): { reference?: string } & Pick<Item, "testGroup" | "companions"> {
  const [path, places] = [resolve(file), placesIn(problem)];
  const reference = new References("").pairingIn(`${dirname(path)}/`).referenceOf(basename(path));
  return {
    reference,
    testGroup: places?.testGroupOf(path),
    companions: places ? undefined : companionFinder("")(path, reference),
  };
}

async function runHere(pipeline: Pipeline, { bytes }: Operand, details: Details): Promise<Outcome | undefined> {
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
): ReturnType<typeof detailsOf> {
  return checker.reference === "unused" && !variants.some(takesPath) ? {} : detailsOf(path, problem);
}

function inspected(spec: VariantSpec, { timeoutMs, cpuLimitMs }: OptionsOf<"solve">): VariantSpec {
  if (spec.kind !== "module") throw new SolvepoolError(`--inspect is for a JS or TS module, and ${spec.label} is none`);
  if ((timeoutMs ?? cpuLimitMs) !== undefined)
    throw new SolvepoolError(`--inspect has no time limit, so it takes no ${timeoutMs ? "--timeout" : "--cpu-limit"}`);
  return { ...spec, inspect: true };
}

export async function solveOne(instance: Operand, options: OptionsOf<"solve">): Promise<Concluded> {
  const planned = await makePlan(requestFor(instance, options), ["default"]);
  const plan: Plan = { ...planned.plan, oracle: planned.plan.oracle ?? "default" };
  const variants = options.inspect ? [inspected(planned.variants[0], options)] : planned.variants;
  const pipeline = await openPipeline(plan, new Map(variants.entries()));
  const { reference: paired, ...others } = detailsFor(pipeline, instance, planned);
  const reference = paired === undefined ? undefined : readContent(paired, plan.inputBytes);
  // In `solve 1.in > 1.out`, the shell has just made an empty file that looks like the reference answer.
  const details = { reference: reference?.size === 0 ? undefined : reference, ...others, name: nameOf(instance) };
  // Only a thread of its own can stop a built-in solver. It takes long to start, so a plain `solve` has no time limit.
  const isBuiltin = variants[0].kind === "builtin";
  const limits = isBuiltin || options.inspect ? { ...plan.limits, timeoutMs: Number.POSITIVE_INFINITY } : plan.limits;
  const pool = isBuiltin && (options.timeoutMs ?? plan.checker) !== undefined && (await openPool(1));
  const outcome: Outcome | undefined = await (pool
    ? runTrial({ driver: new Driver(pool), plan, variants }, instance.bytes, details).finally(() => pool.close())
    : runHere({ ...pipeline, limits }, instance, details));
  if (!outcome) throw new SolvepoolError("the instance belongs to another problem than the solver");
  return {
    ...outcome,
    warnings: [...planned.warnings, ...failureHints(variants, outcome.result), ...referenceWarnings(outcome.result)],
  };
}

function sameFile(...paths: string[]): boolean {
  const [a, b] = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

/** `readReference` gives the reference answer that the user named. */
export async function checkOne(
  instance: Operand,
  answer: Operand,
  options: OptionsOf<"check">,
  readReference: (path: string) => Promise<Operand>,
): Promise<Concluded> {
  const planned = await makePlan(requestFor(instance, options), []);
  const pipeline = {
    ...(await openPipeline(planned.plan, new Map())),
    solvers: new Map([[0, storedAnswer(answer.bytes)]]),
  };
  const { reference: paired, testGroup } = detailsFor(pipeline, instance, planned);
  let reference: Content | undefined;
  if (options.reference !== undefined && pipeline.checker.reference !== "unused") {
    reference = await readReference(options.reference);
    // An answer is no evidence for itself.
  } else if (paired !== undefined && !sameFile(paired, answer.path))
    reference = readContent(paired, options.inputBytes);
  const outcome = (await runHere(pipeline, instance, { reference, testGroup })) as Outcome;
  return { ...outcome, warnings: [...planned.warnings, ...referenceWarnings(outcome.result)] };
}
