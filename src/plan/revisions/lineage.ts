// One of the user's solvers, as it was at a commit.

import { existsSync, realpathSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { attempt, BuildError, SolvepoolError } from "../../core/errors.ts";
import { isSystemProgram } from "../../core/files.ts";
import { said } from "../../core/words.ts";
import type { Command, Revision } from "../../engine/protocol.ts";
import { sha256In } from "../../record/file-table.ts";
import { type Candidate, candidatesOf, ownSolversNamed, type Shared } from "../candidates.ts";
import type { ChosenProblem } from "../chosen-problem.ts";
import { splitCommand } from "../commands.ts";
import { isCode } from "../languages.ts";
import { chooseProblem } from "../problem.ts";
import { filesNamedIn, findProgram, isPath } from "../programs.ts";
import type { Copy } from "./copy.ts";
import type { Repository } from "./repository.ts";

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
  repository: Repository;
  problem: ChosenProblem;
  shared: Shared;
  isBuilt: boolean;
}

/** The files that a choice names, in the working tree. Those that are no code may be its output. */
async function filesNamedBy(
  choice: Choice,
  { problem, shared }: Setting,
): Promise<{ code: string[]; others: string[] }> {
  if (!("cmd" in choice)) {
    const [own] = ownSolversNamed(choice.solver, problem);
    return { code: [own?.kind === "module" ? own.path : resolve(shared.cwd, choice.solver)], others: [] };
  }
  const cwd = resolve(shared.cwd, choice.cwd ?? ".");
  const command = await splitCommand(choice.cmd, cwd);
  const { words } = command;
  const files = filesNamedIn(command).filter((path) => findProgram(basename(path), cwd) !== path);
  const program = isPath(words[0]) && !words[0].includes("{") ? [resolve(cwd, words[0])] : [];
  const code = [...new Set([...program, ...files.filter(isCode)])];
  return { code, others: files.filter((path) => !code.includes(path)) };
}

async function requireCode(paths: string[], copy: Copy, setting: Setting): Promise<void> {
  const { repository, shared, isBuilt } = setting;
  const own = paths.filter((path) => copy.pathOf(path) !== undefined);
  // The system's own programs only start what the working directory holds.
  const outside = own.length === 0 && paths.find((path) => !isSystemProgram(path));
  if (outside) throw new SolvepoolError(`git does not track ${outside}: it is outside ${repository.root}`);
  const lacking = own.find((path) => !existsSync(`${copy.pathOf(path)}`));
  if (lacking === undefined) return;
  const file = relative(shared.cwd, lacking);
  if (isBuilt) throw new MissingSolverError(`the revision lacks ${file}, and --build does not make it there`);
  const isUntracked =
    existsSync(lacking) && (await repository.tracked([relative(copy.root, `${copy.pathOf(lacking)}`)])).length === 0;
  if (!isUntracked)
    throw new MissingSolverError(`the revision lacks ${file}; choose a later one, from which the file has this name`);
  const cause = `git does not track ${file}, so the revision lacks it; commit it, or give the --build that makes it`;
  throw new SolvepoolError(cause);
}

async function candidateIn(copy: Copy, choice: Choice, { problem, shared }: Setting): Promise<Candidate> {
  const home = copy.workingFolder(shared.cwd);
  const here = { ...shared, cwd: home, env: copy.envIn(home) };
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

/** Rejects with a BuildError where it does not compile or load. */
export async function solverAt(copy: Copy, choice: Choice, setting: Setting): Promise<Candidate> {
  const { repository, shared } = setting;
  const { code, others } = await filesNamedBy(choice, setting);
  await requireCode(code, copy, setting);
  const candidate = await candidateIn(copy, choice, setting).catch((error) => {
    if (!(error instanceof SolvepoolError) || error instanceof MissingSolverError) throw error;
    throw new (error instanceof BuildError ? BuildError : SolvepoolError)(copy.withoutOwnPaths(error.message));
  });
  const named = (path: string): string => relative(shared.cwd, path);
  const lacking = others.filter((path) => !existsSync(copy.pathOf(path) ?? path));
  const home = copy.workingFolder(shared.cwd);
  const namesNothing = code.every((path) => copy.pathOf(path) === undefined);
  const withValues: Candidate["withValues"] = async (values) => {
    const own = await candidate.withValues(values);
    // As through an absolute #include or link.
    const strays = [...(own.reads?.files ?? [])]
      .flatMap(([path, state]) => (sha256In(state) ? (attempt(() => realpathSync(path)) ?? []) : []))
      .filter(
        (path) =>
          isWithin(repository.root, path) && !isWithin(copy.root, path) && !/\/(node_modules|\.?venv)\//.test(path),
      );
    const warnings = [
      ...strays.map(
        (path) => `a revision of ${own.label} uses the working tree's ${named(path)}, by its absolute path`,
      ),
      ...said(
        namesNothing &&
          `${own.label} names no file of the repository; its revisions differ only in what it finds from the working directory`,
      ),
      ...lacking.map((path) => `${own.label} names ${named(path)}, which a revision of it lacks`),
    ];
    return {
      ...own,
      ...(own.kind === "module" && { cwd: home, env: copy.envIn(home) }),
      warnings: [...(own.warnings ?? []), ...warnings],
    };
  };
  return { ...candidate, withValues };
}
