// The commit that a run is made at, and the changes on top of it. With 33,000 files, `git status` adds about 40 ms to a short run.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { digest, digestFile } from "../core/digest.ts";
import { attempt } from "../core/errors.ts";
import { findUpwards } from "../core/files.ts";
import { hasRevisions, type Request } from "../core/options.ts";
import { formatSize, MIB } from "../core/units.ts";
import type { GitState } from "../record/entries.ts";
import { isSource } from "./discover/names.ts";
import { reportsFolder } from "./project-file.ts";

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

/** These flags undo the user's settings that would give a patch which `git apply` cannot take. */
const DIFF = [
  ...["diff", "--binary", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--unified=3"],
  ...["--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "--ignore-submodules=dirty"],
];

const LARGEST_PATCH = 64 * MIB;

function askGit(
  words: string[],
  cwd: string,
  maxBuffer = MIB,
): Promise<{ error: unknown; stdout: Buffer; complaint: string }> {
  const options = { cwd, env: { ...process.env, ...GIT_VARIABLES }, encoding: "buffer" as const, maxBuffer };
  return new Promise<[unknown, Buffer, Buffer]>((resolve) =>
    execFile("git", words, options, (...outcome) => resolve(outcome)),
  ).then(
    ([error, stdout, stderr]) => ({
      error,
      stdout,
      complaint: `${stderr}`
        .trim()
        .replace(/^fatal: /, "")
        .replace(/\s+/g, " "),
    }),
    (error) => ({ error, stdout: Buffer.alloc(0), complaint: "" }),
  );
}

/** The folder of runs is left out, since where it is tracked, each patch would hold the earlier ones. */
const allBut = (reports: string): string[] => ["--", ":/", `:(exclude,literal)${reports}`];

async function readPatch(commit: string, cwd: string, reports: string): Promise<{ patch?: Buffer; warning?: string }> {
  const words = [...DIFF, commit, ...allBut(reports)];
  const { error, stdout, complaint } = await askGit(words, cwd, LARGEST_PATCH);
  if (error)
    return {
      warning: `the uncommitted changes are not kept: ${complaint || `they are over ${formatSize(LARGEST_PATCH)}`}`,
    };
  const heading = `# The uncommitted changes of a solvepool run. Check out ${commit}, and give this file to git apply.\n`;
  return stdout.length > 0 ? { patch: Buffer.concat([Buffer.from(heading), stdout]) } : {};
}

/**
 * Returns nothing without git, a repository or a first commit. If git refuses, `warning` says why. `reports` is given
 * for a project's run, which also gets a patch of the uncommitted changes to tracked files.
 */
export async function readGitState(
  cwd: string,
  reports?: string,
): Promise<{ git?: GitState; patch?: Buffer; warning?: string }> {
  if (!findUpwards(".git", cwd)) return {};
  // A long list of changes is cut short. Its start is enough, so the error is ignored.
  const { stdout, complaint } = await askGit([...STATUS, ...(reports ? allBut(reports) : [])], cwd);
  const status = `${stdout}`;
  const commit = /^# branch\.oid ([\da-f]+)$/m.exec(status)?.[1];
  if (commit === undefined)
    return status === "" && complaint !== "" ? { warning: `no commit is recorded, since git says: ${complaint}` } : {};
  const dirty = /^[12u] /m.test(status);
  return { git: { commit, dirty }, ...(dirty && reports && (await readPatch(commit, cwd, reports))) };
}

const BUILD_INPUT = /(\.(h(pp|h|xx)?|in[cl]|mk|cmake|toml)|[Mm]akefile|CMakeLists\.txt)$/;

/** Adds `changes` for the shards of a run that builds revisions, which `merge` can compare only by their sources. */
export async function withChanges(git: GitState | undefined, request: Request): Promise<GitState | undefined> {
  const { cwd, shard, slurm, build, projectFile } = request;
  if (!git || (shard ?? slurm) === undefined || !build || !hasRevisions(request)) return git;
  const [diff, untracked] = await Promise.all(
    [
      [...DIFF, git.commit, ...allBut(reportsFolder(projectFile))],
      ["ls-files", "-z", "--others", "--exclude-standard", ":/"],
    ].map((words) => askGit(words, cwd, LARGEST_PATCH)),
  );
  if (diff.error || untracked.error) return git;
  const sources = `${untracked.stdout}`.split("\0").filter((path) => isSource(path) || BUILD_INPUT.test(path));
  const contents = sources.flatMap((path) => [path, attempt(() => digestFile(join(cwd, path))) ?? ""]);
  return { ...git, changes: digest(diff.stdout, ...contents) };
}
