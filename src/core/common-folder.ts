import { dirname, resolve, sep } from "node:path";

/** The deepest folder that holds all of these files. */
export function commonFolder(cwd: string, files: string[]): string {
  let common: string | undefined;
  let lastFolder = "";
  for (const file of files) {
    if (common !== undefined && file.startsWith(lastFolder) && !file.includes("/", lastFolder.length)) continue;
    lastFolder = file.slice(0, file.lastIndexOf("/") + 1);
    const folder = resolve(cwd, lastFolder);
    common ??= folder;
    while (common !== dirname(common) && !(folder + sep).startsWith(common + sep)) common = dirname(common);
  }
  return common ?? cwd;
}
