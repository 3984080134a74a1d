// A revision uses the working tree's installed packages.
import { cpSync, existsSync, lstatSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { attempt } from "../../core/errors.ts";
import { isFile, isFolder, makeFolder, nearest, textOf } from "../../core/files.ts";

export const LOCK_FILES = [
  ...["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"],
  ...["uv.lock", "poetry.lock", "Pipfile.lock", "requirements.txt"],
];

const NODE_MODULES = "node_modules";

/** `path` starts from a copy's root. A relative `target` lies in that copy. */
export type Link = [path: string, target: string];

const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? [];

/**
 * A link for each package, since `npm ci` in a build would empty the user's own folder through a link to that. A package
 * of the repository itself, as in a workspace, is the revision's.
 */
function packageLinks(root: string, folder: string): Link[] {
  return namesIn(join(root, folder)).flatMap((name): Link[] => {
    const path = join(folder, name);
    if (name.startsWith("@") || name === ".bin") return packageLinks(root, path);
    const real = name.startsWith(".") ? undefined : attempt(() => realpathSync(join(root, path)));
    if (real === undefined) return [];
    const isOwn = isWithin(root, real) && !relative(root, real).split(sep).includes(NODE_MODULES);
    return [[path, isOwn ? relative(root, real) || "." : join(root, path)]];
  });
}

const environmentsIn = (root: string, folder: string): string[] =>
  [".venv", "venv", "env"].map((name) => join(folder, name)).filter((path) => isFile(join(root, path, "pyvenv.cfg")));

/** For what is installed in one folder of the working tree. */
export function linksFor(root: string, folder: string): Link[] {
  const above = folder === "" && nearest(NODE_MODULES, dirname(root));
  return [
    ...(above ? [[join("..", NODE_MODULES), above] satisfies Link] : []),
    ...(isFolder(join(root, folder, NODE_MODULES)) ? packageLinks(root, join(folder, NODE_MODULES)) : []),
    ...environmentsIn(root, folder).map((path): Link => [path, join(root, path)]),
  ];
}

/** Caches aside. */
function wasWrittenSince(path: string, time: number): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return (stats?.ctimeMs ?? 0) > time;
  return namesIn(path).some((name) => !/^(__pycache__|\.cache)$/.test(name) && wasWrittenSince(join(path, name), time));
}

/** Those that lead to something installed which has changed since then. */
export const linksWrittenSince = (links: Link[], time: number): Link[] =>
  links.filter(
    ([, target]) => isAbsolute(target) && wasWrittenSince(attempt(() => realpathSync(target)) ?? target, time),
  );

export const isPackage = ([path]: Link): boolean => path.split(sep).slice(0, -1).includes(NODE_MODULES);

/** What the revision has itself stays. Those of `copied` get a copy in place of a link. */
export function addLinks(copy: string, links: Link[], copied: Link[]): void {
  for (const link of links) {
    const [path, target] = [join(copy, link[0]), resolve(copy, link[1])];
    makeFolder(dirname(path));
    if (existsSync(path)) continue;
    if (copied.includes(link) && isFolder(target)) cpSync(realpathSync(target), path, { recursive: true });
    else attempt(() => symlinkSync(target, path));
  }
}

/** Whether Python's environment in that folder leads back into the working tree, as after `pip install -e`. */
export function hasEditableInstall(root: string, folder: string): boolean {
  const sites = environmentsIn(root, folder).flatMap((path) =>
    namesIn(join(root, path, "lib")).map((version) => join(root, path, "lib", version, "site-packages")),
  );
  return sites.some((site) =>
    namesIn(site).some((name) => /\.pth$|^__editable__.*\.py$/.test(name) && textOf(join(site, name)).includes(root)),
  );
}
