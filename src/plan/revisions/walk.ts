// `--commits`: which commits of a range count for a solver. One is left out only if it changed nothing in the read set
// of the one before. That set is whole only once the tasks have run, so the walk is made again after each round.

import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ancestorsOf, isWithin } from "../../core/common-folder.ts";
import { realOf } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { isInListing, isListing } from "../../engine/observing/reads.ts";
import { filesNamedIn } from "../programs.ts";
import type { Copy } from "./copy.ts";
import type { Earlier } from "./lineage.ts";
import { LOCK_NAMES } from "./packages.ts";

export type Built = Earlier & { copy?: Copy };

/** With paths from the root of a copy. */
interface Reach {
  root: string;
  /** What it was built or loaded from, and the folders that were searched for that. */
  planned: Set<string>;
  listed: Set<string>;
  /** With what its tasks read, and the folders above each, since a link or a submodule changes as a whole. */
  all: Set<string>;
  /** Absolute, and of the tasks alone. */
  listings: string[];
  usesPackages: boolean;
}

/** Undefined where that is not known. */
async function reachOf({ candidate, copy }: Built, byTasks: string[] | undefined): Promise<Reach | undefined> {
  if (!candidate || !copy || !byTasks || copy.trail?.isObserved === false) return undefined;
  const { trail } = copy;
  const specs = await Promise.all(candidate.sweep.combinations(candidate.takes).map(candidate.withValues));
  const sets = specs.flatMap(({ reads }) => reads ?? []);
  const inCopy = (paths: string[]): string[] =>
    paths.flatMap((path) => (isWithin(copy.root, path) && !isListing(path) ? relative(copy.root, path) : []));
  const planned = [...sets.flatMap(({ files }) => [...files.keys()]), ...(trail?.inside ?? [])];
  // So that most commits are known before any task has run.
  const named = specs.flatMap((spec) => (spec.kind === "program" ? filesNamedIn(spec.command) : []));
  const read = [...planned, ...named, ...byTasks].flatMap((path) => [path, realOf(path)]);
  const all = inCopy(read).flatMap(ancestorsOf);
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

/** Where the commit adds the path: that, or the topmost folder that comes with it. */
function addedWith(path: string, root: string): string | undefined {
  if (existsSync(join(root, path))) return undefined;
  return addedWith(dirname(path), root) ?? path;
}

function touches(path: string, { root, all, listings, usesPackages }: Reach): boolean {
  if (usesPackages && LOCK_NAMES.includes(basename(path))) return true;
  const added = addedWith(path, root);
  const isListed = (name: string): boolean => listings.some((listing) => isInListing(listing, join(root, name)));
  return all.has(path) || isListed(added ?? path) || (added !== undefined && all.has(added));
}

/** The build did not read it, but might now that it is there. */
function mayBeFound(path: string, { root, listed }: Reach): boolean {
  const added = addedWith(path, root);
  return added !== undefined && listed.has(dirname(added).replace(/^\.$/, ""));
}

export class Walk {
  private readonly built = new Map<number, Promise<Built>>();
  private readonly kept = new Set<number>();

  constructor(
    /** For each commit, the paths that differ from the one before. */
    private readonly changes: string[][],
    /** The places in the range that count in any case. */
    private readonly wanted: Set<number>,
    private readonly build: (place: number) => Promise<Built>,
  ) {}

  get leftOut(): number {
    return this.changes.length - this.kept.size;
  }

  /** The commits that count and have not been given before. `readBy` gives what a commit's tasks have read so far. */
  async further(readBy: (commit: string) => string[] | undefined): Promise<Earlier[]> {
    const found: Built[] = [];
    let reach: Reach | undefined;
    let byTasks: string[] | undefined;
    for (const [place, paths] of this.changes.entries()) {
      const isKnown = this.kept.has(place);
      const counts = isKnown || this.counts(place, reach);
      if (!counts && !paths.some((path) => mayBeFound(path, reach as Reach))) continue;
      const built = await this.at(place);
      // Until its own tasks have run, it is taken to read what the one before it did.
      const moved: string[] | undefined = byTasks?.map((path) =>
        reach && built.copy ? path.replace(reach.root, built.copy.root) : path,
      );
      const own: string[] | undefined =
        isKnown || place === 0 ? readBy(built.revision.commit) : (moved ?? readBy(built.revision.commit));
      const next = await reachOf(built, own);
      if (!counts && next && [...next.planned].every((path) => reach?.planned.has(path))) continue;
      [reach, byTasks] = [next, own];
      this.kept.add(place);
      if (!isKnown) found.push(built);
      // What the first commit rests on is a good guess, so those are built side by side.
      if (place === 0)
        for (const later of this.changes.keys()) if (this.counts(later, reach)) this.at(later).catch(() => {});
    }
    return found;
  }

  private counts(place: number, reach: Reach | undefined): boolean {
    return !reach || this.wanted.has(place) || this.changes[place].some((path) => touches(path, reach));
  }

  private at(place: number): Promise<Built> {
    return getOrAdd(this.built, place, () => this.build(place));
  }
}
