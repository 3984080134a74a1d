// `--build` in a copy, and what it is seen to do there.

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { ancestorsOf, isWithin } from "../../core/common-folder.ts";
import { BuildError } from "../../core/errors.ts";
import { realOf, statOf } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import type { Openings } from "../../engine/observing/openings.ts";
import { isListing, type Reads, STAMPS } from "../../engine/observing/reads.ts";
import type { Observer } from "../../engine/protocol.ts";
import { runBuildLine, type Tracer } from "../build-step.ts";
import { isBuildProduct } from "../cache.ts";
import { GIT_VARIABLES } from "../git-state.ts";
import { isPartOfProgram, isSolverFile, LANGUAGES } from "../languages.ts";
import { onPath, readSetOf, settled, stamped, TICK_MS } from "../read-set.ts";
import type { Copy, Ground, Trail } from "./copy.ts";
import { missedAmong } from "./failures.ts";
import { isOfNode } from "./packages.ts";

export interface Outcome {
  trail: Trail;
  failure?: BuildError;
  /** Undefined where it was not observed. */
  seen?: { reads: Reads; openings: Openings };
}

function trailOf(copy: Copy, { reads, openings }: Required<Outcome>["seen"], began: number): Partial<Trail> {
  const isGits = (path: string): boolean => copy.ground.tree.repositories.some((own) => isWithin(own.commonDir, path));
  const isInside = (path: string): boolean => isWithin(copy.folder, path);
  const isOutside = (real: string): boolean => !isInside(real) && !isBuildProduct(real);
  const known = new Set(copy.trail?.outside.map(([path]) => path));
  // The files of a tool's cache are listed, asked about and updated by every build, also by those of other projects.
  const counts = ([path, stamp]: [string, string]): boolean =>
    (openings.opened.has(path) || stamp === STAMPS.missing) &&
    !(openings.writable.has(path) || isListing(path) || isGits(path)) &&
    !known.has(path) &&
    isOutside(stamp === STAMPS.missing ? path : realOf(path));
  const files = new Map([...reads.files].filter(counts).map(([path]) => [path, STAMPS.none]));
  return {
    inside: [...reads.files.keys()].filter(isInside),
    opened: [...without([...openings.opened], known).map(realOf), ...missedAmong([...reads.files])].filter(isInside),
    listed: (reads.listed ?? []).filter(isInside),
    outside: [...settled({ ...reads, files }, () => true).files].map(stamped),
    // A new link is written too, and what it leads to is not.
    written: without(reads.written, reads.updated ?? [])
      .filter((path) => isOutside(realOf(path)) && Number(statOf(path)?.ctimeMs) >= began)
      .map(realOf),
  };
}

/** With an observer, it is stopped before it changes one of the working tree's packages. */
export async function buildIn(copy: Copy, observer: Observer | undefined): Promise<Outcome> {
  const { line, cwd, signal } = copy.ground.build as NonNullable<Ground["build"]>;
  let seen: Outcome["seen"];
  const add: Tracer["add"] = (reads, observed) => {
    seen = reads && observed && { reads, openings: observed.openings };
    return true;
  };
  const [home, began] = [copy.workingFolder(cwd), Date.now() - TICK_MS];
  const SOLVEPOOL_GUARDED = copy.ground.packages.map((folder) => `${realOf(folder)}/\n`).join("");
  // Else npx would fetch whatever has the name of a command that the copy was not lent.
  const isLacking = copy.ground.packages.some((folder) => isOfNode(folder) && !existsSync(copy.folder + folder));
  const env = {
    ...copy.envIn(home, true),
    ...GIT_VARIABLES,
    SOLVEPOOL_GUARDED,
    ...(isLacking && { npm_config_yes: "false" }),
  };
  const step = { cwd: home, env, trace: { observer, add }, abort: signal };
  const failure = await runBuildLine(copy.withOwnPaths(line, true), step).catch((error) => {
    if (!(error instanceof BuildError)) throw error;
    error.files = [...(seen?.reads.files ?? [])];
    return error;
  });
  // Where nothing is seen, it rests on the compilers, and on the programs that its line names.
  const names = [...Object.values(LANGUAGES).flatMap((language) => language?.tools ?? []), ...line.split(/[\s;&|()]+/)];
  const outside = seen
    ? []
    : [...readSetOf(names.filter((name) => /^\w[\w+.-]*$/.test(name)).map(onPath)).files].map(stamped);
  const trail: Trail = {
    isObserved: !!seen,
    inside: [],
    opened: [],
    listed: [],
    outside,
    written: [],
    during: [began, Date.now()],
  };
  return { trail: { ...trail, ...(seen && trailOf(copy, seen, began)) }, failure: failure || undefined, seen };
}

/** A later build in the same copy does only a part of the work again. */
export function joined(earlier: Trail | undefined, later: Trail): Trail {
  const both = (key: "inside" | "opened" | "listed" | "written"): string[] => [
    ...new Set([...(earlier?.[key] ?? []), ...later[key]]),
  ];
  const outside = new Map([...(earlier?.outside ?? []), ...later.outside].map((file) => [file[0], file]));
  for (const path of later.written) outside.delete(path);
  const [inside, opened, listed, written] = [both("inside"), both("opened"), both("listed"), both("written")];
  return { ...later, inside, opened, listed, written, outside: [...outside.values()] };
}

/**
 * The edited files that a build which ran again may have missed. It must have read a source file again. Any other file
 * must be one whose time it checks: `make` reads its Makefile every time, and builds nothing again for that.
 */
export function unnoticedAmong(
  edited: string[],
  isAdded: (path: string) => boolean,
  earlier: Trail,
  later: Outcome,
): string[] {
  const { trail, seen } = later;
  if (!seen || !earlier.isObserved)
    return edited.filter((path) => !isSolverFile(path) || !existsSync(path) || isAdded(path));
  const [before, again] = [new Set(earlier.opened), new Set(trail.opened)];
  const counts = (path: string): boolean =>
    ancestorsOf(path).some((above) => before.has(above)) ||
    (isAdded(path) && earlier.listed.includes(dirname(path)) && isPartOfProgram(path));
  const isNoticed = (path: string): boolean =>
    again.has(path) && existsSync(path) && (isSolverFile(path) || seen.openings.checked.has(path));
  // What it keeps outside its copy, another side's build may have replaced since.
  const replaced = trail.outside.flatMap(([path]) =>
    earlier.written.includes(path) && Number(statOf(path)?.ctimeMs) > earlier.during[1] ? path : [],
  );
  return [...edited.filter((path) => counts(path) && !isNoticed(path)), ...replaced];
}
