import { sizeOfInstance } from "../../core/instance-size.ts";
import { tokenChecker } from "../checkers/tokens.ts";
import type { ProblemParts } from "../parts.ts";

/** A problem of which nothing is known: instances reach the solver untouched. */
export function genericParts(id: string): ProblemParts {
  return {
    validator: (input) => ({ problem: id, input, n: sizeOfInstance(input), inBounds: undefined }),
    checker: tokenChecker(),
  };
}
