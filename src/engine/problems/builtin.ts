// Presents all the built-in problems as one, since each file's content says which problem it belongs to.
import { UNKNOWN_PROBLEM } from "../../core/result.ts";
import {
  BUILTIN_IDS,
  BUILTINS,
  type BuiltinId,
  drawInstance,
  guessProblem,
  mayBeInfeasible,
  recogniseProblem,
  tryRecognise,
} from "../../problems/index.ts";
import { failureFromError } from "../failures.ts";
import type { ProblemParts, Solver, Validation } from "../parts.ts";
import { localParts, validateWithProblem } from "./local.ts";

const PARTS = Object.fromEntries(BUILTIN_IDS.map((id) => [id, localParts(BUILTINS[id])]));

/** Validates a file as the problem that it looks like, or as `fallback` if it looks like none. */
function validateAsRecognised(bytes: Uint8Array, fallback: BuiltinId | undefined): Validation {
  const guess = guessProblem(bytes);
  const guessed = guess && validateWithProblem(BUILTINS[guess], bytes);
  // A clean file is spared the slower recognition.
  if (guessed && "input" in guessed && guessed.input === bytes) return guessed;
  try {
    const id = fallback ? (tryRecognise(bytes) ?? fallback) : recogniseProblem(bytes);
    return guessed && id === guess ? guessed : validateWithProblem(BUILTINS[id], bytes);
  } catch (error) {
    return { problem: UNKNOWN_PROBLEM, failure: failureFromError(error) };
  }
}

/** If a problem is `named`, another problem's file is invalid, and the result's `problem` says which it belongs to. */
export function validateBuiltin(bytes: Uint8Array, named: BuiltinId | undefined): Validation {
  const validation = validateAsRecognised(bytes, named);
  const { problem } = validation;
  if (!named || problem === named) return validation;
  if ("input" in validation) {
    return { problem, failure: { kind: "invalid", detail: `it is an instance of ${problem}, not of ${named}` } };
  }
  const asNamed = validateWithProblem(BUILTINS[named], bytes);
  return "input" in asNamed ? asNamed : { ...asNamed, problem };
}

export function builtinParts(named: BuiltinId | undefined): ProblemParts {
  return {
    validator: (bytes) => validateBuiltin(bytes, named),
    checker: {
      reference: "unused",
      check: (instance, answer, context) => PARTS[instance.problem].checker.check(instance, answer, context),
    },
    defaultSolver: {
      solve: (instance, context) => (PARTS[instance.problem].defaultSolver as Solver).solve(instance, context),
    },
    provesFirst: ({ problem }) => mayBeInfeasible(problem),
    generator: named && PARTS[named].generator,
    shrinker: named && PARTS[named].shrinker,
    draw: drawInstance,
  };
}
