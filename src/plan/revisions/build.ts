// Runs `--build` in a copy, and works out from what it was seen to do whether it took all edits into account.

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { BuildError } from "../../core/errors.ts";
import { resolveLinks, tryStat } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import { isWithin, pathAndAncestors } from "../../core/paths.ts";
import type { Openings } from "../../engine/observing/events.ts";
import { isListing, type Reads, STAMPS } from "../../engine/observing/reads.ts";
import type { Observer } from "../../engine/protocol.ts";
import { runBuildLine, type Tracer } from "../build-step.ts";
import { isBuildProduct } from "../cache.ts";
import { GIT_VARIABLES } from "../git-state.ts";
import { isPartOfProgram, isSolverFile, LANGUAGES } from "../languages.ts";
import { onPath, resolveReads, snapshotReadSet, TICK_MS, withStamp } from "../read-set.ts";
import type { BuildTrail, Copy, CopySetup } from "./copy.ts";
import { missingPaths } from "./failures.ts";
import { isNodePackage } from "./packages.ts";

export interface BuildOutcome {
  trail: BuildTrail;
  failure?: BuildError;
  /** What the build read and how it opened each file. Undefined if it was not observed. */
  seen?: { reads: Reads; openings: Openings };
}

function observedTrail(
  copy: Copy,
  { reads, openings }: Required<BuildOutcome>["seen"],
  began: number,
): Partial<BuildTrail> {
  const isGitFile = (path: string): boolean =>
    copy.setup.tree.repositories.some((repository) => isWithin(repository.commonDir, path));
  const isInside = (path: string): boolean => isWithin(copy.folder, path);
  const isOutside = (real: string): boolean => !isInside(real) && !isBuildProduct(real);
  /** Files outside the copy whose states an earlier build has recorded. */
  const known = new Set(copy.trail?.outside.map(([path]) => path));
  // Outside the copy, only files that were opened read-only or missed count. The files of a tool's cache are listed,
  // asked about and updated by every build, even by those of other projects.
  const counts = ([path, stamp]: [string, string]): boolean =>
    (openings.opened.has(path) || stamp === STAMPS.missing) &&
    !(openings.writable.has(path) || isListing(path) || isGitFile(path)) &&
    !known.has(path) &&
    isOutside(stamp === STAMPS.missing ? path : resolveLinks(path));
  const files = new Map([...reads.files].filter(counts).map(([path]) => [path, STAMPS.none]));
  return {
    inside: [...reads.files.keys()].filter(isInside),
    opened: [...without([...openings.opened], known).map(resolveLinks), ...missingPaths([...reads.files])].filter(
      isInside,
    ),
    listed: (reads.listed ?? []).filter(isInside),
    outside: [...resolveReads({ ...reads, files }, () => true).files].map(withStamp),
    // A new link counts as written, but its target does not, so the target's change time is checked.
    written: without(reads.written, reads.updated ?? [])
      .filter((path) => isOutside(resolveLinks(path)) && Number(tryStat(path)?.ctimeMs) >= began)
      .map(resolveLinks),
  };
}

/** Runs `--build` in the copy. With an observer, it is stopped before it changes a package of the working tree. */
export async function runBuildIn(copy: Copy, observer: Observer | undefined): Promise<BuildOutcome> {
  const { line, cwd, signal } = copy.setup.build as NonNullable<CopySetup["build"]>;
  let seen: BuildOutcome["seen"];
  const add: Tracer["add"] = (reads, observed) => {
    seen = reads && observed && { reads, openings: observed.openings };
    return true;
  };
  const home = copy.workingFolder(cwd);
  const began = Date.now() - TICK_MS;
  const SOLVEPOOL_GUARDED = copy.setup.packages.map((folder) => `${resolveLinks(folder)}/\n`).join("");
  // If the copy lacks its Node packages, npx must not fetch whatever package has the name of a command.
  const isLacking = copy.setup.packages.some((folder) => isNodePackage(folder) && !existsSync(copy.folder + folder));
  const env = {
    ...copy.envIn(home, true),
    ...GIT_VARIABLES,
    SOLVEPOOL_GUARDED,
    ...(isLacking && { npm_config_yes: "false" }),
  };
  const step = { cwd: home, env, trace: { observer, add }, abort: signal };
  const failure = await runBuildLine(copy.redirectPaths(line, true), step).catch((error) => {
    if (!(error instanceof BuildError)) throw error;
    error.files = [...(seen?.reads.files ?? [])];
    return error;
  });
  // An unobserved build is taken to depend on the compilers, and on the programs that its line names.
  const names = [...Object.values(LANGUAGES).flatMap((language) => language?.tools ?? []), ...line.split(/[\s;&|()]+/)];
  const outside = seen
    ? []
    : [...snapshotReadSet(names.filter((name) => /^\w[\w+.-]*$/.test(name)).map(onPath)).files].map(withStamp);
  const trail: BuildTrail = {
    isObserved: !!seen,
    inside: [],
    opened: [],
    listed: [],
    outside,
    written: [],
    during: [began, Date.now()],
  };
  return { trail: { ...trail, ...(seen && observedTrail(copy, seen, began)) }, failure: failure || undefined, seen };
}

/** Merges the trails of two builds in one copy, since the later build repeats only a part of the work. */
export function mergeTrails(earlier: BuildTrail | undefined, later: BuildTrail): BuildTrail {
  const union = (key: "inside" | "opened" | "listed" | "written"): string[] => [
    ...new Set([...(earlier?.[key] ?? []), ...later[key]]),
  ];
  const outside = new Map([...(earlier?.outside ?? []), ...later.outside].map((file) => [file[0], file]));
  for (const path of later.written) outside.delete(path);
  return {
    ...later,
    inside: union("inside"),
    opened: union("opened"),
    listed: union("listed"),
    written: union("written"),
    outside: [...outside.values()],
  };
}

/**
 * The edited files that a repeated build may have missed. It has noticed a source file if it read the file again. For
 * any other file it must also have checked the time: `make` reads its Makefile every time, and rebuilds nothing for
 * that.
 */
export function findUnnoticedEdits(
  edited: string[],
  isAdded: (path: string) => boolean,
  earlier: BuildTrail,
  later: BuildOutcome,
): string[] {
  const { trail, seen } = later;
  if (!seen || !earlier.isObserved)
    return edited.filter((path) => !isSolverFile(path) || !existsSync(path) || isAdded(path));
  const before = new Set(earlier.opened);
  const again = new Set(trail.opened);
  const counts = (path: string): boolean =>
    pathAndAncestors(path).some((above) => before.has(above)) ||
    (isAdded(path) && earlier.listed.includes(dirname(path)) && isPartOfProgram(path));
  const isNoticed = (path: string): boolean =>
    again.has(path) && existsSync(path) && (isSolverFile(path) || seen.openings.checked.has(path));
  // Another side's build may have replaced a file that this build keeps outside its copy.
  const replaced = trail.outside.flatMap(([path]) =>
    earlier.written.includes(path) && Number(tryStat(path)?.ctimeMs) > earlier.during[1] ? path : [],
  );
  return [...edited.filter((path) => counts(path) && !isNoticed(path)), ...replaced];
}
