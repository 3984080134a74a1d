import { SolvepoolError } from "../core/errors.ts";
import { limitsOf, type Request, type SolverChoice } from "../core/options.ts";
import type { Plan } from "../engine/protocol.ts";
import { type ChosenProblem, chooseProblem } from "./problem.ts";
import { chooseSolvers } from "./solvers.ts";

export interface Planned {
  plan: Plan;
  problem: ChosenProblem;
  warnings: string[];
}

/** Words an error so that it says where the option came from. */
type Blame = (option: string, cause: string) => Error;

/** Finds, compiles and loads all that a request names. Whatever is wrong with it fails here, once. */
export async function makePlan(request: Request, defaultSolvers: SolverChoice[], blame?: Blame): Promise<Planned> {
  const { cwd } = request;
  const limits = limitsOf(request);
  const under = <T>(key: string, step: Promise<T>): Promise<T> =>
    step.catch((error) => Promise.reject(blame && error instanceof SolvepoolError ? blame(key, error.message) : error));
  const problem = await under("problem", chooseProblem(request.problem, cwd));
  const checker =
    request.checker === undefined
      ? problem.checker
      : await under(
          "checker",
          (await import("./checker.ts")).chooseChecker(request.checker, request.checkerCwd ?? cwd),
        );
  const choices = request.solvers?.length ? request.solvers : defaultSolvers;
  const solvers = await under("solvers", chooseSolvers(choices, problem, cwd));
  const hasPrograms = solvers.some(({ kind }) => kind === "program");
  const { launcher, lacking } = hasPrograms || checker ? await (await import("./compile.ts")).buildLauncher(cwd) : {};
  const warning = `cpu_ms and peak_kb are empty, and solve_ms includes a few ms of starting the process: ${lacking}`;
  return {
    plan: { cwd, problem: problem.spec, checker, solvers, limits, launcher },
    problem,
    warnings: hasPrograms && lacking ? [warning] : [],
  };
}
