// The library's synchronous calls. Each takes one instance through its problem's own code, in this thread and with no limits.

import { types } from "node:util";
import { toBytes, toText } from "../core/bytes.ts";
import { requireKnownKeys } from "../core/did-you-mean.ts";
import { InvalidInstanceError, SolvepoolError } from "../core/errors.ts";
import { defaultChoice, type Problem, type Solver } from "../core/problem.ts";
import { type CheckResult, type Finding, isSolverFault, SCORE } from "../core/verdict.ts";
import { listed, quoted } from "../core/words.ts";
import type { Validation } from "../engine/parts.ts";
import { validateBuiltin } from "../engine/problems/builtin.ts";
import { callChecker, generateWithProblem, validateWithProblem } from "../engine/problems/local.ts";
import { callSolver } from "../engine/solvers/local.ts";
import * as rules from "../engine/verdict-rules.ts";
import { BUILTINS, type BuiltinId, builtinProblem, guessProblem, NOT_CLEAN, requireSize } from "../problems/index.ts";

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

/** The instance as `run` would read it, and the problem whose it is. */
function validated(bytes: Uint8Array, given: CheckOptions["problem"]): [Validation, Problem] {
  // No row is reported, so nobody needs the instance's size.
  if (given && typeof given === "object")
    return [validateWithProblem({ ...given, size: () => 0, inBounds: undefined }, bytes), given];
  const validation = validateBuiltin(
    bytes,
    given === undefined || given === null ? undefined : (builtinProblem(`${given}`).id as BuiltinId),
  );
  return [validation, BUILTINS[validation.problem as BuiltinId]];
}

const solverOf = ({ solvers }: Problem, name: string): Solver | undefined =>
  solvers.get(nameAmong(solvers, name) ?? name);

/** A built-in solver validates as it parses, so a clean instance is read only once. Undefined for any other. */
function answerIfClean(bytes: Uint8Array, given: CheckOptions["problem"], name: string): Uint8Array | undefined {
  const id = guessProblem(bytes);
  try {
    return id && (given ?? id) === id ? solverOf(BUILTINS[id], name)?.(bytes) : undefined;
  } catch (error) {
    if (error === NOT_CLEAN) return undefined;
    throw error;
  }
}

function answerTo(bytes: Uint8Array, given: CheckOptions["problem"], name: string): Uint8Array {
  const [instance, problem] = validated(bytes, given);
  if ("failure" in instance) {
    const { cause, detail } = instance.failure;
    throw cause instanceof InvalidInstanceError ? cause : new InvalidInstanceError(detail, { cause });
  }
  const solve = solverOf(problem, name) ?? refuse(problem, "solver", problem.solvers, name);
  const { answers, failure } = callSolver(solve, instance.input, 1);
  if (failure) throw failure.cause;
  return answers[0];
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
  const bytes = bytesOf(input);
  const answer = answerIfClean(bytes, problem, solver) ?? answerTo(bytes, problem, solver);
  if (into) return copyInto(into, answer);
  return typeof input === "string" ? toText(answer) : copyOf(answer);
}

/** No answer is blamed for an instance without a solution. */
function findingFor(bytes: Uint8Array, answer: Uint8Array, given: CheckOptions["problem"]): Finding {
  const [instance, problem] = validated(bytes, given);
  if ("failure" in instance) return rules.validatorFinding(instance.failure);
  if (!problem.check) return { ...rules.missingReferenceFinding(undefined), detail: "the problem has no checker" };
  const output = callChecker(problem.check, instance.input, answer);
  const finding = rules.checkerFinding(output);
  if ("failure" in output && finding.verdict === "JE") throw output.failure.cause;
  const solve = isSolverFault(finding.verdict) && defaultChoice(problem.solvers);
  return (solve && rules.infeasibilityFinding(callSolver(solve, instance.input, 1))) || finding;
}

export function check(
  input: string | Uint8Array,
  output: string | Uint8Array,
  options: CheckOptions = {},
): CheckResult {
  requireKnownKeys("check", options, KEYS);
  const { verdict, detail, metrics } = findingFor(bytesOf(input), bytesOf(output), options.problem);
  const score = metrics?.[SCORE];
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
  return toText(generateWithProblem(problem, { family, n, seed }));
}
