// Explains a failure in a copy. The code is blamed only if neither a fault of the machine, such as a full disk, nor the
// lack of a file that git ignores explains the failure.

import { existsSync, readdirSync, statfsSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { attempt, BuildError, SolvepoolError } from "../../core/errors.ts";
import { isWithin, originalPath } from "../../core/paths.ts";
import { MIB } from "../../core/units.ts";
import { shellLine } from "../../core/words.ts";
import { isListing, STAMPS } from "../../engine/observing/reads.ts";
import { scratchPath } from "../../engine/processes/supervisor.ts";
import { type FileVersion, MISSING_STATE } from "../../record/file-table.ts";
import type { Copy } from "./copy.ts";
import { differingLock, installAdvice } from "./packages.ts";

/** Messages that show a fault of the machine, as the C library, Node and compilers word them. Disks come first. */
const MACHINE_FAULTS: [cause: string, sign: RegExp][] = [
  ["a disk was full", /No space left on device|Disk quota exceeded|\b(ENOSPC|EDQUOT)\b|the disk is full/i],
  ["a disk failed", /Input\/output error|Stale file handle/],
  [
    "memory or processes ran out",
    /Cannot allocate memory|virtual memory exhausted|Killed signal|^Killed$|\bSIGKILL\b|exit code 137|[fF]ork: (retry|Resource temporarily)|Cannot fork/m,
  ],
  [
    "the network failed",
    /Could not resolve host|Temporary failure in name resolution|Network is unreachable|\b(EAI_AGAIN|ENOTFOUND|ETIMEDOUT|ECONNRESET)\b/,
  ],
];

/** A disk with less room may have been full a moment ago. */
const LEAST_ROOM = 4 * MIB;

function isFull(folder: string): boolean {
  const stats = attempt(() => statfsSync(folder));
  return (
    stats !== undefined &&
    stats.blocks > 0 &&
    (stats.bavail * stats.bsize < LEAST_ROOM || (stats.files > 0 && stats.ffree < 100))
  );
}

/**
 * Describes the machine's fault, if one explains the output of a step that failed in `folder`. A task may well use up
 * its memory by itself, so for a task only messages about disks count.
 */
export function findMachineFault(output: string, folder: string, isTask = false): string | undefined {
  const full = isTask ? undefined : [folder, scratchPath("")].find(isFull);
  const [cause] = MACHINE_FAULTS.slice(0, isTask ? 2 : undefined).find(([, sign]) => sign.test(output)) ?? [];
  const fault = full ? `the disk of ${full} is full` : cause && `${cause} for the copy in ${folder}`;
  return fault && `${fault}, which is not the code's fault`;
}

/** Matches a line that reports something as missing. After a colon, the name may stand on the next line. */
const SAYS_ABSENT =
  /^.*(no such|not found|no rule|no module|ENOENT|not exist|missing|(not|n't) (find|open|read|stat|access|resolve|load|import))(.*:\s*\n)?.*/gim;

/** Tools look for their settings in all folders above the repository, so a copy is expected to lack those. */
const OUTER_SETTINGS = /^\.\.\/(.*\/)?(\.[^./]|(package|[jt]sconfig)\.json$|\w+\.toml$|go\.(mod|work)$)/;

/** The working tree's modules that a path may mean, mapped into the copy. An import may leave out the extension. */
function modulesNamed(path: string): string[] {
  const { dir, name } = parse(path);
  const names = (attempt(() => readdirSync(originalPath(dir))) ?? []).filter((file) => file.startsWith(`${name}.`));
  return names.filter((file) => /\.([cm]?[jt]s|py|so)$/.test(file)).map((file) => join(dir, file));
}

export const missingPaths = (files: FileVersion[]): string[] =>
  files.flatMap(([path, state]) => (state === MISSING_STATE || state === STAMPS.missing ? path : []));

/** The paths in the copy that a failed step's output may report as missing. `files` is what the step looked for. */
export function pathsReportedMissing(copy: Copy, output: string, files: FileVersion[]): string[] {
  const words = (output.match(SAYS_ABSENT) ?? []).flatMap((line) => line.match(/[\w./+-]*\w/g) ?? []);
  const listed = files.flatMap(([path]) => (isListing(path) ? dirname(path) : []));
  const missed = missingPaths(files);
  const folders = [copy.folder + copy.setup.cwd, ...listed];
  const named = words.flatMap((word) => [
    ...missed.filter((path) => basename(path) === basename(word)),
    ...folders.flatMap((folder) => [resolve(folder, word), resolve(folder, word.replace(/^[\w.]*\./, ""))]),
  ]);
  return named.flatMap((path) => [path, ...modulesNamed(path)]);
}

/** The advice names `--build` first, since keeping a file that is built from the code gives every side today's code. */
const keepAdvice = (name: string): string =>
  `if it is made from the repository's code, give the --build that makes it, and else ${shellLine(["--keep", name])}`;

/** Describes, with advice, the first of the paths that the copy lacks because git does not track it. */
export function describeUntrackedFile(copy: Copy, paths: string[]): string | undefined {
  const { tree, packages } = copy.setup;
  const isLacking = (path: string): boolean =>
    !(tree.tracked.has(path) || tree.folders.has(path) || existsSync(copy.folder + path)) &&
    existsSync(path) &&
    !OUTER_SETTINGS.test(relative(copy.original, path));
  const file = paths
    .filter((path) => isWithin(copy.folder, path))
    .map(originalPath)
    .find(isLacking);
  if (file === undefined) return undefined;
  const name = copy.displayName(file);
  if (!packages.some((folder) => isWithin(folder, file)))
    return `git does not track ${name}, so the copy lacks it; ${keepAdvice(name)}`;
  const lock = differingLock(copy, file);
  const cause = lock ? `it has another ${lock} than the working tree` : "--build may change what is installed there";
  return `the copy lacks ${name}, since ${cause}; ${installAdvice(copy, file)}`;
}

/** Explains the failure of a build or of a module's loading. It stays a BuildError only if the code is at fault. */
export function explainFailure(copy: Copy, error: unknown): unknown {
  if (!(error instanceof SolvepoolError)) return error;
  // The start of a `--build` error only repeats the command, whose words must not be taken for output.
  const output = error.message.replace(/^--build '.*?' (?=\S+ with )|^--build \S+/s, "");
  error.message = copy.stripCopyPaths(error.message);
  if (!(error instanceof BuildError)) return error;
  const reason =
    findMachineFault(output, copy.folder) ??
    describeUntrackedFile(copy, pathsReportedMissing(copy, output, error.files));
  return reason ? new SolvepoolError(`${error.message}\n${reason}`) : error;
}
