// `--against` and `--commits`: the user's solvers as they were at other commits. A revision is a variant like any
// other.

import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { attempt, BuildError, SolvepoolError, tryTo, withErrorPlaceAsync } from "../../core/errors.ts";
import { findUpwards, isFile, isFolder } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import { usableCores } from "../../core/machine.ts";
import { asChoice, type Request, type SolverChoice } from "../../core/options.ts";
import { isWithin, originalPath, pathAndAncestors } from "../../core/paths.ts";
import type { ProgressOptions } from "../../core/progress.ts";
import { limitConcurrency } from "../../core/promises.ts";
import { counted } from "../../core/words.ts";
import { JOURNAL_FILE } from "../../journal/format.ts";
import { isBuiltinId } from "../../problems/index.ts";
import type { RunRecord } from "../../record/record.ts";
import { cacheFolder } from "../cache.ts";
import { buildAllCandidates, problemSolversNamed, type SolverContext } from "../candidates.ts";
import type { ChosenProblem } from "../chosen-problem.ts";
import { newTrace } from "../compile.ts";
import { discover } from "../discover/discover.ts";
import { isPartOfProgram } from "../languages.ts";
import { planningListeners } from "../observer.ts";
import { filesNamedIn } from "../programs.ts";
import { snapshotReadSet } from "../read-set.ts";
import type { SharedCopies } from "../shared-builds.ts";
import { Copies, chooseSlot } from "./copies.ts";
import { type Copy, type CopySetup, isKept, withRealFolder } from "./copy.ts";
import { buildSolverIn, type Choice, type Lineage, MissingSolverError, type SolverScope } from "./lineage.ts";
import { packageFoldersIn } from "./packages.ts";
import { type Commit, Repository } from "./repository.ts";
import { type BuiltRevision, CommitWalk } from "./walk.ts";

/** Splits a choice such as `all` into one for each solver. `hasRevisions` is false only for built-ins. */
function singleChoices(
  given: SolverChoice,
  problem: ChosenProblem,
): { choice: Choice; label: string; hasRevisions: boolean }[] {
  const choice = asChoice(given);
  if ("cmd" in choice) return [{ choice, label: choice.label ?? choice.cmd.trim(), hasRevisions: true }];
  const named = problemSolversNamed(choice.solver, problem);
  if (named.length === 0) return [{ choice, label: choice.label ?? parse(choice.solver).name, hasRevisions: true }];
  if (problem.spec.kind === "builtin") return [{ choice, label: "", hasRevisions: false }];
  return named.map(({ label }) => ({
    choice: { ...choice, solver: label },
    label: choice.label ?? label,
    hasRevisions: true,
  }));
}

function firstSolversFolder({ cwd, solvers: [first = "."] = [] }: Request): string {
  const choice = asChoice(first);
  const folder = resolve(cwd, "cmd" in choice ? (choice.cwd ?? ".") : dirname(choice.solver));
  return isFolder(folder) ? folder : cwd;
}

async function readSetup(request: Request, signal: AbortSignal | undefined): Promise<CopySetup> {
  const { keep = [], build: line, buildCwd = request.cwd } = request;
  // A batch file may be started from outside the repository, which is then found from its first solver.
  const cwd = realpathSync(findUpwards(".git", request.cwd) ? request.cwd : firstSolversFolder(request));
  const repository = await Repository.around(cwd);
  const kept = keep.map((given) => {
    const path = withRealFolder(resolve(request.cwd, given));
    tryTo(`keep ${given}`, () => lstatSync(path));
    if (isWithin(path, repository.root)) throw new SolvepoolError(`--keep ${given} would make all sides the same`);
    return path;
  });
  const tree = await repository.workingTree();
  const packages = packageFoldersIn(new Set([...pathAndAncestors(cwd), ...tree.folders]), repository.root);
  return { repository, tree, cwd, kept, packages, build: line ? { line, cwd: buildCwd, signal } : undefined };
}

/** The untracked files for today's copy: all but instances, solvepool's output, and what another build `made`. */
function untrackedCode({ tree, cwd, packages, kept }: CopySetup, request: Request, made: string[]): string[] {
  const found = attempt(() => tree.untracked.size > 0 && discover(request.paths ?? [], request, false));
  const given = [found ? [found.instances, [...found.references.values()]] : [], request.export ?? []].flat(2);
  const runs = [...tree.untracked].flatMap((path) => (path.endsWith(`/${JOURNAL_FILE}`) ? dirname(path) : []));
  const leftOut = new Set([
    ...given.map((path) => resolve(request.cwd, path)),
    ...runs.filter((folder) => !isWithin(folder, cwd)),
    ...[...made.map(originalPath), ...packages, cacheFolder()],
  ]);
  const code = [...tree.untracked].filter((path) => !pathAndAncestors(path).some((above) => leftOut.has(above)));
  // `--watch` follows what the copy is made from.
  for (const listener of planningListeners)
    listener(
      snapshotReadSet([...tree.tracked, ...code.filter(isPartOfProgram), ...kept].filter((path) => !leftOut.has(path))),
    );
  return code;
}

