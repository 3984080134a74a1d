// The commit that a run is made at. With 33,000 files, `git status` adds about 40 ms to a short run.
import { execFile } from "node:child_process";
import { findUpwards } from "../core/files.ts";
import type { GitState } from "../record/entries.ts";

/**
 * The environment for git. A git hook has the first three set, which would lead git to the user's index from any
 * folder. Without optional locks, git does not refresh that index.
 */
export const GIT_VARIABLES = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OPTIONAL_LOCKS: "0",
};

const STATUS = "status --porcelain=v2 --branch --no-ahead-behind --no-renames --untracked-files=no".split(" ");

/** Returns nothing without git, a repository or a first commit. If git refuses, `warning` says why. */
export async function readGitState(cwd: string): Promise<{ git?: GitState; warning?: string }> {
  if (!findUpwards(".git", cwd)) return {};
  // execFile cuts a long list of changes short. Its start is enough, so the error is ignored.
  const [status, complaint] = await new Promise<string[]>((resolve) =>
    execFile("git", STATUS, { cwd, env: { ...process.env, ...GIT_VARIABLES } }, (_, ...output) => resolve(output)),
  ).catch(() => ["", ""]);
  const commit = /^# branch\.oid ([\da-f]+)$/m.exec(status)?.[1];
  if (commit !== undefined) return { git: { commit, dirty: /^[12u] /m.test(status) } };
  const reason = complaint
    .trim()
    .replace(/^fatal: /, "")
    .replace(/\s+/g, " ");
  return status === "" && reason !== "" ? { warning: `no commit is recorded, since git says: ${reason}` } : {};
}
