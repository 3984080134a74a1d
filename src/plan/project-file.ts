// Finds the project file: the batch file that a command uses when it names no paths.

import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findUpwards } from "../core/files.ts";
import { pathAndAncestors } from "../core/paths.ts";

export const PROJECT_FILE = "solvepool.json";

/** Looks in the working directory, and above it within the repository. The path starts from the working directory. */
export function findProjectFile(): string | undefined {
  const cwd = process.cwd();
  const repository = findUpwards(".git", cwd);
  const folders = pathAndAncestors(cwd);
  const reachable = folders.slice(0, repository ? folders.indexOf(dirname(repository)) + 1 : 1);
  const found = reachable.map((folder) => join(folder, PROJECT_FILE)).find(existsSync);
  return found && relative(cwd, found);
}

/** Where runs go without `--out`: beside the project file, or else in the working directory. */
export const reportsFolder = (projectFile = "."): string => join(dirname(projectFile), "reports");
