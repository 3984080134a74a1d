// What `--oracle` and `--gen` name.

import { resolve } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import type { Request } from "../core/options.ts";
import type { GeneratorSpec, SolverSpec } from "../engine/protocol.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import { programFromLine } from "./commands.ts";
import type { Remarks } from "./fingerprint.ts";
import { isSolverFile } from "./languages.ts";
import { chooseVariants, ownSolvers } from "./solvers.ts";
import { Sweep } from "./variants.ts";

async function blaming<T>(flag: string, choosing: Promise<T>): Promise<T> {
  return choosing.catch((error) => {
    throw error instanceof SolvepoolError ? new SolvepoolError(`${flag}: ${error.message}`) : error;
  });
}

/** What `--solver` would not take is a command. It runs as the solvers' programs do, and may always exit with 0. */
export async function chooseOracle(
  name: string,
  request: Request,
  problem: ChosenProblem,
): Promise<SolverSpec & Remarks> {
  const cwd = request.oracleCwd ?? request.cwd;
  const isOwn = ["default", "all", ...ownSolvers(problem).flatMap((own) => own.map(({ label }) => label))].includes(
    name,
  );
  const isSolver = isOwn || (isSolverFile(name) && (isFile(resolve(cwd, name)) || !/\s/.test(name)));
  const shared = { ...request, cwd, okExit: [0, ...(request.okExit ?? [])], sweep: new Sweep() };
  const {
    variants: [oracle, ...others],
  } = await blaming("--oracle", chooseVariants([isSolver ? name : { cmd: name }], problem, shared));
  if (others.length === 0) return oracle;
  throw new SolvepoolError(`--oracle takes one solver, and ${name} stands for several; name one, or its --problem`);
}

export async function chooseGenerator(line: string, cwd: string): Promise<GeneratorSpec & Remarks> {
  return { label: line.trim(), ...(await blaming("--gen", programFromLine(line, cwd))) };
}
