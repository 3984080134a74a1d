// Makes the copy of each side, once for a run. A copy stays where it was made in the cache, since a build may record
// its path. One run at a time holds a copy, and reuses it only as its build left it, and under the same circumstances.
// The jobs of `--slurm` borrow their run's copies, and change nothing in them.

import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../../core/digest.ts";
import { attempt, BuildError, describeCause, errorCode, SolvepoolError } from "../../core/errors.ts";
import { makeFolder, readTextOrEmpty, tryStat } from "../../core/files.ts";
import { getOrAdd, groupBy } from "../../core/lists.ts";
import { parseShard } from "../../core/option-values.ts";
import type { Request } from "../../core/options.ts";
import { limitConcurrency } from "../../core/promises.ts";
import { FolderInUseError, lockFolder } from "../../journal/lock.ts";
import { revisionsFolder, useInCache } from "../cache.ts";
import { newTrace } from "../compile.ts";
import { countedVariables } from "../environment.ts";
import type { SharedCopies } from "../shared-builds.ts";
import { checkoutSettings, listRefs } from "./checkout.ts";
import { Copy, type CopySetup } from "./copy.ts";
import { explainFailure } from "./failures.ts";
import { LOCK_NAMES, linkPackages, packageEntries } from "./packages.ts";
import { verifySideReads } from "./proof.ts";
import { type BuildFindings, CopyUpdater, loadBuiltCopy } from "./update.ts";

/** A digest of all that decides a copy, apart from its commit and the files that its build reads. */
async function digestCircumstances({ repository, tree, build, packages }: CopySetup): Promise<string> {
  const named = [...(build?.line.matchAll(/\$\{?(\w+)/g) ?? [])].map(([, name]) => process.env[name]);
  const lent = (build ? packages : []).map((folder) => [
    packageEntries(folder).filter((path) => !basename(path).startsWith(".")),
    LOCK_NAMES.map((name) => name !== "package.json" && readTextOrEmpty(join(dirname(folder), name))),
  ]);
  const roots = tree.repositories.map(({ root }) => root);
  // What a sparse checkout leaves out comes into today's copy from the commit.
  const base = build && tree.absent.size > 0 && (await repository.resolveHash("HEAD"));
  return digest(JSON.stringify([countedVariables(), named, lent, roots, base, await checkoutSettings(repository)]));
}

/**
 * Runs take their copies from slot 0 upwards. Each shard has a slot of its own, so that it finds its copies again. So
 * has a run under `--slurm`, since its jobs may outlive its locks, and no other run must then change their copies.
 */
export function chooseSlot({ shard, slurm }: Request, earlier: SharedCopies | undefined): number {
  if (shard !== undefined) return parseShard(shard).index;
  return earlier?.slot ?? (slurm === undefined ? 0 : randomInt(2 ** 47));
}

export class Copies {
  /** The finished copies by commit. Today's copy is under undefined. */
  readonly made = new Map<string | undefined, Copy>();
  private readonly underWay = new Map<string | undefined, Promise<Copy>>();
  private readonly unlocks: (() => void)[] = [];
  private readonly findings: BuildFindings = { written: new Set(), isUnobservable: false };
  private readonly oneAtATime = limitConcurrency(1);
  /** Set once a build has written only into its copy, which shows that the other builds may run in parallel. */
  private mayRunInParallel = false;
  private circumstances: Promise<string> | undefined;

  constructor(
    private readonly setup: CopySetup,
    private readonly firstSlot: number,
    /** The copies to take as they are. One that is not in this machine's cache is made. */
    private readonly lent: SharedCopies["entries"] = {},
  ) {}

  get shared(): SharedCopies {
    const entries = [...this.made].map(([commit = "", { folder }]) => [commit, basename(dirname(folder))]);
    return { slot: this.firstSlot, entries: Object.fromEntries(entries) };
  }

  /**
   * Returns a commit's copy, or without a commit today's code with the `untracked` files. Rejects with a BuildError if
   * `--build` fails.
   */
  get(commit: string | undefined, untracked: string[] = []): Promise<Copy> {
    const make = (): Promise<Copy> =>
      this.make(commit, untracked).catch((error) => {
        if (!errorCode(error)) throw error;
        throw new SolvepoolError(`cannot make a copy in ${revisionsFolder()}: ${describeCause(error)}`);
      });
    // A build waits for its turn. If builds may run in parallel by then, it gives the turn up before it starts.
    const inTurn = async (): Promise<Copy> =>
      (await this.oneAtATime(async () => !this.mayRunInParallel && make())) || make();
    return getOrAdd(this.underWay, commit, this.setup.build ? inTurn : make);
  }

  async release(): Promise<void> {
    await Promise.allSettled(this.underWay.values());
    for (const unlock of this.unlocks.splice(0)) unlock();
  }

  /** Locks an entry of the cache for the copy. If another run holds that entry, the next slot is tried. */
  private claim(commit: string | undefined, slot = this.firstSlot): Copy {
    const { repository, build, kept } = this.setup;
    const key = digest(JSON.stringify([repository.root, commit, build?.line, build?.cwd, kept, slot]));
    const entry = useInCache(join(revisionsFolder(), key));
    makeFolder(entry);
    try {
      this.unlocks.push(lockFolder(entry));
    } catch (error) {
      if (error instanceof FolderInUseError) return this.claim(commit, slot + 1);
      throw error;
    }
    return new Copy(this.setup, join(entry, "tree"));
  }

  private borrow(commit = ""): Copy | undefined {
    if (!(commit in this.lent)) return undefined;
    const copy = new Copy(this.setup, join(useInCache(join(revisionsFolder(), this.lent[commit])), "tree"));
    return loadBuiltCopy(copy) ? copy : undefined;
  }

  private async make(commit: string | undefined, untracked: string[]): Promise<Copy> {
    const { repository } = this.setup;
    const modified = commit ? repository.git("diff-index", "-z", "--name-only", "--diff-filter=M", commit) : [];
    const copy = this.borrow(commit) ?? (await this.update(commit, untracked, modified));
    const versions = (await modified).flatMap((name) => [join(copy.original, name), join(copy.root, name)]);
    copy.versions = groupBy(versions, (path) => tryStat(path)?.size);
    verifySideReads(copy, "--build", copy.trail?.outside.map(([path, state]) => [path, state]) ?? [], {
      isBuild: true,
    });
    this.mayRunInParallel ||= copy.trail?.isObserved === true && copy.trail.written.length === 0;
    this.made.set(commit, copy);
    return copy;
  }

  /** The build starts only once `prerequisite` has resolved. */
  private async update(commit: string | undefined, untracked: string[], prerequisite: unknown): Promise<Copy> {
    const { repository, packages, build } = this.setup;
    const copy = this.claim(commit);
    const updater = new CopyUpdater(copy, commit, untracked, this.findings);
    this.circumstances ??= digestCircumstances(this.setup);
    // These run in parallel, since each starts a process. The last two only fill caches for the update.
    const [circumstances] = await Promise.all([this.circumstances, prerequisite, listRefs(repository), newTrace()]);
    await updater.run(circumstances).catch((error) => {
      const reason = explainFailure(copy, error);
      // Today's copy is kept after a mistake in the code, so that the next build goes on from there.
      if (commit || !(reason instanceof BuildError)) attempt(() => updater.clear());
      throw reason;
    });
    // Solvers need the packages too, so any that the build has not provided are linked.
    for (const folder of packages) if (!build || !existsSync(copy.folder + folder)) linkPackages(copy, folder);
    return copy;
  }
}
