// A failure in a copy is the code's own only where neither the machine nor the lack of an ignored file explains it.

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { originalOf } from "../../core/copy-paths.ts";
import { attempt, BuildError, SolvepoolError } from "../../core/errors.ts";
import { shellLine } from "../../core/words.ts";
import { isListing, STAMPS } from "../../engine/observing/reads.ts";
import { type FileVersion, MISSING } from "../../record/file-table.ts";
import { machineFaultIn } from "../machine-faults.ts";
import type { Copy } from "./copy.ts";
import { differingLock, installAdvice } from "./packages.ts";

/** A line that says that something is not there. After a colon, that may stand on the next line. */
const SAYS_ABSENT =
  /^.*(no such|not found|no rule|no module|ENOENT|not exist|missing|(not|n't) (find|open|read|stat|access|resolve|load|import))(.*:\s*\n)?.*/gim;

/** Tools look for their settings in all folders above the repository. */
const OUTER_SETTINGS = /^\.\.\/(.*\/)?(\.[^./]|(package|[jt]sconfig)\.json$|\w+\.toml$|go\.(mod|work)$)/;

/** An import may leave out its file's extension. */
function modulesNamed(path: string): string[] {
  const { dir, name } = parse(path);
  const names = (attempt(() => readdirSync(originalOf(dir))) ?? []).filter((other) => other.startsWith(`${name}.`));
  return names.filter((other) => /\.([cm]?[jt]s|py|so)$/.test(other)).map((other) => join(dir, other));
}

export const missedAmong = (files: FileVersion[]): string[] =>
  files.flatMap(([path, state]) => (state === MISSING || state === STAMPS.missing ? path : []));

/** The paths in the copy that a failed step's output may call missing. `files` is what it was seen to look for. */
export function calledMissing(copy: Copy, output: string, files: FileVersion[]): string[] {
  const words = (output.match(SAYS_ABSENT) ?? []).flatMap((line) => line.match(/[\w./+-]*\w/g) ?? []);
  const listed = files.flatMap(([path]) => (isListing(path) ? dirname(path) : []));
  const [missed, folders] = [missedAmong(files), [copy.folder + copy.ground.cwd, ...listed]];
  const named = words.flatMap((word) => [
    ...missed.filter((path) => basename(path) === basename(word)),
    ...folders.flatMap((folder) => [resolve(folder, word), resolve(folder, word.replace(/^[\w.]*\./, ""))]),
  ]);
  return named.flatMap((path) => [path, ...modulesNamed(path)]);
}

/** To keep what is built from the code would give every side today's code. */
const keepAdvice = (name: string): string =>
  `if it is made from the repository's code, give the --build that makes it, and else ${shellLine(["--keep", name])}`;

/** The first of these paths in the copy that only the working tree has, since git does not track it, with the way on. */
export function lackAmong(copy: Copy, paths: string[]): string | undefined {
  const { tree, packages } = copy.ground;
  const isLacking = (path: string): boolean =>
    !(tree.tracked.has(path) || tree.folders.has(path) || existsSync(copy.folder + path)) &&
    existsSync(path) &&
    !OUTER_SETTINGS.test(relative(copy.original, path));
  const file = paths
    .filter((path) => isWithin(copy.folder, path))
    .map(originalOf)
    .find(isLacking);
  if (file === undefined) return undefined;
  const name = copy.nameOf(file);
  if (!packages.some((folder) => isWithin(folder, file)))
    return `git does not track ${name}, so the copy lacks it; ${keepAdvice(name)}`;
  const lock = differingLock(copy, file);
  const cause = lock ? `it has another ${lock} than the working tree` : "--build may change what is installed there";
  return `the copy lacks ${name}, since ${cause}; ${installAdvice(copy, file)}`;
}

/** For a build or a module's loading. It stays a BuildError only where the code is at fault. */
export function explained(copy: Copy, error: unknown): unknown {
  if (!(error instanceof SolvepoolError)) return error;
  // The first line of a failed `--build` only repeats it.
  const output = error.message.replace(/^--build '.*?' (?=\S+ with )|^--build \S+/s, "");
  error.message = copy.withoutOwnPaths(error.message);
  if (!(error instanceof BuildError)) return error;
  const reason = machineFaultIn(output, copy.folder) ?? lackAmong(copy, calledMissing(copy, output, error.files));
  return reason ? new SolvepoolError(`${error.message}\n${reason}`) : error;
}
