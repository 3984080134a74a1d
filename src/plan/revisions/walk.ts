// `--commits`: finds the commits of a range that count for a solver. A commit is left out only if it changed nothing in
// the read set of the commit before. That set is complete only once tasks have run, so the walk is repeated after each
// round.

import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { resolveLinks } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { isWithin, pathAndAncestors } from "../../core/paths.ts";
import { isInListing, isListing } from "../../engine/observing/reads.ts";
import { filesNamedIn } from "../programs.ts";
import type { Copy } from "./copy.ts";
import type { EarlierVersion } from "./lineage.ts";
import { LOCK_NAMES } from "./packages.ts";

/** A solver at one revision, with the copy that it was built in, and the file there that may give it parameters. */
export type BuiltRevision = EarlierVersion & { copy?: Copy; projectFile?: string };

/** What a solver depends on at one commit. Paths are relative to `root`, the root of its copy. */
interface Dependencies {
  root: string;
  /** The files that the solver was built or loaded from. */
  planned: Set<string>;
  /** The folders that were searched for those files. */
  listed: Set<string>;
  /** The planned files and what tasks read, with all folders above, since a link or a submodule changes as a whole. */
  all: Set<string>;
  /** The listings that tasks read, as absolute paths. */
  listings: string[];
  usesPackages: boolean;
}

/** Returns undefined if the dependencies are unknown, because the solver did not build or was not observed. */
async function findDependencies(
  { candidate, copy, projectFile }: BuiltRevision,
  byTasks: string[] | undefined,
): Promise<Dependencies | undefined> {
  if (!candidate || !copy || !byTasks || copy.trail?.isObserved === false) return undefined;
  const { trail } = copy;
  const specs = await Promise.all(candidate.sweep.combinations(candidate.takes).map(candidate.withValues));
  const sets = specs.flatMap(({ reads }) => reads ?? []);
  const inCopy = (paths: string[]): string[] =>
    paths.flatMap((path) => (isWithin(copy.root, path) && !isListing(path) ? relative(copy.root, path) : []));
  const planned = [...sets.flatMap(({ files }) => [...files.keys()]), ...(trail?.inside ?? [])];
  // The files that commands name are included, so that most commits that count are known before any task has run.
  const named = specs.flatMap((spec) => (spec.kind === "program" ? filesNamedIn(spec.command) : []));
  const read = [...planned, ...named, ...byTasks, ...(projectFile ? [projectFile] : [])].flatMap((path) => [
    path,
    resolveLinks(path),
  ]);
  const all = inCopy(read).flatMap(pathAndAncestors);
  const listed = inCopy([...sets, trail].flatMap((set) => set?.listed ?? []));
  return {
    root: copy.root,
    planned: new Set(inCopy(planned)),
    listed: new Set(listed),
    all: new Set(all),
    listings: byTasks.filter(isListing),
    usesPackages: read.some((path) => /\/(node_modules|site-packages|dist-packages)\/[^_]/.test(path)),
  };
}

/** If the copy lacks the path, returns what a later commit adds with it: the path, or its topmost new folder. */
function addedWith(path: string, root: string): string | undefined {
  if (existsSync(join(root, path))) return undefined;
  return addedWith(dirname(path), root) ?? path;
}

function touches(path: string, { root, all, listings, usesPackages }: Dependencies): boolean {
  if (usesPackages && LOCK_NAMES.includes(basename(path))) return true;
  const added = addedWith(path, root);
  const isListed = (name: string): boolean => listings.some((listing) => isInListing(listing, join(root, name)));
  return all.has(path) || isListed(added ?? path) || (added !== undefined && all.has(added));
}

/** Whether the path is new in a folder that the build listed, so that the build might read it at this commit. */
function mayBeFound(path: string, { root, listed }: Dependencies): boolean {
  const added = addedWith(path, root);
  return added !== undefined && listed.has(dirname(added).replace(/^\.$/, ""));
}

export class CommitWalk {
  private readonly built = new Map<number, Promise<BuiltRevision>>();
  private readonly kept = new Set<number>();

  constructor(
    /** For each commit, the paths that differ from the one before. */
    private readonly changes: string[][],
    /** The indexes of the commits that count in any case. */
    private readonly wanted: Set<number>,
    private readonly build: (place: number) => Promise<BuiltRevision>,
  ) {}

  get leftOut(): number {
    return this.changes.length - this.kept.size;
  }

  /** Returns the commits that count and were not returned before. `readBy` gives what a commit's tasks read. */
  async findMore(readBy: (commit: string) => string[] | undefined): Promise<EarlierVersion[]> {
    const found: BuiltRevision[] = [];
    let dependencies: Dependencies | undefined;
    let byTasks: string[] | undefined;
    for (const [place, paths] of this.changes.entries()) {
      const isKnown = this.kept.has(place);
      const counts = isKnown || this.counts(place, dependencies);
      if (!counts && !paths.some((path) => mayBeFound(path, dependencies as Dependencies))) continue;
      const built = await this.buildOnce(place);
      // Until a commit's tasks have run, they are taken to read what the tasks of the commit before did.
      const moved: string[] | undefined = byTasks?.map((path) =>
        dependencies && built.copy ? path.replace(dependencies.root, built.copy.root) : path,
      );
      const taskReads: string[] | undefined =
        isKnown || place === 0 ? readBy(built.revision.commit) : (moved ?? readBy(built.revision.commit));
      const next = await findDependencies(built, taskReads);
      // A commit that only added files counts if its build reads something new.
      if (!counts && next && [...next.planned].every((path) => dependencies?.planned.has(path))) continue;
      dependencies = next;
      byTasks = taskReads;
      this.kept.add(place);
      if (!isKnown) found.push(built);
      // The first commit's dependencies predict well which commits count, so those start building in parallel.
      if (place === 0)
        for (const later of this.changes.keys())
          if (this.counts(later, dependencies)) this.buildOnce(later).catch(() => {});
    }
    return found;
  }

  private counts(place: number, dependencies: Dependencies | undefined): boolean {
    return !dependencies || this.wanted.has(place) || this.changes[place].some((path) => touches(path, dependencies));
  }

  private buildOnce(place: number): Promise<BuiltRevision> {
    return getOrAdd(this.built, place, () => this.build(place));
  }
}
