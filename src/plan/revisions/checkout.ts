// Checks a commit out into a copy. The user's own repository does that, so its filters, its LFS store and its remotes
// apply. The copy then gets a repository of its own, which borrows the user's objects, so that nothing done in the copy
// reaches the user's. `git worktree` would share the refs, and `git clone` fails on some shallow and partial clones.
//
// A copy mirrors absolute paths: the copy of the folder `/home/a` is `copy.folder + "/home/a"`.

import { copyFileSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { digest } from "../../core/digest.ts";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { makeFolder, readTextOrEmpty, removeTree } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import type { Copy } from "./copy.ts";
import { Repository } from "./repository.ts";

/**
 * Without these settings, git would keep parts of a copy's index in the user's repository, run hooks, and omit sparse
 * paths.
 */
const CORE_SETTINGS = [
  "bare=false",
  "splitIndex=false",
  "sparseCheckout=false",
  "fsmonitor=false",
  "hooksPath=/dev/null",
];

/** The mode of a submodule in a git tree or index. */
const SUBMODULE_MODE = "160000";

const copyGitDir = (copy: Copy, folder: string): string => join(dirname(copy.folder), "git", digest(folder));

/** The git settings that decide what a checkout of a commit holds. */
export async function checkoutSettings(repository: Repository): Promise<string[]> {
  const { stdout } = await repository.tryGit(["config", "--get-regexp", "^(core|filter|lfs)\\."]);
  return [...stdout.split("\n"), readTextOrEmpty(join(repository.commonDir, "info/attributes"))];
}

export const listRefs = async (repository: Repository): Promise<string> =>
  (
    await repository.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
  ).join("");

/** Creates or updates the repository of the copy's `folder`. Returns a digest of what `git describe` depends on. */
export async function writeRepository(source: Repository, commit: string, copy: Copy, folder: string): Promise<string> {
  const gitDir = copyGitDir(copy, folder);
  const inSource = (name: string): string => join(source.commonDir, name);
  const refs = await listRefs(source);
  const config = [
    `[lfs]\nstorage=${JSON.stringify(inSource("lfs"))}\n[include]\npath=${JSON.stringify(inSource("config"))}`,
    ...["[index]", "sparse=false", "[core]", ...CORE_SETTINGS, "repositoryFormatVersion=1"],
    commit.length > 40 ? "[extensions]\nobjectFormat=sha256\n" : "",
  ];
  const files = {
    HEAD: `${commit}\n`,
    config: config.join("\n"),
    "packed-refs": refs,
    "objects/info/alternates": `${inSource("objects")}\n`,
    "info/attributes": readTextOrEmpty(inSource("info/attributes")),
    ...(existsSync(inSource("shallow")) && { shallow: readTextOrEmpty(inSource("shallow")) }),
  };
  for (const name of ["refs", "info", "objects/info"]) makeFolder(join(gitDir, name));
  removeTree(join(gitDir, "shallow"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(gitDir, name), text);
  return digest(commit, ...(refs.match(/.* refs\/tags\/.*/g) ?? []));
}

/** Copies the user's index into the copy of the working tree. Call it for outer repositories first. */
export async function copyIndex(source: Repository, copy: Copy): Promise<void> {
  const { root, gitDir } = source;
  for (const name of readdirSync(gitDir).filter((name) => /^(index$|sharedindex\.)/.test(name)))
    copyFileSync(join(gitDir, name), join(copyGitDir(copy, root), name));
  // The user may have switched the submodule to another commit without staging that. The outer index gets that commit,
  // or `git submodule update` in a build would switch it back.
  const outer = copy.setup.tree.repositories.findLast((other) => other !== source && isWithin(other.root, root));
  if (!outer) return;
  const entry = [SUBMODULE_MODE, `${await source.resolveHash("HEAD")}`, relative(outer.root, root)];
  await new Repository(copy.folder + outer.root, copyGitDir(copy, outer.root)).git(
    "update-index",
    "--cacheinfo",
    ...entry,
  );
}

/** Checks a commit out into the copy's version of `folder`, without submodules. `writeRepository` must follow. */
export async function checkOut(source: Repository, commit: string, copy: Copy, folder: string): Promise<void> {
  const destination = copy.folder + folder;
  const gitDir = copyGitDir(copy, folder);
  for (const path of [destination, gitDir]) makeFolder(path);
  // A filter may be a script in the repository, which exists only after a first pass. So no filter is required, and a
  // pass with errors is repeated.
  const requiredKeys = (await checkoutSettings(source)).flatMap(
    (line) => /^filter\..*\.required/.exec(line)?.[0] ?? [],
  );
  const settings = [
    ...CORE_SETTINGS.map((line) => `core.${line}`),
    "index.sparse=false",
    ...requiredKeys.map((key) => `${key}=false`),
  ];
  // Each pass has an index of its own, so that the second writes every file again.
  for (const index of ["first-index", "index"]) {
    const words = [
      ...settings.flatMap((line) => ["-c", line]),
      "read-tree",
      "--reset",
      "-u",
      "--no-recurse-submodules",
    ];
    const env = { GIT_INDEX_FILE: join(gitDir, index) };
    const { ok, stderr } = await new Repository(destination, source.gitDir).tryGit([...words, commit], env);
    if (ok && !/^error: /m.test(stderr)) {
      copyFileSync(env.GIT_INDEX_FILE, join(gitDir, "index"));
      break;
    }
    if (!ok || index === "index") throw new SolvepoolError(`git cannot make a copy of ${folder}: ${stderr.trim()}`);
  }
  writeFileSync(join(destination, ".git"), `gitdir: ${gitDir}\n`);
}

/**
 * Checks a commit out with its submodules, and writes the repositories of those. The caller writes that of `folder`. A
 * submodule that is empty in the working tree stays empty.
 */
export async function checkOutWithSubmodules(
  source: Repository,
  commit: string,
  copy: Copy,
  folder: string,
): Promise<void> {
  const { tree } = copy.setup;
  await checkOut(source, commit, copy, folder);
  for (const entry of await source.git("ls-tree", "-r", "-d", "-z", commit)) {
    const [, object, name] = /^160000 \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
    const path = resolve(folder, name ?? "");
    if (!object || (tree.tracked.has(path) && !attempt(() => readdirSync(path).length))) continue;
    // The submodule's path may have changed since, or be gone. Git still has its repository, by its name in .gitmodules.
    const listed = await source.tryGit(["config", "--blob", `${commit}:.gitmodules`, "--get-regexp", "\\.path$"]);
    const line = listed.stdout.split("\n").find((setting) => setting.endsWith(`.path ${name}`));
    const storedGitDir = join(source.commonDir, "modules", line?.replace(/^submodule\.|\.path .*/g, "") ?? name);
    const candidates = [...tree.repositories, new Repository(copy.folder + path, storedGitDir)];
    const hashes = await Promise.all(candidates.map((candidate) => candidate.resolveHash(`${object}^{commit}`)));
    const holder = candidates[hashes.indexOf(object)];
    if (!holder)
      throw new SolvepoolError(
        `the revision needs commit ${object.slice(0, 12)} of the submodule ${name}, which the working tree does not have; check that submodule out, and git fetch in it`,
      );
    await checkOutWithSubmodules(holder, object, copy, path);
    await writeRepository(holder, object, copy, path);
  }
}
