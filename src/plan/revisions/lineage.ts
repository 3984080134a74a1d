// One of the user's solvers, as a copy has it.

import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { originalOf } from "../../core/copy-paths.ts";
import { BuildError, SolvepoolError } from "../../core/errors.ts";
import { shellLine } from "../../core/words.ts";
import type { Command, Revision } from "../../engine/protocol.ts";
import { type Candidate, type Chosen, candidatesOf, ownSolversNamed, type Shared } from "../candidates.ts";
import type { ChosenProblem } from "../chosen-problem.ts";
import { splitCommand } from "../commands.ts";
import { newTrace } from "../compile.ts";
import { isCode } from "../languages.ts";
import { chooseProblem } from "../problem.ts";
import { filesNamedIn, findProgram, isPath } from "../programs.ts";
import { readSetOf } from "../read-set.ts";
import type { Copy } from "./copy.ts";
import { explained } from "./failures.ts";
import { readsOwnCode, requireFitUnobserved } from "./proof.ts";

export type Choice = Revision["choice"];

/** With a `reason` in place of the candidate where it does not build. */
export interface Earlier {
  revision: Omit<Revision, "solver"> & { isMissing?: true };
  candidate?: Candidate;
  reason?: string;
}

/** The commit is from before the solver was written. */
export class MissingSolverError extends SolvepoolError {}

export interface Lineage {
  label: string;
  /** Missing where only its commits run. */
  today?: Candidate;
  earlier: Earlier[];
  /** With `--commits`. */
  walk?: { further(readBy: (commit: string) => string[] | undefined): Promise<Earlier[]> };
}

/** What a solver is chosen in. */
export interface Setting {
  problem: ChosenProblem;
  shared: Shared;
}

/** In the working tree. Other files that a command names may be its output. */
async function codeNamedBy(choice: Choice, { problem, shared }: Setting): Promise<string[]> {
  if (!("cmd" in choice)) {
    const [own] = ownSolversNamed(choice.solver, problem);
    return [own?.kind === "module" ? originalOf(own.path) : resolve(shared.cwd, choice.solver)];
  }
  const cwd = resolve(shared.cwd, choice.cwd ?? ".");
  const command = await splitCommand(choice.cmd, cwd);
  const [first] = command.words;
  const files = filesNamedIn(command).filter((path) => findProgram(basename(path), cwd) !== path && isCode(path));
  return isPath(first) && !first.includes("{") ? [resolve(cwd, first), ...files] : files;
}

async function requireCode(choice: Choice, copy: Copy, setting: Setting): Promise<void> {
  const [{ tree, build }, paths] = [copy.ground, await codeNamedBy(choice, setting)];
  if (!("cmd" in choice) && !copy.pathOf(paths[0]))
    throw new SolvepoolError(`git does not track ${paths[0]}: it is outside ${copy.original}`);
  const lacking = paths.find((path) => !existsSync(copy.pathOf(path) ?? "/"));
  if (lacking === undefined) return;
  const file = copy.nameOf(lacking);
  const isUntracked = existsSync(lacking) && !tree.tracked.has(originalOf(`${copy.pathOf(lacking)}`));
  const keep = existsSync(lacking)
    ? `; for a driver or a tool that all sides share, give ${shellLine(["--keep", file])}`
    : "";
  if (build) throw new MissingSolverError(`the copy lacks ${file}, and --build does not make it there${keep}`);
  const cause = isUntracked
    ? `git does not track ${file}, so the revision lacks it; commit it, or give the --build that makes it`
    : `the revision lacks ${file}; choose a later one, from which the file has this name`;
  throw new (isUntracked ? SolvepoolError : MissingSolverError)(cause + keep);
}

/** `here` is what the request says, as it is in the copy. */
async function candidateIn(copy: Copy, choice: Choice, { problem, shared }: Setting, here: Shared): Promise<Candidate> {
  if ("cmd" in choice) {
    const cwd = resolve(shared.cwd, choice.cwd ?? ".");
    const adapt = (command: Command): Command => copy.adapted(command, cwd);
    return (await candidatesOf({ ...choice, cwd: copy.workingFolder(cwd) }, problem, { ...here, adapt }))[0];
  }
  if (problem.spec.kind !== "module" || ownSolversNamed(choice.solver, problem).length === 0) {
    const solver = `${copy.pathOf(resolve(shared.cwd, choice.solver))}`;
    return (await candidatesOf({ ...choice, solver }, problem, here))[0];
  }
  // Only its solver is the revision's. Today's problem checks the answers.
  const earlier = await chooseProblem(copy.pathOf(problem.spec.path), here.cwd);
  if (ownSolversNamed(choice.solver, earlier).length === 0)
    throw new MissingSolverError(`the revision's problem has no solver ${choice.solver}`);
  return (await candidatesOf(choice, earlier, here))[0];
}

/** Rejects with a BuildError where it does not compile or load. `subject` names it on that side. */
export async function solverIn(copy: Copy, choice: Choice, subject: string, setting: Setting): Promise<Candidate> {
  await requireCode(choice, copy, setting);
  const cwd = copy.workingFolder(setting.shared.cwd);
  const env = copy.envIn(cwd);
  const candidate = await candidateIn(copy, choice, setting, { ...setting.shared, cwd, env }).catch((error) => {
    if (error instanceof BuildError) readsOwnCode(copy, subject, error.files);
    throw explained(copy, error);
  });
  const { observer } = await newTrace();
  const withValues = async (values: Record<string, string>): Promise<Chosen> => {
    const spec = await candidate.withValues(values);
    const named = spec.kind === "program" && !observer ? readSetOf(filesNamedIn(spec.command)).files : [];
    const hasOwn = readsOwnCode(copy, subject, [...(spec.reads?.files ?? []), ...named]);
    if (!observer) requireFitUnobserved(copy, subject, hasOwn, spec.compiler !== undefined);
    if (spec.kind === "module") return { ...spec, cwd, env };
    return spec.kind === "program" ? { ...spec, choice } : spec;
  };
  return { ...candidate, withValues };
}
