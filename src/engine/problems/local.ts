// Problems whose code runs in this thread: a built-in, a library user's, a module's inside its host, or the generic
// one.

import { SolvepoolError } from "../../core/errors.ts";
import { guessInstanceSize } from "../../core/instance-size.ts";
import { defaultChoice, type Problem } from "../../core/problem.ts";
import { createRandom } from "../../core/random.ts";
import { tokenChecker } from "../checkers/tokens.ts";
import { failureFromError } from "../failures.ts";
import type { Recipe } from "../items.ts";
import type { Checker, CheckerOutput, Instance, ProblemParts, Validation } from "../parts.ts";
import { localSolver } from "../solvers/local.ts";

function describeInstance({ id, size, inBounds }: Problem, input: Uint8Array): Instance {
  const n = size(input);
  return { problem: id, input, n: Number.isFinite(n) ? n : undefined, inBounds: inBounds && Boolean(inBounds(input)) };
}

/** Anything that the problem's validator throws makes the instance invalid. */
export function validateWithProblem(problem: Problem, bytes: Uint8Array): Validation {
  let input: Uint8Array;
  try {
    input = problem.clean(bytes);
  } catch (error) {
    return { problem: problem.id, failure: { ...failureFromError(error), kind: "invalid" } };
  }
  return describeInstance(problem, input);
}

export function generateWithProblem({ id, families }: Problem, { family, n, seed }: Recipe): Uint8Array {
  const generate = families.get(family);
  if (!generate) throw new SolvepoolError(`${id || "the problem"} has no family ${family}`);
  return generate(n, createRandom(seed));
}

export function callChecker(
  check: NonNullable<Problem["check"]>,
  ...operands: Parameters<typeof check>
): CheckerOutput {
  try {
    return check(...operands);
  } catch (error) {
    return { failure: failureFromError(error) };
  }
}

function localChecker({ check, needsReference }: Problem): Checker {
  if (!check) return tokenChecker();
  return {
    reference: needsReference ? "optional" : "unused",
    check: ({ input }, answer, { reference }) => callChecker(check, input, answer, reference),
  };
}

export function localParts(problem: Problem): ProblemParts {
  const solve = defaultChoice(problem.solvers);
  return {
    validator: (bytes) => validateWithProblem(problem, bytes),
    checker: localChecker(problem),
    defaultSolver: solve && localSolver(solve),
    generator: { generate: (recipe) => ({ bytes: generateWithProblem(problem, recipe) }) },
    shrinker: problem.shrink,
  };
}

/** A problem of which nothing is known. Its instances reach the solver unchanged. */
export function genericParts(id: string): ProblemParts {
  return {
    validator: (input) => ({ problem: id, input, n: guessInstanceSize(input), inBounds: undefined }),
    checker: tokenChecker(),
  };
}
