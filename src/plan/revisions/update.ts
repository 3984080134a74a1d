// Brings one copy up to date. The copy takes in today's edits and is built again in place, as long as that gives what a
// new copy would. Otherwise it is made anew.

import { basename, dirname, join } from "node:path";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { readTextOrEmpty, removeTree, resolveLinks } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import { isWithin, originalPath } from "../../core/paths.ts";
import { writeAtomically } from "../../journal/output-files.ts";
import { SIZE_FILE } from "../cache.ts";
import { newTrace } from "../compile.ts";
import { currentFileState, isUnchanged } from "../read-set.ts";
import { type BuildOutcome, findUnnoticedEdits, mergeTrails, runBuildIn } from "./build.ts";
import { checkOut, checkOutWithSubmodules, copyIndex, writeRepository } from "./checkout.ts";
import { type BuildTrail, type Copy, isKept } from "./copy.ts";
import { backdate, bringAllIn, filesIn, redirectLinks, restore, type Stamps, stampsBelow } from "./files.ts";
import { lendPackages } from "./packages.ts";

/** The file beside a copy's tree that stores its `State`. */
const STATE_FILE = "state.json";

interface State {
  /** The digest of the environment and settings under which the copy was made. */
  circumstances: string;
  /** What `git describe` depended on when the copy was last built without a failure. */
  builtAt?: string;
  /** Everything in the copy. Empty before its first build. */
  stamps: Stamps;
  /** The paths in the copy that builds have made. */
  made: string[];
  /** The working tree's files that were brought in, with their stamps in the working tree. */
  brought: Stamps;
  /** Whether a build has changed the copy of a file in `brought`. */
  isAltered?: boolean;
  /** Edits that a failed build did not get to. */
  unnoticed: string[];
  trail?: BuildTrail;
}

/** What a run has learnt about its build: the package folders that it writes to, and whether it is unobservable. */
export interface BuildFindings {
  written: Set<string>;
  isUnobservable: boolean;
}

const readState = ({ folder }: Copy): State | undefined =>
  attempt(() => JSON.parse(readTextOrEmpty(join(dirname(folder), STATE_FILE))));

/** Tells the copy what its builds have done. Returns false unless it is there, and its last build has succeeded. */
export function loadBuiltCopy(copy: Copy, state = readState(copy)): boolean {
  copy.trail = state?.trail;
  copy.made = new Set(state?.made);
  return state?.builtAt !== undefined;
}

export class CopyUpdater {
  /** The package folders at which this copy's build was stopped. */
  private readonly stoppedAt = new Set<string>();

  constructor(
    private readonly copy: Copy,
    /** Undefined for today's copy, which gets the untracked files. */
    private readonly commit: string | undefined,
    private readonly untracked: string[],
    private readonly findings: BuildFindings,
  ) {}

  async run(circumstances: string): Promise<void> {
    let state = readState(this.copy);
    const isSound = state?.circumstances === circumstances && (state.trail?.outside ?? []).every(isUnchanged);
    if (!state || !isSound || !restore(this.copy, state.stamps)) state = undefined;
    while (!state || !(await this.update(state))) {
      this.clear();
      state = { circumstances, stamps: {}, made: [], brought: await this.checkOut(), unnoticed: [] };
    }
    loadBuiltCopy(this.copy, state);
  }

  clear(): void {
    for (const name of [STATE_FILE, SIZE_FILE, "tree", "git"]) removeTree(this.beside(name));
  }

  private beside(name: string): string {
    return join(dirname(this.copy.folder), name);
  }

  /** Fills the copy from git. Returns the files that the working tree's versions are to replace, with empty stamps. */
  private async checkOut(): Promise<Stamps> {
    const { copy, commit } = this;
    const { repository, tree } = copy.setup;
    if (commit) await checkOutWithSubmodules(repository, commit, copy, repository.root);
    else
      for (const source of tree.repositories)
        await checkOut(source, `${await source.resolveHash("HEAD")}`, copy, source.root);
    const stamps = stampsBelow(copy.folder);
    redirectLinks(copy, stamps);
    const replaced = this.bringable(filesIn(stamps).map(originalPath)).filter(
      (path) => !commit || isKept(copy.setup, path),
    );
    return Object.fromEntries(replaced.map((path) => [path, ""]));
  }

