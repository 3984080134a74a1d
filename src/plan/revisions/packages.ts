// A copy shares the working tree's installed packages through a link to each package. A link to the whole folder would
// not do, since `npm ci` in a build would empty the user's folder through it.

import { constants, cpSync, existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../core/errors.ts";
import { isFile, isFolder, readTextOrEmpty } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { isWithin, pathAndAncestors } from "../../core/paths.ts";
import { shellLine } from "../../core/words.ts";
import type { Copy } from "./copy.ts";
import { makePlainFolder } from "./files.ts";

const WITH_PIP = "python3 -m venv .venv && .venv/bin/pip install";

/** Each lock file with its install command. The last of each kind counts only in a folder without the others. */
const LOCK_FILES = {
  node: {
    ...{ "package-lock.json": "npm ci", "npm-shrinkwrap.json": "npm ci", "pnpm-lock.yaml": "pnpm install" },
    ...{ "yarn.lock": "yarn install", "bun.lock": "bun install", "package.json": "npm install" },
  },
  python: {
    ...{ "uv.lock": "uv sync", "poetry.lock": "poetry install", "Pipfile.lock": "pipenv sync" },
    ...{ "requirements.txt": `${WITH_PIP} -r requirements.txt`, "pyproject.toml": `${WITH_PIP} .` },
  },
};

export const LOCK_NAMES = Object.values(LOCK_FILES).flatMap(Object.keys);

export const isNodePackage = (path: string): boolean => /\/node_modules(\/|$)/.test(path);

/** The copy's lock files that govern an installed file or folder, the outermost last. */
function locksFor(copy: Copy, installed: string): [lock: string, line: string][] {
  const lines = Object.entries(LOCK_FILES[isNodePackage(installed) ? "node" : "python"]);
  const folders = [installed.replace(/\/(node_modules|site-packages)\/.*/, ""), copy.setup.cwd].flatMap(
    pathAndAncestors,
  );
  return [...new Set(folders)].flatMap((folder) => {
    const found = lines.filter(([name]) => isWithin(copy.original, folder) && isFile(join(copy.folder, folder, name)));
    const counted = found.length > 1 ? found.filter((line) => line !== lines.at(-1)) : found;
    return counted.map(([name, line]): [string, string] => [join(folder, name), line]);
  });
}

/** What a lock file lists, for comparing. Of a package.json, only the dependencies count. */
function listedIn(lock: string): string {
  const manifest =
    basename(lock) === "package.json" && attempt(() => Object.entries(JSON.parse(readTextOrEmpty(lock))));
  return manifest
    ? JSON.stringify(manifest.filter(([key]) => /dependencies$/i.test(key)))
    : readTextOrEmpty(lock).replaceAll("\r", "");
}

/** Names the first lock file for an installed path that differs between the copy and the working tree. */
export function differingLock(copy: Copy, installed: string): string | undefined {
  const differs = ([path]: string[]): boolean => listedIn(path) !== listedIn(copy.folder + path);
  const folder = installed.replace(/(?<=\/(node_modules|site-packages))\/.*/, "");
  const [lock] = getOrAdd(copy.locks, folder, () => locksFor(copy, installed).find(differs) ?? []);
  return lock && copy.displayName(lock);
}

/** Advises how to give each side its version of an installed file, which `isProjectCode` says is the project's. */
export function installAdvice(copy: Copy, installed: string, isProjectCode = false): string {
  const line = locksFor(copy, installed).at(-1)?.[1] ?? (isNodePackage(installed) ? "npm install" : `${WITH_PIP} .`);
  const whole = isProjectCode && line.endsWith("requirements.txt") ? `${line} .` : line;
  return `give each side its own packages, as with ${shellLine(["--build", whole])}`;
}

/** Finds the node_modules and the Python environments that lie directly in these folders. */
export function packageFoldersIn(folders: Iterable<string>, root: string): string[] {
  return [...folders].flatMap((folder) => [
    ...[join(folder, "node_modules")].filter(isFolder),
    ...[".venv", "venv", "env"]
      .map((name) => join(folder, name))
      .filter((path) => isWithin(root, path) && isFile(join(path, "pyvenv.cfg"))),
  ]);
}

/** Matches the folders that hold packages or their commands. Installers accept no link in their place. */
const PACKAGE_CONTAINER =
  /\/(node_modules(\/(@[^/]+|\.bin))?|(\.?venv|env)(\/(bin|(include|lib)(\/[^/]+(\/site-packages)?)?))?)$/;

/** Lists the packages and commands below a folder of packages. */
export const packageEntries = (path: string): string[] =>
  PACKAGE_CONTAINER.test(path) && isFolder(path)
    ? readdirSync(path).flatMap((name) => packageEntries(join(path, name)))
    : [path];

/** Links the packages that the copy lacks. A workspace package of the repository leads to the copy's version. */
export function linkPackages(copy: Copy, folder: string): void {
  for (const path of packageEntries(folder)) {
    const place = copy.folder + path;
    const real = attempt(() => realpathSync(path));
    if (real === undefined || existsSync(place)) continue;
    // Dot files are a package manager's record of what it installed, and are copied. Dot folders are caches, and are
    // skipped.
    const isRecord = dirname(path) === folder && basename(path).startsWith(".");
    const isWorkspace = isWithin(copy.original, real) && !isNodePackage(real) && isNodePackage(path);
    makePlainFolder(dirname(place));
    if (!isRecord) attempt(() => symlinkSync(isWorkspace ? copy.folder + real : path, place));
    else if (isFile(path)) cpSync(real, place);
  }
}

/**
 * Provides packages before a copy's first build, unless their lock file differs. A folder that the build writes to is
 * copied instead of linked. A Python environment cannot be moved, so the build must then make one.
 */
export function lendPackages(copy: Copy, isWritten: (folder: string) => boolean): void {
  const options = { recursive: true, force: false, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
  for (const folder of copy.setup.packages.filter((packages) => !differingLock(copy, packages))) {
    if (!isWritten(folder)) linkPackages(copy, folder);
    else if (isNodePackage(folder)) cpSync(realpathSync(folder), copy.folder + folder, options);
  }
}
