// `--against` and `--commits`: the user's solvers as they were at other commits. A revision is a variant like any other.

import { lstatSync, realpathSync } from "node:fs";
import { dirname, join, parse, resolve } from "node:path";
import { ancestorsOf, isWithin } from "../../core/common-folder.ts";
import { BuildError, blaming, SolvepoolError, tryTo } from "../../core/errors.ts";
import { isFolder, nearest } from "../../core/files.ts";
import { usableCores } from "../../core/machine.ts";
import { asChoice, type Request, type SolverChoice } from "../../core/options.ts";
import type { Following } from "../../core/progress.ts";
import { atMost } from "../../core/promises.ts";
import { counted } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import { buildAll, ownSolversNamed, type Shared } from "../candidates.ts";
import type { ChosenProblem } from "../chosen-problem.ts";
import { newTrace } from "../compile.ts";
import { Copies } from "./copies.ts";
import { type Copy, type Ground, isKept, withRealFolder } from "./copy.ts";
import { type Choice, type Lineage, MissingSolverError, type Setting, solverIn } from "./lineage.ts";
import { packageFoldersIn } from "./packages.ts";
import { type Commit, Repository } from "./repository.ts";
import { untrackedCode, withHelpersIn } from "./today.ts";
import { type Built, Walk } from "./walk.ts";

/** With one solver in each. Only a built-in has no revisions. */
function singleChoices(
  given: SolverChoice,
  problem: ChosenProblem,
): { choice: Choice; label: string; isOwn: boolean }[] {
  const choice = asChoice(given);
  if ("cmd" in choice) return [{ choice, label: choice.label ?? choice.cmd.trim(), isOwn: true }];
  const named = ownSolversNamed(choice.solver, problem);
  if (named.length === 0) return [{ choice, label: choice.label ?? parse(choice.solver).name, isOwn: true }];
  if (problem.spec.kind === "builtin") return [{ choice, label: "", isOwn: false }];
  return named.map(({ label }) => ({
    choice: { ...choice, solver: label },
    label: choice.label ?? label,
    isOwn: true,
  }));
}

function firstSolversFolder({ cwd, solvers: [first = "."] = [] }: Request): string {
  const choice = asChoice(first);
  const folder = resolve(cwd, "cmd" in choice ? (choice.cwd ?? ".") : dirname(choice.solver));
  return isFolder(folder) ? folder : cwd;
}

async function groundOf(request: Request, signal: AbortSignal | undefined): Promise<Ground> {
  const { keep = [], build: line, buildCwd = request.cwd } = request;
  // A batch file may be started from anywhere.
  const cwd = realpathSync(nearest(".git", request.cwd) ? request.cwd : firstSolversFolder(request));
  const repository = await Repository.around(cwd);
  const kept = keep.map((given) => {
    const path = withRealFolder(resolve(request.cwd, given));
    tryTo(`keep ${given}`, () => lstatSync(path));
    if (isWithin(path, repository.root)) throw new SolvepoolError(`--keep ${given} would make all sides the same`);
    return path;
  });
  const tree = await repository.workingTree();
  const packages = packageFoldersIn(new Set([...ancestorsOf(cwd), ...tree.folders]), repository.root);
  return { repository, tree, cwd, kept, packages, build: line ? { line, cwd: buildCwd, signal } : undefined };
}

/** `earlier` is the invocation that is resumed. */
type Occasion = Following & { earlier?: RunRecord };

export class Revisions {
  readonly copies: Copies;
  readonly warnings: string[] = [];
  private readonly walks: [solver: string, walk: Walk][] = [];
  private readonly inTurn = atMost(usableCores());
  private readonly progress = { unit: "revisions", done: 0, total: 0 };
  private isReleased = false;
  private todays: Promise<Copy> | undefined;

  private constructor(
    private readonly ground: Ground,
    private readonly commits: Commit[],
    private readonly request: Request,
    private readonly listener: Occasion,
  ) {
    this.copies = new Copies(ground);
  }

  /** Finds the commits, and builds nothing yet. */
  static async open(request: Request, listener: Occasion): Promise<Revisions> {
    const { against = [], commits: range } = request;
    if (against.length > 0 && range !== undefined) throw new SolvepoolError("give --against or --commits, not both");
    const find = async (): Promise<Revisions> => {
      const ground = await groundOf(request, listener.signal);
      const { repository } = ground;
      const { commits, isStraight = true } =
        range === undefined
          ? { commits: await Promise.all([...new Set(against)].map((name) => repository.commitNamed(name))) }
          : await repository.range(range);
      const revisions = new Revisions(ground, commits, request, listener);
      if (!isStraight)
        revisions.warnings.push(
          `${commits[0].name} is not the parent of ${commits[1].name}, so what differs between them may come from other commits`,
        );
      return revisions;
    };
    return blaming(range === undefined ? "--against" : "--commits", find());
  }

  /** Once the tasks have run. */
  get leftOut(): string[] {
    return this.walks.flatMap(([solver, { leftOut }]) =>
      leftOut > 0
        ? `${counted(leftOut, "commit is", "commits are")} left out, which changed nothing that ${solver} reads`
        : [],
    );
  }

