// Asks git about a repository: its commits and the files of its working tree. No query here writes to it.

import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { SolvepoolError } from "../../core/errors.ts";
import { readTextOrEmpty } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { compact, formatThousands, quotedLine } from "../../core/words.ts";
import { type BuildOutput, tryBuildStep } from "../build-step.ts";
import { GIT_VARIABLES } from "../git-state.ts";

const MOST_COMMITS = 200;

export interface Commit {
  /** The revision as the user spelled it, or else its short hash. */
  name: string;
  commit: string;
  subject: string;
}

/** The working tree, with the submodules that are checked out. All paths are absolute. */
export interface WorkingTree {
  repositories: Repository[];
  /** The tracked files and submodules. */
  tracked: Set<string>;
  /** Every folder above a tracked path. */
  folders: Set<string>;
  /** The tracked paths that a sparse checkout leaves out. */
  absent: Set<string>;
  /** The files that git neither tracks nor ignores. */
  untracked: Set<string>;
}

const tryGit = (cwd: string, words: string[], env?: object): Promise<BuildOutput> =>
  tryBuildStep(["git", ...words], { cwd, env: { ...GIT_VARIABLES, LANGUAGE: "en", ...env } });

export class Repository {
  /** The folder with the objects and the settings, which the worktrees of one repository share. */
  readonly commonDir: string;
  private readonly answers = new Map<string, Promise<BuildOutput>>();

  constructor(
    readonly root: string,
    readonly gitDir: string,
  ) {
    this.commonDir = resolve(gitDir, readTextOrEmpty(join(gitDir, "commondir")).trim());
  }

  static async around(folder: string): Promise<Repository> {
    const { ok, stdout, stderr } = await tryGit(folder, ["rev-parse", "--show-toplevel", "--absolute-git-dir"]);
    const [root, gitDir] = stdout.split("\n");
    if (ok) return new Repository(realpathSync(root), realpathSync(gitDir));
    const outside = `${folder} is in no git repository; run git init, and commit the solver`;
    throw new SolvepoolError(stderr.includes("not a git repository") ? outside : stderr.replace(/^fatal: /, ""));
  }

  /** Runs git, and remembers the output for the same words. A command with `env` is run every time. */
  tryGit(words: string[], env?: object): Promise<BuildOutput> {
    const ask = (): Promise<BuildOutput> =>
      tryGit(this.root, words, { GIT_DIR: this.gitDir, GIT_WORK_TREE: this.root, ...env });
    return env ? ask() : getOrAdd(this.answers, words.join("\0"), ask);
  }

  /** Returns git's output, split at the zero bytes of `-z`. Throws if git fails. */
  async git(...words: string[]): Promise<string[]> {
    const { ok, stdout, stderr } = await this.tryGit(words);
    if (ok) return stdout.split("\0").filter(Boolean);
    throw new SolvepoolError(`git failed in ${this.root}: ${stderr}`);
  }

  async resolveHash(name: string): Promise<string | undefined> {
    const { ok, stdout, stderr } = await this.tryGit(["-c", "core.warnAmbiguousRefs", "rev-parse", "--verify", name]);
    const ref = /refname '(.*)' is ambiguous/.exec(stderr)?.[1];
    if (ref) throw new SolvepoolError(`the name ${ref} is ambiguous; write it in full, as tags/${ref} or heads/${ref}`);
    return ok ? /^[\da-f]+$/.exec(stdout.trim())?.[0] : undefined;
  }

  async commitNamed(name: string): Promise<Commit> {
    // No revision starts with a dash, and git would take that for an option.
    const object = name.startsWith("-") ? undefined : await (this.findMergeBase(name) ?? this.resolveHash(name));
    const [found] = object ? await this.log("-1", `${object}^{commit}`).catch(() => []) : [];
    if (found) return { ...found, name };
    const shallow = this.isShallow && "this clone is shallow, and git fetch --unshallow brings the rest";
    const advice = name === "HEAD" ? "commit the solver first" : shallow;
    throw new SolvepoolError(compact(`git knows no revision ${quotedLine(name)}`, advice).join("; "));
  }

  /** For `A..B`: A, and the commits on B's first-parent line. `isStraight` says that the line passes through A. */
  async range(text: string): Promise<{ commits: Commit[]; isStraight: boolean }> {
    const [, from, to] = /^((?:(?!\.\.).)+)\.\.(?!\.)(.*)$/.exec(text) ?? [];
    if (from === undefined) throw new SolvepoolError(`${quotedLine(text)} is not a range, such as v1.0..HEAD`);
    const [first, last] = [await this.commitNamed(from), await this.commitNamed(to || "HEAD")];
    const line = ["--first-parent", `${first.commit}..${last.commit}`];
    const count = Number(await this.git("rev-list", "--count", ...line, "--"));
    if (count === 0) throw new SolvepoolError(`${text} holds no commit; the older revision comes first`);
    if (count > MOST_COMMITS)
      throw new SolvepoolError(`${text} has ${formatThousands(count)} commits, over the limit of ${MOST_COMMITS}`);
    const commits = [...(await this.log("-1", first.commit)), ...(await this.log("--reverse", ...line))];
    const parent = await this.resolveHash(`${commits[1].commit}^`);
    if (parent === undefined && this.isShallow)
      throw new SolvepoolError(`this clone is shallow, and lacks a part of ${text}; git fetch --unshallow brings it`);
    return { commits, isStraight: parent === first.commit };
  }

  async workingTree(outer?: WorkingTree): Promise<WorkingTree> {
    const none = (): Set<string> => new Set();
    const tree = outer ?? { repositories: [], tracked: none(), folders: none(), absent: none(), untracked: none() };
    tree.repositories.push(this);
    for (const entry of await this.git("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")) {
      const [, tag, mode, name] = /^(.) (?:(\d{6}) \w+ \d\t)?(.*)$/s.exec(entry) ?? [];
      const path = join(this.root, name);
      tree[tag === "?" ? "untracked" : "tracked"].add(path);
      for (let above = dirname(path); tag !== "?" && !tree.folders.has(above); above = dirname(above))
        tree.folders.add(above);
      if (tag === "S" && !existsSync(path)) tree.absent.add(path);
      if (mode === "160000" && existsSync(join(path, ".git"))) await (await Repository.around(path)).workingTree(tree);
    }
    return tree;
  }

  private get isShallow(): boolean {
    return existsSync(join(this.commonDir, "shallow"));
  }

  /** Resolves `A...B` to the merge base, as `git checkout` does. Undefined for any other name. */
  private findMergeBase(name: string): Promise<string | undefined> | undefined {
    const ends = name.split("...");
    if (ends.length !== 2 || name.includes(":/")) return undefined;
    return Promise.all(ends.map((end) => this.commitNamed(end || "HEAD")))
      .then(([a, b]) => this.tryGit(["merge-base", a.commit, b.commit]))
      .then(({ stdout }) => stdout.trim());
  }

  private async log(...words: string[]): Promise<Commit[]> {
    const format = ["-z", "--no-show-signature", "--encoding=UTF-8", "--format=%h %H %s"];
    return (await this.git("log", ...format, ...words, "--")).map((entry) => {
      const [name, commit, ...subject] = entry.split(" ");
      return { name, commit, subject: subject.join(" ") };
    });
  }
}
