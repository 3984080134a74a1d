// `--build` in a copy, and what it is seen to do there.

import { existsSync, realpathSync } from "node:fs";
import { isWithin } from "../../core/common-folder.ts";
import { attempt, BuildError } from "../../core/errors.ts";
import type { Openings } from "../../engine/observing/openings.ts";
import { isListing, type Reads, STAMPS } from "../../engine/observing/reads.ts";
import type { Observer } from "../../engine/protocol.ts";
import { runBuildLine, type Tracer } from "../build-step.ts";
import { isBuildProduct } from "../cache.ts";
import { GIT_VARIABLES } from "../git-state.ts";
import { isSolverFile, LANGUAGES } from "../languages.ts";
import { onPath, readSetOf, type StampedFile, settled, stamped } from "../read-set.ts";
import type { Copy } from "./copy.ts";

export interface BuildLine {
  line: string;
  cwd: string;
  signal: AbortSignal | undefined;
}

/** What the builds in one copy have done. */
export interface Trail {
  isObserved: boolean;
  /** In the copy: the paths that were read or looked for, the files among them that were opened, and listed folders. */
  inside: string[];
  opened: string[];
  listed: string[];
  /** Outside it: what they rest on, and what they wrote. */
  outside: StampedFile[];
  written: string[];
  /** When the last one began and ended. */
  during: [number, number];
}

export interface Outcome {
  trail: Trail;
  failure?: BuildError;
  /** Undefined where it was not observed. */
  seen?: { reads: Reads; openings: Openings };
}

export const realOf = (path: string): string => attempt(() => realpathSync.native(path)) ?? path;

function trailOf(copy: Copy, { reads, openings }: Required<Outcome>["seen"], gitDirs: string[]): Partial<Trail> {
  const isInside = (path: string): boolean => isWithin(copy.folder, path);
  const isOutside = (path: string): boolean => !isInside(realOf(path)) && !isBuildProduct(realOf(path));
  // The files of a tool's cache are listed, asked about and updated by every build, also by those of other projects.
  const counts = ([path, stamp]: [string, string]): boolean =>
    (openings.opened.has(path) || stamp === STAMPS.missing) &&
    !(openings.writable.has(path) || isListing(path) || gitDirs.some((folder) => isWithin(folder, path))) &&
    isOutside(path);
  const files = new Map([...reads.files].filter(counts).map(([path]) => [path, STAMPS.none]));
  return {
    inside: [...reads.files.keys()].filter(isInside),
    opened: [...openings.opened].map(realOf).filter(isInside),
    listed: (reads.listed ?? []).filter(isInside),
    outside: [...settled({ ...reads, files }, () => true).files].map(stamped),
    written: reads.written
      .filter((path) => existsSync(path) && !reads.updated?.includes(path) && isOutside(path))
      .map(realOf),
  };
}

/** With an observer, it is stopped before it writes into a `guarded` folder. `gitDirs` are the user's, and no input. */
export async function buildIn(
  copy: Copy,
  { line, cwd, signal }: BuildLine,
  { observer, guarded, gitDirs }: { observer: Observer | undefined; guarded: string[]; gitDirs: string[] },
): Promise<Outcome> {
  let seen: Outcome["seen"];
  const add: Tracer["add"] = (reads, observed) => {
    seen = reads && observed && { reads, openings: observed.openings };
    return true;
  };
  const [home, began] = [copy.workingFolder(cwd), Date.now()];
  const SOLVEPOOL_GUARDED = guarded.map((folder) => `${realOf(folder)}/\n`).join("");
  const env = { ...copy.envIn(home, true), ...GIT_VARIABLES, SOLVEPOOL_GUARDED };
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
  return { trail: { ...trail, ...(seen && trailOf(copy, seen, gitDirs)) }, failure: failure || undefined, seen };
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
 * Whether a build that ran again has taken in the edit to a file of the copy. It must have read a source file again. Any
 * other file must be one whose time it checks: `make` reads its Makefile every time, and builds nothing again for that.
 */
export function hasNoticed(path: string, earlier: Trail, { trail, seen }: Outcome): boolean {
  if (!seen || !earlier.isObserved) return isSolverFile(path) && existsSync(path);
  if (!earlier.opened.includes(path)) return true;
  return trail.opened.includes(path) && (isSolverFile(path) || seen.openings.checked.has(path));
}
