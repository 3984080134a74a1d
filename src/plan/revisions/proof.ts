// What a side has read is the proof that it is the code which it claims to be. It must read something of its own copy,
// and nothing that belongs to another side.

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { originalOf } from "../../core/copy-paths.ts";
import { attempt, type BuildError, SolvepoolError } from "../../core/errors.ts";
import { isFile, statOf, textOf } from "../../core/files.ts";
import { getOrAdd, groupBy } from "../../core/lists.ts";
import { said, shellLine } from "../../core/words.ts";
import { STAMPS } from "../../engine/observing/reads.ts";
import { type FileVersion, MISSING, sha256In } from "../../record/file-table.ts";
import { isBuildProduct } from "../cache.ts";
import { isCode } from "../languages.ts";
import { requireSoundMachine } from "../machine-faults.ts";
import { stateOf } from "../read-set.ts";
import { realOf } from "./build.ts";
import type { Copies, Ground, Side } from "./copies.ts";
import { ancestorsOf, type Copy } from "./copy.ts";
import { differingLock, entriesOf, installLineFor } from "./packages.ts";

export const isProgramPart = (path: string): boolean =>
  isCode(path) || /\.(h|hh|hpp|a|o|jar|class|wasm|rb|pl|lua)$/.test(path);

/** Python reads the others at every start. */
const PYTHON_PACKAGE = /\/(site|dist)-packages\/[^_][^/]*(\/|\.py$|\.so$)/;

const SAYS_ABSENT =
  /no such|not found|no rule|no module|(cannot|can't|could not|couldn't) \w+|ENOENT|not exist|missing/i;

export class Proof {
  private readonly sizes = new Map<Side, Map<number | undefined, string[]>>();
  private readonly trackedFolders: Set<string>;

  constructor(
    private readonly ground: Ground,
    private readonly copies: Copies,
  ) {
    this.trackedFolders = new Set([...new Set([...ground.tree.tracked].map(dirname))].flatMap(ancestorsOf));
  }

  /** Returns whether the side has read a file of its own. `isInput` knows the instances, which all sides share. */
  check(side: Side, subject: string, files: FileVersion[], isInput = (_: string): boolean => false): boolean {
    let hasOwn = false;
    for (const [path, state] of files.filter(([other, state]) => sha256In(state) && isFile(other))) {
      const real = realOf(path);
      const fault = side.copy.isKept(real) ? undefined : this.faultIn(side, path, real, state, subject === "--build");
      if (fault && !isInput(path) && !isInput(real)) throw new SolvepoolError(`${subject} reads ${fault}`);
      hasOwn ||= isWithin(side.copy.folder, real) && !side.copy.isKept(real) && basename(real) !== ".git";
    }
    return hasOwn;
  }

  /** Where files cannot be observed, any installed package may be in use, unless solvepool has compiled the solver. */
  requireFitUnobserved({ copy }: Side, subject: string, namesOwn: boolean, isCompiled: boolean): void {
    const [{ cwd }, unseen] = [this.ground, `this system does not show which files ${subject} reads`];
    if (!namesOwn)
      throw new SolvepoolError(`${unseen}, so its command must name a program or a script of the repository`);
    for (const folder of isCompiled ? [] : this.copies.packages) {
      const links = entriesOf(folder).filter((path) => isWithin(realOf(folder), realOf(copy.folder + path)));
      const [lock, line] = (links.length > 0 && differingLock(copy, folder, cwd)) || [];
      const editable = links.find(
        (path) => /\.pth$|__editable__.*\.py$/.test(path) && textOf(path).includes(copy.original),
      );
      const cause = lock
        ? `has another ${this.nameOf(lock)} than the working tree`
        : editable && `would import from the working tree through ${this.nameOf(editable)}`;
      const wayOn = shellLine(["--build", line ?? installLineFor(copy, folder, cwd)]);
      if (cause) throw new SolvepoolError(`${unseen}, and it ${cause}; give each side its own packages with ${wayOn}`);
    }
  }

  /** The file that a failed step looked for in vain, and that the working tree has without git, as a way on. */
  lackIn(copy: Copy, files: FileVersion[], output: string, isNamed: boolean): string | undefined {
    const words = SAYS_ABSENT.test(output) ? (output.match(/[\w./+-]*\w/g) ?? []) : [];
    const names = new Set(words.map((word) => basename(word)));
    const missed = files.flatMap(([path, state]) =>
      [MISSING, STAMPS.missing].includes(state) && isWithin(copy.folder, path) ? path : [],
    );
    const home = copy.folder + this.ground.cwd;
    const named = [...missed.filter((path) => names.has(basename(path))), ...words.map((word) => resolve(home, word))];
    // An import may leave out its file's extension.
    const candidates = [...(isNamed ? [] : missed), ...named, ...named.flatMap(sourcesNamed)].map(originalOf);
    const lacking = candidates.filter((path) => this.isLacking(copy, path));
    // A failing `make` also names its target, which the user has built by hand.
    const file = lacking.find((path) => !isNamed || !stateOf(path).endsWith("x"));
    if (file === undefined) return undefined;
    const line = /\/(node_modules|\.?venv)(\/|$)/.test(file) && installLineFor(copy, file, this.ground.cwd);
    const build = line ? shellLine(["--build", line]) : "a --build that makes it";
    return `git does not track ${this.nameOf(file)}, so the copy lacks it; give ${shellLine(["--keep", this.nameOf(file)])}, or ${build}`;
  }