  /** `--build` may make the checker, the oracle or the problem too. */
  async withBuiltHelpers(request: Request): Promise<Request> {
    return this.ground.build ? withHelpersIn(() => this.today(), request) : request;
  }

  async lineagesOf(given: SolverChoice[], problem: ChosenProblem, shared: Shared): Promise<Lineage[]> {
    const { ground, request } = this;
    const isRange = request.commits !== undefined;
    const solvers = given.flatMap((choice) => singleChoices(choice, problem));
    if (!solvers.some(({ isOwn }) => isOwn))
      throw new SolvepoolError(
        `${isRange ? "--commits" : "--against"} needs a solver of yours, from --solver or --cmd; a built-in has no revisions`,
      );
    const current = solvers.filter(({ isOwn }) => !isOwn || !(isRange || ground.build));
    const today = await buildAll(
      current.map(({ choice }) => choice),
      problem,
      shared,
    );
    const setting = { problem, shared };
    const changes = isRange ? await this.changes() : undefined;
    const lineages = solvers.map(async (solver): Promise<Lineage[]> => {
      const { choice, label, isOwn } = solver;
      const candidates = today[current.indexOf(solver)] ?? [];
      if (!isOwn) return candidates.map((own) => ({ label: own.label, today: own, earlier: [] }));
      if (changes) return [await this.alongRange(label, choice, setting, changes)];
      const earlier = await Promise.all(this.commits.map((_, place) => this.build(place, label, choice, setting)));
      return [{ label, today: candidates[0] ?? (await solverIn(await this.today(), choice, label, setting)), earlier }];
    });
    const all = (await Promise.all(lineages)).flat();
    // A solver that a revision lacks is new. But a revision that lacks them all is compared with nothing.
    for (const [place, { name }] of isRange ? [] : this.commits.entries()) {
      const there = all.flatMap(({ earlier }) => earlier[place] ?? []);
      if (there.every(({ candidate }) => !candidate)) throw new SolvepoolError(`at ${name}: ${there[0].reason}`);
    }
    return all;
  }

  /** Until then, no other run drops the copies from the cache. */
  release(): Promise<void> {
    this.isReleased = true;
    return this.copies.release();
  }

  /** After the first revision, whose build shows which untracked files are no sources. */
  private today(): Promise<Copy> {
    const { request, commits, copies, ground } = this;
    this.todays ??= blaming(`at ${commits[0].name}`, copies.of(commits[0].commit))
      .catch((error) =>
        error instanceof BuildError && request.commits !== undefined ? undefined : Promise.reject(error),
      )
      .then((first) => copies.of(undefined, untrackedCode(ground, request, [...(first?.made ?? [])])));
    return this.todays;
  }

  /** For each commit, the paths from the root that differ from the one before. */
  private async changes(): Promise<string[][]> {
    const { commits, ground } = this;
    const words = ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none"];
    const between = async (old: Commit, { commit }: Commit): Promise<string[]> =>
      (await ground.repository.git(...words, old.commit, commit)).filter(
        (name) => !isKept(ground, join(ground.repository.root, name)),
      );
    return Promise.all(
      commits.map((commit, place) => (place === 0 ? [] : this.inTurn(() => between(commits[place - 1], commit)))),
    );
  }

  private async alongRange(label: string, choice: Choice, setting: Setting, changes: string[][]): Promise<Lineage> {
    const { request, commits, listener } = this;
    // A gate must see the end of the range, and a resumed run keeps the commits that it has found to count.
    const isGated = (request.failSlower ?? request.failWorse) !== undefined;
    const before = listener.earlier?.variants.flatMap(({ revision }) =>
      revision?.solver === label ? revision.commit : [],
    );
    const wanted = [...commits.keys()].filter(
      (place) => (isGated && place === commits.length - 1) || before?.includes(commits[place].commit),
    );
    const walk = new Walk(changes, new Set(wanted), (place) => this.build(place, label, choice, setting));
    const { observer } = await newTrace();
    const earlier = await walk.further(() => observer && []);
    const last = earlier[earlier.length - 1];
    if (earlier.every(({ candidate }) => !candidate))
      throw new SolvepoolError(`${label} builds at no commit of the range. At ${last.revision.name}: ${last.reason}`);
    this.walks.push([label, walk]);
    return { label, earlier, walk };
  }

  private build(place: number, label: string, choice: Choice, setting: Setting): Promise<Built> {
    const { progress, listener } = this;
    const commit = this.commits[place];
    const revision = { ...commit, place, choice };
    progress.total++;
    return this.inTurn(async () => {
      if (this.isReleased || listener.signal?.aborted) throw new SolvepoolError("interrupted while building revisions");
      listener.onProgress?.({ ...progress });
      try {
        const copy = await this.copies.of(commit.commit);
        return { revision, copy, candidate: await solverIn(copy, choice, `${label}@${commit.name}`, setting) };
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
