// What a side has read is the proof that it is the code which it claims to be. It must read something of its own copy,
// and nothing that belongs to another side.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { ancestorsOf, isWithin } from "../../core/common-folder.ts";
import { originalOf } from "../../core/copy-paths.ts";
import { WrongSideError } from "../../core/errors.ts";
import { isFile, realOf, statOf, textOf } from "../../core/files.ts";
import { shellLine } from "../../core/words.ts";
import { type FileVersion, sha256In } from "../../record/file-table.ts";
import { isBuildProduct, isInCache } from "../cache.ts";
import { isCode, isPartOfProgram } from "../languages.ts";
import { stateOf } from "../read-set.ts";
import { type Copy, isKept } from "./copy.ts";
import { differingLock, entriesOf, installAdvice } from "./packages.ts";

export interface Context {
  /** A build may read what others have left in a tool's cache, and a tool may be written in Python. */
  isBuild?: boolean;
  /** All copies of the run so far. */
  copies?: Copy[];
  /** It knows the instances, which all sides share. */
  isInput?(path: string): boolean;
}

/** Python reads the other files there at every start. */
const PYTHON_PACKAGE = /\/(site|dist)-packages\/[^_][^/]*(\/|\.py$|\.so$)/;

/** The user's repository, and what is read above a shared package to find its imports. */
const NO_CODE = /\/\.git\/|\/(package|[jt]sconfig[^/]*)\.json$/;

/** Where a build has moved a whole folder into place, or was not observed, a file's time tells. */
function wasWrittenIn({ trail }: Copy, path: string): boolean {
  if (!trail || trail.written.includes(path)) return trail !== undefined;
  const [changedAt, [began, ended]] = [statOf(path)?.ctimeMs ?? 0, trail.during];
  const isThen = changedAt >= began && changedAt <= ended;
  return isThen && (!trail.isObserved || trail.written.some((folder) => isWithin(folder, path)));
}

/** The repository's file that this one was installed from, where the commit and the working tree differ in it. */
function sourceOf(copy: Copy, real: string, state: string): string | undefined {
  const isOwn = isWithin(copy.folder, real);
  const isSource = (path: string): boolean =>
    (isOwn ? real.includes("/node_modules/") && !isWithin(copy.folder, path) : path !== real) &&
    (basename(path) === basename(real) || isCode(real)) &&
    sha256In(stateOf(path)) === sha256In(state) &&
    sha256In(stateOf(originalOf(path))) !== sha256In(stateOf(copy.folder + originalOf(path)));
  return copy.versions.get(statOf(real)?.size || -1)?.find(isSource);
}

/** Data that git does not track belongs to no side, and neither does an environment of Python's. */
function isWorkingTreesOwn(copy: Copy, real: string): boolean {
  const { tree, packages } = copy.ground;
  // The cache may lie in the working tree, as some CI services want it.
  if (!isWithin(copy.original, real) || isInCache(real) || NO_CODE.test(real)) return false;
  const isInstalled = (folder: string): boolean =>
    packages.includes(folder) ||
    (isWithin(copy.original, folder) && ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(folder, mark))));
  if (tree.tracked.has(real)) return true;
  return !ancestorsOf(real).some(isInstalled) && (existsSync(copy.folder + real) || isPartOfProgram(real));
}

/** The file with what is wrong about it, and the way on. `path` is as it was read. */
function faultIn(copy: Copy, path: string, state: string, { isBuild, copies = [] }: Context): string | undefined {
  const real = realOf(path);
  const name = copy.nameOf(real);
  const wayOn = (): string =>
    /\.py$|\/node_modules\/|\/\.pnp\./.test(real)
      ? installAdvice(copy, real.replace("/.pnp.", "/node_modules/"), true)
      : "name it by a relative path, with a --build that makes it in each copy if need be";
  if (isWorkingTreesOwn(copy, real)) {
    const keep = copy.ground.tree.tracked.has(real)
      ? ""
      : `; for a tool that all sides share, give ${shellLine(["--keep", name])}`;
    return `the working tree's ${name}, and not its own; ${wayOn()}${keep}`;
  }
  const source = sourceOf(copy, real, state);
  if (source) return `${name}, which is installed from one version of ${copy.nameOf(source)} for all sides; ${wayOn()}`;
  if (isWithin(copy.folder, real) || isBuildProduct(real)) return undefined;
  if (originalOf(real) !== real) return `another side's ${name}; make --build write inside the repository alone`;
  if (copies.some((other) => wasWrittenIn(other, real)))
    return `${name}, which --build wrote outside its copy, so all sides get the same; make it write inside the repository`;
  const shared = [originalOf(path), real].find((own) => copy.ground.packages.some((folder) => isWithin(folder, own)));
  const isPackage = shared?.includes("/node_modules/") || (PYTHON_PACKAGE.test(real) && (shared || !isBuild));
  const lock = isPackage && differingLock(copy, shared ?? real);
  return lock
    ? `the shared ${name}, but has another ${lock} than the working tree; ${installAdvice(copy, shared ?? real)}`
    : undefined;
}

/** Whether any of the files is the side's own. It throws where one belongs to another side. */
export function readsOwnCode(copy: Copy, subject: string, files: FileVersion[], context: Context = {}): boolean {
  const read = files.filter(([path, state]) => sha256In(state) && isFile(path) && !isKept(copy.ground, realOf(path)));
  for (const [path, state] of read) {
    const fault = faultIn(copy, path, state, context);
    if (fault && !context.isInput?.(path)) throw new WrongSideError(`${subject} reads ${fault}`);
  }
  // A version manager or npx reads such files only to start what is installed.
  const isSetting = (path: string): boolean => basename(path).startsWith(".") || NO_CODE.test(path);
  return read.some(([path]) => isWithin(copy.folder, realOf(path)) && !isSetting(path));
}

/** Where files cannot be observed, any shared package may be in use, unless solvepool has compiled the solver. */
export function requireFitUnobserved(copy: Copy, subject: string, namesOwn: boolean, isCompiled: boolean): void {
  const refusal = (rest: string): Error =>
    new WrongSideError(`this system does not show which files ${subject} reads, ${rest}`);
  if (!namesOwn) throw refusal("so its command must name a program or a script of the repository");
  for (const folder of isCompiled ? [] : copy.ground.packages) {
    const links = entriesOf(folder).filter((path) => existsSync(path) && realOf(copy.folder + path) === realOf(path));
    const lock = links.length > 0 && differingLock(copy, folder);
    const editable = links.find(
      (path) => /\.pth$|__editable__.*\.py$/.test(path) && textOf(path).includes(copy.original),
    );
    if (lock) throw refusal(`and it has another ${lock} than the working tree; ${installAdvice(copy, folder)}`);
    if (editable)
      throw refusal(`and ${copy.nameOf(editable)} leads into the working tree; ${installAdvice(copy, folder, true)}`);
  }
}
