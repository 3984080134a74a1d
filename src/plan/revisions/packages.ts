// A copy shares the working tree's installed packages, by a link to each. `npm ci` in a build would empty the user's
// own folder through a link to that.

import { constants, cpSync, existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ancestorsOf, isWithin } from "../../core/common-folder.ts";
import { attempt } from "../../core/errors.ts";
import { isFile, isFolder, textOf } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { shellLine } from "../../core/words.ts";
import type { Copy } from "./copy.ts";
import { makePlainFolder } from "./files.ts";

const WITH_PIP = "python3 -m venv .venv && .venv/bin/pip install";

/** For each, the line that installs what it lists. The last of a kind counts only in a folder without the others. */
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

export const isOfNode = (path: string): boolean => /\/node_modules(\/|$)/.test(path);

/** The lock files that decide that installed file or folder in the copy, the outermost last. */
function locksFor(copy: Copy, installed: string): [lock: string, line: string][] {
  const lines = Object.entries(LOCK_FILES[isOfNode(installed) ? "node" : "python"]);
  const folders = [installed.replace(/\/(node_modules|site-packages)\/.*/, ""), copy.ground.cwd].flatMap(ancestorsOf);
  return [...new Set(folders)].flatMap((folder) => {
    const found = lines.filter(([name]) => isWithin(copy.original, folder) && isFile(join(copy.folder, folder, name)));
    const counted = found.length > 1 ? found.filter((line) => line !== lines.at(-1)) : found;
    return counted.map(([name, line]): [string, string] => [join(folder, name), line]);
  });
}

/** Of a package.json, only what it depends on. */
function listedIn(lock: string): string {
  const manifest = basename(lock) === "package.json" && attempt(() => Object.entries(JSON.parse(textOf(lock))));
  return manifest
    ? JSON.stringify(manifest.filter(([key]) => /dependencies$/i.test(key)))
    : textOf(lock).replaceAll("\r", "");
}

/** The name of the first that is another in the working tree. */
export function differingLock(copy: Copy, installed: string): string | undefined {
  const differs = ([path]: string[]): boolean => listedIn(path) !== listedIn(copy.folder + path);
  const folder = installed.replace(/(?<=\/(node_modules|site-packages))\/.*/, "");
  const [lock] = getOrAdd(copy.locks, folder, () => locksFor(copy, installed).find(differs) ?? []);
  return lock && copy.nameOf(lock);
}

/** The way on where a side needs its own version of that installed file, which may be of the project itself. */
export function installAdvice(copy: Copy, installed: string, isOwn = false): string {
  const line = locksFor(copy, installed).at(-1)?.[1] ?? (isOfNode(installed) ? "npm install" : `${WITH_PIP} .`);
  const whole = isOwn && line.endsWith("requirements.txt") ? `${line} .` : line;
  return `give each side its own packages, as with ${shellLine(["--build", whole])}`;
}

/** Those that lie directly in one of these folders. */
export function packageFoldersIn(folders: Iterable<string>, root: string): string[] {
  return [...folders].flatMap((folder) => [
    ...[join(folder, "node_modules")].filter(isFolder),
    ...[".venv", "venv", "env"]
      .map((name) => join(folder, name))
      .filter((path) => isWithin(root, path) && isFile(join(path, "pyvenv.cfg"))),
  ]);
}

/** The folders that hold packages, or their commands. Installers take no link for one. */
const HOLDER = /\/(node_modules(\/(@[^/]+|\.bin))?|(\.?venv|env)(\/(bin|(include|lib)(\/[^/]+(\/site-packages)?)?))?)$/;

export const entriesOf = (path: string): string[] =>
  HOLDER.test(path) && isFolder(path) ? readdirSync(path).flatMap((name) => entriesOf(join(path, name))) : [path];

/** What the revision has itself stays. A package of the repository, as in a workspace, is the copy's. */
export function linkPackages(copy: Copy, folder: string): void {
  for (const path of entriesOf(folder)) {
    const [place, real] = [copy.folder + path, attempt(() => realpathSync(path))];
    if (real === undefined || existsSync(place)) continue;
    // A package manager's record of what it has installed. The folders among these are caches.
    const isRecord = dirname(path) === folder && basename(path).startsWith(".");
    const isOwn = isWithin(copy.original, real) && !isOfNode(real) && isOfNode(path);
    makePlainFolder(dirname(place));
    if (!isRecord) attempt(() => symlinkSync(isOwn ? copy.folder + real : path, place));
    else if (isFile(path)) cpSync(real, place);
  }
}

/**
 * Before a copy's first build. It gets no packages under another lock file. Those that it writes to are copied, but a
 * Python environment cannot be moved.
 */
export function lendPackages(copy: Copy, isWritten: (folder: string) => boolean): void {
  const options = { recursive: true, force: false, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
  for (const folder of copy.ground.packages.filter((other) => !differingLock(copy, other))) {
    if (!isWritten(folder)) linkPackages(copy, folder);
    else if (isOfNode(folder)) cpSync(realpathSync(folder), copy.folder + folder, options);
  }
}
