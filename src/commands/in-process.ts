// The library's synchronous calls. Each takes one instance through a pipeline whose parts all run in this thread.

import { types } from "node:util";
import { toBytes, toText } from "../core/bytes.ts";
import { InvalidInstanceError, SolvepoolError } from "../core/errors.ts";
import { requireKnownKeys } from "../core/keys.ts";
import { getOrAdd } from "../core/lists.ts";
import { type Limits, limitsOf } from "../core/options.ts";
import type { Problem } from "../core/problem.ts";
import { type CheckResult, SCORE } from "../core/verdict.ts";
import { listed, quoted } from "../core/words.ts";
import { tokenChecker } from "../engine/checkers/tokens.ts";
import type { Pipeline, ProblemParts, Solver } from "../engine/parts.ts";
import { builtinParts } from "../engine/problems/builtin.ts";
import { generateAs, localParts } from "../engine/problems/local.ts";
import { builtinSolver } from "../engine/solvers/builtin.ts";
import { localSolver, storedAnswer } from "../engine/solvers/local.ts";
import { type Outcome, runTask } from "../engine/task.ts";
import { BUILTIN_IDS, BUILTINS, type BuiltinId, builtinProblem, requireSize } from "../problems/index.ts";

export interface CheckOptions {
  /** A built-in id, or a problem made with `defineProblem`. Default: recognised from the content. */
  problem?: string | Problem;
}

export interface SolveOptions extends CheckOptions {
  solver?: string;
  /** The answer is written here, and a view of it is returned. */
  into?: Uint8Array;
}

export interface GenerateOptions {
  problem: string | Problem;
  n: number;
  family?: string;
  seed?: number;
}

/** One object of options may serve all three calls. */
const KEYS = ["problem", "solver", "into", "n", "family", "seed"];

/** V8 makes an array up to this size quickest by itself. */
const SMALL_ANSWER = 1024;

/** Nothing can stop a call in the caller's own thread. */
const NO_TIME_LIMIT: Limits = { ...limitsOf({}), timeoutMs: Number.POSITIVE_INFINITY };

function nameAmong(choices: ReadonlyMap<string, unknown>, name: string): string | undefined {
  return name === "default" ? choices.keys().next().value : choices.has(name) ? name : undefined;
}

function refuse({ id }: Problem, kind: string, choices: ReadonlyMap<string, unknown>, name: string): never {
  const instead = choices.size === 0 ? "" : ` ${quoted(name)}; it has ${listed([...choices.keys()])}`;
  throw new SolvepoolError(`${id || "the problem"} has no ${kind}${instead}`);
}

function bytesOf(data: string | Uint8Array): Uint8Array {
  if (typeof data === "string" || ArrayBuffer.isView(data)) return toBytes(data);
  throw new TypeError(`expected a string or a Uint8Array, got ${data === null ? "null" : typeof data}`);
}

function partsOf(problem: CheckOptions["problem"]): ProblemParts {
  // No row is reported, so nobody needs the instance's size.
  if (problem && typeof problem === "object") return localParts({ ...problem, size: () => 0, inBounds: undefined });
  return builtinParts(typeof problem === "string" ? (builtinProblem(problem).id as BuiltinId) : undefined);
}

function solverOf(problem: Problem, wanted: string, isBuiltin: boolean): Solver {
  const name = nameAmong(problem.solvers, wanted);
  const solve = name === undefined ? undefined : problem.solvers.get(name);
  if (solve) return isBuiltin ? builtinSolver(problem.id as BuiltinId, `${name}`) : localSolver(solve);
  // Only an instance of this problem shows that the name is a mistake.
  return {
    problem: problem.id,
    solve: () => refuse(problem, "solver", problem.solvers, wanted),
    solveIfClean: () => undefined,
  };
}

/** Its checker needs a reference answer and never gets one, so answers pass unchecked. */
function solvingPipeline(problem: SolveOptions["problem"], name: string): Pipeline {
  const { validator } = partsOf(problem);
  const solvers =
    problem && typeof problem === "object"
      ? [solverOf(problem, name, false)]
      : BUILTIN_IDS.filter((id) => (problem ?? id) === id).map((id) => solverOf(BUILTINS[id], name, true));
  return { validator, solvers: new Map(solvers.entries()), checker: tokenChecker(), limits: NO_TIME_LIMIT };
}

