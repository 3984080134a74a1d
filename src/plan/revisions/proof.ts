// Checks by its read set that a side is the code which it claims to be. It must read something of its copy, and nothing
// that belongs to another side or to the working tree.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { WrongSideError } from "../../core/errors.ts";
import { isFile, readTextOrEmpty, resolveLinks, tryStat } from "../../core/files.ts";
import { isWithin, originalPath, pathAndAncestors } from "../../core/paths.ts";
import { shellLine } from "../../core/words.ts";
import { type FileVersion, sha256FromState } from "../../record/file-table.ts";
import { isBuildProduct, isInCache } from "../cache.ts";
import { isCode, isPartOfProgram } from "../languages.ts";
import { currentFileState } from "../read-set.ts";
import { type Copy, isKept } from "./copy.ts";
import { differingLock, installAdvice, packageEntries } from "./packages.ts";

export interface ProofOptions {
  /** A build may use outside Python packages under any lock file, since its tools may be written in Python. */
  isBuild?: boolean;
  /** All copies of the run so far. */
  copies?: Copy[];
  /** Whether a file is an instance or belongs to one. All sides share those. */
  isInput?(path: string): boolean;
}

/** Matches the files of a Python package. Python reads the other files in site-packages at every start. */
const PYTHON_PACKAGE = /\/(site|dist)-packages\/[^_][^/]*(\/|\.py$|\.so$)/;

/** Matches git's files, and the settings that are read above a shared package to resolve its imports. */
const NOT_CODE = /\/\.git\/|\/(package|[jt]sconfig[^/]*)\.json$/;

/** Whether the copy's build wrote the file. If it moved a whole folder into place or was unobserved, times tell. */
function wasWrittenIn({ trail }: Copy, path: string): boolean {
  if (!trail) return false;
  if (trail.written.includes(path)) return true;
  const changedAt = tryStat(path)?.ctimeMs ?? 0;
  const [began, ended] = trail.during;
  const isDuringBuild = changedAt >= began && changedAt <= ended;
  return isDuringBuild && (!trail.isObserved || trail.written.some((folder) => isWithin(folder, path)));
}

/** Finds the repository's file of which `real` is an installed copy, among those that differ between the sides. */
function findInstalledSource(copy: Copy, real: string, state: string): string | undefined {
  const isInCopy = isWithin(copy.folder, real);
  const isSource = (path: string): boolean =>
    (isInCopy ? real.includes("/node_modules/") && !isWithin(copy.folder, path) : path !== real) &&
    (basename(path) === basename(real) || isCode(real)) &&
    sha256FromState(currentFileState(path)) === sha256FromState(state) &&
    sha256FromState(currentFileState(originalPath(path))) !==
      sha256FromState(currentFileState(copy.folder + originalPath(path)));
  return copy.versions.get(tryStat(real)?.size || -1)?.find(isSource);
}

/** Whether the file is the working tree's code. Untracked data belongs to no side, nor does a Python environment. */
function belongsToWorkingTree(copy: Copy, real: string): boolean {
  const { tree, packages } = copy.setup;
  // The cache may lie in the working tree, as some CI services want it.
  if (!isWithin(copy.original, real) || isInCache(real) || NOT_CODE.test(real)) return false;
  const isInstalled = (folder: string): boolean =>
    packages.includes(folder) ||
    (isWithin(copy.original, folder) && ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(folder, mark))));
  if (tree.tracked.has(real)) return true;
  return !pathAndAncestors(real).some(isInstalled) && (existsSync(copy.folder + real) || isPartOfProgram(real));
}

/** Says, with advice, why the side must not read the file. Undefined if it may. `path` is spelt as it was read. */
function describeWrongRead(
  copy: Copy,
  path: string,
  state: string,
  { isBuild, copies = [] }: ProofOptions,
): string | undefined {
  const real = resolveLinks(path);
  const name = copy.displayName(real);
  const advice = (): string =>
    /\.py$|\/node_modules\/|\/\.pnp\./.test(real)
      ? installAdvice(copy, real.replace("/.pnp.", "/node_modules/"), true)
      : "name it by a relative path, with a --build that makes it in each copy if need be";
  if (belongsToWorkingTree(copy, real)) {
    const keep = copy.setup.tree.tracked.has(real)
      ? ""
      : `; for a tool that all sides share, give ${shellLine(["--keep", name])}`;
    return `the working tree's ${name}, and not its own; ${advice()}${keep}`;
  }
  const source = findInstalledSource(copy, real, state);
  if (source)
    return `${name}, which is installed from one version of ${copy.displayName(source)} for all sides; ${advice()}`;
  if (isWithin(copy.folder, real) || isBuildProduct(real)) return undefined;
  if (originalPath(real) !== real) return `another side's ${name}; make --build write inside the repository alone`;
  if (copies.some((other) => wasWrittenIn(other, real)))
    return `${name}, which --build wrote outside its copy, so all sides get the same; make it write inside the repository`;
  const shared = [originalPath(path), real].find((spelling) =>
    copy.setup.packages.some((folder) => isWithin(folder, spelling)),
  );
  const isPackage = shared?.includes("/node_modules/") || (PYTHON_PACKAGE.test(real) && (shared || !isBuild));
  const lock = isPackage && differingLock(copy, shared ?? real);
  return lock
    ? `the shared ${name}, but has another ${lock} than the working tree; ${installAdvice(copy, shared ?? real)}`
    : undefined;
}

/** Returns whether any of the files is code of the side's copy. Throws if one belongs to another side. */
export function verifySideReads(
  copy: Copy,
  subject: string,
  files: FileVersion[],
  options: ProofOptions = {},
): boolean {
  const read = files.filter(
    ([path, state]) => sha256FromState(state) && isFile(path) && !isKept(copy.setup, resolveLinks(path)),
  );
  for (const [path, state] of read) {
    const fault = describeWrongRead(copy, path, state, options);
    if (fault && !options.isInput?.(path)) throw new WrongSideError(`${subject} reads ${fault}`);
  }
  // Settings do not count as code, since a version manager or npx reads them only to start what is installed.
  const isSetting = (path: string): boolean => basename(path).startsWith(".") || NOT_CODE.test(path);
  return read.some(([path]) => isWithin(copy.folder, resolveLinks(path)) && !isSetting(path));
}

/** Checks a side where files cannot be observed. It may use any shared package, unless solvepool compiled it. */
export function requireComparableUnobserved(
  copy: Copy,
  subject: string,
  namesCopyFile: boolean,
  isCompiled: boolean,
): void {
  const refusal = (rest: string): Error =>
    new WrongSideError(`this system does not show which files ${subject} reads, ${rest}`);
  if (!namesCopyFile) throw refusal("so its command must name a program or a script of the repository");
  for (const folder of isCompiled ? [] : copy.setup.packages) {
    const links = packageEntries(folder).filter(
      (path) => existsSync(path) && resolveLinks(copy.folder + path) === resolveLinks(path),
    );
    const lock = links.length > 0 && differingLock(copy, folder);
    const editable = links.find(
      (path) => /\.pth$|__editable__.*\.py$/.test(path) && readTextOrEmpty(path).includes(copy.original),
    );
    if (lock) throw refusal(`and it has another ${lock} than the working tree; ${installAdvice(copy, folder)}`);
    if (editable)
      throw refusal(
        `and ${copy.displayName(editable)} leads into the working tree; ${installAdvice(copy, folder, true)}`,
      );
  }
}
