// What `--checker`, `--oracle` and `--gen` name.

import { resolve } from "node:path";
import { blaming, SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import type { Request } from "../core/options.ts";
import { listed } from "../core/words.ts";
import { PROTOCOLS, type ProtocolName } from "../engine/checkers/protocols.ts";
import { type CheckerSpec, type GeneratorSpec, type SolverSpec, solverOf } from "../engine/protocol.ts";
import { ownSolvers } from "./candidates.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import { programFromLine } from "./commands.ts";
import { isSolverFile } from "./languages.ts";
import type { Remarks } from "./read-set.ts";
import { chooseVariants } from "./solvers.ts";
import { Sweep } from "./variants.ts";

type Chosen<Spec> = Promise<(Spec & Remarks) | undefined>;

export async function chooseChecker(
  { checker, checkerCwd, cwd }: Request,
  problem: ChosenProblem,
): Chosen<CheckerSpec> {
  if (checker === undefined) return problem.checker;
  const names = Object.keys(PROTOCOLS) as ProtocolName[];
  const protocol = names.find((name) => checker.startsWith(`${name}:`));
  if (protocol) return { protocol, ...(await programFromLine(checker.slice(protocol.length + 1), checkerCwd ?? cwd)) };
  const forms = names.map((name) => `${name}:COMMAND`);
  throw new SolvepoolError(`--checker takes ${listed(forms, "or")}, not ${checker}`);
}

/** What `--solver` would not take is a command. It runs as the solvers' programs do, and may always exit with 0. */
export async function chooseOracle(request: Request, problem: ChosenProblem): Chosen<SolverSpec> {
  const { oracle: name, oracleCwd: cwd = request.cwd } = request;
  if (name === undefined) return undefined;
  const isOwn = ["default", "all", ...ownSolvers(problem).flat().map(solverOf)].includes(name);
  const isSolver = isOwn || (isSolverFile(name) && (isFile(resolve(cwd, name)) || !/\s/.test(name)));
  const shared = { ...request, cwd, okExit: [0, ...(request.okExit ?? [])], sweep: new Sweep() };
  const { variants } = await blaming("--oracle", chooseVariants([isSolver ? name : { cmd: name }], problem, shared));
  if (variants.length === 1) return variants[0];
  throw new SolvepoolError(`--oracle takes one solver, and ${name} stands for several; name one, or its --problem`);
}

export async function chooseGenerator({ gen, cwd }: Request & { gen?: string }): Chosen<GeneratorSpec> {
  return gen === undefined
    ? gen
    : { label: gen.trim(), ...(await blaming("--gen", programFromLine(gen, cwd, { fills: ["seed", "n"] }))) };
}