/** Takes the judges, the oracle and a problem's module from today's copy, each if it has all the named files. */
async function withHelpersIn(today: () => Promise<Copy>, request: Request): Promise<Request> {
  const { cwd, checker, interactor, oracle, problem = "generic" } = request;
  const module = problem !== "generic" && !isBuiltinId(problem) && resolve(cwd, problem);
  if (!checker && !interactor && !oracle && !(module && !isFolder(module))) return request;
  const copy = await today();
  const countIn = (folder: string, text = ""): number => filesNamedIn({ words: [text], env: {}, cwd: folder }).length;
  const inCopy = (line: string | undefined, home = cwd): [string | undefined, string] => {
    const moved = line && copy.redirectPaths(line);
    const place = copy.workingFolder(home);
    return countIn(place, moved) >= countIn(home, line) ? [moved, place] : [line, home];
  };
  const place = module && copy.locate(module);
  const built = { ...request, problem: place && isFile(place) ? place : request.problem };
  [built.checker, built.checkerCwd] = inCopy(checker, request.checkerCwd);
  [built.interactor, built.interactorCwd] = inCopy(interactor, request.interactorCwd);
  [built.oracle, built.oracleCwd] = inCopy(oracle, request.oracleCwd);
  return built;
}

/** A project's setting is part of its code, so a revision runs with the `params` of its own project file. */
async function readOwnValues(
  copy: Copy,
  choice: Choice,
  { cwd, projectFile: todays, projectParams = [] }: Request,
): Promise<{ projectFile?: string; ownValues?: Record<string, string> }> {
  const names = without(projectParams, Object.keys(choice.params ?? {}));
  const projectFile = todays !== undefined && names.length > 0 ? copy.locate(resolve(cwd, todays)) : undefined;
  if (!projectFile || !isFile(projectFile)) return { projectFile };
  const { readSavedParams } = await import("../batch-format.ts");
  try {
    const saved = Object.entries(readSavedParams(basename(projectFile), dirname(projectFile)));
    return { projectFile, ownValues: Object.fromEntries(saved.filter(([name]) => names.includes(name))) };
  } catch (error) {
    throw error instanceof SolvepoolError ? new BuildError(error.message) : error;
  }
}

export interface RevisionOptions extends ProgressOptions {
  /** The invocation that is resumed, without its results. */
  earlier?: RunRecord;
  /** The copies that this run has made for the jobs of `--slurm`. */
  copies?: SharedCopies;
  /** Whether `--build` has been run already, in the working tree or in the `copies`, as it has for those jobs. */
  isBuilt?: boolean;
}

export class Revisions {
  readonly copies: Copies;
  readonly warnings: string[] = [];
  private readonly walks: [solver: string, walk: CommitWalk][] = [];
  private readonly limited = limitConcurrency(usableCores());
  private readonly progress = { unit: "revisions", done: 0, total: 0 };
  private isReleased = false;
  private todaysCopy: Promise<Copy> | undefined;

  private constructor(
    private readonly setup: CopySetup,
    private readonly commits: Commit[],
    private readonly request: Request,
    private readonly options: RevisionOptions,
  ) {
    const { copies, isBuilt } = options;
    this.copies = new Copies(setup, chooseSlot(request, copies), isBuilt ? copies?.entries : {});
  }

  /** Finds the commits, and builds nothing yet. */
  static async open(request: Request, options: RevisionOptions): Promise<Revisions> {
    const { against = [], commits: range } = request;
    if (against.length > 0 && range !== undefined) throw new SolvepoolError("give --against or --commits, not both");
    const find = async (): Promise<Revisions> => {
      const setup = await readSetup(request, options.signal);
      const { repository } = setup;
      const { commits, isStraight = true } =
        range === undefined
          ? { commits: await Promise.all([...new Set(against)].map((name) => repository.commitNamed(name))) }
          : await repository.range(range);
      const revisions = new Revisions(setup, commits, request, options);
      if (!isStraight)
        revisions.warnings.push(
          `${commits[0].name} is not the parent of ${commits[1].name}, so what differs between them may come from other commits`,
        );
      return revisions;
    };
    return withErrorPlaceAsync(range === undefined ? "--against" : "--commits", find());
  }

  /** Notes on the commits that `--commits` left out. They are final only once the tasks have run. */
  get leftOutNotes(): string[] {
    return this.walks.flatMap(([solver, { leftOut }]) =>
      leftOut > 0
        ? `${counted(leftOut, "commit is", "commits are")} left out, which changed nothing that ${solver} reads`
        : [],
    );
  }

  /** Moves the checker, the oracle and the problem into today's copy, since `--build` may make them too. */
  async withBuiltHelpers(request: Request): Promise<Request> {
    return this.setup.build ? withHelpersIn(() => this.today(), request) : request;
  }

