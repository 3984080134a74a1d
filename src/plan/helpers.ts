// Finds and builds the helpers that `--checker`, `--interactor`, `--oracle` and `--gen` name. Most runs never load this.

import { resolve } from "node:path";
import { SolvepoolError, withErrorPlaceAsync } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import type { Request } from "../core/options.ts";
import { listed } from "../core/words.ts";
import { CHECKER_PROTOCOLS, type CheckerProtocolName } from "../engine/checkers/protocols.ts";
import { baseSolverLabel, type CheckerSpec, type GeneratorSpec, type SolverSpec } from "../engine/protocol.ts";
import { problemSolvers } from "./candidates.ts";
import { chooseVariants } from "./choose-variants.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import { programFromLine } from "./command-line.ts";
import { isSolverFile } from "./languages.ts";
import type { PlanningNotes } from "./read-set.ts";
import { Sweep } from "./sweep.ts";

type Helper<Spec> = Promise<(Spec & PlanningNotes) | undefined>;

export async function chooseJudge(
  role: "checker" | "interactor",
  request: Request,
  problem: ChosenProblem,
): Helper<CheckerSpec> {
  const { [role]: line, [`${role}Cwd` as const]: cwd = request.cwd } = request;
  if (line === undefined) return problem[role];
  const names = Object.keys(CHECKER_PROTOCOLS) as CheckerProtocolName[];
  const protocol = names.find((name) => line.startsWith(`${name}:`));
  if (protocol) return { protocol, ...(await programFromLine(line.slice(protocol.length + 1), cwd)) };
  const forms = names.map((name) => `${name}:COMMAND`);
  throw new SolvepoolError(`--${role} takes ${listed(forms, "or")}, not ${line}`);
}

/** The oracle is a solver if `--solver` would take the name, and else a command. It may always exit with 0. */
export async function chooseOracle(request: Request, problem: ChosenProblem): Helper<SolverSpec> {
  const { oracle: name, oracleCwd: cwd = request.cwd } = request;
  if (name === undefined) return undefined;
  const isProblemSolver = ["default", "all", ...problemSolvers(problem).flat().map(baseSolverLabel)].includes(name);
  const isSolver = isProblemSolver || (isSolverFile(name) && (isFile(resolve(cwd, name)) || !/\s/.test(name)));
  const context = { ...request, cwd, okExit: [0, ...(request.okExit ?? [])], sweep: new Sweep() };
  const { variants } = await withErrorPlaceAsync(
    "--oracle",
    chooseVariants([isSolver ? name : { cmd: name }], problem, context),
  );
  if (variants.length === 1) return variants[0];
  throw new SolvepoolError(`--oracle takes one solver, and ${name} stands for several; name one, or its --problem`);
}

export async function chooseGenerator({ gen, genCwd, cwd }: Request & { gen?: string }): Helper<GeneratorSpec> {
  if (gen === undefined) return undefined;
  return {
    label: gen.trim(),
    ...(await withErrorPlaceAsync("--gen", programFromLine(gen, genCwd ?? cwd, { fills: ["seed", "n"] }))),
  };
}
