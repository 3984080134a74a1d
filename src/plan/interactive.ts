// What planning must know of an interactor, and what makes no sense beside one.

import { readFileSync } from "node:fs";
import { attempt, SolvepoolError } from "../core/errors.ts";
import type { Request } from "../core/options.ts";
import { compact, listed } from "../core/words.ts";
import { type CheckerSpec, type SolverSpec, takesPath } from "../engine/protocol.ts";
import { programFlagsIn } from "./candidates.ts";
import type { ChosenProblem } from "./chosen-problem.ts";

const NO_RESULT = "--result reads an answer, and here the interactor judges the dialogue";

/**
 * testlib opens the reference answer in any case, and fails by itself if it reads past the end. A program that was built
 * with it has the heading of its help.
 */
export const isBuiltWithTestlib = ({ protocol, source, command }: CheckerSpec): boolean =>
  protocol === "testlib" &&
  source !== undefined &&
  attempt(() => readFileSync(command.words[0]).includes("TESTLIB %s")) === true;

/** Call this before the solvers are built. */
export function requireInteractiveOptions({ protocol }: CheckerSpec, request: Request, problem: ChosenProblem): void {
  const { spec, checker: validator, packageFolder } = problem;
  const [cause] = compact(
    !request.solvers?.length && "it needs a solver of yours; give one with --solver or --cmd",
    spec.kind === "builtin" && "no built-in problem is interactive; give instances of your own, or for stress a --gen",
    spec.kind === "module" && spec.hasChecker && `the problem ${spec.id} has a checker of its own`,
    validator && `the package ${packageFolder} has a validator of its own, and is not interactive`,
    request.checker !== undefined &&
      protocol !== "testlib" &&
      `--checker judges the output of a testlib: interactor, and a ${protocol}: interactor gives the verdict itself`,
    request.oracle !== undefined &&
      "--oracle gives a solver's answers, and here a solver has none; put any reference answers beside the instances",
    Boolean(request.result?.length) && NO_RESULT,
  );
  if (cause) throw new SolvepoolError(`an interactor cannot be used: ${cause}`);
}

function findObstacle(solver: SolverSpec): string | undefined {
  if (solver.kind === "builtin") return "it is built in, and only a program can talk to one";
  if (solver.kind === "module")
    return "it is a module, and only a program can talk to one; give a script that uses stdin and stdout as --cmd 'node FILE'";
  const { inputFile, outputFile, graceMs } = solver.settings ?? {};
  const flags = listed(programFlagsIn({ inputFile, outputFile, graceMs }));
  return compact(
    flags && `it talks through stdin and stdout until the dialogue ends, so it cannot take ${flags}`,
    takesPath(solver) && "{} would show it the instance, which only the interactor may see",
    solver.patterns?.result !== undefined && NO_RESULT,
  )[0];
}

export function requireInteractiveSolvers(solvers: SolverSpec[]): void {
  for (const solver of solvers) {
    const cause = findObstacle(solver);
    if (cause) throw new SolvepoolError(`${solver.label} cannot run with an interactor: ${cause}`);
  }
}