  async buildLineages(given: SolverChoice[], problem: ChosenProblem, context: SolverContext): Promise<Lineage[]> {
    const { setup, request } = this;
    const isRange = request.commits !== undefined;
    const solvers = given.flatMap((choice) => singleChoices(choice, problem));
    if (!solvers.some(({ hasRevisions }) => hasRevisions))
      throw new SolvepoolError(
        `${isRange ? "--commits" : "--against"} needs a solver of yours, from --solver or --cmd; a built-in has no revisions`,
      );
    // With `--build`, today's solvers are built in today's copy instead. With `--commits`, they do not run.
    const current = solvers.filter(({ hasRevisions }) => !hasRevisions || !(isRange || setup.build));
    const today = await buildAllCandidates(
      current.map(({ choice }) => choice),
      problem,
      context,
    );
    const scope = { problem, context };
    const changes = isRange ? await this.changes() : undefined;
    const lineages = solvers.map(async (solver): Promise<Lineage[]> => {
      const { choice, label, hasRevisions } = solver;
      const candidates = today[current.indexOf(solver)] ?? [];
      if (!hasRevisions)
        return candidates.map((candidate) => ({ label: candidate.label, today: candidate, earlier: [] }));
      if (changes) return [await this.walkRange(label, choice, scope, changes)];
      const earlier = await Promise.all(this.commits.map((_, place) => this.build(place, label, choice, scope)));
      return [
        { label, today: candidates[0] ?? (await buildSolverIn(await this.today(), choice, label, scope)), earlier },
      ];
    });
    const all = (await Promise.all(lineages)).flat();
    // A solver that a revision lacks is simply new. But a revision that lacks all solvers has nothing to compare.
    for (const [place, { name }] of isRange ? [] : this.commits.entries()) {
      const there = all.flatMap(({ earlier }) => earlier[place] ?? []);
      if (there.every(({ candidate }) => !candidate)) throw new SolvepoolError(`at ${name}: ${there[0].reason}`);
    }
    return all;
  }

  /** Unlocks the copies. Until this is called, no other run takes them. */
  release(): Promise<void> {
    this.isReleased = true;
    return this.copies.release();
  }

  /** Makes today's copy after the first revision, whose build shows which untracked files are build products. */
  private today(): Promise<Copy> {
    const { request, commits, copies, setup } = this;
    this.todaysCopy ??= withErrorPlaceAsync(`at ${commits[0].name}`, copies.get(commits[0].commit))
      .catch((error) =>
        error instanceof BuildError && request.commits !== undefined ? undefined : Promise.reject(error),
      )
      .then((first) => copies.get(undefined, untrackedCode(setup, request, [...(first?.made ?? [])])));
    return this.todaysCopy;
  }

  /** For each commit, the paths that differ from the commit before, relative to the root. */
  private async changes(): Promise<string[][]> {
    const { commits, setup } = this;
    const words = ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none"];
    const between = async (old: Commit, { commit }: Commit): Promise<string[]> =>
      (await setup.repository.git(...words, old.commit, commit)).filter(
        (name) => !isKept(setup, join(setup.repository.root, name)),
      );
    return Promise.all(
      commits.map((commit, place) => (place === 0 ? [] : this.limited(() => between(commits[place - 1], commit)))),
    );
  }

  private async walkRange(label: string, choice: Choice, scope: SolverScope, changes: string[][]): Promise<Lineage> {
    const { request, commits, options } = this;
    // A gate must see the end of the range, and a resumed run keeps the commits that it has found to count.
    const isGated = (request.failSlower ?? request.failWorse) !== undefined;
    const before = options.earlier?.variants.flatMap(({ revision }) =>
      revision?.solver === label ? revision.commit : [],
    );
    const wanted = [...commits.keys()].filter(
      (place) => (isGated && place === commits.length - 1) || before?.includes(commits[place].commit),
    );
    const walk = new CommitWalk(changes, new Set(wanted), (place) => this.build(place, label, choice, scope));
    const { observer } = await newTrace();
    const earlier = await walk.findMore(() => observer && []);
    const last = earlier[earlier.length - 1];
    if (earlier.every(({ candidate }) => !candidate))
      throw new SolvepoolError(`${label} builds at no commit of the range. At ${last.revision.name}: ${last.reason}`);
    this.walks.push([label, walk]);
    return { label, earlier, walk };
  }

  private build(place: number, label: string, choice: Choice, scope: SolverScope): Promise<BuiltRevision> {
    const { progress, options } = this;
    const commit = this.commits[place];
    const revision = { ...commit, place, choice };
    progress.total++;
    return this.limited(async () => {
      if (this.isReleased || options.signal?.aborted) throw new SolvepoolError("interrupted while building revisions");
      options.onProgress?.({ ...progress });
      try {
        const copy = await this.copies.get(commit.commit);
        const candidate = await buildSolverIn(copy, choice, `${label}@${commit.name}`, scope);
        const { projectFile, ownValues } = await readOwnValues(copy, choice, this.request);
        return { revision, copy, projectFile, candidate: { ...candidate, ownValues } };
      } catch (error) {
        if (!(error instanceof SolvepoolError)) throw error;
        if (error instanceof MissingSolverError)
          return { revision: { ...revision, isMissing: true }, reason: error.message };
        if (error instanceof BuildError && this.request.commits !== undefined)
          return { revision, reason: error.message };
        throw new SolvepoolError(`at ${commit.name}: ${error.message}`, { cause: error });
      } finally {
        progress.done++;
      }
    });
  }
}
