// For gate.json: the built-in problems as one problem, and their default solvers as one module. A built-in solver is
// always today's, but a module has revisions.

import { defaultChoice, defineProblem, type Problem, type Solver } from "../src/core/problem.ts";
import { BUILTINS, guessProblem, recogniseProblem } from "../src/problems/index.ts";

const findProblem = (input: Uint8Array): Problem => BUILTINS[guessProblem(input) ?? recogniseProblem(input)];

export const solveBytes: Solver = (input) => (defaultChoice(findProblem(input).solvers) as Solver)(input);

export default defineProblem({
  id: "built-ins",
  data: "bytes",
  check: (input, output) => findProblem(input).check?.(input, output) ?? false,
});
