// The library's synchronous calls: `solve`, `check` and `generate`. Each calls a problem's code directly, in the
// caller's thread and with no limits.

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
  /** A built-in id, or a problem made with `defineProblem`. By default it is recognised from the instance. */
  problem?: string | Problem;
}

export interface SolveOptions extends CheckOptions {
  solver?: string;
  /** A buffer for the answer. `solve` then returns a view of the part that it has filled. */
  into?: Uint8Array;
}

export interface GenerateOptions {
  problem: string | Problem;
  n: number;
  family?: string;
  seed?: number;
}

/** Each call accepts the options of all three, so that a caller can pass the same object to each. */
const OPTION_KEYS = ["problem", "solver", "into", "n", "family", "seed"];

/** Up to this size, a plain `new Uint8Array` is the fastest way to copy an answer. */
const SMALL_ANSWER_BYTES = 1024;

/** Resolves the name of a solver or a family, where "default" means the first. Returns undefined if it is unknown. */
function resolveName(choices: ReadonlyMap<string, unknown>, name: string): string | undefined {
  if (name === "default") return choices.keys().next().value;
  return choices.has(name) ? name : undefined;
}

function throwUnknownChoice({ id }: Problem, kind: string, choices: ReadonlyMap<string, unknown>, name: string): never {
  const instead = choices.size === 0 ? "" : ` ${quoted(name)}; it has ${listed([...choices.keys()])}`;
  throw new SolvepoolError(`${id || "the problem"} has no ${kind}${instead}`);
}

function requireBytes(data: string | Uint8Array): Uint8Array {
  if (typeof data === "string" || ArrayBuffer.isView(data)) return toBytes(data);
  throw new TypeError(`expected a string or a Uint8Array, got ${data === null ? "null" : typeof data}`);
}

/** Validates an instance as `run` would. Also returns its problem, which is recognised unless it is `given`. */
function validate(bytes: Uint8Array, given: CheckOptions["problem"]): [Validation, Problem] {
  // These calls report neither the instance's size nor whether it is in bounds, so that code is skipped.
  if (given && typeof given === "object")
    return [validateWithProblem({ ...given, size: () => 0, inBounds: undefined }, bytes), given];
  const validation = validateBuiltin(
    bytes,
    given === undefined || given === null ? undefined : (builtinProblem(`${given}`).id as BuiltinId),
  );
  return [validation, BUILTINS[validation.problem as BuiltinId]];
}

const findSolver = ({ solvers }: Problem, name: string): Solver | undefined =>
  solvers.get(resolveName(solvers, name) ?? name);

/**
 * The fast path: a built-in solver validates as it parses, so a clean instance is read only once. Returns undefined if
 * the instance is not clean, or the solver is not built in.
 */
function solveIfClean(bytes: Uint8Array, given: CheckOptions["problem"], name: string): Uint8Array | undefined {
  const id = guessProblem(bytes);
  try {
    return id && (given ?? id) === id ? findSolver(BUILTINS[id], name)?.(bytes) : undefined;
  } catch (error) {
    if (error === NOT_CLEAN) return undefined;
    throw error;
  }
}

function validateAndSolve(bytes: Uint8Array, given: CheckOptions["problem"], name: string): Uint8Array {
  const [instance, problem] = validate(bytes, given);
  if ("failure" in instance) {
    const { cause, detail } = instance.failure;
    throw cause instanceof InvalidInstanceError ? cause : new InvalidInstanceError(detail, { cause });
  }
  const solve = findSolver(problem, name) ?? throwUnknownChoice(problem, "solver", problem.solvers, name);
  const { answers, failure } = callSolver(solve, instance.input, 1);
  if (failure) throw failure.cause;
  return answers[0];
}

/** A large answer goes into a buffer that is not zeroed first, since zeroing would take longer than the copy. */
function copyToNewBuffer(answer: Uint8Array): Uint8Array {
  if (answer.length <= SMALL_ANSWER_BYTES) return new Uint8Array(answer);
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

/**
 * Returns the answer to one instance, without checking it.
 * @throws InvalidInstanceError, InfeasibleInstanceError
 */
export function solve(input: string | Uint8Array, options: SolveOptions & { into: Uint8Array }): Uint8Array;
export function solve(input: string, options?: SolveOptions): string;
export function solve(input: Uint8Array, options?: SolveOptions): Uint8Array;
export function solve(input: string | Uint8Array, options: SolveOptions = {}): string | Uint8Array {
  requireKnownKeys("solve", options, OPTION_KEYS);
  const { problem, solver = "default", into } = options;
  if (into !== undefined && !types.isUint8Array(into)) throw new TypeError("into must be a Uint8Array");
  const bytes = requireBytes(input);
  const answer = solveIfClean(bytes, problem, solver) ?? validateAndSolve(bytes, problem, solver);
  if (into) return copyInto(into, answer);
  return typeof input === "string" ? toText(answer) : copyToNewBuffer(answer);
}

function judge(bytes: Uint8Array, answer: Uint8Array, given: CheckOptions["problem"]): Finding {
  const [instance, problem] = validate(bytes, given);
  if ("failure" in instance) return rules.validatorFinding(instance.failure);
  if (!problem.check) return { ...rules.missingReferenceFinding(undefined), detail: "the problem has no checker" };
  const output = callChecker(problem.check, instance.input, answer);
  const finding = rules.checkerFinding(output);
  if ("failure" in output && finding.verdict === "JE") throw output.failure.cause;
  // A rejected answer is not at fault if the instance has no solution, which the default solver can tell.
  const solve = isSolverFault(finding.verdict) && defaultChoice(problem.solvers);
  return (solve && rules.infeasibilityFinding(callSolver(solve, instance.input, 1))) || finding;
}

/** Judges an answer to one instance with the problem's checker. */
export function check(
  input: string | Uint8Array,
  output: string | Uint8Array,
  options: CheckOptions = {},
): CheckResult {
  requireKnownKeys("check", options, OPTION_KEYS);
  const { verdict, detail, metrics } = judge(requireBytes(input), requireBytes(output), options.problem);
  const score = metrics?.[SCORE];
  return score === undefined ? { verdict, detail } : { verdict, detail, score };
}

/** Generates one instance of size `n`. The same options always give the same instance. */
export function generate(options: GenerateOptions): string {
  requireKnownKeys("generate", options, OPTION_KEYS);
  const { problem: given, n, family: wanted = "default", seed = 1 } = options;
  const problem = typeof given === "string" ? builtinProblem(given) : given;
  requireSize(typeof given === "string" ? given : "", n);
  if (!Number.isSafeInteger(seed)) throw new SolvepoolError(`the seed must be an integer, not ${seed}`);
  const family =
    resolveName(problem.families, wanted) ?? throwUnknownChoice(problem, "generator family", problem.families, wanted);
  return toText(generateWithProblem(problem, { family, n, seed }));
}
