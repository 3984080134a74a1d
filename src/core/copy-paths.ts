// A copy of the working tree lies in the cache at `revisions/KEY/tree`, followed by the tree's own absolute path. So a
// path in a copy says by itself which of the user's files it stands for, also in a stored run.

const COPY_FOLDER = /^.*\/revisions\/[\da-f]{16}\/tree(?=\/|$)/;

/** Undefined for a path in no copy. */
export const copyFolderOf = (path: string | undefined): string | undefined => COPY_FOLDER.exec(path ?? "")?.[0];

/** A path in no copy stays as it is. */
export const originalOf = (path: string): string => path.replace(COPY_FOLDER, "") || "/";
