// Finds a file's test group in a Kattis package, even if the file or the package is named through links.
import { existsSync } from "node:fs";
import { basename, dirname, join, posix, relative, resolve, sep } from "node:path";
import { withoutArchiveSuffix } from "../../core/archives.ts";
import { resolveLinks } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { kattisValidatorFlags } from "../../engine/protocol.ts";
import type { ChosenProblem } from "../chosen-problem.ts";

/** Replaces the package's folder, or an empty list of paths, with the folders of its tests. */
export function packagePaths(paths: string[], cwd: string, packageFolder: string): string[] {
  return (paths.length > 0 ? paths : [relative(cwd, packageFolder) || "."]).flatMap((path) => {
    const data = resolveLinks(resolve(cwd, path)) === resolveLinks(packageFolder) ? join(path, "data") : path;
    if (resolveLinks(resolve(cwd, data)) !== resolveLinks(join(packageFolder, "data"))) return [path];
    const groups = ["sample", "secret"]
      .map((group) => join(data, group))
      .filter((group) => existsSync(resolve(cwd, group)));
    return groups.length > 0 ? groups : [data];
  });
}

/** Returns a function from an absolute path to its test group, such as `secret/small`, if it is in the data. */
function testGroupFinder(packageFolder: string): (path: string) => string | undefined {
  const data = resolveLinks(join(packageFolder, "data"));
  const known = new Map<string, string[] | null>();
  const stepsTo = (folder: string): string[] | null =>
    getOrAdd(known, folder, () => {
      // The path as written is tried before its target, since a group that links to another has separate flags.
      const above = dirname(folder) === folder ? null : stepsTo(dirname(folder));
      if (above) return [...above, basename(folder)];
      const target = resolveLinks(folder) + sep;
      return target.startsWith(data + sep) ? target.slice(data.length).split(sep).filter(Boolean) : null;
    });
  return (path) => (stepsTo(dirname(path)) ?? stepsTo(dirname(resolveLinks(path))))?.join("/");
}

/** Both methods take absolute paths. */
interface PackagePlaces {
  /** The key of the flags that apply to a test: its path if it has flags itself, or else its group. */
  findTestGroup(path: string): string | undefined;
  /** Whether the file is in the package's data folder, and yet no test. */
  isHidden(path: string): boolean;
}

/** Undefined unless the problem is a Kattis package. */
export function packageLayout({ spec, packageFolder, isTest }: ChosenProblem): PackagePlaces | undefined {
  if (packageFolder === undefined) return undefined;
  const findGroup = testGroupFinder(packageFolder);
  const flags = kattisValidatorFlags({ problem: spec }) ?? {};
  const pathInData = (path: string): string => posix.join(findGroup(path) ?? "/", withoutArchiveSuffix(basename(path)));
  return {
    findTestGroup: (path) => (Object.hasOwn(flags, pathInData(path)) ? pathInData(path) : findGroup(path)),
    isHidden: (path) => findGroup(path) !== undefined && !isTest?.(pathInData(path)),
  };
}
