import { InfeasibleInstanceError, InvalidInstanceError, SolvepoolError } from "../core/errors.ts";
import { type CheckResult, isSuccess } from "../core/verdict.ts";
import { BUILTINS, isBuiltinId } from "../problems/index.ts";
import { solve as solveBuiltin } from "../problems/single.ts";
import { EXIT, printError } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";
import { readOperand } from "./operands.ts";

type Solved = CheckResult & { answer?: Uint8Array };

/** The name of the built-in solver, if the options need neither a thread nor a process. */
function directSolver({ problem, checker, solvers = [], timeoutMs }: Flags<"solve">): string | undefined {
  const [choice = "default"] = solvers;
  const name = typeof choice === "string" ? choice : "solver" in choice ? choice.solver : "";
  const builtin = name === "default" || Object.values(BUILTINS).some((own) => own.solvers.has(name));
  return builtin && (problem === undefined || isBuiltinId(problem)) && (checker ?? timeoutMs) === undefined
    ? name
    : undefined;
}

async function solveWith(input: Uint8Array, options: Flags<"solve">): Promise<Solved> {
  const solver = directSolver(options);
  if (solver === undefined) {
    const { result, answer } = await (await import("../commands/one-instance.ts")).solveOne(input, {
      ...options,
      cwd: process.cwd(),
    });
    return { verdict: result.verdict, detail: result.extras?.detail ?? "", answer };
  }
  try {
    return { verdict: "UNCHECKED", detail: "", answer: solveBuiltin(input, { problem: options.problem, solver }) };
  } catch (error) {
    if (error instanceof InvalidInstanceError) return { verdict: "INVALID", detail: error.message };
    if (error instanceof InfeasibleInstanceError) return { verdict: "INFEASIBLE", detail: error.message };
    throw error;
  }
}

export const solve: CommandDefinition<"solve"> = {
  name: "solve",
  description: "one instance to its answer on stdout",
  operands: [["[file]", "the instance (default: standard input)"]],
  examples: ["solve board.in", "solve --solver fewest < floor.in"],
  async act(flags, [file = "-"]) {
    const { solvers = [] } = flags;
    if (solvers.length > 1 || solvers.some((choice) => (choice as { solver?: string }).solver === "all"))
      throw new SolvepoolError("solve takes one solver");
    const { verdict, detail, answer } = await solveWith(await readOperand(file), flags);
    if (answer) process.stdout.write(answer);
    if (isSuccess(verdict)) return;
    printError(`${file === "-" ? "standard input" : file}: ${verdict}: ${detail}`);
    process.exitCode = EXIT.found;
  },
};