  /** A build or a module's loading has failed. That is the commit's fault only where nothing else explains it. */
  explained(copy: Copy, error: BuildError, side?: Side): Error {
    error.message = copy.withoutOwnPaths(error.message);
    requireSoundMachine(error.message, copy.folder);
    if (side) this.check(side, "it", error.files);
    const output = error.message.replace(/^--build .* ended with.*/, "");
    return Object.assign(error, {
      message: said(error.message, this.lackIn(copy, error.files, output, true)).join("\n"),
    });
  }

  nameOf(path: string): string {
    const name = relative(this.ground.cwd, path);
    return name.startsWith("../../../") ? path : name;
  }

  private isLacking(copy: Copy, path: string): boolean {
    const { repository, tree } = this.ground;
    // Tools look for their settings in all folders above their own.
    const isSetting = !isWithin(repository.root, path) && /(^|\/)\.[^./]/.test(relative(repository.root, path));
    const isKnown = tree.tracked.has(path) || this.trackedFolders.has(path);
    return (
      !isKnown && !isSetting && existsSync(path) && !existsSync(copy.folder + path) && !isSystem(path, repository.root)
    );
  }

  private faultIn(side: Side, path: string, real: string, state: string, isBuild: boolean): string | undefined {
    const [{ copy }, { repository, tree, cwd }] = [side, this.ground];
    const [name, isOwn] = [this.nameOf(originalOf(real)), isWithin(copy.folder, real)];
    const wayOn = (file: string): string =>
      /\.py$|\/node_modules\/|\.pnp\./.test(file)
        ? `install it in each copy, as with ${shellLine(["--build", installLineFor(copy, file.replace(".pnp.", "node_modules/"), cwd)])}`
        : "make it in each copy with --build, and name it by a relative path";
    const source = isOwn && !real.includes("/node_modules/") ? undefined : this.sourceOf(side, real, state);
    if (source)
      return `${name}, which is installed from one version of ${this.nameOf(source)} for all sides; ${wayOn(real)}`;
    if (isOwn || isBuildProduct(real)) return undefined;
    if (!isBuild && [...this.copies.sides.values()].some((other) => wasWrittenBy(other, real)))
      return `${name}, which --build wrote outside its copy, so all sides get the same; make --build write inside the repository`;
    const installed = [originalOf(path), real].find((other) =>
      this.copies.packages.some((folder) => isWithin(folder, other)),
    );
    const isPackage = real.includes("-packages/")
      ? PYTHON_PACKAGE.test(real) && (installed || !isBuild)
      : installed?.includes("/node_modules/");
    const [lock, line] = (isPackage && differingLock(copy, installed ?? real, cwd)) || [];
    if (lock && line)
      return `the shared package file ${name}, but has another ${this.nameOf(lock)} than the working tree; give each side its own packages with ${shellLine(["--build", line])}`;
    if (originalOf(real) !== real) return `another side's ${name}; make --build write inside the repository`;
    const isEnvironment = (folder: string): boolean =>
      isWithin(repository.root, folder) && ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(folder, mark)));
    if (
      !isWithin(repository.root, real) ||
      real.includes("/.git/") ||
      this.copies.packages.some((folder) => isWithin(folder, real))
    )
      return undefined;
    // Data that git does not track belongs to no side.
    if (
      !tree.tracked.has(real) &&
      (ancestorsOf(real).some(isEnvironment) || !(existsSync(copy.folder + real) || isProgramPart(real)))
    )
      return undefined;
    return `the working tree's ${name}, and not its own; ${wayOn(real)}, or give ${shellLine(["--keep", name])} if all sides are to have today's`;
  }

  /** The repository's file that this is a copy of, where the commit and the working tree have it in different versions. */
  private sourceOf(side: Side, real: string, state: string): string | undefined {
    const { copy, differing } = side;
    const versions = (): string[] => differing.flatMap((path) => [path, copy.folder + path]);
    const sizes = getOrAdd(this.sizes, side, () => groupBy(versions(), (path) => statOf(path)?.size));
    const isAlike = (path: string): boolean =>
      originalOf(path) !== originalOf(real) &&
      !(isWithin(copy.folder, real) && isWithin(copy.folder, path)) &&
      (basename(path) === basename(real) || isCode(real)) &&
      sha256In(stateOf(path)) === sha256In(state) &&
      stateOf(originalOf(path)) !== stateOf(copy.folder + originalOf(path));
    const source = sizes.get(statOf(real)?.size || -1)?.find(isAlike);
    return source && originalOf(source);
  }
}

/** It lies in another top folder than the repository does. */
const isSystem = (path: string, root: string): boolean => path.split("/")[1] !== root.split("/")[1];

function sourcesNamed(path: string): string[] {
  const { dir, name } = parse(originalOf(path));
  const names = (attempt(() => readdirSync(dir)) ?? []).filter((other) => other.startsWith(`${name}.`));
  return names.map((other) => join(dir, other)).filter((other) => /\.([cm]?[jt]s|py|so|json)$/.test(other));
}

/** Where a build has moved a whole folder into place, or was not observed, a file's time tells. */
function wasWrittenBy({ trail }: Side, path: string): boolean {
  if (!trail || trail.written.includes(path)) return trail !== undefined;
  const [changedAt, [began, ended]] = [statOf(path)?.ctimeMs ?? 0, trail.during];
  const isThen = changedAt >= began - 10 && changedAt <= ended;
  return isThen && (!trail.isObserved || trail.written.some((folder) => isWithin(folder, path)));
}