const builtinPipelines = new Map<string | undefined, Map<string, Pipeline>>();

function answerTo(bytes: Uint8Array, pipeline: Pipeline): Uint8Array {
  // A clean instance needs no verdict, which would add a twentieth to the quickest calls.
  for (const solver of pipeline.solvers.values()) {
    const output = solver.solveIfClean?.(bytes, pipeline)?.output;
    if (output?.failure) throw output.failure.cause;
    if (output) return output.answers[0];
  }
  const { result, answer, cause } = runTask(pipeline, bytes) as Outcome;
  if (answer) return answer;
  if (result.verdict !== "INVALID" || cause instanceof InvalidInstanceError) throw cause;
  throw new InvalidInstanceError(result.notes?.detail, { cause });
}

/** With a buffer of its own. Clearing that first would take longer than the copy. */
function copyOf(answer: Uint8Array): Uint8Array {
  if (answer.length <= SMALL_ANSWER) return new Uint8Array(answer);
  const copy = new Uint8Array(Buffer.allocUnsafeSlow(answer.length).buffer);
  copy.set(answer);
  return copy;
}

function copyInto(into: Uint8Array, answer: Uint8Array): Uint8Array {
  if (answer.length > into.length) {
    throw new SolvepoolError(`the answer needs ${answer.length} bytes, and into has only ${into.length}`);
  }
  into.set(answer);
  return into.subarray(0, answer.length);
}

/** @throws InvalidInstanceError, InfeasibleInstanceError */
export function solve(input: string | Uint8Array, options: SolveOptions & { into: Uint8Array }): Uint8Array;
export function solve(input: string, options?: SolveOptions): string;
export function solve(input: Uint8Array, options?: SolveOptions): Uint8Array;
export function solve(input: string | Uint8Array, options: SolveOptions = {}): string | Uint8Array {
  requireKnownKeys("solve", options, KEYS);
  const { problem, solver = "default", into } = options;
  if (into !== undefined && !types.isUint8Array(into)) throw new TypeError("into must be a Uint8Array");
  const open = (): Pipeline => solvingPipeline(problem, solver);
  const kept = typeof problem === "object" ? undefined : getOrAdd(builtinPipelines, problem, () => new Map());
  const answer = answerTo(bytesOf(input), kept ? getOrAdd(kept, solver, open) : open());
  if (into) return copyInto(into, answer);
  return typeof input === "string" ? toText(answer) : copyOf(answer);
}

export function check(
  input: string | Uint8Array,
  output: string | Uint8Array,
  options: CheckOptions = {},
): CheckResult {
  requireKnownKeys("check", options, KEYS);
  const pipeline = {
    ...partsOf(options.problem),
    solvers: new Map([[0, storedAnswer(bytesOf(output))]]),
    limits: NO_TIME_LIMIT,
  };
  const { result, cause } = runTask(pipeline, bytesOf(input)) as Outcome;
  const { verdict, notes } = result;
  if (verdict === "JE") throw cause;
  const detail = verdict === "UNCHECKED" ? "the problem has no checker" : (notes?.detail ?? "");
  const score = notes?.metrics?.[SCORE];
  return score === undefined ? { verdict, detail } : { verdict, detail, score };
}

/** The same options always give the same instance. */
export function generate(options: GenerateOptions): string {
  requireKnownKeys("generate", options, KEYS);
  const { problem: given, n, family: wanted = "default", seed = 1 } = options;
  const problem = typeof given === "string" ? builtinProblem(given) : given;
  requireSize(typeof given === "string" ? given : "", n);
  if (!Number.isSafeInteger(seed)) throw new SolvepoolError(`the seed must be an integer, not ${seed}`);
  const family = nameAmong(problem.families, wanted) ?? refuse(problem, "generator family", problem.families, wanted);
  return toText(generateAs(problem, { family, n, seed }));
}
