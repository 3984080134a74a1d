// Makes and builds the copy of each side, once. A copy stays in the cache, where it was made, since a build may hold its
// own path. One run at a time has it. It is used again only as its build left it, and under the same circumstances.
// Today's copy takes in each edit, and is built again in place.

import { basename, dirname, join } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { originalOf } from "../../core/copy-paths.ts";
import { digest } from "../../core/digest.ts";
import { attempt, BuildError, causeOf, codeOf, SolvepoolError } from "../../core/errors.ts";
import { makeFolder, removeTree, textOf } from "../../core/files.ts";
import { getOrAdd, without } from "../../core/lists.ts";
import { atMost } from "../../core/promises.ts";
import { said } from "../../core/words.ts";
import { FolderInUse, lockFolder } from "../../journal/lock.ts";
import { writeWhole } from "../../journal/output-files.ts";
import { revisionsFolder, SIZE_FILE, useInCache } from "../cache.ts";
import { newTrace } from "../compile.ts";
import { countedVariables } from "../environment.ts";
import { isUnchanged } from "../read-set.ts";
import { type BuildLine, buildIn, hasNoticed, joined, realOf, type Trail } from "./build.ts";
import { checkOut, checkOutWhole, copyIndex, settingsOf, writeRepository } from "./checkout.ts";
import { ancestorsOf, Copy } from "./copy.ts";
import { bringAllIn, filesIn, linksIn, redirectLink, restore, type Stamps, stampsBelow } from "./files.ts";
import { copyPackages, entriesOf, LOCK_NAMES, linkPackages, packageFoldersIn } from "./packages.ts";
import type { Repository, WorkingTree } from "./repository.ts";

/** Beside a copy's tree. */
const STATE_FILE = "state.json";

interface State {
  circumstances: string;
  /** What git said there when it was last built without a failure. */
  builtAt?: string;
  /** All that it holds, the part of it that builds have made, and the working tree's files that it has. */
  stamps: Stamps;
  made: string[];
  brought: Stamps;
  /** Edits that a failed build did not get to. */
  unnoticed: string[];
  trail?: Trail;
}

/** A commit, or else today's code with those of the untracked files that belong to it. */
type Wanted = { commit: string; untracked?: undefined } | { commit?: undefined; untracked: string[] };

export interface Side {
  copy: Copy;
  trail: Trail | undefined;
  made: string[];
  /** The working tree's files that the commit has in another version. */
  differing: string[];
}

export interface Ground {
  repository: Repository;
  tree: WorkingTree;
  /** Where the solvers run. */
  cwd: string;
  kept: string[];
  build: BuildLine | undefined;
}

export class Copies {
  readonly sides = new Map<string | undefined, Side>();
  /** The folders of installed packages. */
  readonly packages: string[];
  private readonly underWay = new Map<string | undefined, Promise<Side>>();
  private readonly unlocks: (() => void)[] = [];
  /** Those of `packages` that the build has tried to write to. */
  private readonly unshared = new Set<string>();
  private readonly alone = atMost(1);
  /** A build has written only into its own copy, so others may run side by side. */
  private areApart = false;
  private isHidden = false;
  private circumstances: Promise<string> | undefined;

  constructor(private readonly ground: Ground) {
    const { repository, tree, cwd } = ground;
    const folders = [cwd, ...new Set([...tree.tracked].map(dirname))].flatMap(ancestorsOf);
    this.packages = packageFoldersIn(new Set(folders), repository.root);
  }

  /** `explain` adds the cause to a failure of `--build`. */
  of(wanted: Wanted, explain: (copy: Copy, error: BuildError) => Error): Promise<Side> {
    const make = (): Promise<Side> =>
      this.make(wanted, explain).catch((error) => {
        throw codeOf(error)
          ? new SolvepoolError(`cannot make a copy in ${revisionsFolder()}: ${causeOf(error)}`)
          : error;
      });
    const inTurn = async (): Promise<Side> => (await this.alone(async () => !this.areApart && make())) || make();
    return getOrAdd(this.underWay, wanted.commit, this.ground.build ? inTurn : make);
  }

