// The library's synchronous calls, each on a single instance.
import { toBytes, toText } from "../core/bytes.ts";
import { InfeasibleInstanceError, InvalidInstanceError, messageOf, SolvepoolError } from "../core/errors.ts";
import type { Problem } from "../core/problem.ts";
import { createRandom } from "../core/random.ts";
import type { CheckResult } from "../core/verdict.ts";
import { grouped, listed, quoted } from "../core/words.ts";
import { NOT_CLEAN } from "./clean-grid.ts";
import { BUILTIN_IDS, BUILTINS, builtinProblem, LARGEST_N } from "./index.ts";
import { guessProblem, recogniseProblem } from "./recognise.ts";

export interface CheckOptions {
  /** A built-in id, or a problem made with `defineProblem`. Default: recognised from the content. */
  problem?: string | Problem;
}

export interface SolveOptions extends CheckOptions {
  solver?: string;
}

export interface GenerateOptions {
  problem: string | Problem;
  n: number;
  family?: string;
  seed?: number;
}

function namedProblem(problem: string | Problem): Problem {
  return typeof problem === "string" ? builtinProblem(problem) : problem;
}

function choose<T>(problem: Problem, kind: string, choices: ReadonlyMap<string, T>, name = "default"): T {
  const choice = name === "default" ? choices.values().next().value : choices.get(name);
  if (choice) return choice;
  const subject = problem.id || "the problem";
  if (choices.size === 0) throw new SolvepoolError(`${subject} has no ${kind}`);
  throw new SolvepoolError(`${subject} has no ${kind} ${quoted(name)}; it has ${listed([...choices.keys()])}`);
}

function bytesOf(data: string | Uint8Array): Uint8Array {
  if (typeof data === "string" || ArrayBuffer.isView(data)) return toBytes(data);
  throw new TypeError(`expected a string or a Uint8Array, got ${data === null ? "null" : typeof data}`);
}

function admit(input: Uint8Array, options: CheckOptions): { problem: Problem; clean: Uint8Array } {
  const problem = namedProblem(options.problem ?? recogniseProblem(input));
  try {
    return { problem, clean: problem.clean(input) };
  } catch (error) {
    throw error instanceof InvalidInstanceError ? error : new InvalidInstanceError(messageOf(error), { cause: error });
  }
}

function solveBytes(input: Uint8Array, options: SolveOptions): Uint8Array {
  const guess = guessProblem(input);
  if (guess && (options.problem ?? guess) === guess) {
    const { solvers } = BUILTINS[guess];
    const solver = options.solver === undefined ? solvers.values().next().value : solvers.get(options.solver);
    try {
      // A built-in solver validates as it parses, so clean input is read once.
      if (solver) return solver(input);
    } catch (error) {
      if (error !== NOT_CLEAN) throw error;
    }
  }
  const { problem, clean } = admit(input, options);
  return choose(problem, "solver", problem.solvers, options.solver)(clean);
}

/** @throws InvalidInstanceError, InfeasibleInstanceError */
export function solve(input: string, options?: SolveOptions): string;
export function solve(input: Uint8Array, options?: SolveOptions): Uint8Array;
export function solve(input: string | Uint8Array, options: SolveOptions = {}): string | Uint8Array {
  const answer = solveBytes(bytesOf(input), options);
  return typeof input === "string" ? toText(answer) : new Uint8Array(answer);
}

export function check(
  input: string | Uint8Array,
  output: string | Uint8Array,
  options: CheckOptions = {},
): CheckResult {
  try {
    const { problem, clean } = admit(bytesOf(input), options);
    if (!problem.check) return { verdict: "UNCHECKED", detail: "the problem has no checker" };
    const { verdict, detail } = problem.check(clean, bytesOf(output));
    // No answer is wrong when there is no right one.
    if (verdict === "WA") problem.solvers.values().next().value?.(clean);
    return { verdict, detail };
  } catch (error) {
    if (error instanceof InvalidInstanceError) return { verdict: "INVALID", detail: error.message };
    if (error instanceof InfeasibleInstanceError) return { verdict: "INFEASIBLE", detail: error.message };
    throw error;
  }
}

export function requireSize(problem: string | Problem, n: number): void {
  const builtin = BUILTIN_IDS.find((id) => id === problem);
  if (Number.isSafeInteger(n) && (builtin ? n >= 1 && n <= LARGEST_N[builtin] : n >= 0)) return;
  const bounds = builtin ? ` from 1 to ${grouped(LARGEST_N[builtin])} for ${builtin}` : "";
  throw new SolvepoolError(`n must be a whole number${bounds}, not ${n}`);
}

export function generateBytes({ problem: name, n, family, seed = 1 }: GenerateOptions): Uint8Array {
  const problem = namedProblem(name);
  requireSize(name, n);
  if (!Number.isSafeInteger(seed)) throw new SolvepoolError(`the seed must be an integer, not ${seed}`);
  return choose(problem, "generator family", problem.families, family)(n, createRandom(seed));
}

/** The same options always give the same instance. */
export function generate(options: GenerateOptions): string {
  return toText(generateBytes(options));
}
