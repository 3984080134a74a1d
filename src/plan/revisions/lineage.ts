// Finds and builds one of the user's solvers in a copy. A solver's lineage is its versions: today's and the earlier
// ones.

import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { BuildError, SolvepoolError } from "../../core/errors.ts";
import { originalPath } from "../../core/paths.ts";
import { shellLine } from "../../core/words.ts";
import type { Command, Revision } from "../../engine/protocol.ts";
import {
  buildCandidates,
  type Candidate,
  type ChosenSolver,
  problemSolversNamed,
  type SolverContext,
} from "../candidates.ts";
import type { ChosenProblem } from "../chosen-problem.ts";
import { splitCommand } from "../command-line.ts";
import { newTrace } from "../compile.ts";
import { isCode } from "../languages.ts";
import { chooseProblem } from "../problem.ts";
import { filesNamedIn, findProgram, isPath } from "../programs.ts";
import { snapshotReadSet } from "../read-set.ts";
import type { Copy } from "./copy.ts";
import { explainFailure } from "./failures.ts";
import { requireComparableUnobserved, verifySideReads } from "./proof.ts";

export type Choice = Revision["choice"];

/** A solver at one revision. If it does not build, there is a `reason` in place of the candidate. */
export interface EarlierVersion {
  revision: Omit<Revision, "solver"> & { isMissing?: true };
  candidate?: Candidate;
  reason?: string;
}

/** Thrown for a commit from before the solver was written. */
export class MissingSolverError extends SolvepoolError {}

export interface Lineage {
  label: string;
  /** The solver in today's code. Missing with `--commits`, where only commits run. */
  today?: Candidate;
  earlier: EarlierVersion[];
  /** With `--commits`: finds further commits that count, once tasks have run. */
  walk?: { findMore(readBy: (commit: string) => string[] | undefined): Promise<EarlierVersion[]> };
}

/** The problem and the options with which a solver is chosen in the working tree. */
export interface SolverScope {
  problem: ChosenProblem;
  context: SolverContext;
}

/** The code files that a solver names in the working tree. Other files that a command names may be its output. */
async function codeNamedBy(choice: Choice, { problem, context }: SolverScope): Promise<string[]> {
  if (!("cmd" in choice)) {
    const [solver] = problemSolversNamed(choice.solver, problem);
    return [solver?.kind === "module" ? originalPath(solver.path) : resolve(context.cwd, choice.solver)];
  }
  const cwd = resolve(context.cwd, choice.cwd ?? ".");
  const command = await splitCommand(choice.cmd, cwd);
  const [first] = command.words;
  const files = filesNamedIn(command).filter((path) => findProgram(basename(path), cwd) !== path && isCode(path));
  return isPath(first) && !first.includes("{") ? [resolve(cwd, first), ...files] : files;
}

/** Throws, with advice, if the copy lacks a file of the solver's code. */
async function requireCode(choice: Choice, copy: Copy, scope: SolverScope): Promise<void> {
  const { tree, build } = copy.setup;
  const paths = await codeNamedBy(choice, scope);
  if (!("cmd" in choice) && !copy.locate(paths[0]))
    throw new SolvepoolError(`git does not track ${paths[0]}: it is outside ${copy.original}`);
  const lacking = paths.find((path) => !existsSync(copy.locate(path) ?? "/"));
  if (lacking === undefined) return;
  const file = copy.displayName(lacking);
  const isUntracked = existsSync(lacking) && !tree.tracked.has(originalPath(`${copy.locate(lacking)}`));
  const keep = existsSync(lacking)
    ? `; for a driver or a tool that all sides share, give ${shellLine(["--keep", file])}`
    : "";
  if (build) throw new MissingSolverError(`the copy lacks ${file}, and --build does not make it there${keep}`);
  const cause = isUntracked
    ? `git does not track ${file}, so the revision lacks it; commit it, or give the --build that makes it`
    : `the revision lacks ${file}; choose a later one, from which the file has this name`;
  throw new (isUntracked ? SolvepoolError : MissingSolverError)(cause + keep);
}

/** `inCopy` has the request's options as they are in the copy. */
async function candidateIn(
  copy: Copy,
  choice: Choice,
  { problem, context }: SolverScope,
  inCopy: SolverContext,
): Promise<Candidate> {
  if ("cmd" in choice) {
    const cwd = resolve(context.cwd, choice.cwd ?? ".");
    const adapt = (command: Command): Command => copy.adaptCommand(command, cwd);
    return (await buildCandidates({ ...choice, cwd: copy.workingFolder(cwd) }, problem, { ...inCopy, adapt }))[0];
  }
  if (problem.spec.kind !== "module" || problemSolversNamed(choice.solver, problem).length === 0) {
    const solver = `${copy.locate(resolve(context.cwd, choice.solver))}`;
    return (await buildCandidates({ ...choice, solver }, problem, inCopy))[0];
  }
  // Only the solver comes from the revision's problem module. Today's problem checks the answers.
  const earlier = await chooseProblem(copy.locate(problem.spec.path), inCopy.cwd);
  if (problemSolversNamed(choice.solver, earlier).length === 0)
    throw new MissingSolverError(`the revision's problem has no solver ${choice.solver}`);
  return (await buildCandidates(choice, earlier, inCopy))[0];
}

/**
 * Builds a solver in a copy, and checks what it reads. Rejects with a BuildError if it does not compile or load.
 * `subject` names the solver on this side in errors.
 */
export async function buildSolverIn(
  copy: Copy,
  choice: Choice,
  subject: string,
  scope: SolverScope,
): Promise<Candidate> {
  await requireCode(choice, copy, scope);
  const cwd = copy.workingFolder(scope.context.cwd);
  const env = copy.envIn(cwd);
  const candidate = await candidateIn(copy, choice, scope, { ...scope.context, cwd, env }).catch((error) => {
    if (error instanceof BuildError) verifySideReads(copy, subject, error.files);
    throw explainFailure(copy, error);
  });
  const { observer } = await newTrace();
  const withValues = async (values: Record<string, string>): Promise<ChosenSolver> => {
    const spec = await candidate.withValues(values);
    const named = spec.kind === "program" && !observer ? snapshotReadSet(filesNamedIn(spec.command)).files : [];
    const readsCopy = verifySideReads(copy, subject, [...(spec.reads?.files ?? []), ...named]);
    if (!observer) requireComparableUnobserved(copy, subject, readsCopy, spec.compiler !== undefined);
    if (spec.kind === "module") return { ...spec, cwd, env };
    return spec.kind === "program" ? { ...spec, choice } : spec;
  };
  return { ...candidate, withValues };
}
