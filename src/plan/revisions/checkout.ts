// Real checkouts. Git fills each from the user's repository, with its filters, its LFS store and its remotes. The copy
// then has a repository of its own, which borrows the user's objects, so that nothing done in it reaches the user's.
// `git worktree` would share the refs, and `git clone` fails on some shallow and partial clones.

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
    ...{ HEAD: `${commit}\n`, config: config.join("\n"), "packed-refs": refs },
    "objects/info/alternates": `${inSource("objects")}\n`,
    "info/attributes": readTextOrEmpty(inSource("info/attributes")),
    ...(existsSync(inSource("shallow")) && { shallow: readTextOrEmpty(inSource("shallow")) }),
  };
  for (const name of ["refs", "info", "objects/info"]) makeFolder(join(gitDir, name));
  removeTree(join(gitDir, "shallow"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(gitDir, name), text);
  return digest(commit, ...(refs.match(/.* refs\/tags\/.*/g) ?? []));
}

/** Copies the user's index, so that today's copy shows the staged changes. Call it for outer repositories first. */
export async function copyIndex(source: Repository, copy: Copy): Promise<void> {
  const { root, gitDir } = source;
  for (const name of readdirSync(gitDir).filter((name) => /^(index$|sharedindex\.)/.test(name)))
    copyFileSync(join(gitDir, name), join(copyGitDir(copy, root), name));
  // The outer index gets the submodule's HEAD. Otherwise `git submodule update` in a build would undo an unstaged move.
  const outer = copy.setup.tree.repositories.findLast((other) => other !== source && isWithin(other.root, root));
  if (!outer) return;
  const entry = ["160000", `${await source.resolveHash("HEAD")}`, relative(outer.root, root)];
  await new Repository(copy.folder + outer.root, copyGitDir(copy, outer.root)).git(
    "update-index",
    "--cacheinfo",
    ...entry,
  );
}

/** Checks a commit out into the copy's version of `folder`, without submodules. `writeRepository` must follow. */
export async function checkOut(source: Repository, commit: string, copy: Copy, folder: string): Promise<void> {
  const place = copy.folder + folder;
  const gitDir = copyGitDir(copy, folder);
  for (const path of [place, gitDir]) makeFolder(path);
  // A filter may be a script in the repository, which exists only after a first pass. So no filter is required, and a
  // pass with errors is repeated.
  const optional = (await checkoutSettings(source)).flatMap((line) => /^filter\..*\.required/.exec(line)?.[0] ?? []);
  const settings = [
    ...CORE_SETTINGS.map((line) => `core.${line}`),
    "index.sparse=false",
    ...optional.map((key) => `${key}=false`),
  ];
  for (const index of ["first-index", "index"]) {
    const words = [
      ...settings.flatMap((line) => ["-c", line]),
      "read-tree",
      "--reset",
      "-u",
      "--no-recurse-submodules",
    ];
    const env = { GIT_INDEX_FILE: join(gitDir, index) };
    const { ok, stderr } = await new Repository(place, source.gitDir).tryGit([...words, commit], env);
    if (ok && !/^error: /m.test(stderr)) {
      copyFileSync(env.GIT_INDEX_FILE, join(gitDir, "index"));
      break;
    }
    if (!ok || index === "index") throw new SolvepoolError(`git cannot make a copy of ${folder}: ${stderr.trim()}`);
  }
  writeFileSync(join(place, ".git"), `gitdir: ${gitDir}\n`);
}

/** Also writes the submodules' repositories. A submodule that is empty in the working tree stays empty. */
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
    // The submodule may have been moved or removed since, and git keeps its repository under its first name.
    const listed = await source.tryGit(["config", "--blob", `${commit}:.gitmodules`, "--get-regexp", "\\.path$"]);
    const line = listed.stdout.split("\n").find((setting) => setting.endsWith(`.path ${name}`));
    const kept = join(source.commonDir, "modules", line?.replace(/^submodule\.|\.path .*/g, "") ?? name);
    const homes = [...tree.repositories, new Repository(copy.folder + path, kept)];
    const hashes = await Promise.all(homes.map((home) => home.resolveHash(`${object}^{commit}`)));
    const home = homes[hashes.indexOf(object)];
    if (!home)
      throw new SolvepoolError(
        `the revision needs commit ${object.slice(0, 12)} of the submodule ${name}, which the working tree does not have; check that submodule out, and git fetch in it`,
      );
    await checkOutWithSubmodules(home, object, copy, path);
    await writeRepository(home, object, copy, path);
  }
}