  async release(): Promise<void> {
    await Promise.allSettled(this.underWay.values());
    for (const unlock of this.unlocks.splice(0)) unlock();
  }

  /** A run that finds the copy in use takes the next. */
  private claim(commit = "today", slot = 0): string {
    const { repository, build, kept } = this.ground;
    const key = digest(JSON.stringify([repository.root, commit, build?.line, build?.cwd, kept, slot]));
    const entry = useInCache(join(revisionsFolder(), key));
    makeFolder(entry);
    try {
      this.unlocks.push(lockFolder(entry));
      return entry;
    } catch (error) {
      if (error instanceof FolderInUse) return this.claim(commit, slot + 1);
      throw error;
    }
  }

  private async circumstancesNow(): Promise<string> {
    const { repository, tree, build } = this.ground;
    const named = [...(build?.line.matchAll(/\$\{?(\w+)/g) ?? [])].map(([, name]) => process.env[name]);
    const locks = this.packages.flatMap((folder) =>
      LOCK_NAMES.map((name) => name !== "package.json" && textOf(join(dirname(folder), name))),
    );
    const links = this.packages.flatMap(entriesOf).filter((path) => !basename(path).startsWith("."));
    const roots = tree.repositories.map(({ root }) => root);
    return digest(JSON.stringify([countedVariables(), named, await settingsOf(repository), roots, links, locks]));
  }

  private async make(wanted: Wanted, explain: (copy: Copy, error: BuildError) => Error): Promise<Side> {
    const { repository, tree, kept } = this.ground;
    const entry = this.claim(wanted.commit);
    const copy = new Copy(repository.root, join(entry, "tree"), kept);
    const clear = (): void => {
      for (const name of [STATE_FILE, SIZE_FILE, "tree", "git"]) removeTree(join(entry, name));
    };
    this.circumstances ??= this.circumstancesNow();
    // What a sparse checkout leaves out comes from its commit.
    const base = !wanted.commit && tree.absent.size > 0 ? await repository.hashOf("HEAD") : "";
    const circumstances = `${await this.circumstances} ${base}`;
    let state: State | undefined = attempt(() => JSON.parse(textOf(join(entry, STATE_FILE))));
    const isSound = state?.circumstances === circumstances && restore(copy, state.stamps);
    if (!isSound || state?.trail?.outside.every(isUnchanged) === false) state = undefined;
    try {
      while (!state || !(await this.update(copy, wanted, state))) {
        clear();
        state = { circumstances, stamps: {}, made: [], brought: await this.checkOut(copy, wanted), unnoticed: [] };
      }
    } catch (error) {
      const explained = error instanceof BuildError ? explain(copy, error) : error;
      // After a mistake in today's code, the next build goes on from there.
      if (wanted.commit || !(error instanceof BuildError)) attempt(clear);
      throw explained;
    }
    this.areApart ||= state.trail?.isObserved === true && state.trail.written.length === 0;
    const names = wanted.commit
      ? await repository.git("diff-index", "-z", "--name-only", "--diff-filter=M", wanted.commit)
      : [];
    const side = {
      copy,
      trail: state.trail,
      made: state.made,
      differing: names.map((name) => join(repository.root, name)),
    };
    this.sides.set(wanted.commit, side);
    return side;
  }

  /** Returns the files that are to give way to the working tree's. */
  private async checkOut(copy: Copy, { commit }: Wanted): Promise<Stamps> {
    const { repository, tree } = this.ground;
    if (commit) await checkOutWhole(repository, commit, copy, repository.root, tree);
    else for (const own of tree.repositories) await checkOut(own, `${await own.hashOf("HEAD")}`, copy, own.root);
    const stamps = stampsBelow(copy.folder);
    for (const link of linksIn(stamps)) redirectLink(copy, link);
    const replaced = filesIn(stamps)
      .map(originalOf)
      .filter((path) => this.isBrought(path) && (!commit || copy.isKept(path)));
    return Object.fromEntries(replaced.map((path) => [path, ""]));
  }

  /** A name that is no UTF-8 cannot be looked up, so that file stays as git has made it. */
  private isBrought(path: string): boolean {
    return basename(path) !== ".git" && !path.includes("\ufffd") && !this.ground.tree.absent.has(path);
  }

  /** Brings today's files in, and builds. False where the copy must be made anew. */
  private async update(copy: Copy, { commit, untracked }: Wanted, state: State): Promise<boolean> {
    const { repository, tree, kept, build, cwd } = this.ground;
    const isNew = Object.keys(state.stamps).length === 0;
    const files = [
      ...(untracked ? [...tree.tracked, ...untracked] : []),
      ...kept.flatMap((path) => filesIn(stampsBelow(path))),
    ];
    const isTracked = (path: string): boolean => tree.tracked.has(path);
    const edits = bringAllIn(
      copy,
      files.filter((path) => this.isBrought(path)),
      state.brought,
      isTracked,
    );
    let version = "";
    for (const own of commit ? [repository] : tree.repositories) {
      version += await writeRepository(own, commit ?? `${await own.hashOf("HEAD")}`, copy, own.root);
      if (!commit) copyIndex(own, copy);
    }
    if (edits.length === 0 && state.builtAt === version) return true;
    const observer = build && !this.isHidden ? (await newTrace()).observer : undefined;
    // A build that is not observed may write to any of them.
    const shared = build && !observer ? [] : without(this.packages, this.unshared);
    for (const folder of isNew ? this.packages : [])
      (shared.includes(folder) ? linkPackages : copyPackages)(copy, folder, cwd);
    const before = stampsBelow(copy.folder);
    const gitDirs = tree.repositories.map(({ commonDir }) => commonDir);
    const outcome = build && (await buildIn(copy, build, { observer, guarded: this.packages, gitDirs }));
    const { clash, isHidden } = outcome?.seen?.reads ?? {};
    if (clash || isHidden) return this.learn(clash, isNew);
    const [after, { trail }] = [outcome ? stampsBelow(copy.folder) : before, state];
    const edited = [...state.unnoticed, ...edits.map((path) => copy.folder + path)];
    state.unnoticed = trail && outcome ? edited.filter((path) => !hasNoticed(path, trail, outcome)) : [];
    state.made = without(Object.keys(after), without(Object.keys(before), state.made));
    const hasOldProducts = without(filesIn(after), without(Object.keys(after), state.made)).some(
      (path) => after[path] === before[path],
    );
    if (!hasOldProducts) state.unnoticed = [];
    if (state.unnoticed.length > 0 && !outcome?.failure) return false;
    Object.assign(state, {
      stamps: after,
      builtAt: outcome?.failure ? undefined : version,
      trail: outcome && joined(trail, outcome.trail),
    });
    removeTree(join(dirname(copy.folder), SIZE_FILE));
    writeWhole(join(dirname(copy.folder), STATE_FILE), JSON.stringify(state));
    if (!outcome?.failure) return true;
    const hints = without(this.packages, shared).map(
      (folder) =>
        `--build ${observer ? "writes" : "may write"} to ${folder}, so a copy does not share it, and must make what it lacks of it`,
    );
    throw Object.assign(outcome.failure, { message: said(outcome.failure.message, ...hints).join("\n") });
  }

  /** The build was stopped before it changed that installed file, or else since it cannot be observed. */
  private learn(clash: string | undefined, isNew: boolean): false {
    const folder = clash && this.packages.find((other) => isWithin(realOf(other), clash));
    if (folder && isNew && this.unshared.has(folder))
      throw new SolvepoolError(
        `--build would change the working tree's ${clash}; make it install into the folder that it runs in`,
      );
    if (folder) this.unshared.add(folder);
    else this.isHidden = true;
    return false;
  }
}
