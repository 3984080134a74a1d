import { dirname, resolve, sep } from "node:path";

/** The folder of a file. It tells quickly whether another file is in it too, as the next in a list mostly is. */
export class FolderOf {
  readonly name: string;
  /** With its final slash, or empty. */
  readonly prefix: string;

  constructor(file: string) {
    const slash = file.lastIndexOf("/");
    this.name = slash < 0 ? "." : file.slice(0, Math.max(slash, 1));
    this.prefix = file.slice(0, slash + 1);
  }

  holds(file: string): boolean {
    const { prefix } = this;
    return file.startsWith(prefix) && file.indexOf("/", prefix.length) < 0;
  }
}

/** The deepest folder that holds all of these files. */
export function commonFolder(cwd: string, files: string[]): string {
  let common: string | undefined;
  for (const { name } of foldersOf(files)) {
    const folder = resolve(cwd, name);
    common ??= folder;
    while (common !== dirname(common) && !isWithin(common, folder)) common = dirname(common);
  }
  return common ?? cwd;
}

function foldersOf(files: string[]): FolderOf[] {
  const folders: FolderOf[] = [];
  for (let at = 0; at < files.length; at++) {
    if (at === 0 || !folders[folders.length - 1].holds(files[at])) folders.push(new FolderOf(files[at]));
  }
  return folders;
}

/** Both are absolute and normalised. A folder is within itself. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

/** The path itself first, and the root last. */
export const ancestorsOf = (path: string): string[] =>
  dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];

/** The first group that took part in the match. */
export const capturedIn = (path: string, pattern: RegExp): string | undefined =>
  pattern.exec(path)?.find((part, at) => at > 0 && part !== undefined);
