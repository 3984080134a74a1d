// `--against` and `--commits`: the user's solvers as they were at other commits. A revision is a variant like any other.

import { realpathSync } from "node:fs";
import { dirname, parse, resolve } from "node:path";
import { BuildError, blaming, SolvepoolError } from "../../core/errors.ts";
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
import { type Choice, type Lineage, MissingSolverError, type Setting, solverAt } from "./lineage.ts";
import { type Commit, Repository } from "./repository.ts";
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

/** `earlier` is the invocation that is resumed. */
type Occasion = Following & { earlier?: RunRecord };

export class Revisions {
  private readonly copies: Copies;
  private readonly remarks: string[] = [];
  private readonly walks: [solver: string, walk: Walk][] = [];
  private readonly inTurn = atMost(usableCores());
  private readonly progress = { unit: "revisions", done: 0, total: 0 };
  private isReleased = false;

  private constructor(
    private readonly repository: Repository,
    private readonly commits: Commit[],
    private readonly request: Request,
    private readonly listener: Occasion,
    home: string,
  ) {
    const { cwd, build, buildCwd = cwd } = request;
    this.copies = new Copies(
      repository,
      realpathSync(home),
      build ? { line: build, cwd: buildCwd, signal: listener.signal } : undefined,
    );
  }

  /** Finds the commits, and builds nothing yet. */
  static async open(request: Request, listener: Occasion): Promise<Revisions> {
    const { against = [], commits: range, cwd } = request;
    if (against.length > 0 && range !== undefined) throw new SolvepoolError("give --against or --commits, not both");
    const find = async (): Promise<Revisions> => {
      // A batch file may be started from anywhere.
      const home = nearest(".git", cwd) ? cwd : firstSolversFolder(request);
      const repository = await Repository.around(home);
      const { commits, isStraight = true } =
        range === undefined
          ? { commits: await Promise.all([...new Set(against)].map((name) => repository.commitNamed(name))) }
          : await repository.range(range);
      const revisions = new Revisions(repository, commits, request, listener, home);
      if (!isStraight)
        revisions.remarks.push(
          `${commits[0].name} is not the parent of ${commits[1].name}, so what differs between them may come from other commits`,
        );
      return revisions;
    };
    return blaming(range === undefined ? "--against" : "--commits", find());
  }

  get warnings(): string[] {
    return [...this.remarks, ...this.copies.warnings];
  }

  /** Once the tasks have run. */
  get leftOut(): string[] {
    return this.walks.flatMap(([solver, { leftOut }]) =>
      leftOut > 0
        ? `${counted(leftOut, "commit is", "commits are")} left out, which changed nothing that ${solver} reads`
        : [],
    );
  }

  async lineagesOf(given: SolverChoice[], problem: ChosenProblem, shared: Shared): Promise<Lineage[]> {
    const { repository, request } = this;
    const isRange = request.commits !== undefined;
    const solvers = given.flatMap((choice) => singleChoices(choice, problem));
    if (!solvers.some(({ isOwn }) => isOwn))
      throw new SolvepoolError(
        `${isRange ? "--commits" : "--against"} needs a solver of yours, from --solver or --cmd; a built-in has no revisions`,
      );
    const current = solvers.filter(({ isOwn }) => !isOwn || !isRange);
    const today = await buildAll(
      current.map(({ choice }) => choice),
      problem,
      shared,
    );
    const setting = { repository, problem, shared, isBuilt: Boolean(request.build) };
    const changes = isRange ? await this.changes() : undefined;
    const lineages = solvers.map(async (solver): Promise<Lineage[]> => {
      const { choice, label, isOwn } = solver;
      const candidates = today[current.indexOf(solver)] ?? [];
      if (!isOwn) return candidates.map((own) => ({ label: own.label, today: own, earlier: [] }));
      if (changes) return [await this.alongRange(label, choice, setting, changes)];
      const earlier = await Promise.all(this.commits.map((_, place) => this.build(place, choice, setting)));
      return [{ label, today: candidates[0], earlier }];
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

  private async changes(): Promise<string[][]> {
    const { commits, repository } = this;
    return Promise.all(
      commits.map(({ commit }, place) =>
        place === 0 ? [] : this.inTurn(() => repository.changedBetween(commits[place - 1].commit, commit)),
      ),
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
    const walk = new Walk(changes, new Set(wanted), (place) => this.build(place, choice, setting));
    const { observer } = await newTrace();
    const earlier = await walk.further(() => observer && []);
    const last = earlier[earlier.length - 1];
    if (earlier.every(({ candidate }) => !candidate))
      throw new SolvepoolError(`${label} builds at no commit of the range. At ${last.revision.name}: ${last.reason}`);
    this.walks.push([label, walk]);
    return { label, earlier, walk };
  }

  private build(place: number, choice: Choice, setting: Setting): Promise<Built> {
    const { progress, listener } = this;
    const commit = this.commits[place];
    const revision = { ...commit, place, choice };
    progress.total++;
    return this.inTurn(async () => {
      if (this.isReleased || listener.signal?.aborted) throw new SolvepoolError("interrupted while building revisions");
      listener.onProgress?.({ ...progress });
      try {
        const copy = await this.copies.of(commit);
        return { revision, copy, candidate: await solverAt(copy, choice, setting) };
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
