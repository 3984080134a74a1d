// What git says of a repository. Nothing here writes to it.

import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { grouped, quotedLine, said } from "../../core/words.ts";
import { scratchPath } from "../../engine/processes/supervisor.ts";
import { type BuildOutput, tryBuildStep } from "../build-step.ts";
import { GIT_VARIABLES } from "../git-state.ts";

const MOST_COMMITS = 200;

export interface Commit {
  /** As the user spelled it, or else its short hash. */
  name: string;
  commit: string;
  subject: string;
}

/** A commit's folders from its root, those of its submodules included. */
interface Tree {
  folders: string[];
  submodules: { path: string; repository: Repository; commit: string }[];
}

/** With an index of its own, git would still keep parts of it in the repository, run hooks, and leave out sparse paths. */
const OWN_INDEX = [
  ...["core.splitIndex", "core.sparseCheckout", "core.fsmonitor", "index.sparse"].map((key) => `${key}=false`),
  "core.hooksPath=/dev/null",
].flatMap((setting) => ["-c", setting]);

const tryGit = (folder: string, words: string[], env?: object): Promise<BuildOutput> =>
  tryBuildStep(["git", ...words], { cwd: folder, env: { ...GIT_VARIABLES, ...env } });

const entriesOf = (output: string): string[] => output.split("\0").filter(Boolean);

export class Repository {
  constructor(readonly root: string) {}

  static async around(folder: string): Promise<Repository> {
    const { ok, stdout, stderr } = await tryGit(folder, ["rev-parse", "--show-toplevel"], { LC_ALL: "C" });
    if (ok) return new Repository(realpathSync(stdout.replace(/\n$/, "")));
    const outside = `${folder} is in no git repository; run git init, and commit the solver`;
    throw new SolvepoolError(stderr.includes("not a git repository") ? outside : stderr.replace(/^fatal: /, ""));
  }

  async commitNamed(name: string): Promise<Commit> {
    // No revision starts with a dash, and git would take that for an option.
    const object = name.startsWith("-") ? undefined : await this.hashOf(name);
    const commit = object && (await this.hashOf(`${object}^{commit}`));
    if (commit) return { ...(await this.log(["-1", commit]))[0], name };
    const shallow = (await this.isShallow()) && "this clone is shallow, and git fetch --unshallow brings the rest";
    const advice = name === "HEAD" ? "commit the solver first" : shallow;
    throw new SolvepoolError(said(`git knows no revision ${quotedLine(name)}`, advice).join("; "));
  }

  /** A, and the commits of A..B on B's first-parent line. `isStraight` says that this line passes through A. */
  async range(text: string): Promise<{ commits: Commit[]; isStraight: boolean }> {
    const [, from, to] = /^((?:(?!\.\.).)+)\.\.(?!\.)(.*)$/.exec(text) ?? [];
    if (from === undefined) throw new SolvepoolError(`${quotedLine(text)} is no range, such as v1.0..HEAD`);
    const [first, last] = [await this.commitNamed(from), await this.commitNamed(to || "HEAD")];
    const line = ["--first-parent", `${first.commit}..${last.commit}`];
    const count = Number(await this.git(["rev-list", "--count", ...line, "--"]));
    if (count === 0) throw new SolvepoolError(`${text} holds no commit; the older revision comes first`);
    if (count > MOST_COMMITS)
      throw new SolvepoolError(`${text} has ${grouped(count)} commits, over the limit of ${MOST_COMMITS}`);
    const commits = [...(await this.log(["-1", first.commit])), ...(await this.log(["--reverse", ...line]))];
    const parent = await this.hashOf(`${commits[1].commit}^`);
    if (parent === undefined && (await this.isShallow()))
      throw new SolvepoolError(`this clone is shallow, and lacks a part of ${text}; git fetch --unshallow brings it`);
    return { commits, isStraight: parent === first.commit };
  }

  /** From the root, as are all paths here. */
  async changedBetween(old: string, current: string): Promise<string[]> {
    return entriesOf(
      await this.git(["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", old, current]),
    );
  }

  /** Those of the working tree's files that git tracks, below these paths. */
  async tracked(paths: string[]): Promise<string[]> {
    return entriesOf(await this.git(["--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--", ...paths]));
  }

  async treeOf(commit: string): Promise<Tree> {
    const tree: Tree = { folders: [""], submodules: [] };
    for (const entry of entriesOf(await this.git(["ls-tree", "-r", "-d", "-z", commit]))) {
      const [, kind, object, path] = /^\d+ (\w+) (\w+)\t(.*)$/s.exec(entry) ?? [];
      const folder = join(this.root, path);
      // A submodule that the working tree leaves empty stays so.
      if (kind === "tree" || attempt(() => readdirSync(folder))?.length === 0) {
        tree.folders.push(path);
        continue;
      }
      const repository = new Repository(folder);
      if (!existsSync(join(folder, ".git")) || !(await repository.hashOf(`${object}^{commit}`)))
        throw new SolvepoolError(
          `the revision needs commit ${object.slice(0, 12)} of the submodule ${path}, which the working tree does not have; check that submodule out, and git fetch in it`,
        );
      const inner = await repository.treeOf(object);
      tree.folders.push(...inner.folders.map((own) => join(path, own)));
      tree.submodules.push(
        { path, repository, commit: object },
        ...inner.submodules.map((own) => ({ ...own, path: join(path, own.path) })),
      );
    }
    return tree;
  }

  /** As a checkout would. `git archive` leaves files out, and `git worktree` writes to the repository. */
  async unpack(commit: string, folder: string): Promise<void> {
    const env = { GIT_INDEX_FILE: scratchPath(randomUUID()) };
    makeFolder(folder);
    try {
      for (const words of [
        ["read-tree", commit],
        ["checkout-index", "--all", "--force"],
      ])
        await this.git([...OWN_INDEX, `--work-tree=${folder}`, ...words], env);
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }

  private async git(words: string[], env?: object): Promise<string> {
    const { ok, stdout, stderr } = await tryGit(this.root, words, env);
    if (ok) return stdout;
    throw new SolvepoolError(`git failed in ${this.root}: ${stderr}`);
  }

  private async hashOf(name: string): Promise<string | undefined> {
    const { ok, stdout } = await tryGit(this.root, ["rev-parse", "--verify", "--quiet", name]);
    return ok ? /^[\da-f]+$/.exec(stdout.trim())?.[0] : undefined;
  }

  private async isShallow(): Promise<boolean> {
    return (await this.git(["rev-parse", "--is-shallow-repository"])).trim() === "true";
  }

  private async log(words: string[]): Promise<Commit[]> {
    const format = ["-z", "--no-show-signature", "--encoding=UTF-8", "--format=%h %H %s"];
    return entriesOf(await this.git(["log", ...format, ...words, "--"])).map((entry) => {
      const [name, commit, ...subject] = entry.split(" ");
      return { name, commit, subject: subject.join(" ") };
    });
  }
}
