// Brings one copy up to date. It takes in today's edits and is built again in place, as long as that gives what a
// new copy would. Else it is made anew.

import { basename, dirname, join } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { originalOf } from "../../core/copy-paths.ts";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { realOf, removeTree, textOf } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import { writeWhole } from "../../journal/output-files.ts";
import { SIZE_FILE } from "../cache.ts";
import { newTrace } from "../compile.ts";
import { isUnchanged, stateOf } from "../read-set.ts";
import { buildIn, joined, type Outcome, unnoticedAmong } from "./build.ts";
import { checkOut, checkOutWhole, copyIndex, writeRepository } from "./checkout.ts";
import { type Copy, isKept, type Trail } from "./copy.ts";
import { backdate, bringAllIn, filesIn, redirectLinks, restore, type Stamps, stampsBelow } from "./files.ts";
import { lendPackages } from "./packages.ts";

/** Beside a copy's tree. */
const STATE_FILE = "state.json";

interface State {
  circumstances: string;
  /** What `git describe` rested on when the copy was last built without a failure. */
  builtAt?: string;
  /** All that it holds, which is empty before its first build, and the part of that which builds have made. */
  stamps: Stamps;
  made: string[];
  /** The working tree's files that it has, and whether a build has changed one of them there. */
  brought: Stamps;
  isAltered?: boolean;
  /** Edits that a failed build did not get to. */
  unnoticed: string[];
  trail?: Trail;
}

/** What a run has found out about its build: the package folders that it writes to, and that it cannot be observed. */
export interface Lessons {
  written: Set<string>;
  isHidden: boolean;
}

export class Upkeep {
  /** The package folders at which this copy's build was stopped. */
  private readonly stoppedAt = new Set<string>();

  constructor(
    private readonly copy: Copy,
    /** Undefined for today's code, which has the untracked files. */
    private readonly commit: string | undefined,
    private readonly untracked: string[],
    private readonly lessons: Lessons,
  ) {}

  async run(circumstances: string): Promise<void> {
    let state: State | undefined = attempt(() => JSON.parse(textOf(this.beside(STATE_FILE))));
    const isSound = state?.circumstances === circumstances && (state.trail?.outside ?? []).every(isUnchanged);
    if (!state || !isSound || !restore(this.copy, state.stamps)) state = undefined;
    while (!state || !(await this.update(state))) {
      this.clear();
      state = { circumstances, stamps: {}, made: [], brought: await this.checkOut(), unnoticed: [] };
    }
    [this.copy.trail, this.copy.made] = [state.trail, new Set(state.made)];
  }

  clear(): void {
    for (const name of [STATE_FILE, SIZE_FILE, "tree", "git"]) removeTree(this.beside(name));
  }

  private beside(name: string): string {
    return join(dirname(this.copy.folder), name);
  }

  /** Returns the files that are to give way to the working tree's. */
  private async checkOut(): Promise<Stamps> {
    const { copy, commit } = this;
    const { repository, tree } = copy.ground;
    if (commit) await checkOutWhole(repository, commit, copy, repository.root);
    else for (const own of tree.repositories) await checkOut(own, `${await own.hashOf("HEAD")}`, copy, own.root);
    const stamps = stampsBelow(copy.folder);
    redirectLinks(copy, stamps);
    const replaced = this.bringable(filesIn(stamps).map(originalOf)).filter(
      (path) => !commit || isKept(copy.ground, path),
    );
    return Object.fromEntries(replaced.map((path) => [path, ""]));
  }

  /** A name that is no UTF-8 cannot be looked up, so that file stays as git has made it. */
  private bringable(paths: string[]): string[] {
    const { absent } = this.copy.ground.tree;
    return paths.filter((path) => basename(path) !== ".git" && !path.includes("\ufffd") && !absent.has(path));
  }

  /** False where the copy must be made anew. */
  private async update(state: State): Promise<boolean> {
    const { copy, commit, lessons } = this;
    const { repository, tree, kept, build } = copy.ground;
    const files = [
      commit ? [] : [...tree.tracked, ...without(this.untracked, state.made.map(originalOf))],
      kept.flatMap((path) => filesIn(stampsBelow(path))),
    ];
    const [had, isNew] = [state.stamps, Object.keys(state.stamps).length === 0];
    const edits = bringAllIn(copy, this.bringable(files.flat()), state.brought);
    if (isNew) backdate(edits.flatMap((path) => (tree.tracked.has(path) ? [] : copy.folder + path)));
    let version = "";
    for (const own of commit ? [repository] : tree.repositories) {
      version += await writeRepository(own, commit ?? `${await own.hashOf("HEAD")}`, copy, own.root);
      if (!commit) await copyIndex(own, copy);
    }
    if (edits.length === 0 && state.builtAt === version) return true;
    if (state.isAltered) return false;
    const observer = build && !lessons.isHidden ? (await newTrace()).observer : undefined;
    // A build that is not observed may write to any package, also through the links of one that was.
    if (build && !observer && state.trail?.isObserved) return false;
    if (build && isNew) lendPackages(copy, (folder) => !observer || lessons.written.has(folder));
    const before = stampsBelow(copy.folder);
    copy.trail = state.trail;
    const outcome = build && (await buildIn(copy, observer));
    const { clash, isHidden } = outcome?.seen?.reads ?? {};
    if (clash || isHidden) return this.learn(clash);
    state.stamps = before;
    if (outcome) this.noteBuild(state, outcome, edits, (path) => !(path in had));
    if (state.unnoticed.length > 0 && !outcome?.failure) return false;
    state.builtAt = outcome?.failure ? undefined : version;
    removeTree(this.beside(SIZE_FILE));
    writeWhole(this.beside(STATE_FILE), JSON.stringify(state));
    if (outcome?.failure) throw outcome.failure;
    return true;
  }

  private noteBuild(state: State, outcome: Outcome, edits: string[], isAdded: (path: string) => boolean): void {
    const { folder } = this.copy;
    const [before, after] = [state.stamps, stampsBelow(folder)];
    const given = without(Object.keys(before), state.made);
    const hasOldProducts =
      without(filesIn(after), given).some((path) => after[path] === before[path]) ||
      state.trail?.written.some((path) => outcome.seen?.openings.opened.has(path));
    const edited = [...state.unnoticed, ...edits.map((path) => folder + path)];
    state.unnoticed = state.trail && hasOldProducts ? unnoticedAmong(edited, isAdded, state.trail, outcome) : [];
    state.isAltered = Object.keys(state.brought).some(
      (path) => after[folder + path] !== before[folder + path] && stateOf(folder + path) !== stateOf(path),
    );
    [state.stamps, state.made, state.trail] = [
      after,
      without(Object.keys(after), given),
      joined(state.trail, outcome.trail),
    ];
  }

  /** The build was stopped before it changed that installed file, or else since it cannot be observed. */
  private learn(clash: string | undefined): false {
    const folder = clash && this.copy.ground.packages.find((other) => isWithin(realOf(other), clash));
    // With no link to it, the build has come there by its own way.
    if (folder && this.stoppedAt.has(folder))
      throw new SolvepoolError(`--build would change the working tree's ${clash}; make it install where it runs`);
    if (folder) for (const set of [this.lessons.written, this.stoppedAt]) set.add(folder);
    else this.lessons.isHidden = true;
    return false;
  }
}
