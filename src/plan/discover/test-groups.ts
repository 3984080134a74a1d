// Where files stand in a Kattis package, through whichever links they and the package are named.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, posix, relative, resolve, sep } from "node:path";
import { innerName } from "../../core/archives.ts";
import { getOrAdd } from "../../core/lists.ts";
import { kattisFlagsOf } from "../../engine/protocol.ts";
import type { ChosenProblem } from "../chosen-problem.ts";

const real = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

/** A package's own folder, or no path at all, stands for its test data. */
export function packagePaths(paths: string[], cwd: string, packageFolder: string): string[] {
  return (paths.length > 0 ? paths : [relative(cwd, packageFolder) || "."]).flatMap((path) => {
    const data = real(resolve(cwd, path)) === real(packageFolder) ? join(path, "data") : path;
    if (real(resolve(cwd, data)) !== real(join(packageFolder, "data"))) return [path];
    const groups = ["sample", "secret"]
      .map((group) => join(data, group))
      .filter((group) => existsSync(resolve(cwd, group)));
    return groups.length > 0 ? groups : [data];
  });
}

/** From an instance's absolute path to its group, such as `secret/small`. A file outside the package has none. */
function testGroupFinder(packageFolder: string): (path: string) => string | undefined {
  const data = real(join(packageFolder, "data"));
  const known = new Map<string, string[] | null>();
  const stepsTo = (folder: string): string[] | null =>
    getOrAdd(known, folder, () => {
      // Names come first: a group that is a link to another has flags of its own.
      const above = dirname(folder) === folder ? null : stepsTo(dirname(folder));
      if (above) return [...above, basename(folder)];
      const target = real(folder) + sep;
      return target.startsWith(data + sep) ? target.slice(data.length).split(sep).filter(Boolean) : null;
    });
  return (path) => (stepsTo(dirname(path)) ?? stepsTo(dirname(real(path))))?.join("/");
}

/** Both take absolute paths. */
interface PackagePlaces {
  /** Whose flags apply: the test's own, or else its group's. */
  testGroupOf(path: string): string | undefined;
  /** Whether it is in the package's data, and yet no test. */
  isHidden(path: string): boolean;
}

export function placesIn({ spec, packageFolder, isTest }: ChosenProblem): PackagePlaces | undefined {
  if (packageFolder === undefined) return undefined;
  const groupOf = testGroupFinder(packageFolder);
  const flags = kattisFlagsOf({ problem: spec }) ?? {};
  const innerPathOf = (path: string): string => posix.join(groupOf(path) ?? "/", innerName(basename(path)));
  return {
    testGroupOf: (path) => (Object.hasOwn(flags, innerPathOf(path)) ? innerPathOf(path) : groupOf(path)),
    isHidden: (path) => groupOf(path) !== undefined && !isTest?.(innerPathOf(path)),
  };
}
