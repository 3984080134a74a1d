// Functions on paths as text. None of them touches the file system.
import { dirname, resolve, sep } from "node:path";

/** The folder of a file. It tells quickly whether it holds another file, as it mostly does the next in a list. */
export class ParentFolder {
  readonly name: string;
  /** The file's path up to and including its last slash. It is empty if the path has no slash. */
  readonly prefix: string;

  constructor(file: string) {
    const slash = file.lastIndexOf("/");
    this.name = slash < 0 ? "." : file.slice(0, Math.max(slash, 1));
    this.prefix = file.slice(0, slash + 1);
  }

  contains(file: string): boolean {
    const { prefix } = this;
    return file.startsWith(prefix) && file.indexOf("/", prefix.length) < 0;
  }
}

/** The deepest folder that holds all of these files. */
export function commonFolder(cwd: string, files: string[]): string {
  let common: string | undefined;
  for (const { name } of consecutiveFolders(files)) {
    const folder = resolve(cwd, name);
    common ??= folder;
    while (common !== dirname(common) && !isWithin(common, folder)) common = dirname(common);
  }
  return common ?? cwd;
}

function consecutiveFolders(files: string[]): ParentFolder[] {
  const folders: ParentFolder[] = [];
  for (let at = 0; at < files.length; at++) {
    if (at === 0 || !folders[folders.length - 1].contains(files[at])) folders.push(new ParentFolder(files[at]));
  }
  return folders;
}

/** Whether a path is in a folder or below it, or is the folder itself. Both must be absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

/** Lists the path itself and every folder above it, with the root last. */
export const pathAndAncestors = (path: string): string[] =>
  dirname(path) === path ? [path] : [path, ...pathAndAncestors(dirname(path))];

/** Returns what a pattern captures in a path: the first group that took part in the match. */
export const firstCapture = (path: string, pattern: RegExp): string | undefined =>
  pattern.exec(path)?.find((part, at) => at > 0 && part !== undefined);

/**
 * A copy of the working tree lies in the cache at `revisions/KEY/tree`, followed by the tree's own absolute path. So a
 * path in a copy says by itself which of the user's files it stands for, even in a stored run.
 */
const COPY_FOLDER = /^.*\/revisions\/[\da-f]{16}\/tree(?=\/|$)/;

/** The folder of the copy that a path is in, or undefined if the path is in no copy. */
export const enclosingCopy = (path: string | undefined): string | undefined => COPY_FOLDER.exec(path ?? "")?.[0];

/** Whether a text, such as a variable's list of folders, has a path into a copy. */
export const mentionsCopy = (text: string): boolean => /\/revisions\/[\da-f]{16}\/tree\b/.test(text);

/** The user's path that a path in a copy stands for. Any other path is returned as it is. */
export const originalPath = (path: string): string => path.replace(COPY_FOLDER, "") || "/";

/** The places of the system and of languages. `/$PATH` is where read sets have the programs that were looked up. */
const INSTALLED = /\/(usr|etc|s?bin|lib\w*|share|node_modules|\.[^/]+)\/|^\/(\$PATH|run|var\/(cache|db|run))\//;

/** Whether a file is the user's own. Other files change with an update of the system, and differ between machines. */
export const isUsersFile = (project: string, path: string): boolean =>
  isWithin(project, originalPath(path)) || !INSTALLED.test(path);