  /** The paths that can be brought in. A name that is not UTF-8 cannot be looked up, so git's version stays. */
  private bringable(paths: string[]): string[] {
    const { absent } = this.copy.setup.tree;
    return paths.filter((path) => basename(path) !== ".git" && !path.includes("\ufffd") && !absent.has(path));
  }

  /** Brings in the edits, and builds if anything changed. Returns false if the copy must be made anew. */
  private async update(state: State): Promise<boolean> {
    const { copy, commit, findings } = this;
    const { repository, tree, kept, build } = copy.setup;
    const files = [
      commit ? [] : [...tree.tracked, ...without(this.untracked, state.made.map(originalPath))],
      kept.flatMap((path) => filesIn(stampsBelow(path))),
    ];
    const oldStamps = state.stamps;
    const isNew = Object.keys(oldStamps).length === 0;
    const edits = bringAllIn(copy, this.bringable(files.flat()), state.brought);
    if (isNew) backdate(edits.flatMap((path) => (tree.tracked.has(path) ? [] : copy.folder + path)));
    let version = "";
    for (const source of commit ? [repository] : tree.repositories) {
      version += await writeRepository(source, commit ?? `${await source.resolveHash("HEAD")}`, copy, source.root);
      if (!commit) await copyIndex(source, copy);
    }
    if (edits.length === 0 && state.builtAt === version) return true;
    if (state.isAltered) return false;
    const observer = build && !findings.isUnobservable ? (await newTrace()).observer : undefined;
    // An unobserved build may write to any package, so it must not get the links that an observed build was given.
    if (build && !observer && state.trail?.isObserved) return false;
    if (build && isNew) lendPackages(copy, (folder) => !observer || findings.written.has(folder));
    const before = stampsBelow(copy.folder);
    copy.trail = state.trail;
    const outcome = build && (await runBuildIn(copy, observer));
    const { clash, isUnobservable } = outcome?.seen?.reads ?? {};
    if (clash || isUnobservable) return this.learn(clash);
    state.stamps = before;
    if (outcome) this.noteBuild(state, outcome, edits, (path) => !(path in oldStamps));
    if (state.unnoticed.length > 0 && !outcome?.failure) return false;
    state.builtAt = outcome?.failure ? undefined : version;
    removeTree(this.beside(SIZE_FILE));
    writeAtomically(this.beside(STATE_FILE), JSON.stringify(state));
    if (outcome?.failure) throw outcome.failure;
    return true;
  }

  /** Updates the state after a build. Edits can go unnoticed only if a product of an earlier build is still in use. */
  private noteBuild(state: State, outcome: BuildOutcome, edits: string[], isAdded: (path: string) => boolean): void {
    const { folder } = this.copy;
    const before = state.stamps;
    const after = stampsBelow(folder);
    const given = without(Object.keys(before), state.made);
    const hasOldProducts =
      without(filesIn(after), given).some((path) => after[path] === before[path]) ||
      state.trail?.written.some((path) => outcome.seen?.openings.opened.has(path));
    const edited = [...state.unnoticed, ...edits.map((path) => folder + path)];
    state.unnoticed = state.trail && hasOldProducts ? findUnnoticedEdits(edited, isAdded, state.trail, outcome) : [];
    state.isAltered = Object.keys(state.brought).some(
      (path) =>
        after[folder + path] !== before[folder + path] && currentFileState(folder + path) !== currentFileState(path),
    );
    state.stamps = after;
    state.made = without(Object.keys(after), given);
    state.trail = mergeTrails(state.trail, outcome.trail);
  }

  /** Notes why the build was stopped: it was about to change the installed file `clash`, or is unobservable. */
  private learn(clash: string | undefined): false {
    const folder = clash && this.copy.setup.packages.find((packages) => isWithin(resolveLinks(packages), clash));
    // A second stop at a folder that is not linked means that the build reaches the working tree by its own path.
    if (folder && this.stoppedAt.has(folder))
      throw new SolvepoolError(`--build would change the working tree's ${clash}; make it install where it runs`);
    if (folder) for (const set of [this.findings.written, this.stoppedAt]) set.add(folder);
    else this.findings.isUnobservable = true;
    return false;
  }
}
