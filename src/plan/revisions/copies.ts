// The copy of each side, made once for a run. It stays in the cache, where it was made, since a build may hold its own
// path. One run at a time has it, and gets it only as its build left it, and under the same circumstances.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../../core/digest.ts";
import { attempt, BuildError, causeOf, codeOf, SolvepoolError } from "../../core/errors.ts";
import { makeFolder, statOf, textOf } from "../../core/files.ts";
import { getOrAdd, groupBy } from "../../core/lists.ts";
import { atMost } from "../../core/promises.ts";
import { FolderInUse, lockFolder } from "../../journal/lock.ts";
import { revisionsFolder, useInCache } from "../cache.ts";
import { newTrace } from "../compile.ts";
import { countedVariables } from "../environment.ts";
import { refsOf, settingsOf } from "./checkout.ts";
import { Copy, type Ground } from "./copy.ts";
import { explained } from "./failures.ts";
import { entriesOf, LOCK_NAMES, linkPackages } from "./packages.ts";
import { readsOwnCode } from "./proof.ts";
import { type Lessons, Upkeep } from "./upkeep.ts";

/** All that decides a copy, but for its commit and the files that its build reads. */
async function circumstancesOf({ repository, tree, build, packages }: Ground): Promise<string> {
  const named = [...(build?.line.matchAll(/\$\{?(\w+)/g) ?? [])].map(([, name]) => process.env[name]);
  const lent = (build ? packages : []).map((folder) => [
    entriesOf(folder).filter((path) => !basename(path).startsWith(".")),
    LOCK_NAMES.map((name) => name !== "package.json" && textOf(join(dirname(folder), name))),
  ]);
  const roots = tree.repositories.map(({ root }) => root);
  // What a sparse checkout leaves out comes into today's copy from the commit.
  const base = build && tree.absent.size > 0 && (await repository.hashOf("HEAD"));
  return digest(JSON.stringify([countedVariables(), named, lent, roots, base, await settingsOf(repository)]));
}

export class Copies {
  /** By commit, and today's under undefined. */
  readonly made = new Map<string | undefined, Copy>();
  private readonly underWay = new Map<string | undefined, Promise<Copy>>();
  private readonly unlocks: (() => void)[] = [];
  private readonly lessons: Lessons = { written: new Set(), isHidden: false };
  private readonly alone = atMost(1);
  /** A build has written only into its own copy, so the others may run side by side. */
  private areApart = false;
  private circumstances: Promise<string> | undefined;

  constructor(private readonly ground: Ground) {}

  /** Without a commit, today's code with those untracked files. Rejects with a BuildError where `--build` fails. */
  of(commit: string | undefined, untracked: string[] = []): Promise<Copy> {
    const make = (): Promise<Copy> =>
      this.make(commit, untracked).catch((error) => {
        if (!codeOf(error)) throw error;
        throw new SolvepoolError(`cannot make a copy in ${revisionsFolder()}: ${causeOf(error)}`);
      });
    const inTurn = async (): Promise<Copy> => (await this.alone(async () => !this.areApart && make())) || make();
    return getOrAdd(this.underWay, commit, this.ground.build ? inTurn : make);
  }

  async release(): Promise<void> {
    await Promise.allSettled(this.underWay.values());
    for (const unlock of this.unlocks.splice(0)) unlock();
  }

  /** A run that finds the copy in use takes the next. */
  private claim(commit: string | undefined, slot = 0): Copy {
    const { repository, build, kept } = this.ground;
    const key = digest(JSON.stringify([repository.root, commit, build?.line, build?.cwd, kept, slot]));
    const entry = useInCache(join(revisionsFolder(), key));
    makeFolder(entry);
    try {
      this.unlocks.push(lockFolder(entry));
    } catch (error) {
      if (error instanceof FolderInUse) return this.claim(commit, slot + 1);
      throw error;
    }
    return new Copy(this.ground, join(entry, "tree"));
  }

  private async make(commit: string | undefined, untracked: string[]): Promise<Copy> {
    const { repository, packages, build } = this.ground;
    const copy = this.claim(commit);
    const asking = commit ? repository.git("diff-index", "-z", "--name-only", "--diff-filter=M", commit) : [];
    const upkeep = new Upkeep(copy, commit, untracked, this.lessons);
    this.circumstances ??= circumstancesOf(this.ground);
    // Side by side, since each starts a process.
    const [circumstances, names] = await Promise.all([this.circumstances, asking, refsOf(repository), newTrace()]);
    await upkeep.run(circumstances).catch((error) => {
      const reason = explained(copy, error);
      // After a mistake in today's code, the next build goes on from there.
      if (commit || !(reason instanceof BuildError)) attempt(() => upkeep.clear());
      throw reason;
    });
    // For this run's solvers, where a build has not seen to it.
    for (const folder of packages) if (!build || !existsSync(copy.folder + folder)) linkPackages(copy, folder);
    const versions = names.flatMap((name) => [join(copy.original, name), join(copy.root, name)]);
    copy.versions = groupBy(versions, (path) => statOf(path)?.size);
    readsOwnCode(copy, "--build", copy.trail?.outside.map(([path, state]) => [path, state]) ?? [], { isBuild: true });
    this.areApart ||= copy.trail?.isObserved === true && copy.trail.written.length === 0;
    this.made.set(commit, copy);
    return copy;
  }
}
