import type { Command } from "commander";
import { InfeasibleInstanceError, InvalidInstanceError, SolvepoolError } from "../core/errors.ts";
import { type CheckResult, isSuccess } from "../core/verdict.ts";
import type { PlanOptions } from "../plan/options.ts";
import { BUILTINS, isBuiltinId } from "../problems/index.ts";
import { solve } from "../problems/single.ts";
import { EXIT, printError } from "./console.ts";
import { addLimitFlags, addPlanFlags, examples, type PlanFlags } from "./flags.ts";
import { readOperand } from "./operands.ts";

type Solved = CheckResult & { answer?: Uint8Array };

/** The name of the built-in solver, if the options need neither a thread nor a process. */
function directSolver({ problem, checker, solvers = [], timeoutMs }: PlanOptions): string | undefined {
  const [choice = "default"] = solvers;
  const name = typeof choice === "string" ? choice : "solver" in choice ? choice.solver : "";
  const builtin = name === "default" || Object.values(BUILTINS).some((own) => own.solvers.has(name));
  return builtin && (problem === undefined || isBuiltinId(problem)) && (checker ?? timeoutMs) === undefined
    ? name
    : undefined;
}

async function solveWith(input: Uint8Array, options: PlanOptions): Promise<Solved> {
  const solver = directSolver(options);
  if (solver === undefined) {
    const { result, answer } = await (await import("../commands/one-instance.ts")).solveOne(input, {
      ...options,
      cwd: process.cwd(),
    });
    return { verdict: result.verdict, detail: result.extras?.detail ?? "", answer };
  }
  try {
    return { verdict: "UNCHECKED", detail: "", answer: solve(input, { problem: options.problem, solver }) };
  } catch (error) {
    if (error instanceof InvalidInstanceError) return { verdict: "INVALID", detail: error.message };
    if (error instanceof InfeasibleInstanceError) return { verdict: "INFEASIBLE", detail: error.message };
    throw error;
  }
}

export function addSolve(program: Command): void {
  const command = program
    .command("solve")
    .description("one instance to its answer on stdout")
    .argument("[file]", "the instance", "-");
  const planOf = addPlanFlags(command);
  addLimitFlags(command)
    .addHelpText("after", examples("solve board.in", "solve --solver fewest < floor.in"))
    .action(async (file: string, flags: PlanFlags & { solver?: string }) => {
      const options = planOf(flags);
      if ((options.solvers?.length ?? 0) > 1 || flags.solver === "all")
        throw new SolvepoolError("solve takes one solver");
      const { verdict, detail, answer } = await solveWith(await readOperand(file), options);
      if (answer) process.stdout.write(answer);
      if (isSuccess(verdict)) return;
      printError(`${file === "-" ? "standard input" : file}: ${verdict}: ${detail}`);
      process.exitCode = EXIT.found;
    });
}
