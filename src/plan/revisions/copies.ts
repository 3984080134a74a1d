// Unpacks and builds each commit that a run needs, once.
import { dirname, join, relative } from "node:path";
import { textOf } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { said, someOf } from "../../core/words.ts";
import { runBuildLine } from "../build-step.ts";
import { revisionsFolder } from "../cache.ts";
import { digest } from "../fingerprint.ts";
import { GIT_VARIABLES } from "../git-state.ts";
import { LANGUAGES } from "../languages.ts";
import { findProgram, stampOfProgram } from "../programs.ts";
import { trimCache, useEntry } from "./cache.ts";
import { Copy, toolVariables } from "./copy.ts";
import { addLinks, hasEditableInstall, type Link, LOCK_FILES, linksFor } from "./packages.ts";
import type { Commit, Repository } from "./repository.ts";

/** `--build`, and the folder that it runs in. */
export interface BuildLine {
  line: string;
  cwd: string;
}

/** All that is known to decide what it makes. The working tree is built as things are now, and a revision must be too. */
function circumstancesOf({ line, cwd }: BuildLine): string[] {
  const tools = Object.values(LANGUAGES).flatMap((language) => language?.tools ?? []);
  return [
    ...[line, cwd],
    ...toolVariables()
      .flatMap(([name, value]) => (name === "PATH" ? [] : `${name}=${value}`))
      .sort(),
    ...[...line.matchAll(/\$\{?(\w+)/g)].map(([, name]) => process.env[name] ?? ""),
    ...[...new Set(tools)].flatMap((name) => findProgram(name, cwd) ?? []).map(stampOfProgram),
  ];
}

export class Copies {
  private readonly copies = new Map<string, Promise<Copy>>();
  private readonly links = new Map<string, Link[]>();
  private readonly releases: (() => void)[] = [];
  /** For each lock file, the revisions in which it differs. */
  private readonly otherLocks = new Map<string, string[]>();
  /** The working directory and those above it, from the root. */
  private readonly homes: string[];
  private readonly lockFiles: string[];
  private trackedLocks: Promise<string[]> | undefined;

  constructor(
    private readonly repository: Repository,
    cwd: string,
    private readonly build: BuildLine | undefined,
  ) {
    const steps = relative(repository.root, cwd).split("/").filter(Boolean);
    this.homes = ["", ...steps.map((_, last) => steps.slice(0, last + 1).join("/"))];
    this.lockFiles = this.homes.flatMap((folder) => LOCK_FILES.map((name) => join(folder, name)));
  }

  get warnings(): string[] {
    return said(
      ...[...this.otherLocks].map(
        ([file, names]) => `${file} differs at ${someOf(names)}, but the packages in use are the working tree's`,
      ),
      this.homes.some((folder) => hasEditableInstall(this.repository.root, folder)) &&
        "Python's environment has an editable install, so each revision imports that package from the working tree",
    );
  }

  /** Rejects with a BuildError where `--build` fails. */
  of(commit: Commit): Promise<Copy> {
    return getOrAdd(this.copies, commit.commit, () => this.make(commit));
  }

  async release(): Promise<void> {
    await Promise.allSettled(this.copies.values());
    for (const release of this.releases.splice(0)) release();
    trimCache(revisionsFolder());
  }

  private async make({ name, commit }: Commit): Promise<Copy> {
    const { repository, build } = this;
    const { root } = repository;
    const { folders, submodules } = await repository.treeOf(commit);
    const links = [...new Set([...folders, ...this.homes])].flatMap((folder) =>
      getOrAdd(this.links, folder, () => linksFor(root, folder)),
    );
    const locks = this.lockFiles.map((file) => textOf(join(root, file)));
    const contents = [root, commit, ...submodules.map(({ path }) => path), ...links.flat()];
    const key = digest(...contents, ...(build ? [...circumstancesOf(build), ...locks] : []));
    const { tree, release } = await useEntry(join(revisionsFolder(), key), async (folder) => {
      await repository.unpack(commit, folder);
      for (const own of submodules) await own.repository.unpack(own.commit, join(folder, own.path));
      addLinks(folder, links);
      if (build) await this.runBuild(build, new Copy(root, folder));
    });
    this.releases.push(release);
    this.trackedLocks ??= repository.tracked(this.lockFiles);
    const tracked = await this.trackedLocks;
    for (const [at, file] of this.lockFiles.entries()) {
      const own = textOf(join(tree, file));
      if (own !== locks[at] && (own !== "" || tracked.includes(file)))
        getOrAdd(this.otherLocks, file, () => []).push(name);
    }
    return new Copy(root, tree);
  }

  private runBuild({ line, cwd }: BuildLine, copy: Copy): Promise<void> {
    // A build that asks git must not find a repository above the cache.
    const env = { ...copy.env, ...GIT_VARIABLES, GIT_CEILING_DIRECTORIES: dirname(copy.root) };
    return runBuildLine(copy.withOwnPaths(line), copy.workingFolder(cwd), env).catch((error) => {
      error.message = copy.withoutOwnPaths(error.message);
      throw error;
    });
  }
}
