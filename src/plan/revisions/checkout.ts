// Real checkouts. Git fills each from the user's repository, with its filters, its LFS store and its remotes. The copy
// then has a repository of its own, which borrows the user's objects, so that nothing done in it reaches the user's.
// `git worktree` would share the refs, and `git clone` fails on some shallow and partial clones.

import { copyFileSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { digest } from "../../core/digest.ts";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { makeFolder, removeTree, textOf } from "../../core/files.ts";
import type { Copy } from "./copy.ts";
import { Repository } from "./repository.ts";

/** Else git would keep parts of a copy's index in the user's repository, run hooks, and leave out sparse paths. */
const CORE = ["bare=false", "splitIndex=false", "sparseCheckout=false", "fsmonitor=false", "hooksPath=/dev/null"];

const gitDirOf = (copy: Copy, folder: string): string => join(dirname(copy.folder), "git", digest(folder));

/** All that decides what a checkout makes of a commit. */
export async function settingsOf(repository: Repository): Promise<string[]> {
  const { stdout } = await repository.tryGit(["config", "--get-regexp", "^(core|filter|lfs)\\."]);
  return [...stdout.split("\n"), textOf(join(repository.commonDir, "info/attributes"))];
}

export const refsOf = async (repository: Repository): Promise<string> =>
  (
    await repository.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
  ).join("");

/** Makes the repository of the copy's `folder`, or brings it up to date. Returns what `git describe` rests on there. */
export async function writeRepository(source: Repository, commit: string, copy: Copy, folder: string): Promise<string> {
  const [gitDir, inSource] = [gitDirOf(copy, folder), (name: string): string => join(source.commonDir, name)];
  const refs = await refsOf(source);
  const config = [
    `[lfs]\nstorage=${JSON.stringify(inSource("lfs"))}\n[include]\npath=${JSON.stringify(inSource("config"))}`,
    ...["[index]", "sparse=false", "[core]", ...CORE, "repositoryFormatVersion=1"],
    commit.length > 40 ? "[extensions]\nobjectFormat=sha256\n" : "",
  ];
  const files = {
    ...{ HEAD: `${commit}\n`, config: config.join("\n"), "packed-refs": refs },
    "objects/info/alternates": `${inSource("objects")}\n`,
    "info/attributes": textOf(inSource("info/attributes")),
    ...(existsSync(inSource("shallow")) && { shallow: textOf(inSource("shallow")) }),
  };
  for (const name of ["refs", "info", "objects/info"]) makeFolder(join(gitDir, name));
  removeTree(join(gitDir, "shallow"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(gitDir, name), text);
  return digest(commit, ...(refs.match(/.* refs\/tags\/.*/g) ?? []));
}

/** So that git shows today's copy with the user's staged changes. The repository around it has had its turn. */
export async function copyIndex(source: Repository, copy: Copy): Promise<void> {
  const { root, gitDir } = source;
  for (const name of readdirSync(gitDir).filter((name) => /^(index$|sharedindex\.)/.test(name)))
    copyFileSync(join(gitDir, name), join(gitDirOf(copy, root), name));
  // Else `git submodule update` in a build would undo a move of the submodule that is not staged.
  const outer = copy.ground.tree.repositories.findLast((other) => other !== source && isWithin(other.root, root));
  if (!outer) return;
  const entry = ["160000", `${await source.hashOf("HEAD")}`, relative(outer.root, root)];
  await new Repository(copy.folder + outer.root, gitDirOf(copy, outer.root)).git(
    "update-index",
    "--cacheinfo",
    ...entry,
  );
}

/** Into the copy's version of the working tree's `folder`, without submodules. `writeRepository` has to follow. */
export async function checkOut(source: Repository, commit: string, copy: Copy, folder: string): Promise<void> {
  const [place, gitDir] = [copy.folder + folder, gitDirOf(copy, folder)];
  for (const path of [place, gitDir]) makeFolder(path);
  // A filter may be a script of the repository, and is then there only for a second pass.
  const optional = (await settingsOf(source)).flatMap((line) => /^filter\..*\.required/.exec(line)?.[0] ?? []);
  const settings = [
    ...CORE.map((line) => `core.${line}`),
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

/** With its submodules and their repositories. One that the working tree has left empty stays so. */
export async function checkOutWhole(source: Repository, commit: string, copy: Copy, folder: string): Promise<void> {
  const { tree } = copy.ground;
  await checkOut(source, commit, copy, folder);
  for (const entry of await source.git("ls-tree", "-r", "-d", "-z", commit)) {
    const [, object, name] = /^160000 \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
    const path = resolve(folder, name ?? "");
    if (!object || (tree.tracked.has(path) && !attempt(() => readdirSync(path).length))) continue;
    // It may have been moved or removed since, and git keeps its repository under its first name.
    const listed = await source.tryGit(["config", "--blob", `${commit}:.gitmodules`, "--get-regexp", "\\.path$"]);
    const line = listed.stdout.split("\n").find((other) => other.endsWith(`.path ${name}`));
    const kept = join(source.commonDir, "modules", line?.replace(/^submodule\.|\.path .*/g, "") ?? name);
    const homes = [...tree.repositories, new Repository(copy.folder + path, kept)];
    const hashes = await Promise.all(homes.map((home) => home.hashOf(`${object}^{commit}`)));
    const home = homes[hashes.indexOf(object)];
    if (!home)
      throw new SolvepoolError(
        `the revision needs commit ${object.slice(0, 12)} of the submodule ${name}, which the working tree does not have; check that submodule out, and git fetch in it`,
      );
    await checkOutWhole(home, object, copy, path);
    await writeRepository(home, object, copy, path);
  }
}
