// A problem whose code runs in this thread: a built-in one, a library user's, or a module's inside its host.

import { SolvepoolError } from "../../core/errors.ts";
import { defaultAmong, type Problem } from "../../core/problem.ts";
import { createRandom } from "../../core/random.ts";
import { tokenChecker } from "../checkers/tokens.ts";
import { failureOf } from "../failures.ts";
import type { Recipe } from "../items.ts";
import type { Checker, CheckerOutput, Instance, ProblemParts, Validation } from "../parts.ts";
import { localSolver } from "../solvers/local.ts";

function instanceOf({ id, size, inBounds }: Problem, input: Uint8Array): Instance {
  const n = size(input);
  return { problem: id, input, n: Number.isFinite(n) ? n : undefined, inBounds: inBounds && Boolean(inBounds(input)) };
}

/** Whatever `validate` throws is a complaint about the instance. */
export function validateAs(problem: Problem, bytes: Uint8Array): Validation {
  let input: Uint8Array;
  try {
    input = problem.clean(bytes);
  } catch (error) {
    return { problem: problem.id, failure: { ...failureOf(error), kind: "invalid" } };
  }
  return instanceOf(problem, input);
}

export function generateAs({ id, families }: Problem, { family, n, seed }: Recipe): Uint8Array {
  const make = families.get(family);
  if (!make) throw new SolvepoolError(`${id || "the problem"} has no family ${family}`);
  return make(n, createRandom(seed));
}

export function checkAs(check: NonNullable<Problem["check"]>, ...operands: Parameters<typeof check>): CheckerOutput {
  try {
    return check(...operands);
  } catch (error) {
    return { failure: failureOf(error) };
  }
}

function checkerOf({ check, needsReference }: Problem): Checker {
  if (!check) return tokenChecker();
  return {
    reference: needsReference ? "optional" : "unused",
    check: ({ input }, answer, { reference }) => checkAs(check, input, answer, reference),
  };
}

export function localParts(problem: Problem): ProblemParts {
  const solve = defaultAmong(problem.solvers);
  return {
    validator: (bytes) => validateAs(problem, bytes),
    checker: checkerOf(problem),
    defaultSolver: solve && localSolver(solve),
    generator: { generate: (recipe) => ({ bytes: generateAs(problem, recipe) }) },
    shrinker: problem.shrink,
  };
}
