// One adapter for each kind of solver.
import { InfeasibleInstanceError, messageOf, pictureOf, SolvepoolError } from "../core/errors.ts";
import type { Limits } from "../core/options.ts";
import type { Finding } from "../core/verdict.ts";
import { NOT_CLEAN } from "../problems/clean-grid.ts";
import { BUILTINS } from "../problems/index.ts";
import { generateBytes } from "../problems/single.ts";
import type { Plan, SolverSpec } from "./protocol.ts";
import { type Timed, timeCalls } from "./timing.ts";

export interface Attempt {
  /** One for each call; none after a fault. */
  answers: Uint8Array[];
  fault?: Finding;
  solveMs?: number;
  cpuMs?: number;
  peakKb?: number;
}

export type Runner = (input: Uint8Array, limits: Limits, calls: number) => Attempt | Promise<Attempt>;

export function infeasibility(error: InfeasibleInstanceError): Finding {
  return { verdict: "INFEASIBLE", detail: error.message, picture: pictureOf(error) };
}

/** Throws NOT_CLEAN on input that has yet to be cleaned. */
function builtinRunner({ problem, name }: SolverSpec & { kind: "builtin" }): Runner {
  const solve = BUILTINS[problem].solvers.get(name);
  if (!solve) throw new SolvepoolError(`the solver ${name} is not available on this machine`);
  // The first call loads and compiles code, which is no part of any instance's time.
  solve(generateBytes({ problem, n: 2 }));
  return (input, _limits, calls) => {
    try {
      return timeCalls(solve, calls === 1 ? [input] : new Array(calls).fill(input)) as Timed;
    } catch (error) {
      if (error === NOT_CLEAN) throw error;
      if (error instanceof InfeasibleInstanceError) return { answers: [], fault: infeasibility(error) };
      return { answers: [], fault: { verdict: "RTE", detail: messageOf(error) } };
    }
  };
}

export async function openRunner(solver: SolverSpec, plan: Plan): Promise<Runner> {
  if (solver.kind === "builtin") return builtinRunner(solver);
  if (solver.kind === "module") return (await import("./modules/module-runner.ts")).moduleRunner(solver, plan.cwd);
  return (await import("./processes/program-runner.ts")).programRunner(solver.command, plan);
}
